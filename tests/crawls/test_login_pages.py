"""A network's login page is never taken for the sites' answers, and what sites really share is no outage."""

import secrets
import signal
import ssl
import threading

import pytest

from demo import pages
from demo.certificates import Authority
from demo.web import Reply, Web, redirect
from tests.harness import AUTHORITY, wait_until
from tests.http2_web import Http2Web
from tests.proxy import Proxy

TERMS = pages.as_html(pages.story("terms of use", 6))


def login_page(hit, status=200):
    asked, token = f"http://{hit.host}{hit.path}", secrets.token_urlsafe(12)
    main = f'<h1>Welcome, guest</h1><p>You asked for {asked} ({token}).</p>{TERMS}<input value="{token}">'
    return Reply(pages.page(f"Hotel Wi-Fi: {hit.host}", main), status)


class Network:
    """The sites, behind a network that answers in their place for the requests whose numbers are in `during`."""

    def __init__(self, web, portal=login_page, during=range(0), sites=6, each=6):
        self.web, self.portal, self.during = web, portal, during
        self.requests = self.intercepted = 0
        self._lock = threading.Lock()
        self.own = {}
        self.lets_robots_txt_through = False
        self.urls = [web.url(f"site{n % sites}.example/story-{n}") for n in range(sites * each)]
        web.otherwise = self._answer

    def _answer(self, hit):
        with self._lock:
            self.requests += 1
            is_spared = self.lets_robots_txt_through and hit.path == "/robots.txt"
            if self.requests - 1 in self.during and not is_spared:
                self.intercepted += 1
                return self.portal(hit)
        if hit.path == "/robots.txt":
            return Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
        return self.own[hit.host](hit) if hit.host in self.own else pages.article(hit.path)

    def assert_only_the_sites_spoke(self, project):
        assert self.intercepted
        assert set(project.endings().values()) <= {"success", "pending"}
        for url, text in project.texts().items():
            assert pages.story("/" + url.rpartition("/")[2])[0] in text
        assert project.count("pages") >= project.count()
        assert project.sql("SELECT url FROM pages WHERE url NOT IN (SELECT url FROM articles)") == []
        assert project.count("repeated_texts") == 0

    def assert_a_good_network_gives_all(self, project):
        self.during = range(0)
        project.crawl()
        assert project.endings() == dict.fromkeys(self.urls, "success")
        self.assert_only_the_sites_spoke(project)


def to_a_login_host(web):
    login = web.add("login.example/", pages.teaser("wifi"))
    web.add("login.example/robots.txt", Reply(status=404))
    return lambda hit: redirect(login)


PORTALS = {
    "page": lambda web: login_page,
    "redirect": to_a_login_host,
    "redirect to an address": lambda web: lambda hit: redirect(f"http://127.0.0.1:{web.port}/?from={hit.host}"),
    **{status: lambda web, status=status: lambda hit: login_page(hit, status) for status in (403, 407, 511)},
}


@pytest.mark.parametrize(
    ("kind", "start", "sites"),
    [
        *((kind, 20, 6) for kind in PORTALS),
        *(("page", 0, 6), ("redirect", 0, 2), (511, 0, 1), ("page", 0, 1)),
        *(("page", 41, 6), ("page", 4, 1), ("redirect", 9, 2)),
    ],
)
def test_a_login_page_ends_the_run_and_nothing_of_it_is_stored(project, plain_web, kind, start, sites):
    network = Network(plain_web, PORTALS[kind](plain_web), range(start, 10**6), sites)
    result = project.crawl(project.seeds(network.urls), status=1, DOWNLOAD_DELAY=0.05)
    assert "Your network seems to answer in place of the sites" in result.err
    network.assert_only_the_sites_spoke(project)
    network.assert_a_good_network_gives_all(project)


@pytest.mark.parametrize(("kind", "during"), [("page", range(20, 26)), ("page", range(6)), ("redirect", range(20, 26))])
def test_what_a_login_page_spoilt_before_it_went_away_is_fetched_again(project, plain_web, kind, during):
    network = Network(plain_web, PORTALS[kind](plain_web), during)
    forbidden = [plain_web.url(f"site{n}.example/private") for n in range(6)]
    project.crawl(project.seeds(network.urls + forbidden), status=None, DOWNLOAD_DELAY=0.2)
    project.crawl()
    assert network.intercepted
    assert project.endings() == dict.fromkeys(network.urls, "success") | dict.fromkeys(forbidden, "robots")
    assert not any(TERMS[3:60] in text for text in project.texts().values())


@pytest.mark.parametrize("kind", ["page", "redirect"])
def test_a_login_page_that_lets_robots_txt_through_is_known_by_earlier_pages(project, plain_web, kind):
    network = Network(plain_web, PORTALS[kind](plain_web), range(24, 10**6))
    network.lets_robots_txt_through = True
    project.crawl(project.seeds(network.urls), status=1, DOWNLOAD_DELAY=0.3)
    network.assert_only_the_sites_spoke(project)


def test_a_login_page_from_the_start_is_known_without_robots_txt(project, plain_web):
    network = Network(plain_web, during=range(10**6))
    project.crawl(project.seeds(network.urls), status=1, ROBOTSTXT_OBEY=False, DOWNLOAD_DELAY=0.05)
    assert set(project.endings().values()) == {"pending"}


def test_a_redirect_to_the_networks_private_address_is_not_followed_nor_blamed_on_the_sites(project, plain_web):
    """Through a proxy, every name counts as public."""
    network = Network(plain_web, PORTALS["redirect to an address"](plain_web), range(20, 10**6))
    with Proxy("127.0.0.1", "user", "word") as proxy:
        result = project.crawl(project.seeds(network.urls), status=1, DOWNLOAD_DELAY=0.05, ROTATING_PROXY_LIST=proxy)
        proxy.shutdown()
    assert "a redirect to 127.0.0.1" in result.err
    assert "127.0.0.1" not in {hit.host for hit in plain_web.hits}
    network.assert_only_the_sites_spoke(project)


def test_a_single_site_is_not_trusted_before_its_second_page(project, plain_web):
    network = Network(plain_web, during=range(10**6), sites=1, each=3)
    project.constants["run.portal.watch.PATIENCE_SECONDS"] = 0.1
    project.crawl(project.seeds(network.urls), status=1, DOWNLOAD_DELAY=1)
    assert set(project.endings().values()) == {"pending"}


def test_a_login_page_over_http_does_not_vouch_for_a_network_that_blocks_https(project, plain_web):
    network = Network(plain_web, during=range(10**6), sites=3, each=2)
    with Web(Authority().context_for_any_name()) as forged:
        secure = [forged.url(f"secure{n}.example/a") for n in range(2)]
        project.crawl(project.seeds(network.urls + secure), status=1)
    assert set(project.endings().values()) == {"pending"}


def test_a_network_whose_root_we_trust_can_show_its_page_over_https(project, web):
    network = Network(web, during=range(20, 10**6))
    project.crawl(project.seeds(network.urls), status=1, DOWNLOAD_DELAY=0.1)
    network.assert_only_the_sites_spoke(project)


def test_over_https_too_what_a_passing_login_page_spoilt_is_fetched_again(project, web):
    network = Network(web, during=range(24, 30))
    project.crawl(project.seeds(network.urls), status=None, DOWNLOAD_DELAY=0.3)
    network.assert_a_good_network_gives_all(project)


@pytest.mark.parametrize("start", [0, 14])
def test_certificates_that_all_turn_invalid_name_the_setting(project, start):
    def choose(connection, name, _):
        connection.context = forged if len(web.hits) >= start else genuine

    hosts = [f"site{n}.example" for n in range(4)]
    genuine, forged = AUTHORITY.context_for(*hosts), Authority().context_for(*hosts)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.sni_callback = choose
    context.num_tickets = 0  # a resumed session shows no certificate
    with Web(context) as web:
        network = Network(web, sites=4, each=4)
        assert "SSL_CERT_FILE" in project.crawl(project.seeds(network.urls), status=1).err
    assert set(project.endings().values()) <= {"success", "pending"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_before_the_check_keeps_the_earlier_texts(project, plain_web, stop):
    def slow_to_confirm(hit):
        return Reply(status=0, after_seconds=10) if hit.path == "/robots.txt" else login_page(hit)

    network = Network(plain_web, slow_to_confirm, sites=3, each=3)
    project.crawl(project.seeds(network.urls))
    texts = project.texts()
    project.sql("UPDATE urls SET status = 'pending'")
    network.during = range(10**6)
    crawl = project.start(may_fork=True, ROBOTSTXT_OBEY=False)
    wait_until(lambda: network.intercepted > len(network.urls))
    crawl.send_signal(stop)
    project.finish(crawl, status=None)
    assert project.texts() == texts
    assert project.count("pages") == len(texts)


def test_what_sites_really_share_is_no_outage(project, plain_web):
    network = Network(plain_web, sites=2, each=2)
    project.crawl(project.seeds(network.urls))
    consent = plain_web.add("consent.example/", pages.consent_wall())
    shared = {
        "blocked": Reply("<html><title>403 Forbidden</title></html>", 403),
        "success": pages.article("agency"),
        "consent_wall": redirect(consent),
        "not_found": pages.page("This domain is for sale", "<p>Make an offer.</p>"),
    }
    expected = dict.fromkeys(network.urls, "success")
    for ending, answer in shared.items():
        for host in (f"{ending.replace('_', '-')}{n}.example" for n in range(6)):
            expected[plain_web.add(f"{host}/story", answer)] = ending
            if ending != "success":
                plain_web.add(f"{host}/robots.txt", answer)
    project.crawl(project.seeds(expected))
    assert project.endings() == expected
    at_the_sites = [hit for hit in plain_web.visits() if hit.host != "consent.example"]
    assert len(at_the_sites) <= len(expected) + len(shared)


def sisters(web, answer, count=6):
    """Sites that give one answer to everything, robots.txt included."""
    web.otherwise = answer
    return [web.url(f"sister{n}.example/story") for n in range(count)]


@pytest.mark.parametrize("ending", ["blocked", "consent_wall"])
def test_a_fresh_list_of_one_publishers_sites_is_finished(project, web, ending):
    web.add("consent.example/robots.txt", Reply(status=404))
    consent = redirect(web.add("consent.example/", pages.consent_wall()))
    urls = sisters(web, Reply("<title>Not in your region</title>", 451) if ending == "blocked" else consent)
    project.crawl(project.seeds(urls))
    assert project.endings() == dict.fromkeys(urls, ending)


def test_a_fresh_list_of_papers_that_all_print_one_story_is_finished(project, plain_web):
    urls = [plain_web.add(f"sister{n}.example/story", pages.article("agency")) for n in range(12)]
    project.crawl(project.seeds(urls))
    assert project.endings() == dict.fromkeys(urls, "success")


def test_the_message_says_how_to_finish_a_list_that_only_looks_like_a_login_page(project, plain_web):
    urls = sisters(plain_web, pages.page("This domain is for sale", "<p>Make an offer.</p>"))
    assert "-s GDELT_LOGIN_PAGE_CHECK=false" in project.crawl(project.seeds(urls), status=1).err
    project.crawl(GDELT_LOGIN_PAGE_CHECK="false")
    assert project.endings() == dict.fromkeys(urls, "not_found")


@pytest.mark.parametrize("ending", ["success", "too_short"])
def test_a_single_site_whose_pages_all_begin_like_its_robots_txt_is_finished(project, plain_web, ending):
    def page(hit):
        story = f"<article><h1>{pages.headline(hit.path)}</h1>{pages.as_html(pages.story(hit.path))}</article>"
        return pages.page("The Daily Paper", story if ending == "success" else "<div id='app'></div>")

    plain_web.otherwise = page
    urls = [plain_web.url(f"paper.example/story-{n}") for n in range(4)]
    project.crawl(project.seeds(urls))
    assert project.endings() == dict.fromkeys(urls, ending)


def test_another_host_names_robots_txt_is_no_change_in_the_site(project, plain_web):
    plain_web.add("www.paper.example/robots.txt", Reply("User-agent: *", content_type="text/plain"))
    plain_web.add("city.paper.example/robots.txt", pages.page("The City Paper", "<p>Welcome.</p>"))
    stories = [plain_web.add(f"city.paper.example/{n}", pages.article(n)) for n in range(4)]
    urls = [plain_web.add(f"www.paper.example/{n}", redirect(story)) for n, story in enumerate(stories)]
    project.crawl(project.seeds(urls))
    assert project.endings() == dict.fromkeys(urls, "success")


def test_the_check_does_not_wait_for_a_site_that_is_left_for_a_later_run(project, plain_web):
    refusal = Reply("<title>Forbidden</title>", 403)
    last = Reply(refusal.body, 403, {"Retry-After": "86400"})
    answers = iter([refusal, refusal, last])
    urls = [plain_web.add(f"paper.example/{n}", lambda hit: next(answers)) for n in range(4)]
    project.crawl(project.seeds(urls), ROBOTSTXT_OBEY=False)
    assert sorted(project.endings().values()) == ["blocked"] * 3 + ["pending"]


def test_sites_that_need_http1_are_asked_so_by_the_check_too(project):
    hosts = [f"{name}.example" for name in ("upgrade", "keep-alive", "connection", "refused", "two-lengths")]
    with Http2Web(hosts) as web:
        urls = [web.add(f"{host}/story", Reply("<title>Forbidden</title>", 403)) for host in hosts]
        project.crawl(project.seeds(urls), ROBOTSTXT_OBEY=False)
    assert project.endings() == dict.fromkeys(urls, "blocked")
    assert len(web.http2_hits) == len(hosts)
    assert len(web.visits()) <= len(urls) + 1
