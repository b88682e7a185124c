"""No URL and no site is blamed for what goes wrong on our own machine."""

import asyncio
import json
import os
import re
import resource
import time
from functools import partial
from pathlib import Path

import psutil
import pytest
from scrapy.resolver import dnscache
from twisted.internet import defer
from twisted.internet.error import DNSLookupError

from demo import pages
from demo.resolver import LoopbackResolver
from demo.web import Reply
from gdelt_scraper.clock import AwakeClock
from gdelt_scraper.errors import NoNetworkError, UserError
from gdelt_scraper.net.names import Names
from gdelt_scraper.run.stop import Stop
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.urls import literal_address
from tests.harness import children, wait_until

ADDRESS = (literal_address("127.0.0.1"),)


class FailsOnRequest(LoopbackResolver):
    """It caches as Scrapy's does, and looks up nothing while a file of this name exists."""

    def getHostByName(self, name, timeout=()):
        if name not in dnscache:
            if Path("name-server-is-down").exists():
                return defer.fail(DNSLookupError(name))
            dnscache[name] = "127.0.0.1"
        return defer.succeed(dnscache[name])


def test_a_name_server_that_fails_mid_crawl_blames_no_url(project, web):
    project.constants["net.names.PATIENCE_SECONDS"] = (0.1, 0.2, 0.4)
    urls = [web.add(f"site{n}.example/a", Reply(pages.article(n), after_seconds=0.1)) for n in range(200)]
    resolver = "tests.crawls.test_our_own_faults.FailsOnRequest"
    crawl = project.start(project.seeds(urls), CONCURRENT_REQUESTS=3, TWISTED_DNS_RESOLVER=resolver)
    wait_until(lambda: len(web.visits()) > 10)
    (project.folder / "name-server-is-down").touch()
    assert "network seems to be down" in project.finish(crawl, status=1).err
    assert set(project.endings().values()) == {"success", "pending"}


class NameServer:
    def __init__(self):
        self.down_for = 0

    async def look_up(self, host):
        return ADDRESS if host.endswith(".example") and self.down_for <= 0 else ()

    async def sleep(self, seconds):
        self.down_for -= seconds

    def address_of(self, host, down_for):
        async def ask():
            names = Names(self.look_up, self.sleep)
            await names.addresses_of("witness.example")
            self.down_for = down_for
            return await names.addresses_of(host)

        return asyncio.run(ask())


def test_a_name_is_gone_only_while_the_name_server_knows_others():
    assert NameServer().address_of("gone.invalid", down_for=0) == ()
    assert NameServer().address_of("gone.invalid", down_for=2) == ()
    assert NameServer().address_of("alive.example", down_for=2) == ADDRESS
    with pytest.raises(NoNetworkError):
        NameServer().address_of("alive.example", down_for=3600)


@pytest.mark.parametrize("hosts", [["cached.example", "new.example"], ["a.example", "b.example", "c.example"]])
def test_a_name_server_that_fails_for_all_but_cached_names_is_down(hosts):
    async def look_up(host):
        return ADDRESS if host == "cached.example" else None

    async def ask():
        names = Names(look_up, NameServer().sleep)
        for host in hosts:
            await names.addresses_of(host)

    with pytest.raises(NoNetworkError):
        asyncio.run(ask())


def test_a_domain_whose_own_name_servers_fail_is_neither_found_nor_gone():
    async def look_up(host):
        return {"cached.example": ADDRESS, "lame.example": None}.get(host, ())

    names = Names(look_up)
    assert [asyncio.run(names.addresses_of(host)) for host in ("cached.example", "lame.example")] == [ADDRESS, None]


def test_time_spent_suspended_makes_no_download_time_out(project, web):
    def slowly(html):
        yield html[:100].encode()
        time.sleep(1)
        yield html[100:].encode()

    urls = [web.add(f"site{n}.example/a", lambda hit: Reply(slowly(pages.article(hit.host)))) for n in range(6)]
    crawl = project.start(project.seeds(urls), DOWNLOAD_TIMEOUT=3, RETRY_TIMES=0)
    wait_until(lambda: len(web.visits()) == len(urls))
    family = [psutil.Process(crawl.pid), *children(crawl)]
    for process in family:
        process.suspend()
    time.sleep(4)
    for process in family:
        process.resume()
    project.finish(crawl)
    assert project.endings() == dict.fromkeys(urls, "success")


@pytest.mark.parametrize(
    ("steady", "wall", "awake", "suspensions"),
    [(0.2, 0.2, 0.2, 0), (25, 25, 0, 1), (0.2, 3600, 0, 1), (0.2, -3600, 0.2, 0)],
    ids=["running", "Ctrl-Z", "closed lid", "clock set back"],
)
def test_the_clock_counts_only_time_that_we_ran(steady, wall, awake, suspensions):
    readings = iter([(0, 0), (steady, wall), (steady, wall)])
    clock = AwakeClock(lambda: next(readings))
    assert (clock.seconds(), clock.suspensions()) == (awake, suspensions)


def test_a_background_task_that_dies_ends_the_run_with_its_cause():
    async def dies():
        raise ValueError("month must be in 1..12")

    async def run():
        stop.supervise(dies())
        await stop.sleep(60)

    stop = Stop()
    asyncio.run(run())
    assert "month must be in 1..12" in str(stop.error)


def test_with_a_full_disk_the_summary_adds_up(project, web):
    urls = [web.add(f"site{n % 6}.example/{n}", Reply(pages.article(n), after_seconds=0.5)) for n in range(120)]
    crawl = project.start(project.seeds(urls), GDELT_KEEP_PAGES=False)
    wait_until(lambda: project.count() > 6 and "processing" in project.endings().values())
    psutil.Process(crawl.pid).rlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    summary = project.finish(crawl, status=1).out
    assert "has 120 URLs" in summary
    assert sum(map(int, re.findall(r"^ +(\d+)  \w", summary, re.MULTILINE))) == len(urls)


def test_turning_off_a_middleware_does_no_harm_whether_or_not_it_still_exists(project, web, articles):
    names = ["retry.RetryMiddleware", "paywall.PaywallMiddleware", "browser.BrowserMiddleware"]
    names += ["agents.UserAgentMiddleware", "proxies.ProxyMiddleware"]
    off = json.dumps({f"gdelt_scraper.middlewares.{name}": None for name in names})
    good, shell = *articles(1), web.add("app.example/a", pages.filled_by_script(1))
    result = project.crawl(project.seeds([good, shell]), DOWNLOADER_MIDDLEWARES=off, GDELT_BROWSER_ENABLED=True)
    assert project.endings() == {good: "success", shell: "too_short"}
    assert not result.err


def test_workers_that_cannot_start_blame_no_url(project, articles):
    (project.folder / "numpy.py").write_text("raise ImportError('a broken installation')")
    project.env["PYTHONPATH"] += os.pathsep + str(project.folder)
    result = project.finish(project.start(project.seeds(articles(5))), status=1)
    assert "Extraction cannot start" in result.err
    assert set(project.endings().values()) == {"pending"}


def test_a_low_limit_on_open_files_blames_no_url(project, web):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 160))

    urls = [web.add(f"site{n}.example/a", Reply(pages.article(n), after_seconds=1)) for n in range(80)]
    project.crawl(project.seeds(urls), preexec_fn=limit_files, RETRY_TIMES=0)
    assert project.endings() == dict.fromkeys(urls, "success")


def fails_while_a_file_exists(host):
    """In place of the system's resolver: SERVFAIL for one name."""
    if host == "lame.example" and Path("servfail").exists():
        return None
    return ADDRESS if host.endswith(".example") else ()


@pytest.fixture
def lame_name(project, articles, web):
    project.constants["net.lookup._ask_system"] = fails_while_a_file_exists
    project.constants["run.name_waits.LAST_WAIT_SECONDS"] = 0.5
    (project.folder / "servfail").touch()
    return [web.add(f"lame.example/{n}", pages.article(n)) for n in range(12)]


SYSTEM_RESOLVER = {"TWISTED_DNS_RESOLVER": "scrapy.resolver.CachingThreadedResolver"}


def test_a_name_that_fails_for_a_moment_loses_no_url(project, web, lame_name):
    def mend_the_name(hit):
        (project.folder / "servfail").unlink()
        return Reply(pages.article("other"), after_seconds=2)

    other = web.add("other.example/a", mend_the_name)
    web.add("other.example/robots.txt", Reply(status=404, after_seconds=0.5))
    project.crawl(project.seeds([*lame_name, other]), **SYSTEM_RESOLVER)
    assert set(project.endings().values()) == {"success"}


def test_a_name_that_keeps_failing_is_left_pending_and_then_waited_out(project, articles, lame_name):
    project.constants["run.name_waits.PATIENCE_SECONDS"] = 4
    others = dict.fromkeys(articles(2), "success") | {"http://gone.invalid/a": "dead_host"}
    result = project.crawl(project.seeds([*lame_name, *others]), **SYSTEM_RESOLVER)
    assert "Left for a later run: lame.example, since the name server" in result.out
    assert project.endings() == others | dict.fromkeys(lame_name, "pending")
    project.crawl(**SYSTEM_RESOLVER)
    assert project.endings() == others | dict.fromkeys(lame_name, "dead_host")


def test_a_proxy_that_the_network_needs_is_named(project):
    project.env["HTTPS_PROXY"] = "http://me:secret@proxy.invalid:3128"
    error = project.crawl(project.seeds(f"https://site{n}.invalid/a" for n in range(30)), status=1).err
    assert "HTTPS_PROXY is set" in error
    assert "ROTATING_PROXY_LIST" in error
    assert "secret" not in error
    assert set(project.endings().values()) == {"pending"}


@pytest.mark.parametrize(
    ("name", "value"),
    [("ALL_PROXY", "socks5://me:secret@127.0.0.1:1"), ("NO_PROXY", "[::1]"), ("https_proxy", "ftp://me:secret@a")],
)
def test_proxy_settings_that_the_feed_cannot_use_are_named(monkeypatch, tmp_path, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=name) as caught:
        Feed("http://127.0.0.1:1", FileCache(tmp_path))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("megabytes", [60, 110])
def test_workers_with_too_little_memory_blame_no_url(project, articles, megabytes):
    limit = f"resource.setrlimit(resource.RLIMIT_AS, ({megabytes} * 2**20,) * 2)"
    startup = f"import resource, sys\nif 'gdelt_scraper.extraction.worker' in sys.orig_argv: {limit}"
    (project.folder / "sitecustomize.py").write_text(startup)
    project.env["PYTHONPATH"] += os.pathsep + str(project.folder)
    crawl = project.start(
        project.seeds(articles(5)), preexec_fn=partial(resource.setrlimit, resource.RLIMIT_AS, (2 * 10**9,) * 2)
    )
    result = project.finish(crawl, status=1)
    assert "too little memory" in result.err.splitlines()[-1]
    assert set(project.endings().values()) == {"pending"}
