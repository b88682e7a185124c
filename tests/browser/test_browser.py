import gzip
import json
import os
import re
import signal
import subprocess
import time
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

import brotli
import pytest
from playwright.async_api import async_playwright

from demo import pages
from demo.web import Reply, redirect
from gdelt_scraper.frontier.frontier import BROWSER_PAGES
from gdelt_scraper.net.compression import zstd
from gdelt_scraper.urls import site_of
from tests.harness import (
    QUICK_LAST_CHANCES,
    assert_never_early,
    children,
    free_port,
    is_gone,
    is_listening,
    require,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("chromium")
ON = {"GDELT_BROWSER_ENABLED": True}
SHORTER_RENDERS = {"browser.renderer.RENDER_SECONDS": 16, "browser.renderer._WAIT_SECONDS": 13}
ENDLESS_RENDERS = {"browser.renderer.RENDER_SECONDS": 600, "browser.renderer._WAIT_SECONDS": 590}
SHELL = pages.page("Loading", "<div id='app'></div>")


def test_text_that_comes_late_on_a_network_that_never_idles_is_stored(project, web):
    busy = "setInterval(() => fetch('/poll'), 100); fetch('/hang');"
    shell = pages.filled_by_script("late", 2000, busy) + "<img src='/photo.png'><script async src='/hang'></script>"
    web.add("app.example/hang", Reply(after_seconds=500))
    url = web.add("app.example/a", shell)
    project.crawl(project.seeds([url]), DOWNLOAD_DELAY=4, USER_AGENT="lab-bot/1", **ON)
    assert project.sql("SELECT full_text, fetched_via FROM articles") == [("\n\n".join(pages.story("late")), "browser")]
    assert_never_early([hit for hit in web.hits if hit.path == "/a"], 4)
    assert "/photo.png" not in {hit.path for hit in web.hits}
    assert {hit.headers["User-Agent"] for hit in web.hits} == {"lab-bot/1"}
    assert project.count("pages") == 2


def test_a_story_that_comes_late_into_nested_shadow_roots_is_stored(project, web):
    story = pages.story("shadow", 6)
    inner = f"<story-end>{pages.as_html(story[4:])}</story-end>"
    script = f"""setTimeout(() => {{
        const outer = document.querySelector("story-view").attachShadow({{mode: "open"}});
        outer.innerHTML = {json.dumps(pages.as_html(story[:2]) + inner)};
        outer.querySelector("story-end").attachShadow({{mode: "open"}}).innerHTML =
            {json.dumps(pages.as_html(story[2:4]) + "<slot></slot>")};
    }}, 300)"""
    main = f"<article><h1>Ferry strike ends</h1><story-view></story-view></article><script>{script}</script>"
    project.crawl(project.seeds([web.add("app.example/a", pages.page("Ferry strike ends", main))]), **ON)
    assert project.sql("SELECT full_text, fetched_via FROM articles") == [("\n\n".join(story), "browser")]


def test_a_render_keeps_the_more_telling_reason(project, web):
    refusal = Reply(status=403)
    expected = {
        web.add("opens.example/a", refusal, pages.article(1)): "success",
        web.add("shut.example/a", refusal, SHELL): "blocked",
        web.add("gone.example/a", SHELL, Reply("Gone", 404)): "not_found",
        web.add("short.example/a", SHELL): "too_short",
        web.add("wall.example/a", pages.consent_wall()): "consent_wall",
        web.add("www.paid.example/a", refusal): "paywall",
    }
    project.crawl(project.seeds(expected), GDELT_PAYWALLED_DOMAINS="paid.example", **ON)
    assert project.endings() == expected


def test_a_page_that_leaves_for_another_site_waits_for_that_sites_turn(project, web):
    targets = [web.add(f"hub.example/{n}", pages.article(n)) for n in range(4)]
    urls = [web.add(f"js{n}.example/a", f"<script>location = '{targets[n]}'</script>") for n in range(2)]
    urls += [web.add(f"http{n}.example/a", SHELL, redirect(targets[n])) for n in range(2, 4)]
    project.crawl(project.seeds(urls), DOWNLOAD_DELAY=1.5, **ON)
    assert dict(project.sql("SELECT url, final_url FROM articles")) == dict(zip(urls, targets, strict=True))
    assert_never_early(web.visits("hub.example"), 1.5)


def test_more_failed_navigations_than_browser_pages_end_with_reasons(project, web):
    urls = [web.add(f"site{n}.example/a", SHELL, Reply(status=0)) for n in range(3 * BROWSER_PAGES)]
    last = web.add("app.example/a", pages.filled_by_script(1))
    project.crawl(project.seeds([*urls, last]), **ON)
    assert project.endings() == dict.fromkeys(urls, "too_short") | {last: "success"}


@pytest.mark.parametrize(
    ("victim", "fate"), [("--remote-debugging-pipe", "kill"), ("run-driver", "kill"), ("run-driver", "suspend")]
)
def test_the_crawl_survives_a_browser_that_is_killed_or_hangs(project, web, victim, fate):
    urls = [web.add(f"site{n}.example/a", pages.filled_by_script(n, 1500)) for n in range(8)]
    crawl = project.start(project.seeds(urls), **ON)
    wait_until(lambda: len(web.visits()) > len(urls))
    before = children(crawl)
    getattr(children(crawl, victim)[0], fate)()
    project.finish(crawl)
    assert project.endings() == dict.fromkeys(urls, "success")
    wait_until(lambda: all(map(is_gone, before)))


def test_a_driver_that_hangs_as_it_starts_is_killed_and_replaced(project, web):
    project.constants |= SHORTER_RENDERS
    url = web.add("app.example/a", pages.filled_by_script(1))
    crawl = project.start(project.seeds([url]), **ON)
    driver = wait_until(lambda: children(crawl, "run-driver"))[0]
    driver.suspend()
    project.finish(crawl)
    assert project.endings() == {url: "success"}
    wait_until(lambda: is_gone(driver))


class UsesPlaywright:
    async def open_spider(self):
        self.playwright = await async_playwright().start()

    async def close_spider(self):
        await self.playwright.request.new_context()
        await self.playwright.stop()
        print("the pipeline's driver answered")


def test_a_restart_spares_a_driver_that_is_not_the_browsers_own(project, web):
    url = web.add("app.example/a", SHELL, pages.filled_by_script(1, 500_000), pages.filled_by_script(1))
    pipelines = '{"tests.browser.test_browser.UsesPlaywright": 500}'
    crawl = project.start(project.seeds([url]), ITEM_PIPELINES=pipelines, **ON)
    wait_until(lambda: len(web.visits()) == 2)
    children(crawl, "--remote-debugging-pipe")[0].kill()
    assert "the pipeline's driver answered" in project.finish(crawl).out
    assert project.endings() == {url: "success"}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_no_browser_outlives_the_crawl(project, web, stop):
    url = web.add("app.example/a", pages.filled_by_script(1, 500_000))
    crawl = project.start(project.seeds([url]), **ON)
    wait_until(lambda: len(web.visits()) == 2)
    processes = children(crawl)
    (os.kill if stop == signal.SIGKILL else os.killpg)(crawl.pid, stop)
    assert "Traceback" not in project.finish(crawl, status=None).err
    wait_until(lambda: all(map(is_gone, processes)))
    assert project.endings()[url] in ("pending", "processing")


def test_pages_waiting_for_the_browser_hold_up_no_plain_request(project, web, articles):
    project.constants |= ENDLESS_RENDERS
    shells = [web.add(f"site0.example/app{n}", pages.filled_by_script(n, 500_000)) for n in range(2 * BROWSER_PAGES)]
    project.start(project.seeds(shells + articles(30)), CONCURRENT_REQUESTS=1, **ON)
    wait_until(lambda: project.count() == 30)
    assert {project.endings()[url] for url in shells} <= {"pending", "processing"}


def test_a_crawl_that_needs_no_browser_starts_none(project, web, articles):
    crawl = project.start(project.seeds(articles(2)), DOWNLOAD_DELAY=500, **ON)
    wait_until(project.count)
    assert children(crawl) == children(crawl, "extraction.worker")


def test_with_no_browser_the_crawl_says_so_once_and_goes_on(project, web, articles):
    project.env |= {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": str(project.folder)}
    shells = [web.add(f"app{n}.example/a", SHELL) for n in range(6)]
    result = project.crawl(project.seeds(shells + articles(1)), **ON)
    assert result.err.count("No browser could be started") == 1
    assert sorted(project.endings().values()) == ["success", *["too_short"] * 6]


def test_a_page_that_reloads_itself_keeps_its_cookie_and_the_sites_pace(project, web):
    check = Reply("<script>document.cookie = 'passed=1'; location.reload()</script>", 403)
    url = web.add("a.example/a", lambda hit: pages.article(1) if hit.headers["Cookie"] else check)
    project.crawl(project.seeds([url]), DOWNLOAD_DELAY=2, **ON)
    assert (project.endings(), len(web.visits())) == ({url: "success"}, 3)
    assert_never_early(web.visits(), 2)


def test_a_public_page_cannot_lead_the_browser_to_a_private_address(project, plain_web):
    """The server plays the proxy too, which makes its page count as public, and shows all that the browser asks."""
    private = plain_web.url("127.0.0.1/private")
    asks = f"""fetch('{private}?fetch'); fetch('/bounce'); fetch('http://other.example/allowed');
        document.body.insertAdjacentHTML('beforeend', '<iframe src="{private}?frame"></iframe>')"""
    answers = {
        "http://app.example/a": pages.filled_by_script(1, 1500, asks),
        "http://app.example/bounce": redirect(f"{private}?redirect"),
        "http://leaves.example/a": f"<script>location = '{private}?leave'</script>",
    }
    plain_web.otherwise = lambda hit: answers.get(hit.path, Reply(status=404))
    seeds = project.seeds(["http://app.example/a", "http://leaves.example/a"])
    project.crawl(seeds, ROTATING_PROXY_LIST=f"127.0.0.1:{plain_web.port}", **ON)
    assert project.endings() == {"http://app.example/a": "success", "http://leaves.example/a": "private_address"}
    asked = {hit.path for hit in plain_web.hits}
    assert asked >= {"http://other.example/allowed", "http://app.example/bounce"}
    assert [path for path in asked if "private" in path] == []


BUSY = "setInterval(() => fetch('/poll?' + Date.now()), 200); (function draw() { requestAnimationFrame(draw) })();"
STORY = pages.story("late", 6)


def adding(paragraphs):
    return f"document.querySelector('article').insertAdjacentHTML('beforeend', {json.dumps(pages.as_html(paragraphs))})"


def scripted(script, inside="", before=""):
    return pages.page("Late news", f"{before}<article><h1>Late news</h1>{inside}</article><script>{script}</script>")


def test_a_page_whose_text_has_settled_is_not_waited_on(project, web):
    """Each page would call home on its eighth second."""
    script = f"{BUSY} let ticks = 0; setInterval(() => ++ticks == 16 && fetch('/still-open'), 500)"
    forbidden = Reply(f"<h1>Forbidden</h1><script>{script}</script>", 403)
    expected = {
        web.add("short.example/a", scripted(script, pages.as_html([STORY[0][:150]]))): "too_short",
        web.add("shut.example/a", forbidden): "blocked",
        web.add("app.example/a", scripted(f"{adding(STORY)}; {script}")): "success",
    }
    project.crawl(project.seeds(expected), **ON)
    assert project.endings() == expected
    assert {hit.host for hit in web.hits if hit.path.startswith("/poll")} == {site_of(url) for url in expected}
    assert [hit.host for hit in web.hits if hit.path == "/still-open"] == []


def test_a_shell_is_stored_whole_however_its_text_comes(project, web):
    # A busy machine makes the answers late. test_settling.py holds the real wait to its length.
    project.constants["browser.settling._AWAITED_SECONDS"] = 15
    menu = "".join(f"<li><a href='/{n}'>Section {n}</a></li>" for n in range(80))
    notice = "<p id='wait'>Loading... " + "Please stay with us while we fetch the story. " * 3 + "</p>"
    parts = ", ".join(f"() => {adding(STORY[n : n + 2])}" for n in (0, 2, 4))
    fetches = "fetch('/rest').then(r => r.text()).then(t => document.querySelector('article').innerHTML += t)"
    web.add("fetched.example/rest", Reply(pages.as_html(STORY[3:]), after_seconds=4))
    shells = {
        "menu": scripted(f"setTimeout(() => {adding(STORY)}, 12000); {BUSY}", before=f"<ul>{menu}</ul>"),
        "notice": scripted(f"setTimeout(() => {{ wait.remove(); {adding(STORY)} }}, 7000); {BUSY}", notice),
        "polled": scripted(f"let n = 0; setInterval(() => ++n == 25 && {adding(STORY)}, 200)"),
        "parts": scripted(f"const parts = [{parts}]; setInterval(() => parts.shift()?.(), 2000); {BUSY}"),
        "rest": scripted(f"{adding(STORY[:3])}; setTimeout(() => {adding(STORY[3:])}, 4000); {BUSY}"),
        "fetched": scripted(f"{adding(STORY[:3])}; {fetches}; {BUSY}"),
    }
    urls = [web.add(f"{name}.example/a", shell) for name, shell in shells.items()]
    project.crawl(project.seeds(urls), **ON)
    assert project.texts() == dict.fromkeys(urls, "\n\n".join(STORY))


def test_a_robot_check_that_takes_its_time_is_passed(project, web):
    passes = "document.cookie = 'passed=1'"
    timer = f"<p>One moment</p><script>setTimeout(() => {{ {passes}; location.reload() }}, 5000); {BUSY}</script>"
    checks = {
        "timer": Reply(timer, 403),
        "vercel": Reply(timer, 429, {"x-vercel-mitigated": "challenge"}),
        "meta": Reply(f"<meta http-equiv='refresh' content='2'><p>No entry</p><script>{passes}</script>", 403),
        "header": Reply(f"<p>No entry</p><script>{passes}</script>", 403, {"Refresh": "2"}),
    }

    def guarded_by(check):
        return lambda hit: pages.article(1) if hit.headers["Cookie"] else check

    urls = [web.add(f"{name}.example/a", guarded_by(check)) for name, check in checks.items()]
    project.crawl(project.seeds(urls), **ON)
    assert project.endings() == dict.fromkeys(urls, "success")


def test_a_page_that_only_reloads_is_loaded_three_times(project, web):
    loops = {
        "script": "<script>location.reload()</script>",
        "meta": "<meta http-equiv='refresh' content='1'>",
        "http": redirect("/a"),
    }
    urls = [web.add(f"{name}.example/a", SHELL, loop) for name, loop in loops.items()]
    reloads = loops["script"]
    passes = web.add("check.example/a", SHELL, reloads, reloads, pages.article(1))
    result = project.crawl(project.seeds([*urls, passes]), LOG_LEVEL="DEBUG", **ON)
    assert list(project.texts()) == [passes]
    assert all(f"{url}: redirect_loop" in result.err for url in urls)
    assert [len(web.visits(f"{name}.example")) for name in loops] == [4, 4, 4]


@pytest.fixture
def http_1_1(monkeypatch):
    """Chromium reads chunks only from a server that speaks HTTP/1.1."""
    end_headers = BaseHTTPRequestHandler.end_headers

    def end_and_close(handler):
        handler.send_header("Connection", "close")
        end_headers(handler)

    monkeypatch.setattr(BaseHTTPRequestHandler, "protocol_version", "HTTP/1.1")
    monkeypatch.setattr(BaseHTTPRequestHandler, "end_headers", end_and_close)


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def test_a_page_that_was_cut_is_not_stored_and_is_asked_again(project, web, http_1_1):
    project.constants |= ENDLESS_RENDERS  # a busy machine must not end a render as a timeout
    whole = pages.article(1, 400).encode()
    half = whole[: whole.index(b"</p>", len(whole) // 2) + 4]
    packers = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}
    cuts = {name: Reply(pack(whole)[:-2000], headers={"Content-Encoding": name}) for name, pack in packers.items()}
    cuts["length"] = Reply(half, headers={"Content-Length": len(whole)})
    cuts["stray"] = Reply(half + b"</body></html>", headers={"Content-Length": len(whole)})
    cuts["closes"] = Reply([half])
    cuts["chunks"] = Reply([chunk(half)], headers={"Transfer-Encoding": "chunked"})
    urls = [web.add(f"{name}.example/a", SHELL, cut, pages.article(name)) for name, cut in cuts.items()]
    result = project.crawl(project.seeds(urls), LOG_LEVEL="DEBUG", **ON)
    assert project.texts() == {url: "\n\n".join(pages.story(name)) for url, name in zip(urls, cuts, strict=True)}
    assert all(f"{url}: http_error (the body was cut short" in result.err for url in urls)


def test_a_whole_page_that_was_sent_sloppily_is_stored(project, web, http_1_1):
    """Its text comes only once the page has loaded, behind a script that holds up the parser."""
    script = f"addEventListener('DOMContentLoaded', () => {adding(STORY)})"
    whole = scripted(script, before="<script src='/slow.js'></script>").encode()

    def stalling():
        yield whole
        time.sleep(100)

    too_high = {"Content-Length": len(whole) + 20}
    sloppy = {
        "high": Reply(whole, headers=too_high),
        "stalls": lambda hit: Reply(stalling(), headers=too_high),
        "chunks": Reply([chunk(whole)], headers={"Transfer-Encoding": "chunked"}),
        "closes": Reply([whole]),
        "stops": scripted("window.stop()", pages.as_html(STORY)),
        "minified": Reply(whole.removesuffix(b"</body></html>")),
    }
    for name in sloppy:
        web.add(f"{name}.example/slow.js", Reply("", content_type="text/javascript", after_seconds=0.5))
    urls = [web.add(f"{name}.example/a", SHELL, answer) for name, answer in sloppy.items()]
    project.crawl(project.seeds(urls), **ON)
    assert project.texts() == dict.fromkeys(urls, "\n\n".join(STORY))
    assert len([hit for hit in web.hits if hit.path == "/a"]) == 2 * len(urls)


IDENTITY = ("User-Agent", "sec-ch-ua", "sec-ch-ua-platform", "sec-ch-ua-mobile", "Accept-Language")
TELLS = """<script>const told = {userAgent: navigator.userAgent, system: navigator.platform};
    fetch('/told?' + encodeURIComponent(JSON.stringify({...told, ...navigator.userAgentData.toJSON()})))</script>"""


@pytest.mark.parametrize(
    "settings", [{}, {"USER_AGENT": "lab-bot/1"}, {"DEFAULT_REQUEST_HEADERS": '{"Accept-Language": "de,en;q=0.5"}'}]
)
def test_a_render_says_of_itself_what_the_plain_request_said(project, web, settings):
    web.add("frames.example/frame", "<script>fetch('/from-frame')</script>")
    frame = f"<iframe src='{web.url('frames.example/frame')}'></iframe>"
    sites = [f"site{n}.example" for n in range(3)]
    urls = [web.add(f"{site}/a", SHELL, pages.article(1).replace("<main>", f"{TELLS}{frame}<main>")) for site in sites]
    project.crawl(project.seeds(urls), **settings, **ON)
    assert "/from-frame" in {hit.path for hit in web.hits}
    assert [hit.path for hit in web.hits if "Headless" in str(hit.headers) + hit.path] == []
    for site in sites:
        plain, render, told = web.visits(site)
        said = {name: plain.headers[name] for name in IDENTITY}
        assert [{name: hit.headers[name] for name in IDENTITY} for hit in (render, told)] == [said, said]
        navigator = json.loads(unquote(told.path.partition("?")[2]))
        assert navigator["userAgent"] == said["User-Agent"]
        brands = ", ".join('"{brand}";v="{version}"'.format(**brand) for brand in navigator["brands"])
        assert brands == (said["sec-ch-ua"] or "")
        if "USER_AGENT" not in settings:
            assert (f'"{navigator["platform"]}"', navigator["mobile"]) == (said["sec-ch-ua-platform"], False)
            systems = {"Windows": "Win32", "macOS": "MacIntel", "Linux": "Linux x86_64"}
            assert navigator["system"] == systems[navigator["platform"]]


@contextmanager
def socks_proxy(port, *login):
    """Its requests come from an address of its own."""
    command = [require("microsocks"), "-i", "127.0.0.1", "-p", str(port), "-b", "127.0.0.9", *login]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield server
        finally:
            server.kill()


@pytest.mark.parametrize(("login", "options"), [("", ()), ("me:s3cr%40t@", ("-u", "me", "-P", "s3cr@t"))])
def test_a_render_goes_through_a_socks_proxy_which_resolves_the_name(project, plain_web, login, options):
    """The browser is set to know no name but the made-up ones, and the proxy knows `localhost`."""
    url, port = plain_web.add("localhost/a", pages.filled_by_script(1, 200, "fetch('/data')")), free_port()
    with socks_proxy(port, *options):
        proxy = f"socks5://{login}127.0.0.1:{port}"
        result = project.crawl(project.seeds([url]), ROTATING_PROXY_LIST=proxy, LOG_LEVEL="DEBUG", **ON)
    assert project.sql("SELECT fetched_via FROM articles") == [("browser",)]
    assert [hit.path for hit in plain_web.visits()] == ["/a", "/a", "/data"]
    assert {hit.client for hit in plain_web.hits} == {"127.0.0.9"}
    assert "s3cr" not in result.err


@pytest.mark.parametrize("login", ["", "me:s3cr@"])
def test_a_render_whose_socks_proxy_has_died_does_not_go_direct(project, plain_web, login):
    project.constants |= QUICK_LAST_CHANCES
    url, port = plain_web.add("127.0.0.1/a", SHELL, pages.article(1)), free_port()
    with socks_proxy(port) as server:
        settings = {"ROTATING_PROXY_LIST": f"socks5://{login}127.0.0.1:{port}", "ROTATING_PROXY_BACKOFF_BASE": 0.1}
        crawl = project.start(project.seeds([url]), DOWNLOAD_DELAY=2, **settings, **ON)
        wait_until(lambda: children(crawl, "run-driver"))
        server.kill()
    project.finish(crawl, status=None)
    assert (project.endings(), len(plain_web.visits())) == ({url: "pending"}, 1)


def test_a_render_that_overlapped_a_suspension_is_made_again(project, web):
    """As when a laptop wakes: the request for the rest of the text has failed meanwhile."""
    rest = f"fetch('/rest').then(() => {adding(STORY[3:])})"
    url = web.add("app.example/a", scripted(f"{adding(STORY[:3])}; {rest}"))
    web.add("app.example/rest", lambda hit: "" if is_awake_again else Reply(status=0, after_seconds=1))
    is_awake_again = False
    crawl = project.start(project.seeds([url]), **ON)
    wait_until(lambda: len(web.visits()) == 3)
    crawl.send_signal(signal.SIGSTOP)
    time.sleep(4)
    is_awake_again = True
    crawl.send_signal(signal.SIGCONT)
    project.finish(crawl)
    assert project.texts() == {url: "\n\n".join(STORY)}


def test_the_features_that_playwright_turns_off_stay_off(project, web):
    crawl = project.start(project.seeds([web.add("app.example/a", pages.filled_by_script(1, 20_000))]), **ON)
    wait_until(lambda: len(web.visits()) == 2)
    command = " ".join(children(crawl, "--remote-debugging-pipe")[0].cmdline())
    *_, playwrights, ours = (set(names.split(",")) for names in re.findall(r"--disable-features=(\S+)", command))
    assert playwrights < ours
