import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from gdelt_scraper import Corpus
from gdelt_scraper.corpus.exclude import choose_selected
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.errors import UserError
from gdelt_scraper.extensions.summary import standing
from gdelt_scraper.extraction.body.joining import join
from gdelt_scraper.items import MAYBE_TEASER, Part, Seed
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.flags import flags_of
from gdelt_scraper.store.reading import Selection
from gdelt_scraper.store.runs import Ending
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


def doubtful(url):
    return replace(corpora.article(url), flags=MAYBE_TEASER)


def test_the_pages_own_flag_outlasts_a_seed_and_goes_with_a_new_reading(tmp_path):
    with database.opened(tmp_path / "a.db", create=True) as db:
        corpora.store(db, URL, doubtful(URL))
        seeds.add_seeds(db, [Seed(URL, title="Quick quiz")], lambda: None)
        assert flagged(db) == {1: "unlike_title;maybe_teaser"}
        corpora.store(db, URL)
        assert flagged(db) == {1: "unlike_title"}


@pytest.mark.parametrize("place", range(3))
def test_a_flag_on_any_page_counts_for_the_story(place):
    first, second, last = ((doubtful if n == place else corpora.article)(f"{URL}/{n}") for n in range(3))
    assert join([Part(first, second.url), Part(second, last.url), last]).flags == MAYBE_TEASER


def test_a_doubtful_article_is_counted_explained_and_left_out_on_request(project):
    whole = corpora.url_of(1)
    with database.opened(project.db, create=True) as db:
        corpora.store(db, URL, doubtful(URL))
        corpora.store(db, whole)
        assert "articles, of which 1 may be only" in standing(db, project.db, Ending.FINISHED, Counter(), {}, "")[2]
    write_report(project.db, report := project.folder / "r.html")
    assert "maybe_teaser: 1" in report.read_text()
    assert "maybe_teaser (the page may show only" in project.run("why", URL).out
    assert "1  after --no-flags" in project.run("export", "a.csv", "--no-flags").out
    assert "Showing 1 of 1 " in project.run("search", "the", "--no-flags").out
    assert "1 of 1 article" in project.run("audit", "a.html", "--no-flags").out
    assert list(Corpus(project.db).to_pandas(no_flags=True).url) == [whole]
    with pytest.raises(UserError, match="--no-flags alone"):
        choose_selected(project.db, Selection(no_flags=True))
    assert choose_selected(project.db, Selection(no_flags=True, languages=["en"])).urls == [whole]
