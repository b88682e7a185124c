"""Time that the process did not run counts against nothing."""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from gdelt_scraper.store import database
from tests.harness import ROOT

LONGER_THAN_THE_PATIENCE = 4
EXTRACT = """
from gdelt_scraper.config.options import read_extraction
from gdelt_scraper.extraction.pool import ExtractionPool
from scrapy.utils.project import get_project_settings
from tests.corpora import page

pool = ExtractionPool(read_extraction(get_project_settings()), 1)
pool.submit(page("http://a.example/warm")).result()
pool.seconds = 3
input("warm\\n")
future = pool.submit(page("http://a.example/a"))
print("asked")
print(getattr(future.result(), "reason", "article"))
pool.close()
"""
WRITE = """
import asyncio, pathlib, sys
from gdelt_scraper.store import database
from gdelt_scraper.store.writer import Writer

path = pathlib.Path(sys.argv[1])
writer = Writer(database.connect(path), path)
writer.hurry()
print("waiting")
asyncio.run(writer.write_alone(lambda db: db.execute("DELETE FROM urls")))
print("written")
"""


@pytest.fixture
def start():
    started = []

    def start(script, *arguments):
        command = [sys.executable, "-u", "-c", script, *arguments]
        started.append(subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.parametrize(("all_sleep", "ending"), [(True, "article"), (False, "too_large")])
def test_only_time_awake_counts_against_a_page(start, all_sleep, ending):
    process = start(EXTRACT)
    assert process.stdout.readline() == "warm\n"
    (worker,) = psutil.Process(process.pid).children()
    worker.suspend()
    print(file=process.stdin, flush=True)
    assert process.stdout.readline() == "asked\n"
    if all_sleep:
        time.sleep(0.3)
        process.send_signal(signal.SIGSTOP)
        time.sleep(LONGER_THAN_THE_PATIENCE)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.5)
        worker.resume()
    assert process.stdout.readline() == f"{ending}\n"


def test_the_writer_loses_no_patience_while_suspended(start, project):
    database.connect(project.db, create=True).close()
    with closing(sqlite3.connect(project.db)) as other:
        other.execute("BEGIN IMMEDIATE")
        process = start(WRITE, project.db)
        assert process.stdout.readline() == "waiting\n"
        process.send_signal(signal.SIGSTOP)
        time.sleep(LONGER_THAN_THE_PATIENCE)
        process.send_signal(signal.SIGCONT)
        time.sleep(1.2)
    assert process.stdout.readline() == "written\n"
