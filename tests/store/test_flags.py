import sqlite3
from contextlib import closing

import pytest

from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.flags import flags_of
from tests import corpora
from tests.feed import row
from tests.released.make import FOLDER, copy_corpus

URL = "https://www.dailypost.example/news/1"
EXTRAS = "<PAGE_LINKS>x</PAGE_LINKS><PAGE_TITLE>Caf&#xE9; opens</PAGE_TITLE>"


@pytest.mark.parametrize(
    ("headline", "title", "is_flagged"),
    [
        ("Ferry strike ends", "Ferry strike ends | Business | The Morning Herald of the Northern Isles", False),
        ("Ferry strike ends after a week", "Isles News - Ferry strike ends after a week", False),
        ("Ferry workers end their strike after pay deal", "Pay deal ends ferry strike - Daily Post", False),
        ("U.S. ferry strike’s end", "U . S . Ferry Strike End", False),
        ("Ferry strike ends", "The Daily Post", False),
        ("渡轮罢工在一周后结束", "渡轮罢工一周后结束_新闻中心_日报网", False),
        (None, "Ferry strike ends", False),
        ("Ten ways to cook the perfect egg", "Ferry strike ends after a week - Daily Post", True),
        ("Isles Herald", "Ferry strike ends after a week | Isles Herald", True),
        ("本周天气晴朗气温回升", "渡轮罢工一周后结束_新闻中心", True),
    ],
)
def test_a_headline_is_compared_with_the_title(headline, title, is_flagged):
    assert flags_of(headline, 300, None, URL, title, None, None) == ("unlike_title" if is_flagged else None)


@pytest.mark.parametrize(
    ("words", "tone", "published", "seen", "flags"),
    [
        (149, "1,2,3,4,5,6,300", "2023-02-27T10:00:00+01:00", "2024-03-01T00:00:00Z", "short_text;far_date"),
        (150, "1,2,3,4,5,6,300", "2023-03-01", "2024-03-01", None),
        (10, "-1.5", "2025-06-01", "2024-03", "far_date"),
        (10, "1,2,3,4,5,6,x", "2025-06-01", "2024", None),
        (10, None, "2024-13-45", "someday", None),
    ],
)
def test_length_and_date_are_compared_with_gdelts(words, tone, published, seen, flags):
    assert flags_of("A", words, published, URL, None, tone, seen) == flags


@pytest.mark.parametrize(
    "table", [row(URL, c26=EXTRAS), f"DocumentIdentifier,Extras\n{URL},{EXTRAS}", f"URL;Title\n{URL};Café opens"]
)
def test_a_seed_keeps_its_title(tmp_path, table):
    (file := tmp_path / "seeds.csv").write_text(table, encoding="utf-8")
    assert [seed.title for seed in read_table(SeedFile(file), SeedFilter())] == ["Café opens"]


def flagged(db):
    return dict(db.execute("SELECT article_id, flags FROM articles WHERE flags NOT NULL").fetchall())


def test_flags_are_set_when_stored_and_when_a_later_seed_brings_a_title(tmp_path):
    with database.opened(path := tmp_path / "a.db", create=True) as db:
        seeds.add_seeds(db, [Seed(URL, tone_scores="0,0,0,0,0,0,9000")], lambda: None)
        assert corpora.store(db, URL).flags == "short_text"
        assert flagged(db) == {1: "short_text"}
        seeds.add_seeds(db, [Seed(URL, title="<b>Quick quiz</b>")], lambda: None)
        assert flagged(db) == {1: "unlike_title;short_text"}
    write_report(path, report := tmp_path / "r.html")
    for words in ("unlike_title: 1", "short_text: 1", "against 9000", "&lt;b&gt;Quick quiz"):
        assert words in report.read_text()


def test_an_old_file_shows_its_flags_before_and_after_its_upgrade(tmp_path):
    copy_corpus(FOLDER, tmp_path)
    with closing(sqlite3.connect(path := tmp_path / "articles.db")) as db, db:
        db.execute("UPDATE articles SET publish_date = '2019-01-01', date_source = 'page' WHERE article_id = 2")
    for opening in (database.read_only, database.opened):
        with opening(path) as db:
            assert flagged(db) == {2: "far_date"}
