"""A site whose HTTP/2 libcurl cannot use is asked over HTTP/1.1, within its delay."""

import pytest

from demo import pages
from demo.web import Reply, redirect
from tests.harness import assert_never_early
from tests.http2_web import FAULTS, Http2Web

DELAY = 0.7
# These look like any connection that a server has dropped.
HANG_UPS = ("protocol-error", "goes-away-after-taking-it")
CURABLE = [f"{name}.example" for name in FAULTS if name not in HANG_UPS]


def asked(hits, host):
    return [hit for hit in hits if hit.host == host]


@pytest.mark.parametrize("spares_robots_txt", [True, False], ids=["at a page", "at robots.txt"])
def test_the_site_is_asked_over_http1_from_then_on(project, spares_robots_txt):
    with Http2Web(CURABLE, spares_robots_txt) as web:
        urls = [web.add(f"{host}/{n}", pages.article(f"{host}{n}")) for host in CURABLE for n in range(2)]
        project.crawl(project.seeds(urls), DOWNLOAD_DELAY=DELAY, RETRY_TIMES=0)
    assert project.endings() == dict.fromkeys(urls, "success")
    for host in CURABLE:
        *spared, refused = asked(web.http2_hits, host)
        assert [hit.path for hit in spared] == ["/robots.txt"] * spares_robots_txt
        assert sorted(hit.path for hit in web.visits() if hit.host == host) == ["/0", "/1"]
        assert_never_early([refused, *asked(web.visits(), host)], DELAY)
        assert_never_early([refused, asked(web.hits, host)[0]], DELAY)
    assert {hit.headers.keys()[0] for hit in web.hits} == {"Host"}


def test_the_change_costs_no_retry_and_holds_for_one_site(project):
    hosts = ["upgrade.example", "refused.example", "connection.example", "keep-alive.example"]
    with Http2Web(hosts) as web:
        failing = web.add("upgrade.example/a", Reply(status=500))
        moved = web.add("refused.example/a", redirect(web.add("connection.example/a", pages.article(1))))
        web.add("keep-alive.example/robots.txt", Reply("User-agent: *\nDisallow: /", content_type="text/plain"))
        forbidden = web.add("keep-alive.example/a", pages.article(2))
        project.crawl(project.seeds([failing, moved, forbidden]), RETRY_TIMES=2)
    assert project.endings() == {failing: "http_error", moved: "success", forbidden: "robots"}
    assert len(web.visits("upgrade.example")) == 3
    assert sorted(hit.host for hit in web.http2_hits) == sorted(hosts)


def test_a_server_that_hangs_up_gets_one_request_for_each_try(project):
    hosts = [f"{name}.example" for name in HANG_UPS]
    with Http2Web(hosts, spares_robots_txt=True) as web:
        project.crawl(project.seeds(web.url(f"{host}/a") for host in hosts), DOWNLOAD_DELAY=DELAY, RETRY_TIMES=1)
    for host in hosts:
        _robots_txt, *tries = asked(web.http2_hits, host)
        assert len(tries) == 2
        assert_never_early(tries, DELAY)
    assert not web.hits


def test_a_cut_page_is_refused_though_its_stream_ends_properly(project):
    with Http2Web(["cut.example"], spares_robots_txt=True) as web:
        project.crawl(project.seeds([web.url("cut.example/a")]), RETRY_TIMES=0)
    assert "cut short" in project.sql("SELECT error_msg FROM urls")[0][0]
