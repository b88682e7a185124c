"""A corpus as the first release wrote it must open whole, for ever."""

import json
import sqlite3
from contextlib import closing

import pytest

from demo import pages
from gdelt_scraper.store import database, schema
from gdelt_scraper.store.kept import pages as kept
from tests.released.make import BRIEF, CRAWLED, FOLDER, PENDING, copy_corpus, sites

# Each article's id, place, story, means of fetching and story_id.
ARTICLES = [
    (1, "daily.example/flood", "flood", "http", 1),
    (2, "weekly.example/flood-copy", "flood", "http", 1),
    (3, "daily.example/moved", "ferry", "http", 3),
    (4, "gone.example/bridge", "bridge", "archive", 4),
    (5, "app.example/market", "market", "browser", 5),
]
LOST = {
    "http://gone.example/never": "not_found",
    "http://weekly.example/brief": "too_short",
    "http://paid.example/budget": "paywall",
    "http://strict.example/secret": "robots",
}
STORED = {f"http://{place}": "success" for _, place, *_ in ARTICLES}
TABLES = ("urls", "articles", "runs", "pages", "repeated_texts", "slots", "sqlite_sequence", "search_progress")
FIELDS = ("article_id", "url", "headline", "full_text", "fetched_via", "story_id")
EXPECTED = [
    (number, f"http://{place}", pages.headline(story), "\n\n".join(pages.story(story)), via, story_id)
    for number, place, story, via, story_id in ARTICLES
]


@pytest.fixture(autouse=True)
def corpus(project):
    copy_corpus(FOLDER, project.folder)


def first_articles(project):
    return project.sql(f"SELECT {', '.join(FIELDS)} FROM articles WHERE article_id <= 5 ORDER BY 1")


def test_an_upgrade_changes_no_cell(project):
    with closing(sqlite3.connect(f"{(FOLDER / 'articles.db').as_uri()}?immutable=1", uri=True)) as released:
        assert schema.version_of(released) == 1
        with database.opened(project.db) as db:
            assert schema.version_of(db) == schema.VERSION
            for table in TABLES:
                columns = schema.columns_of(released, table)
                assert schema.columns_of(db, table)[: len(columns)] == columns
                query = f"SELECT {', '.join(columns)} FROM {table} ORDER BY {columns[0]}"
                assert list(map(tuple, db.execute(query))) == released.execute(query).fetchall()
    assert first_articles(project) == EXPECTED
    assert project.endings() == STORED | LOST | {f"http://{place}": "pending" for place in PENDING}


def test_every_kept_page_reads_back(project):
    with database.opened(project.db) as db:
        places = [(url, place) for url in project.endings() for place in kept.kept_at(db, url)]
    found = [kept.read_page(project.folder / "articles-pages", url, place) for url, place in places]
    bodies = {(page.url.removeprefix("http://"), page.via): page.body.decode() for page in found}
    assert pages.story("market")[0] in bodies.pop(("app.example/market", "browser"))
    assert "The ferry is late." in bodies.pop(("weekly.example/brief", "browser"))
    assert bodies == {
        ("daily.example/flood", "http"): pages.article("flood"),
        ("weekly.example/flood-copy", "http"): pages.article("flood"),
        ("daily.example/moved", "http"): pages.article("ferry"),
        ("gone.example/bridge", "archive"): pages.article("bridge"),
        ("app.example/market", "http"): CRAWLED["app.example/market"],
        ("weekly.example/brief", "http"): BRIEF,
        ("paid.example/budget", "http"): pages.teaser("budget"),
    }


def test_the_commands_read_it(project):
    statuses = json.loads(project.run("status", "--json").out)["statuses"]
    assert statuses == {"pending": 2, "processing": 0, "success": 5, "failed": 2, "skipped": 2}
    project.run("export", "all.jsonl")
    rows = [json.loads(line) for line in (project.folder / "all.jsonl").read_text().splitlines()]
    assert [tuple(row[field] for field in FIELDS) for row in rows] == EXPECTED
    assert {(row["seen_at"], row["gdelt_themes"], row["tone"]) for row in rows} == {
        ("2024-03-02", "ECON_TRADE;WATER", -1.5)
    }
    assert (rows[3]["captured_at"], rows[3]["authors"]) == ("2024-03-02T10:00:00Z", ["News Desk"])
    assert "article 4" in project.run("search", f'"{pages.headline("bridge")}"').out
    project.run("report", "report.html")
    assert "http://gone.example/never" in (project.folder / "report.html").read_text()


def test_its_crawl_resumes_and_its_pages_are_extracted_again(project):
    with sites(project) as (web, settings):
        project.crawl("archive=yes", **settings)
    assert sorted(hit.host + hit.path for hit in web.visits()) == sorted(PENDING)
    endings = STORED | LOST | {f"http://{place}": "success" for place in PENDING}
    assert project.endings() == endings
    assert project.sql("SELECT article_id FROM articles WHERE run_id = 3 ORDER BY 1") == [(6,), (7,)]
    assert "fresh.example/seed" in project.run("search", f'"{pages.headline("seed")}"').out
    project.sql("UPDATE articles SET full_text = 'spoilt', headline = 'spoilt'")
    assert "7 updated, 0 added" in project.run("reextract", "--remove").out
    project.run("stories")  # a text that has changed is grouped afresh
    assert first_articles(project) == EXPECTED
    assert project.endings() == endings
