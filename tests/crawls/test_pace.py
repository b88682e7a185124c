"""What the server's own log shows."""

import json

import pytest
from scrapy.settings import Settings

from demo import pages
from demo.web import Reply, redirect
from gdelt_scraper.config.options import read_config
from tests.harness import assert_never_early, gaps

DELAY = 0.5


def robots(text):
    return Reply(text, content_type="text/plain")


def test_host_names_retries_and_redirects_share_their_sites_pace(project, web):
    urls = [web.add(f"{host}two.example/{n}", pages.article(n)) for host in ("", "www.") for n in range(3)]
    urls += [web.add(f"flaky.example/{n}", Reply(status=503), pages.article(n)) for n in range(3)]
    for n in range(5):
        urls.append(web.add(f"from{n}.example/a", redirect(web.add(f"hub.example/{n}", pages.article(n)))))
    # Five sites that lead to one host look like a login page, and the check for that may add a visit to our counts.
    project.crawl(project.seeds(urls), DOWNLOAD_DELAY=DELAY, GDELT_LOGIN_PAGE_CHECK=False)
    assert set(project.endings().values()) == {"success"}
    for site, visits in {"two.example": 6, "flaky.example": 6, "hub.example": 5}.items():
        assert len(web.visits(site)) == visits
        assert_never_early(web.visits(site), DELAY)


def test_a_site_gets_one_visit_at_a_time(project, web):
    urls = [web.add(f"slow.example/{n}", Reply(pages.article(n), after_seconds=DELAY)) for n in range(4)]
    project.crawl(project.seeds(urls))
    assert_never_early(web.visits(), DELAY)


def test_a_longer_crawl_delay_and_a_sites_own_delay_win_and_hold_up_no_one(project, web, articles):
    web.add("polite0.example/robots.txt", robots("User-agent: *\nCrawl-delay: 1.5"))
    urls = articles(3, name="polite") + articles(3, name="named") + articles(3, name="quick")
    project.crawl(project.seeds(urls), CONCURRENT_REQUESTS=1, GDELT_DOMAIN_DELAYS=json.dumps({"www.named0.example": 2}))
    assert_never_early(web.visits("polite0.example"), 1.5)
    assert_never_early(web.visits("named0.example"), 2)
    assert web.visits("quick0.example")[-1].time < web.visits("named0.example")[-1].time


def test_the_pace_holds_from_one_run_to_the_next(project, web, articles):
    project.crawl(project.seeds(articles(2)), "limit=1", DOWNLOAD_DELAY=5)
    project.crawl(DOWNLOAD_DELAY=5)
    assert_never_early(web.visits(), 5)


def test_retry_after_pauses_the_whole_site(project, web, articles):
    refusals = [Reply(status=429, headers={"Retry-After": "2"})]
    web.otherwise = lambda hit: refusals.pop() if refusals and hit.path != "/robots.txt" else pages.article(hit.path)
    project.crawl(project.seeds([web.url(f"busy.example/{n}") for n in range(3)] + articles(3)))
    assert set(project.endings().values()) == {"success"}
    assert gaps(web.visits("busy.example"))[0] >= 2


@pytest.mark.parametrize(("wait", "visits"), [("0", 5), ("3600", 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 1)])
def test_a_site_that_keeps_refusing_is_left_for_a_later_run(project, web, articles, wait, visits):
    busy = [web.add(f"busy.example/{n}", Reply(status=429, headers={"Retry-After": wait})) for n in range(8)]
    result = project.crawl(project.seeds(busy + articles(2)))
    endings = [project.endings()[url] for url in busy]
    assert len(web.visits("busy.example")) == visits
    assert set(endings) == {"pending", "rate_limited"}
    assert endings.count("pending") >= 6
    assert project.count() == 2
    assert "Left for a later run: busy.example" in result.out


def test_robots_txt_and_its_errors(project, web):
    rules = "User-agent: *\nDisallow: /secret"
    web.add("strict.example/robots.txt", robots(rules))
    web.add("moved.example/robots.txt", redirect(web.url("strict.example/robots.txt")))
    web.add("absent.example/robots.txt", Reply(rules, 404))
    web.add("down.example/robots.txt", Reply(status=503))
    web.add("flaky.example/robots.txt", Reply(status=503), robots(rules))
    cases = {"strict": "robots", "moved": "robots", "absent": "success", "down": "http_error", "flaky": "robots"}
    expected = {web.add(f"{name}.example/secret", pages.article(1)): ending for name, ending in cases.items()}
    expected[web.add("strict.example/open", redirect("/secret"))] = "robots"
    project.crawl(project.seeds(expected))
    assert project.endings() == expected
    assert {(hit.host, hit.path) for hit in web.visits()} == {
        ("absent.example", "/secret"),
        ("strict.example", "/open"),
    }
    project.crawl("retry=skipped,failed", ROBOTSTXT_OBEY=False)
    assert set(project.endings().values()) == {"success"}


def test_the_longest_queue_goes_first_and_not_in_the_files_order(project, web, articles):
    urls = articles(3, sites=3, name="small") + articles(20, name="big")
    project.crawl(project.seeds(urls), CONCURRENT_REQUESTS=1)
    assert web.visits()[0].host == "big0.example"
    numbers = [int(hit.path.removeprefix("/story-")) for hit in web.visits("big0.example")]
    assert sorted(numbers) == list(range(20)) != numbers


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (1.5, 6, 3)),
        ({"DOWNLOAD_DELAY": 4}, (4, 6, 4)),
        ({"DOWNLOAD_DELAY": 0}, (1.5, 6, 0)),
        ({"DOWNLOAD_DELAY": 4, "GDELT_DOMAIN_DELAYS": '{"apnews.com": 1}'}, (1, 4, 4)),
    ],
)
def test_a_users_delay_is_a_floor_for_the_default_delays_only(given, expected):
    settings = Settings()
    settings.setmodule("gdelt_scraper.settings", "project")
    settings.setdict(given, "cmdline")
    assert tuple(map(read_config(settings).delays.of, ("apnews.com", "wsj.com", "other.com"))) == expected
