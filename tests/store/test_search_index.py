"""The index never changes an answer, whatever has been done to the file."""

import sqlite3
from contextlib import closing

import pytest

from gdelt_scraper.store import database
from gdelt_scraper.store.search import index
from gdelt_scraper.store.search.matching import matching_ids
from gdelt_scraper.store.search.ranking import search
from gdelt_scraper.topics import folding
from gdelt_scraper.topics.query import Query
from tests.released.make import FOLDER, copy_corpus

SET_TEXT = "UPDATE articles SET full_text = 'Łódź' WHERE article_id = 2;"
CHANGES = {
    "text": SET_TEXT,
    "headline": "UPDATE articles SET headline = 'Łódź' WHERE article_id = 2",
    "bytes": "UPDATE articles SET full_text = CAST('Łódź' AS BLOB) WHERE article_id = 2",
    "id": "DELETE FROM articles WHERE article_id = 1; UPDATE articles SET article_id = 1 WHERE article_id = 2",
    "deleted": "DELETE FROM articles WHERE article_id > 1",
    "replaced": """REPLACE INTO articles (article_id, url, source, full_text, word_count)
        SELECT 2, url, source, 'Łódź', 1 FROM articles WHERE article_id = 3""",
    "trigger lost": f"DROP TRIGGER search_update; {SET_TEXT}",
    "vacuumed": f"{SET_TEXT} VACUUM",
}


@pytest.fixture
def path(tmp_path):
    """A released file, with that release's index and triggers."""
    copy_corpus(FOLDER, tmp_path)
    return tmp_path / "articles.db"


def with_plain_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def upgrade_and_search(path):
    database.connect(path).close()
    search(path, "anything", 0)


def unindexed_after_checking_answers(path):
    with database.read_only(path) as db:
        texts = list(index.texts_of(db, [key for (key,) in db.execute("SELECT article_id FROM articles")]))
        for query in map(Query, ["lodz", "percent", "ferry", "NOT lodz"]):
            assert matching_ids(db, query) == [key for key, *parts in texts if query.matches(*parts)]
        return index.unindexed_ids(db)


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_by_another_program_is_followed(path, change):
    upgrade_and_search(path)
    with_plain_sql(path, CHANGES[change])
    unindexed_after_checking_answers(path)
    assert search(path, "lodz", 0).total == (change not in ("id", "deleted"))
    assert not unindexed_after_checking_answers(path)


def test_an_older_releases_index_is_not_asked_and_is_then_replaced(path):
    with_plain_sql(path, SET_TEXT)
    assert search(path, "lodz", 0).total == 1
    assert len(unindexed_after_checking_answers(path)) == 5
    upgrade_and_search(path)
    assert not unindexed_after_checking_answers(path)


def test_an_index_that_was_folded_by_other_rules_is_rebuilt(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(folding, "VERSION", "other")
        patch.setattr(folding, "fold", lambda text: "lodz")
        upgrade_and_search(path)
    assert len(unindexed_after_checking_answers(path)) == 5
    assert search(path, "lodz", 0).total == 0
    assert not unindexed_after_checking_answers(path)


def test_the_words_of_former_texts_do_not_pile_up(path):
    for _ in range(5):
        with_plain_sql(path, "UPDATE articles SET full_text = full_text || ' more'")
        upgrade_and_search(path)
    with database.read_only(path) as db:
        assert db.execute("SELECT count(*) FROM search WHERE search MATCH 'percent'").fetchone()[0] <= 10
