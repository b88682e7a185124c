"""A corpus as commit d9572e9 wrote it must open whole, and give that release's answers, for ever."""

import csv
import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from demo import pages
from gdelt_scraper.store import database, schema
from tests.harness import QUICK, require
from tests.released import make as first_release
from tests.released.make import PENDING, copy_corpus, sites
from tests.released.schema_3.make import FOLDER, LONG, MORE, OFFER, QUESTIONS, QUIZ, ask

RELEASED = json.loads((FOLDER / "answers.json").read_text())
LAST_WALL = "http://wall.example/news/item-f"
# The wording of `why` is free, but not its times, counts, codes, reasons and files.
FACTS_OF_WHY = re.compile(r"\d{4}-\S+Z|\d+ words|HTTP \d+|\S+\.warc\.gz|not_found|repeated_text|excluded|not news")


@pytest.fixture(autouse=True)
def corpus(project):
    copy_corpus(FOLDER, project.folder)


def assert_extends(now, then):
    """JSON may have gained keys, after the old ones."""
    if isinstance(then, dict):
        assert list(now)[: len(then)] == list(then)
        now, then = list(now.values())[: len(then)], list(then.values())
    if isinstance(then, list):
        for new, old in zip(now, then, strict=True):
            assert_extends(new, old)
    else:
        assert now == then


def rows_of(answers, name):
    lines = answers[name].splitlines()
    return list(csv.DictReader(lines) if name.endswith(".csv") else map(json.loads, lines))


def assert_has_the_released_audit(report):
    figures = re.findall(r"[\d.]+%", RELEASED["audit"])
    assert figures == ["50.0%", "95%", "15.0%", "85.0%"]
    assert re.search(".{1,80}".join(map(re.escape, figures)), report, re.DOTALL)


def assert_gives_the_released_answers(project, **options):
    answers = ask(project, QUESTIONS, **options)
    for name in ("all.jsonl", "stories.csv", "topic.csv"):
        assert_extends(rows_of(answers, name), rows_of(RELEASED, name))
    for name in ("search a word", "search a phrase"):
        assert_extends(json.loads(answers[name]), json.loads(RELEASED[name]))
    status, released_status = (json.loads(source["status"]) | {"database": ""} for source in (answers, RELEASED))
    assert_extends({key: status[key] for key in released_status}, released_status)
    for name in ("why archived", "why a wall", "why excluded"):
        for fact in FACTS_OF_WHY.findall(RELEASED[name]):
            assert fact in answers[name]
    assert_has_the_released_audit(answers["report.html"])


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("is_read_only", [False, True])
def test_it_is_read_without_being_changed(project, is_read_only):
    (folder := project.folder / "shelf").mkdir()
    copy_corpus(FOLDER, folder)
    before, prefix = contents_of(folder), []
    if is_read_only:
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o555 if path.is_dir() else 0o444)
        # Root may write anywhere, until it gives that right up.
        prefix = [require("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert_gives_the_released_answers(project, db="shelf/articles.db", prefix=prefix)
    assert contents_of(folder) == before


def test_an_upgrade_changes_no_cell_and_no_answer(project):
    with closing(sqlite3.connect(f"{(FOLDER / 'articles.db').as_uri()}?immutable=1", uri=True)) as released:
        assert schema.version_of(released) == 3
        tables = released.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        with database.opened(project.db) as db:
            assert schema.version_of(db) == schema.VERSION
            for (table,) in tables:
                columns = schema.columns_of(released, table)
                assert schema.columns_of(db, table)[: len(columns)] == columns
                query = f"SELECT {', '.join(map(schema.quoted, columns))} FROM {table}"
                assert sorted(map(tuple, db.execute(query)), key=str) == sorted(released.execute(query), key=str)
    assert_gives_the_released_answers(project)


def test_an_exclusion_is_undone(project):
    answers = ask(project, {"undo": ["exclude", OFFER, QUIZ, "--undo"], "all.jsonl": QUESTIONS["all.jsonl"]})
    rows = {row["url"]: row for row in rows_of(answers, "all.jsonl")}
    assert_extends(rows[OFFER], json.loads(RELEASED["excluded article"]))
    assert rows[QUIZ]["status"] == "pending"


def test_its_kept_pages_give_its_articles_again(project):
    query = """SELECT article_id, url, final_url, headline, authors, publish_date, full_text, fetched_via, captured_at
        FROM articles ORDER BY 1"""
    articles, endings = project.sql(query), project.endings()
    project.sql("UPDATE articles SET full_text = 'spoilt', headline = 'spoilt'")
    project.run("reextract", "--remove")
    assert (project.sql(query), project.endings()) == (articles, endings)
    assert project.texts()[LONG] == "\n\n".join(pages.story("long 1", 3) + pages.story("long 2", 3))


def test_its_crawl_resumes_with_its_wall_its_exclusions_and_its_index(project):
    endings, (last_id,) = project.endings(), project.sql("SELECT max(article_id) FROM articles")[0]
    with sites(project, MORE) as (web, settings):
        project.crawl("archive=yes", **settings)
    fetched = {f"http://{place}": "success" for place in PENDING} | {LAST_WALL: "repeated_text"}
    assert sorted(f"http://{hit.host}{hit.path}" for hit in web.visits()) == sorted(fetched)
    assert project.endings() == endings | fetched
    assert project.sql("SELECT count(*) FROM articles WHERE article_id > ?", last_id) == [(len(PENDING),)]
    assert "fresh.example/seed" in project.run("search", f'"{pages.headline("seed")}"').out


@pytest.mark.parametrize(
    ("source", "target"), [("articles.db", "first/articles.db"), ("first/articles.db", "articles.db")]
)
def test_it_merges_with_the_first_releases_corpus(project, source, target):
    (project.folder / "first").mkdir()
    copy_corpus(first_release.FOLDER, project.folder / "first")
    endings, texts, source_bytes = project.endings(), project.texts(), (project.folder / source).read_bytes()
    answers = ask(project, {"merge": ["merge", source], "report.html": QUESTIONS["report.html"]}, db=target)

    assert (project.folder / source).read_bytes() == source_bytes
    assert dict(project.sql("SELECT url, coalesce(reason, status) FROM urls", db=target)) == endings
    assert_has_the_released_audit(answers["report.html"])
    project.sql("UPDATE articles SET full_text = 'spoilt'", db=target)
    ask(project, {"reextract": ["reextract"], "undo": ["exclude", OFFER, "--undo"]}, db=target)
    offer = {OFFER: "\n\n".join(pages.story("offer"))}
    assert dict(project.sql("SELECT url, full_text FROM articles", db=target)) == texts | offer


def test_a_program_written_against_it_still_runs(project):
    with sites(project) as (_, settings):
        command = [sys.executable, FOLDER / "program.py", json.dumps(QUICK | settings, default=str)]
        result = subprocess.run(command, cwd=project.folder, env=project.env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
