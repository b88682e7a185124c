import os
import signal

import pytest
from playwright.async_api import async_playwright

from demo import pages
from demo.web import Reply, redirect
from gdelt_scraper.frontier.frontier import BROWSER_PAGES
from tests.harness import assert_never_early, children, is_gone, wait_until

pytestmark = pytest.mark.usefixtures("chromium")
ON = {"GDELT_BROWSER_ENABLED": True}
SHELL = pages.page("Loading", "<div id='app'></div>")


def for_browsers(answer, otherwise=SHELL):
    return lambda hit: answer if "Upgrade-Insecure-Requests" in hit.headers else otherwise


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


def test_a_render_keeps_the_more_telling_reason(project, web):
    refusal = Reply(status=403)
    expected = {
        web.add("opens.example/a", for_browsers(pages.article(1), refusal)): "success",
        web.add("shut.example/a", for_browsers(SHELL, refusal)): "blocked",
        web.add("gone.example/a", for_browsers(Reply("Gone", 404))): "not_found",
        web.add("short.example/a", SHELL): "too_short",
        web.add("wall.example/a", pages.consent_wall()): "consent_wall",
        web.add("www.paid.example/a", refusal): "paywall",
    }
    project.crawl(project.seeds(expected), GDELT_PAYWALLED_DOMAINS="paid.example", **ON)
    assert project.endings() == expected


def test_a_page_that_leaves_for_another_site_waits_for_that_sites_turn(project, web):
    targets = [web.add(f"hub.example/{n}", pages.article(n)) for n in range(4)]
    urls = [web.add(f"js{n}.example/a", f"<script>location = '{targets[n]}'</script>") for n in range(2)]
    urls += [web.add(f"http{n}.example/a", for_browsers(redirect(targets[n]))) for n in range(2, 4)]
    project.crawl(project.seeds(urls), DOWNLOAD_DELAY=1.5, **ON)
    assert dict(project.sql("SELECT url, final_url FROM articles")) == dict(zip(urls, targets, strict=True))
    assert_never_early(web.visits("hub.example"), 1.5)


def test_more_failed_navigations_than_browser_pages_end_with_reasons(project, web):
    urls = [web.add(f"site{n}.example/a", for_browsers(Reply(status=0))) for n in range(3 * BROWSER_PAGES)]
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
    crawl = project.start(project.seeds([url]), ITEM_PIPELINES='{"tests.test_browser.UsesPlaywright": 500}', **ON)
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
