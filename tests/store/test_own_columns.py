"""The declared columns, also in files whose users had columns of these names first."""

import csv
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from gdelt_scraper import Corpus
from gdelt_scraper.corpus.exclude import exclude, undo
from gdelt_scraper.corpus.export.data_set import export
from gdelt_scraper.corpus.export.verify import verify
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.store import database
from gdelt_scraper.store.reading import Selection
from tests import corpora
from tests.released.make import copy_corpus
from tests.released.schema_3.make import FOLDER

DECLARED = {"description": "The lead.", "section": "Sport", "tags": ["a", "ü"], "canonical_url": "http://a.example/1"}
NOTHING = {"description": None, "section": None, "tags": [], "canonical_url": None}
NEW = corpora.url_of(1)


def store(path, url=NEW, **changes):
    with database.opened(path, create=True) as db:
        corpora.store(db, url, replace(corpora.article(url), **DECLARED | changes))


def exported(path, **options):
    export(path, output := path.with_name("out.jsonl"), Selection(), **options)
    return [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]


def declared(path):
    return {row["url"]: {name: row[name] for name in DECLARED} for row in exported(path)}


def own(path):
    with closing(sqlite3.connect(path)) as db:
        return {url: cells for url, *cells in db.execute("SELECT url, description, tags FROM articles")}


def annotated(folder):
    folder.mkdir(exist_ok=True)
    copy_corpus(FOLDER, folder)
    with closing(sqlite3.connect(path := folder / "articles.db")) as db, db:
        for column in ("description TEXT", "Tags", "section AS (upper(url))"):
            db.execute(f"ALTER TABLE articles ADD COLUMN {column}")
        db.execute("UPDATE articles SET description = 'mine', tags = 7")
    return path


def test_a_users_columns_stay_theirs_through_an_upgrade_and_new_readings(tmp_path):
    before = own(path := annotated(tmp_path))
    assert declared(path) == dict.fromkeys(before, NOTHING)
    old = next(iter(before))
    store(path)
    store(path, old)
    exclude(path, [old], "a trial")
    undo(path, [old])
    assert own(path) == before | {NEW: [None, None]}
    assert declared(path) == dict.fromkeys(before, NOTHING) | {old: DECLARED, NEW: DECLARED}
    (table := tmp_path / "mine.csv").write_text(f"url\n{old}\n")
    assert exported(path, join=[str(table)])[0]["tags"] == DECLARED["tags"]


def test_reextract_leaves_a_users_columns_and_the_stories(project):
    before = own(annotated(project.folder))
    project.run("reextract")
    project.run("stories")
    stories = project.sql("SELECT url, story_id FROM articles")
    project.sql("UPDATE articles SET gdelt_scraper_section = 'spoilt'")
    assert "section: 'spoilt' -> " in project.run("reextract", "--dry-run").out
    project.run("reextract")
    assert "spoilt" not in {row["section"] for row in declared(project.db).values()}
    assert own(project.db) == before
    assert project.sql("SELECT url, story_id FROM articles") == stories


@pytest.mark.parametrize("is_excluded", [False, True])
def test_a_merge_pairs_ours_with_ours_and_theirs_with_theirs(tmp_path, is_excluded):
    first, second, plain = annotated(tmp_path / "a"), annotated(tmp_path / "b"), tmp_path / "plain.db"
    before, other = own(first), corpora.url_of(2)
    store(plain)
    store(second, other)
    with database.opened(second) as db:
        db.execute("UPDATE articles SET description = 'also mine' WHERE url = ?", (other,))
    if is_excluded:
        exclude(plain, [NEW], "a trial")
        exclude(second, [other], "a trial")
    merge(tmp_path / "all.db", [first, second, plain])
    merge(first, [second, plain])
    for path in (tmp_path / "all.db", first):
        undo(path, [NEW, other])
        assert declared(path) == dict.fromkeys(before, NOTHING) | {NEW: DECLARED, other: DECLARED}
    assert own(first) == before | {NEW: [None, None], other: ["also mine", None]}


def test_they_come_last_in_an_export_and_a_frame(tmp_path):
    store(path := tmp_path / "a.db")
    assert list(exported(path, include_lost=True)[0])[23:30] == ["flags", "status", "reason", *DECLARED]
    assert Corpus(path).to_pandas().iloc[0, 24:28].to_dict() == DECLARED
    export(path, tmp_path / "a.parquet", Selection())
    assert pytest.importorskip("pyarrow.parquet").read_table(tmp_path / "a.parquet")["tags"].to_pylist() == [["a", "ü"]]


def test_a_manifest_has_the_users_description_and_never_ours(tmp_path):
    store(path := tmp_path / "a.db")
    (table := tmp_path / "mine.csv").write_text(f"url,description,Section\n{NEW},a protest,B\n")
    export(path, joined := tmp_path / "joined.csv", Selection(), join=[str(table)])
    (row,) = csv.DictReader(joined.read_text(encoding="utf-8").splitlines())
    assert (row["description"], row["description_article"], row["section_article"]) == (
        "a protest",
        "The lead.",
        "Sport",
    )
    export(path, manifest := tmp_path / "manifest.csv", Selection(), join=[str(joined)], with_text=False)
    assert "a protest" in manifest.read_text(encoding="utf-8")
    assert "The lead." not in manifest.read_text(encoding="utf-8")
    assert [(one.url, one.comparison) for one in verify(path, str(manifest))] == [(NEW, "identical")]
