"""A corpus that can be read is read, and left as it is."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.store import database, schema
from gdelt_scraper.store.search.ranking import search
from tests.corpora import files_in, make, store, url_of
from tests.harness import ROOT, require
from tests.released.make import FOLDER, copy_corpus
from tests.store.test_store import EARLY_SCHEMA

# One process for all the commands, since each start takes a second.
COMMANDS = """
import json, sys
from gdelt_scraper.__main__ import main
for words in json.loads(sys.argv[1]):
    sys.argv[1:] = words
    try:
        main()
    except SystemExit as exit:
        assert not exit.code, words
"""
LATE = "http://late.example/a"


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "a corpus?#%"
    folder.mkdir()
    yield folder / "articles.db"
    folder.chmod(0o755)


def fill(path, version, companions):
    """The released corpus and one more article, which lies only in the -wal file if that is among the companions."""
    original = path.parent.with_name("original")
    original.mkdir()
    copy_corpus(FOLDER, original)
    if version == "current":
        database.connect(original / path.name).close()
    with closing(sqlite3.connect(original / path.name, isolation_level=None)) as db:
        db.execute("INSERT INTO urls (url, source, site, status) VALUES (?, '', 'late.example', 'success')", (LATE,))
        db.execute("INSERT INTO articles (url, source, full_text, word_count) VALUES (?, '', '9 percent', 2)", (LATE,))
        if not companions:
            db.execute("PRAGMA wal_checkpoint")
        # By another process, since closing a file here would drop this connection's locks.
        names = [path.name + suffix for suffix in ("", *companions)]
        subprocess.run(["cp", "-R", *names, "articles-pages", path.parent], cwd=original, check=True)


def run(path, commands, **options):
    # Root may write anywhere, until it gives that right up.
    as_a_user = [require("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_a_user, sys.executable, "-B", "-c", COMMANDS, json.dumps(commands)]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    result = subprocess.run(command, cwd=path.parents[1], env=environment, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_is_read_whole(path, *, with_merge=True, **options):
    commands = [["status"], ["search", "percent"], ["export", "all.jsonl"], ["report", "report.html"]]
    commands = [[*words, "--db", str(path)] for words in commands]
    out = run(path, commands + [["merge", str(path), "--db", "all.db"]] * with_merge, **options)
    assert "6  success" in out
    assert out.count(", article ") == 6
    assert all(LATE in (path.parents[1] / name).read_text() for name in ("all.jsonl", "report.html"))
    assert not with_merge or "6 articles added, 1 WARC file copied" in out


@pytest.mark.parametrize(
    ("version", "companions", "protected"),
    [
        ("current", (), "folder"),
        ("current", (), "files"),
        ("current", ("-wal",), "folder and files"),
        ("current", ("-wal", "-shm"), "folder and files"),
        ("released", (), "nothing"),
        ("released", ("-wal",), "nothing"),
        ("released", ("-wal", "-shm"), "nothing"),
    ],
)
def test_every_reader_reads_all_and_changes_nothing(corpus, version, companions, protected):
    fill(corpus, version, companions)
    before = files_in(corpus.parent)
    for path in before if "files" in protected else ():
        path.chmod(0o444)
    corpus.parent.chmod(0o555 if "folder" in protected else 0o755)
    assert_is_read_whole(corpus)
    assert files_in(corpus.parent) == before


@pytest.mark.parametrize("companions", [(), ("-wal",), ("-wal", "-shm")])
def test_a_full_disk_is_read(corpus, companions):
    def cap_file_size():
        """Room for the export and the report, but not for the 32 KB of a -shm file."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (28_000, 28_000))

    fill(corpus, "current", companions)
    assert_is_read_whole(corpus, with_merge=False, preexec_fn=cap_file_size)


def test_an_earlier_scripts_database_is_read_as_it_would_be_once_adopted(project):
    for statement in EARLY_SCHEMA:
        project.sql(statement)
    project.sql("INSERT INTO urls (url, source, publish_date, status) VALUES (?, 'old', '2020', 'success')", LATE)
    project.sql("INSERT INTO articles VALUES (41, ?, 'old', 'H', 'Ada', NULL, 'Old', 1, NULL, NULL, '1.5,2')", LATE)
    before = files_in(project.folder)
    tables = ("urls", "articles", "runs", "pages")
    with database.read_only(project.db) as db:
        seen = [list(map(tuple, db.execute(f"SELECT * FROM {table}"))) for table in tables]
    assert [hit.article_id for hit in search(project.db, "old", 9).hits] == [41]
    assert files_in(project.folder) == before
    assert merge(project.folder / "all.db", [project.db]).articles == 1
    database.connect(project.db).close()
    assert [project.sql(f"SELECT * FROM {table}") for table in tables] == seen


def test_a_later_migration_needs_no_code_for_readers(project, monkeypatch):
    def migration(db):
        db.execute("ALTER TABLE articles ADD COLUMN mood TEXT NOT NULL DEFAULT 'calm'")
        db.execute("CREATE TABLE notes (url TEXT, note TEXT)")

    make(project.db, [0])
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, migration])
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)
    with database.read_only(project.db) as db:
        rows = db.execute("SELECT article_id, mood, note FROM articles LEFT JOIN notes USING (url)")
        assert list(map(tuple, rows)) == [(1, "calm", None)]
    assert merge(project.folder / "all.db", [project.db]).articles == 1


def test_a_reader_without_locks_notices_a_writer(project):
    make(project.db, [0])
    with pytest.raises(UserError, match="while it was being read"), database.read_only(project.db, leave_no_trace=True):
        make(project.db, range(1, 9))


def test_a_crawl_that_ends_under_a_reader_leaves_one_whole_file(project):
    make(project.db, [0])
    script = f"""
from pathlib import Path
from gdelt_scraper.store import database
with database.read_only(Path({str(project.db)!r})) as db:
    input("reading\\n")
    print(db.execute("SELECT count(*) FROM articles").fetchone()[0])
"""
    with database.opened(project.db) as db:
        store(db, url_of(1))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        reader = subprocess.Popen([sys.executable, "-u", "-c", script], cwd=ROOT, text=True, **pipes)
        assert reader.stdout.readline() == "reading\n"
        store(db, url_of(2))
    assert reader.communicate("\n")[0] == "2\n"
    shutil.copy(project.db, project.folder / "copy.db")
    assert project.sql("SELECT count(*) FROM articles", db="copy.db") == [(3,)]
