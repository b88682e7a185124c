"""What differs between systems, as far as one system can show it."""

import io
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import PureWindowsPath

import psutil
import pytest

from gdelt_scraper.command_base import print_any_letter
from gdelt_scraper.errors import UserError
from gdelt_scraper.store import access, database
from tests.harness import ROOT, children, is_gone, wait_until

STUCK_WORKER = """
import re, sys
from gdelt_scraper.extraction import lifetime

lifetime.{way}(int(sys.argv[1]))
print("stuck", flush=True)
re.match("(a+)+$", "a" * 99 + "b")
"""
CRAWL = "import os, subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1], str(os.getpid())])"


@pytest.mark.parametrize("way", ["die_with", "start_guard"])
def test_a_worker_that_is_stuck_dies_with_the_crawl(way):
    command = [sys.executable, "-c", CRAWL, STUCK_WORKER.format(way=way)]
    with subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(ROOT)}, stdout=subprocess.PIPE) as crawl:
        assert crawl.stdout.readline().strip() == b"stuck"
        started = children(crawl)
        crawl.kill()
        try:
            assert started
            wait_until(lambda: all(map(is_gone, started)))
        finally:
            for process in started:
                with suppress(psutil.Error):
                    process.kill()


@pytest.mark.parametrize("opening", [database.opened, database.read_only])
def test_an_old_sqlite_is_named_as_the_cause(tmp_path, monkeypatch, opening):
    database.connect(tmp_path / "a.db", create=True).close()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(UserError, match=r"has SQLite 3\.34\.1, and 3\.35 or later"), opening(tmp_path / "a.db"):
        pass


def test_a_database_may_have_any_name(tmp_path):
    path = tmp_path / "Zoë's 数据 #1 %20.db"
    database.connect(path, create=True).close()
    with database.read_only(path) as db:
        assert db.execute("SELECT count(*) FROM articles").fetchone()[0] == 0
    assert list(tmp_path.iterdir()) == [path]


class WindowsPath(PureWindowsPath):
    def resolve(self):
        return self


@pytest.mark.filterwarnings("ignore:pathlib.PurePath.as_uri")  # only a pure Windows path can be made here
def test_sqlite_opens_a_database_on_a_windows_share(tmp_path):
    """Outside Windows, //tmp/a is the file /tmp/a, so a real folder can play the server and its share."""
    database.connect(path := tmp_path / "Zoë #1.db", create=True).close()
    on_share = WindowsPath(f"/{path}")
    assert on_share.drive.startswith("\\\\")
    with pytest.raises(sqlite3.OperationalError, match="invalid uri authority"):
        sqlite3.connect(on_share.as_uri(), uri=True)
    with closing(sqlite3.connect(access.uri_of(on_share), uri=True)) as db:
        assert db.execute("SELECT count(*) FROM articles").fetchone() == (0,)


def test_piped_output_is_utf_8_whatever_the_code_page(monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", piped)
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    print_any_letter()
    print("Паром 数据", end="", flush=True)
    assert piped.buffer.getvalue() == "Паром 数据".encode()
