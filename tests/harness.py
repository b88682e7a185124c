"""Runs the real command line in a folder of its own."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import pairwise

import psutil
import pytest

from demo.certificates import Authority
from demo.web import Web
from tests.forked import ROOT, Forked

AUTHORITY = Authority()
QUICK = {**AUTHORITY.settings, "DOWNLOAD_DELAY": 0, "GDELT_BROWSER_ENABLED": False, "GDELT_CACHE_DIR": "cache"}
QUICK_LAST_CHANCES = {"middlewares.proxies._LAST_CHANCES_SECONDS": (0.1, 0.2, 0.4)}


class Project:
    """`run` and `crawl` take the quick way of `forked.py`. `spawn` and `start` begin a new Python, as a user does."""

    def __init__(self, folder):
        self.folder = folder
        self.db = folder / "articles.db"
        self.env = {**os.environ, **AUTHORITY.environment(folder), "PYTHONPATH": str(ROOT)}
        self.processes = []
        # Such as {"browser.renderer.RENDER_SECONDS": 5}, for a test that would otherwise wait a limit out.
        self.constants = {}

    def seeds(self, urls, header="url"):
        (self.folder / "seeds.csv").write_text("\n".join([header, *urls]) + "\n", encoding="utf-8")
        return "csv=seeds.csv"

    def spawn(self, *words, may_fork=False, preexec_fn=None):
        words, log = list(map(str, words)), self.folder / f"output-{len(self.processes)}"
        needs_new_python = preexec_fn or self.env["PYTHONPATH"] != str(ROOT)
        if (may_fork or self.constants) and not needs_new_python:
            process = Forked(words, self.folder, self.env, log, self.constants)
        else:
            assert not self.constants, "only a forked process can be given constants"
            process = self._new_python(words, log, preexec_fn)
        process.log = log
        self.processes.append(process)
        return process

    def _new_python(self, words, log, preexec_fn):
        command = [sys.executable, "-m", "gdelt_scraper", *words]
        options = {"cwd": self.folder, "env": self.env, "start_new_session": True, "preexec_fn": preexec_fn}
        with log.with_suffix(".out").open("w") as out, log.with_suffix(".err").open("w") as err:
            return subprocess.Popen(command, stdout=out, stderr=err, **options)

    def finish(self, process, status=0):
        process.wait(timeout=180)
        process.out, process.err = (process.log.with_suffix(end).read_text() for end in (".out", ".err"))
        assert status is None or process.returncode == status, process.out + process.err
        return process

    def run(self, *words, status=0):
        return self.finish(self.spawn(*words, may_fork=True), status)

    def start(self, *arguments, may_fork=False, preexec_fn=None, **settings):
        words = [f"-a{argument}" for argument in arguments] + [f"-s{k}={v}" for k, v in (QUICK | settings).items()]
        return self.spawn("crawl", "gdelt", *words, may_fork=may_fork, preexec_fn=preexec_fn)

    def crawl(self, *arguments, status=0, **settings):
        result = self.finish(self.start(*arguments, may_fork=True, **settings), status)
        assert "Traceback" not in result.err, result.err
        assert "Deprecat" not in result.err, result.err
        return result

    def sql(self, query, *values, db=None):
        with closing(sqlite3.connect(self.folder / db if db else self.db, timeout=30)) as connection, connection:
            return connection.execute(query, values).fetchall()

    def count(self, table="articles"):
        with suppress(sqlite3.OperationalError):
            return self.sql(f"SELECT count(*) FROM {table}")[0][0] if self.db.exists() else 0
        return 0

    def endings(self):
        """Each URL's reason or, where it has none, its status."""
        return dict(self.sql("SELECT url, coalesce(reason, status) FROM urls"))

    def texts(self):
        return dict(self.sql("SELECT url, full_text FROM articles"))

    def stop_all(self):
        for process in self.processes:
            process.kill()
            process.wait()


def https_web():
    """As real sites are: HTTPS, with gzip. A project's crawler and its browser trust it under any name."""
    return Web(AUTHORITY.context_for_any_name(), compresses=True)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def gaps(hits):
    return [later.time - earlier.time for earlier, later in pairwise(sorted(hits, key=lambda hit: hit.time))]


def assert_never_early(hits, delay):
    """The allowance is for this server's own threads, which note a request a little late on a busy machine."""
    assert len(hits) > 1
    assert min(gaps(hits)) >= delay - 0.05, [round(gap, 2) for gap in gaps(hits)]


def children(process, word=""):
    """Without Python's resource tracker, which tqdm's lock starts from 3.14 on, and which ends with its parent."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(child.cmdline())
            found += [child] if word in command and "multiprocessing.resource_tracker" not in command else []
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def require(*programs):
    path = next(filter(None, map(shutil.which, programs)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs[0]} is not installed")
    return path
