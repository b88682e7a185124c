import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest

from demo import pages
from demo.web import Reply
from tests.harness import children, https_web, is_gone, wait_until


def assert_warc_files_are_whole(project):
    files = sorted((project.folder / "articles-pages").iterdir())
    check = [sys.executable, "-c", "from warcio.cli import main; main()", "check", "-v", *files]
    result = subprocess.run(check, capture_output=True, text=True, check=True)
    assert not result.stderr
    assert result.stdout.count("digest pass") >= project.count("pages") > 0


@pytest.mark.parametrize(("seed", "settings"), [(1, {}), (2, {"JOBDIR": "job"})])
def test_each_url_ends_exactly_once_across_kills_at_random_moments(project, web, articles, seed, settings):
    draw = random.Random(seed)
    urls, missing = articles(300, sites=6), [web.url(f"site{n}.example/missing") for n in range(6)]
    seeds = project.seeds(urls + missing)
    stops = [[signal.SIGKILL]] * 3 + [[signal.SIGTERM], [signal.SIGINT], [signal.SIGINT, signal.SIGINT]]
    draw.shuffle(stops)
    stored = {}
    for stop in [*stops, []]:
        asked = len(web.visits())
        crawl = project.start(seeds, DOWNLOAD_DELAY=0.1, **settings)
        if stop:
            moment = asked + draw.randint(1, 45)
            wait_until(lambda moment=moment: len(web.visits()) >= moment)
            workers = children(crawl)
            for number in stop:
                time.sleep(draw.random() / 20)
                os.killpg(crawl.pid, number)
            wait_until(lambda workers=workers: all(map(is_gone, workers)))
        project.finish(crawl, status=0 if stop in ([], [signal.SIGINT], [signal.SIGTERM]) else None)
        assert stored.keys().isdisjoint(web.url(hit.host + hit.path) for hit in web.visits()[asked:])
        now = dict(project.sql("SELECT url, article_id FROM articles"))
        assert stored.items() <= now.items()
        assert now.keys() == {url for url, ending in project.endings().items() if ending == "success"}
        stored = now
    assert project.endings() == dict.fromkeys(urls, "success") | dict.fromkeys(missing, "not_found")
    assert not list(project.folder.glob("job/requests*"))
    assert_warc_files_are_whole(project)


def test_a_record_torn_by_a_kill_is_cut_off(project, web, articles):
    crawl = project.start(project.seeds(articles(30)), DOWNLOAD_DELAY=0.1)
    wait_until(project.count)
    crawl.kill()
    crawl.wait()
    (file,) = (project.folder / "articles-pages").iterdir()
    file.write_bytes(file.read_bytes() + file.read_bytes()[:300])
    project.crawl()
    assert_warc_files_are_whole(project)


def test_ctrl_c_does_not_wait_for_a_slow_site(project, web):
    url = web.add("slow.example/a", Reply(after_seconds=1000))
    crawl = project.start(project.seeds([url]), DOWNLOAD_TIMEOUT=1000)
    wait_until(web.visits)
    os.killpg(crawl.pid, signal.SIGINT)
    result = project.finish(crawl)
    assert "Paused" in result.out
    assert "Traceback" not in result.err
    assert project.endings() == {url: "pending"}


@pytest.mark.parametrize(("fate", "reason"), [("kill", "internal_error"), ("hang", "too_large")])
def test_a_worker_that_crashes_or_hangs_costs_one_url(project, web, articles, fate, reason):
    if fate == "hang":
        project.constants["extraction.pool.EXTRACTION_SECONDS"] = 8
    crawl = project.start(project.seeds(articles(60, sites=3)), DOWNLOAD_DELAY=0.2)
    wait_until(lambda: project.count() > 5)
    # One that is still starting has only its warm-up to lose.
    worker = max(children(crawl, "extraction.worker"), key=lambda worker: worker.io_counters().write_chars)
    worker.suspend()
    if fate == "kill":
        stored = project.count()
        wait_until(lambda: project.count() > stored + 15)
        worker.kill()
    project.finish(crawl)
    assert Counter(project.endings().values()) == {"success": 59, reason: 1}


def test_a_locked_database_slows_no_download_and_costs_no_second_visit(project, web, articles):
    urls = articles(60, sites=3)
    crawl = project.start(project.seeds(urls), DOWNLOAD_DELAY=0.2)
    wait_until(project.count)
    with closing(sqlite3.connect(project.db, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        wait_until(lambda: len(web.visits()) == len(urls))
        assert project.count() < len(urls)
    project.finish(crawl)
    assert project.count() == len(web.visits()) == len(urls)


@pytest.mark.parametrize(("keep_pages", "limit"), [(False, 400_000), (True, 1_500_000)])
def test_a_full_disk_ends_the_crawl_with_a_message_and_loses_nothing(project, web, keep_pages, limit):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    padding = f"<!-- {random.Random(0).randbytes(200_000).hex()} -->"
    urls = [web.add(f"site{n % 3}.example/{n}", pages.article(n, 30) + padding) for n in range(60)]
    result = project.crawl(project.seeds(urls), status=1, preexec_fn=cap_file_size, GDELT_KEEP_PAGES=keep_pages)
    assert "space" in result.err.splitlines()[-1]
    assert project.sql("SELECT count(*) FROM urls WHERE status = 'failed'") == [(0,)]
    project.crawl()
    assert project.count() == len(urls)
    assert_warc_files_are_whole(project)


def test_with_no_network_no_url_is_blamed(project):
    result = project.crawl(project.seeds(f"http://site{n}.invalid/a" for n in range(300)), status=1)
    assert "network seems to be down" in result.err
    assert set(project.endings().values()) == {"pending"}


def test_a_network_that_goes_down_mid_crawl_blames_no_url(project):
    with https_web() as web:
        urls = [web.add(f"site{n % 30}.example/{n}", pages.article(n)) for n in range(300)]
        crawl = project.start(project.seeds(urls), DOWNLOAD_DELAY=0.5)
        wait_until(project.count)
    assert "network seems to be down" in project.finish(crawl, status=1).err
    assert set(project.endings().values()) == {"success", "pending"}


def test_many_dead_sites_are_no_outage(project, web):
    live = web.add("live.example/a", Reply(pages.article(1), after_seconds=1))
    dead = [f"http://site{n}.invalid/a" for n in range(150)]
    project.crawl(project.seeds([*dead[:40], live]))
    project.crawl(project.seeds(dead))
    assert project.endings() == dict.fromkeys(dead, "dead_host") | {live: "success"}


def test_a_second_crawl_on_one_database_is_refused(project, web, articles):
    first = project.start(project.seeds(articles(2)), DOWNLOAD_DELAY=500)
    wait_until(project.count)
    assert "Another crawl" in project.crawl(status=1).err
    assert first.poll() is None


def test_a_long_tail_resumed_with_no_network_blames_no_url(project):
    with https_web() as web:
        urls = [web.add(f"site{n % 8}.example/{n}", pages.article(n)) for n in range(120)]
        project.crawl(project.seeds(urls), "limit=24")
    assert "network seems to be down" in project.crawl(status=1).err
    assert Counter(project.endings().values()) == {"success": 24, "pending": 96}


def test_checks_on_the_network_do_not_hammer_the_live_sites(project, web, articles):
    project.crawl(project.seeds(articles(4, sites=4)))
    web.hits.clear()
    project.crawl(project.seeds(f"http://site{n % 200}.invalid/{n}" for n in range(600)))
    assert Counter(project.endings().values()) == {"success": 4, "dead_host": 600}
    assert 0 < len(web.hits) <= 4
