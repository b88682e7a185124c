"""What real servers and proxies see of the crawler."""

import asyncio
import gzip
import re
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from urllib.parse import quote

import hypercorn.asyncio
import pytest
from twisted.internet.address import IPv6Address

from demo import pages
from demo.web import Web
from tests.harness import AUTHORITY, QUICK_LAST_CHANCES, free_port, is_listening, require, wait_until

# The reserved values that Chrome strews over its handshake (RFC 8701).
GREASE = {bytes([byte, byte]) for byte in range(0x0A, 0x100, 0x10)}
PLATFORMS = {"Windows NT": '"Windows"', "Macintosh": '"macOS"', "X11; Linux": '"Linux"'}
PASSWORD = "s3cr@t:/x"


class Http2Site:
    """Hypercorn, which offers HTTP/2 and HTTP/1.1. It breaks off the page at /cut."""

    def __init__(self, folder):
        self.versions = {}
        AUTHORITY.issuer.issue_cert("modern.example").private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
        listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"https://modern.example:{listener.getsockname()[1]}"
        self.config = hypercorn.Config.from_mapping(
            bind=f"fd://{listener.detach()}", certfile=folder / "site.pem", keyfile=folder / "site.pem", errorlog=None
        )
        self.is_over = threading.Event()

    def serve(self):
        asyncio.run(hypercorn.asyncio.serve(self.app, self.config, shutdown_trigger=self.wait_for_end))

    async def wait_for_end(self):
        await asyncio.to_thread(self.is_over.wait)

    async def app(self, scope, receive, send):
        if scope["type"] != "http":
            return
        path = scope["path"]
        self.versions[path] = scope["http_version"]
        body = gzip.compress(pages.article(path, 30).encode())
        headers = [(b"content-type", b"text/html"), (b"content-encoding", b"gzip")]
        await send({"type": "http.response.start", "status": 404 if path == "/robots.txt" else 200, "headers": headers})
        await send({"type": "http.response.body", "body": body[:-200] if path == "/cut" else body})


@pytest.fixture
def http2_site(tmp_path):
    site = Http2Site(tmp_path)
    thread = threading.Thread(target=site.serve)
    thread.start()
    yield site
    site.is_over.set()
    thread.join()


@pytest.mark.parametrize("settings", [{}, {"USER_AGENT": "lab-bot/1"}], ids=["rotated", "own agent"])
def test_http2_is_spoken_where_a_site_offers_it(project, http2_site, settings):
    whole, cut = f"{http2_site.origin}/whole", f"{http2_site.origin}/cut"
    project.crawl(project.seeds([whole, cut]), **settings)
    assert project.endings() == {whole: "success", cut: "http_error"}
    assert project.texts() == {whole: "\n\n".join(pages.story("/whole", 30))}
    assert http2_site.versions == {"/robots.txt": "2", "/whole": "2", "/cut": "2"}


@pytest.fixture
def socks():
    """Starts a SOCKS5 proxy that reaches sites from an address of its own, and returns where it listens."""
    program = require("microsocks")

    def start(address, *login):
        port = free_port()
        command = [program, "-i", "127.0.0.1", "-p", str(port), "-b", address, *login]
        stack.callback(stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)).kill)
        wait_until(lambda: is_listening(port))
        return f"127.0.0.1:{port}"

    with ExitStack() as stack:
        yield start


def written_by(project, result):
    kept = b"".join(gzip.decompress(path.read_bytes()) for path in project.folder.glob("articles-pages/*"))
    return result.out + result.err + (project.db.read_bytes() + kept).decode("latin-1")


@pytest.mark.parametrize("has_login", [False, True])
def test_everything_goes_through_a_socks_proxy(project, web, plain_web, socks, has_login):
    server = socks("127.0.0.2", *(["-u", "reader", "-P", PASSWORD] if has_login else []))
    line = f"socks5://reader:{quote(PASSWORD, safe='')}@{server}" if has_login else f"socks5://{server}"
    # The crawler's own resolver does not know localhost, so the proxy must have looked it up.
    places = ("localhost/a", "127.0.0.1/b")
    urls = [site.add(place, pages.article(place)) for site in (web, plain_web) for place in places]
    missing = web.url("127.0.0.1/missing")
    result = project.crawl(project.seeds([*urls, missing]), ROTATING_PROXY_LIST=line, LOG_LEVEL="DEBUG")
    assert project.endings() == dict.fromkeys(urls, "success") | {missing: "not_found"}
    assert {hit.client for hit in web.hits + plain_web.hits} == {"127.0.0.2"}
    assert "s3cr" not in written_by(project, result)


def test_a_render_goes_through_a_socks_proxy(project, web, socks, chromium):
    url = web.add("127.0.0.1/a", pages.filled_by_script(1))
    project.crawl(
        project.seeds([url]), ROTATING_PROXY_LIST=f"socks5://{socks('127.0.0.2')}", GDELT_BROWSER_ENABLED=True
    )
    assert project.endings() == {url: "success"}
    assert {hit.client for hit in web.hits} == {"127.0.0.2"}


def test_a_render_goes_through_a_socks_login_which_chromium_cannot_give(project, web, socks, chromium):
    line = f"socks5://reader:s3cret@{socks('127.0.0.2', '-u', 'reader', '-P', 's3cret')}"
    shell, good = web.add("127.0.0.1/a", pages.filled_by_script(1)), web.add("127.0.0.1/b", pages.article(2))
    settings = {"ROTATING_PROXY_LIST": line, "GDELT_BROWSER_ENABLED": True, "LOG_LEVEL": "DEBUG"}
    result = project.crawl(project.seeds([shell, good]), **settings)
    assert dict(project.sql("SELECT url, fetched_via FROM articles")) == {shell: "browser", good: "http"}
    assert project.texts()[shell] == "\n\n".join(pages.story(1))
    assert {hit.client for hit in web.hits} == {"127.0.0.2"}
    assert "s3cr" not in written_by(project, result)


def test_a_wrong_socks_login_blames_no_url(project, web, socks):
    project.constants |= QUICK_LAST_CHANCES
    line = f"socks5://reader:s3cret@{socks('127.0.0.2', '-u', 'reader', '-P', 'another')}"
    urls = [web.add(f"127.0.0.1/{n}", pages.article(n)) for n in range(3)]
    result = project.crawl(project.seeds(urls), status=1, ROTATING_PROXY_LIST=line, LOG_LEVEL="DEBUG")
    assert "No proxy is alive" in result.err
    assert project.endings() == dict.fromkeys(urls, "pending")
    assert not web.hits
    assert "s3cr" not in written_by(project, result)


def test_a_socks_proxy_that_reports_a_dead_host_is_alive(project, web, socks):
    dead, good = f"https://127.0.0.1:{free_port()}/a", web.add("127.0.0.1/a", pages.article(1))
    project.crawl(project.seeds([dead, good]), ROTATING_PROXY_LIST=f"socks5://{socks('127.0.0.2')}")
    assert project.endings() == {dead: "dead_host", good: "success"}


class OnlyIpv6Resolver:
    """Every name has one address, ::1."""

    @classmethod
    def from_crawler(cls, crawler, reactor):
        return cls()

    def install_on_reactor(self):
        from twisted.internet import reactor

        reactor.installNameResolver(self)

    def resolveHostName(self, receiver, name, portNumber=0, addressTypes=None, transportSemantics="TCP"):
        receiver.resolutionBegan(None)
        if addressTypes is None or IPv6Address in addressTypes:
            receiver.addressResolved(IPv6Address("TCP", "::1", portNumber))
        receiver.resolutionComplete()


def test_sites_are_reached_over_ipv6(project):
    try:
        web = Web(AUTHORITY.context_for_any_name("::1"), address="::1")
    except OSError:
        pytest.skip("this machine has no IPv6")
    with web:
        web.otherwise = lambda hit: pages.article(hit.host)
        urls = [web.url("[::1]/a"), web.url("six.example/a")]
        project.crawl(project.seeds(urls), TWISTED_DNS_RESOLVER="tests.net.test_transport.OnlyIpv6Resolver")
    assert project.endings() == dict.fromkeys(urls, "success")
    assert {hit.client for hit in web.hits} == {"::1"}


def in_both_cases(**variables):
    return variables | {name.upper(): value for name, value in variables.items()}


def test_proxies_in_the_environment_are_not_used(project, web, plain_web, chromium):
    urls = [site.add("a.example/a", pages.article(1)) for site in (web, plain_web)]
    urls += [site.add("app.example/a", pages.filled_by_script(1)) for site in (web, plain_web)]
    with socket.create_server(("127.0.0.1", 0)) as unwanted:
        proxy = f"http://127.0.0.1:{unwanted.getsockname()[1]}"
        project.env |= in_both_cases(http_proxy=proxy, https_proxy=proxy, all_proxy=proxy, no_proxy="")
        project.crawl(project.seeds(urls), GDELT_BROWSER_ENABLED=True)
        unwanted.setblocking(False)
        with pytest.raises(BlockingIOError):
            unwanted.accept()
    assert project.endings() == dict.fromkeys(urls, "success")


def test_no_proxy_in_the_environment_lets_nothing_past_the_list(project, web, plain_web, socks):
    urls = [site.add("127.0.0.1/a", pages.article(1)) for site in (web, plain_web)]
    project.env |= in_both_cases(no_proxy="*")
    project.crawl(project.seeds(urls), ROTATING_PROXY_LIST=f"socks5://{socks('127.0.0.2')}")
    assert project.endings() == dict.fromkeys(urls, "success")
    assert {hit.client for hit in web.hits + plain_web.hits} == {"127.0.0.2"}


@pytest.fixture
def hellos():
    return []


@pytest.fixture
def watchful_web(hellos):
    """It keeps each connection's ClientHello."""

    def note(connection, direction, version, content_type, message_type, data):
        if message_type == ssl._TLSMessageType.CLIENT_HELLO:
            hellos.append(data)

    context = AUTHORITY.context_for(*(f"site{n}.example" for n in range(20)))
    context._msg_callback = note
    with Web(context, compresses=True) as server:
        server.otherwise = lambda hit: pages.article(hit.host)
        yield server


def has_grease(hello):
    """Whether the first cipher suite is a reserved value. It follows the header, the random and the session's id."""
    start = 39 + hello[38] + 2
    return hello[start : start + 2] in GREASE


def assert_is_the_browser_that_it_names(headers):
    agent = headers["User-Agent"]
    version = re.search(r"Chrome/(\d+)", agent)[1]
    brand = "Microsoft Edge" if "Edg/" in agent else "Google Chrome"
    assert f'"Chromium";v="{version}"' in headers["sec-ch-ua"]
    assert f'"{brand}";v="{version}"' in headers["sec-ch-ua"]
    assert [headers["sec-ch-ua-platform"]] == [name for sign, name in PLATFORMS.items() if sign in agent]
    assert headers["sec-ch-ua-mobile"] == "?0"
    assert (headers["Sec-Fetch-Mode"], headers["Sec-Fetch-Dest"]) == ("navigate", "document")
    assert headers["Accept-Encoding"] == "gzip, deflate, br, zstd"
    assert headers["Accept-Language"].startswith("en-US")
    assert len(headers) == len({name.lower() for name in headers})


def test_a_rotated_agent_comes_with_its_browsers_handshake_and_headers(project, watchful_web, hellos):
    project.crawl(project.seeds(watchful_web.url(f"site{n}.example/a") for n in range(20)))
    assert project.count() == 20
    assert {has_grease(hello) for hello in hellos} == {True}
    for hit in watchful_web.hits:
        assert_is_the_browser_that_it_names(hit.headers)
    assert len({hit.headers["sec-ch-ua-platform"] for hit in watchful_web.hits}) > 1


def test_a_render_is_the_same_browser_as_the_request_before_it(project, web, chromium):
    urls = [web.add(f"app{n}.example/a", pages.filled_by_script(n)) for n in range(4)]
    project.crawl(project.seeds(urls), GDELT_BROWSER_ENABLED=True)
    assert project.count() == 4
    for n in range(4):
        plain, render = (hit.headers for hit in web.visits(f"app{n}.example"))
        assert render["User-Agent"] == plain["User-Agent"]
        assert_is_the_browser_that_it_names(render)


@pytest.mark.parametrize("agent", ["lab-bot/1", "Mozilla/5.0 (X11; Linux x86_64) Chrome/140.0.0.0 Safari/537.36"])
def test_a_users_own_agent_imitates_nothing(project, watchful_web, hellos, agent):
    project.crawl(project.seeds([watchful_web.url("site0.example/a")]), USER_AGENT=agent)
    assert project.count() == 1
    assert {has_grease(hello) for hello in hellos} == {False}
    assert {hit.headers["User-Agent"] for hit in watchful_web.hits} == {agent}
    assert [name for hit in watchful_web.hits for name in hit.headers if name.lower().startswith("sec-")] == []
