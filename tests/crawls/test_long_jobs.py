"""A job with a time limit, and what a script can learn of it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from datetime import datetime
from pathlib import Path

import pytest

from demo import pages
from demo.web import Reply
from gdelt_scraper import settings
from gdelt_scraper.config.delays import Delays
from gdelt_scraper.config.unknown_settings import warn_of_unknown_settings
from gdelt_scraper.corpus.status import describe, status
from gdelt_scraper.store import database, presence
from tests import corpora
from tests.harness import ROOT


def facts_of(path):
    return status(path, lambda: Delays(0, {}))


def test_a_time_limit_pauses_the_crawl_without_waiting_for_a_page_or_a_delay(project, web, articles):
    hung = web.add("hung.example/story", Reply("late", after_seconds=600))
    slow = {"DOWNLOAD_DELAY": 600, "DOWNLOAD_TIMEOUT": 600, "CLOSESPIDER_TIMEOUT": 4, "GDELT_KEEP_PAGE": 0}
    crawl = project.start(project.seeds([hung, *articles(3)]), **slow)
    result = project.finish(crawl)
    assert "Paused" in result.out
    assert "Traceback" not in result.err
    assert result.err.count("The nearest is GDELT_KEEP_PAGES.") == 1
    assert project.sql("SELECT ending FROM runs") == [("paused",)]
    assert project.endings()[hung] == "pending"
    result = project.run("status", "--json", "-sGDELT_LOG_JSN=1")
    facts = json.loads(result.out)
    assert (facts["running"], facts["statuses"]["processing"]) == (False, 0)
    assert facts["statuses"]["pending"] >= 3
    assert "The nearest is GDELT_LOG_JSON." in result.err


def test_running_is_false_after_a_kill_and_during_a_merge_and_asking_writes_nothing(tmp_path):
    corpora.make(path := tmp_path / "a b#é.db", [1])  # its run never ended
    script = """import sys, pathlib, gdelt_scraper.run.job as job
path = pathlib.Path(sys.argv[1])
held = job.Job(path, path.parent, may_create=False)
print(flush=True)
input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], cwd=ROOT, **pipes) as crawl:
        crawl.stdout.readline()
        assert "A crawl is running." in describe(facts_of(path))
        crawl.kill()
    before = corpora.files_in(tmp_path)
    assert not presence.is_crawling(path)
    assert corpora.files_in(tmp_path) == before
    with database.exclusive(path):
        assert "No crawl is running." in describe(facts_of(path))


def test_asking_never_turns_a_starting_crawl_away(tmp_path):
    path, done = tmp_path / "a.db", threading.Event()

    def keep_asking():
        while not done.is_set():
            presence.is_crawling(path)

    asker = threading.Thread(target=keep_asking)
    asker.start()
    try:
        for _ in range(50):
            with database.exclusive(path), presence.crawling(path):
                assert presence.is_crawling(path)
    finally:
        done.set()
        asker.join()
    assert not Path(f"{path}.running").exists()


def test_status_says_when_the_last_article_was_stored(tmp_path, time_machine):
    corpora.make(path := tmp_path / "a.db", [])
    assert facts_of(path)["last_article_at"] is None
    for number, time in enumerate(["2024-03-02T10:00:00Z", "2024-03-02T11:00:00Z"]):
        time_machine.move_to(datetime.fromisoformat(time), tick=False)
        corpora.make(path, [number])
    time_machine.shift(600)
    assert "Last article stored: 2024-03-02T11:00:00Z, 10.0 minutes ago" in describe(facts_of(path))


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("GDELT_BROWSER", "GDELT_BROWSER_ENABLED"),
        ("gdelt_warc_dir", "GDELT_WARC_DIR"),
        ("GDELT_DOWNLOAD_DELAY", "DOWNLOAD_DELAY"),
        ("closespider_timeout", "CLOSESPIDER_TIMEOUT"),
        ("DOWNLOAD_DELAI", "DOWNLOAD_DELAY"),
        ("ROBOTS_TXT_OBEY", "ROBOTSTXT_OBEY"),
    ],
)
def test_an_unknown_setting_is_named_with_the_nearest(caplog, name, nearest):
    warn_of_unknown_settings([*dir(settings), "MY_OWN", "REDIS_URL", "RETRY_TIMES", "ROTATING_PROXY_LIST_PATH", name])
    assert caplog.messages == [f"The setting {name} is unknown, and has no effect. The nearest is {nearest}."]


def test_a_crawl_goes_on_when_nobody_reads_its_output(project, articles):
    def close_the_pipe():
        reading, writing = os.pipe()
        os.close(reading)
        os.dup2(writing, 1)

    result = project.finish(project.start(project.seeds(articles(2)), preexec_fn=close_the_pipe))
    assert (project.count(), result.err) == (2, "")


class PausesDuringAnItem:
    async def process_item(self, item):
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(2)
        return item


def test_a_pause_ends_the_crawl_while_an_outcome_that_was_held_back_is_in_a_pipeline(project, plain_web):
    """Over plain HTTP an outcome waits for the check for a login page, and then has no response of its own."""
    urls = [plain_web.add(f"a.example/{number}", pages.article(number)) for number in range(4)]
    pipelines = json.dumps({f"{__name__}.PausesDuringAnItem": 500})
    assert "Paused: " in project.crawl(project.seeds(urls), DOWNLOAD_DELAY=1, ITEM_PIPELINES=pipelines).out
    assert sorted(project.endings().values()) == ["pending"] * 3 + ["success"]
