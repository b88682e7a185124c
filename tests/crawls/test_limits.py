import asyncio
import gzip
import itertools
import resource
import time

import pytest

from demo import pages
from demo.resolver import LoopbackResolver
from demo.web import Reply, redirect
from gdelt_scraper.frontier.visits import Visit
from gdelt_scraper.middlewares.guard import GuardMiddleware
from gdelt_scraper.net.names import Names
from gdelt_scraper.net.requests import VisitError, add_to_route, new_request, route_of
from gdelt_scraper.urls import literal_address, site_of


def trickle():
    while True:
        yield b"<p>"
        time.sleep(0.2)


def test_endless_and_huge_pages_are_refused_under_a_cap_on_memory(project, web, articles):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    bomb = gzip.compress(b" " * 2**24) * 120
    answers = {
        "bomb": (Reply(bomb, headers={"Content-Encoding": "gzip"}), "too_large"),
        "endless": (Reply(itertools.repeat(b"<p>more</p>" * 9999)), "too_large"),
        "declared": (Reply(trickle(), headers={"Content-Length": str(2**31)}), "too_large"),
        "table": ("<table>" + "<tr><td>1" * 1_000_000, "too_large"),
        "radio": (Reply(trickle(), content_type="audio/mpeg"), "not_html"),
        "unnamed-radio": (Reply(itertools.chain([b"ID3" + bytes(500)], trickle()), content_type=None), "not_html"),
        "trickle": (Reply(trickle()), "timeout"),
    }
    expected = {web.add(f"{name}.example/a", answer): reason for name, (answer, reason) in answers.items()}
    expected |= dict.fromkeys(articles(5), "success")
    project.crawl(project.seeds(expected), preexec_fn=cap_memory, DOWNLOAD_TIMEOUT=5, RETRY_TIMES=0)
    assert project.endings() == expected


def test_ten_redirects_are_followed_and_no_more(project, web):
    for hops in range(1, 12):
        web.add(f"a.example/{hops}", redirect(f"/{hops - 1}"))
    web.add("a.example/0", pages.article(1))
    project.crawl(project.seeds([ten := web.url("a.example/10"), eleven := web.url("a.example/11")]))
    assert project.endings() == {ten: "success", eleven: "redirect_loop"}


async def made_up_address(host):
    names = {"public.example": "93.184.216.34", "intranet.example": "10.0.0.5", "link.example": "169.254.7.7"}
    return (literal_address(names[host]),)


def refusal_along(hosts, proxy=None):
    """Takes the real guard along a chain of redirects. Nothing is sent."""
    guard, is_public = GuardMiddleware(Names(made_up_address)), False
    for host in hosts:
        request = new_request(Visit("seed", f"http://{host}/", from_public_page=is_public))
        add_to_route(request, proxy=proxy)
        try:
            asyncio.run(guard.process_request(request))
        except VisitError as error:
            return error.reason
        is_public = route_of(request).is_public
    return None


@pytest.mark.parametrize(
    "host",
    ["intranet.example", "127.0.0.1", "localhost", "[::1]", "[::ffff:10.0.0.1]", "0x7f.1", "2130706433", "0.0.0.0"],
)
def test_only_a_seed_may_be_at_a_private_address(host):
    assert refusal_along([host]) is None
    assert refusal_along(["public.example", host]) == "private_address"


@pytest.mark.parametrize("host", ["link.example", "169.254.7.7", "[fe80::1]"])
def test_link_local_addresses_are_never_asked(host):
    assert refusal_along([host]) == "private_address"


def test_through_a_proxy_only_literal_addresses_can_be_refused():
    assert refusal_along(["public.example", "192.168.0.1"], proxy="a proxy") == "private_address"
    assert refusal_along(["public.example", "intranet.example"], proxy="a proxy") is None


def test_a_public_page_cannot_redirect_the_crawl_to_a_private_address(project, plain_web):
    """The server plays the proxy too, which makes its page count as public."""
    plain_web.add("127.0.0.1/secret", pages.article(1))
    plain_web.otherwise = redirect(plain_web.url("127.0.0.1/secret"))
    project.crawl(project.seeds(["http://public.example/a"]), ROTATING_PROXY_LIST=f"127.0.0.1:{plain_web.port}")
    assert list(project.endings().values()) == ["private_address"]
    assert {hit.host for hit in plain_web.hits} == {"public.example"}


class OnceLinkLocal(LoopbackResolver):
    """Only the first answer for a name is link-local, so a crawler that ignored it would reach our own server."""

    seen = frozenset()

    def getHostByName(self, name, timeout=()):
        is_first, self.seen = name not in self.seen, self.seen | {name}
        return super().getHostByName(name).addCallback(lambda address: "169.254.7.7" if is_first else address)


def test_the_crawl_asks_its_resolver_before_it_sends_anything(project, web, articles):
    project.crawl(project.seeds(articles(1)), TWISTED_DNS_RESOLVER="tests.crawls.test_limits.OnceLinkLocal")
    assert list(project.endings().values()) == ["private_address"]
    assert not web.hits


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.bbc.co.uk/news", "bbc.co.uk"),
        ("HTTP://Edition.CNN.com:80/a", "cnn.com"),
        ("example.com/a?next=http://b.com", "example.com"),
        ("http://127.0.0.1:8000/a", "127.0.0.1:8000"),
        ("localhost:8000/a", "localhost:8000"),
        ("http://пример.рф/", "xn--e1afmkfd.xn--p1ai"),
        *(
            (url, "")
            for url in ("ftp://a.com/", "file:///etc/hosts", "mailto:a@b.com", "http://", "http://a b/", "12.5")
        ),
    ],
)
def test_what_a_site_is(url, site):
    assert site_of(url) == site
