import re

import pytest

from demo import pages
from demo.web import Reply
from gdelt_scraper.config.proxies import Proxy as Parsed
from gdelt_scraper.config.proxies import read_proxies
from gdelt_scraper.errors import UserError
from tests.harness import QUICK_LAST_CHANCES, assert_never_early, free_port
from tests.proxy import Proxy


@pytest.fixture
def proxies():
    servers = [Proxy(f"127.0.0.{n}", f"user{n}", f"s3cr@t:/{n}") for n in (2, 3, 4)]
    yield servers
    for server in servers:
        server.shutdown()
        server.server_close()


def listing(project, *lines):
    (project.folder / "proxies.txt").write_bytes("\r\n".join(["# ours", *map(str, lines)]).encode())
    return {"ROTATING_PROXY_LIST_PATH": "proxies.txt"}


def test_everything_goes_through_live_proxies_at_the_sites_pace(project, plain_web, web, proxies, chromium):
    urls = [plain_web.add(f"plain.example/{n}", pages.article(n)) for n in range(10)]
    urls += [web.add(f"secure.example/{n}", pages.article(n)) for n in range(10)]
    urls += [
        server.add(f"app{n}.example/a", pages.filled_by_script(n)) for n, server in enumerate([plain_web, web] * 2)
    ]
    missing = [plain_web.url("plain.example/missing"), web.url("secure.example/missing")]
    settings = listing(project, *proxies, f"dead:s3cr@127.0.0.1:{free_port()}")
    result = project.crawl(
        project.seeds(urls + missing), DOWNLOAD_DELAY=0.3, LOG_LEVEL="DEBUG", GDELT_BROWSER_ENABLED=True, **settings
    )
    assert project.endings() == dict.fromkeys(urls, "success") | dict.fromkeys(missing, "not_found")
    hits = plain_web.hits + web.hits
    assert {hit.client for hit in hits} == {proxy.address for proxy in proxies}
    for visits in (plain_web.visits("plain.example"), web.visits("secure.example")):
        assert len(visits) == 11
        assert_never_early(visits, 0.3)
    assert project.sql("SELECT DISTINCT attempt_count FROM urls WHERE site NOT LIKE 'app%'") == [(1,)]
    seen = result.out + result.err + project.db.read_bytes().decode("latin-1") + "".join(str(h.headers) for h in hits)
    assert not any(secret in seen for secret in ("s3cr", *(proxy.token for proxy in proxies)))


def test_a_refusal_is_tried_through_each_other_proxy(project, web, proxies):
    def only_for_one(hit):
        return pages.article(hit.path) if hit.client == proxies[0].address else Reply(status=403)

    urls = [web.add(f"picky.example/{n}", only_for_one) for n in range(6)]
    shut, paid = (web.add(f"{name}.example/a", Reply(status=403)) for name in ("shut", "paid"))
    project.crawl(
        project.seeds([*urls, shut, paid]), GDELT_PAYWALLED_DOMAINS="paid.example", **listing(project, *proxies)
    )
    assert project.endings() == dict.fromkeys(urls, "success") | {shut: "blocked", paid: "paywall"}
    assert sorted(hit.client for hit in web.visits("shut.example")) == [proxy.address for proxy in proxies]


def test_bad_logins_and_mute_proxies_cost_no_url_and_dead_links_cost_no_proxy(project, plain_web, proxies, articles):
    proxies[1].is_mute = True
    urls = articles(30, sites=10) + [plain_web.add(f"plain.example/{n}", pages.article(n)) for n in range(10)]
    settings = listing(project, f"other:wrong@127.0.0.1:{proxies[0].port}", proxies[0], proxies[1])
    project.crawl(project.seeds([*urls, dead := "https://dead.invalid/a"]), RETRY_TIMES=0, **settings)
    assert project.endings() == dict.fromkeys(urls, "success") | {dead: "dead_host"}


@pytest.mark.parametrize("fault", ["closed", "login", "mute"])
def test_with_no_live_proxy_the_crawl_ends_and_urls_stay_pending(project, web, articles, proxies, fault):
    project.constants |= QUICK_LAST_CHANCES
    proxies[0].is_mute = fault == "mute"
    line = f"user:wrong@127.0.0.1:{free_port() if fault == 'closed' else proxies[0].port}"
    result = project.crawl(project.seeds(articles(12, sites=3)), status=1, **listing(project, line))
    assert "No proxy is alive" in result.err
    assert set(project.endings().values()) == {"pending"}
    assert not web.hits


def test_lists_are_read_as_vendors_give_them(caplog):
    lines = [
        "a:1",
        "u:p@w@b:2 # fast",
        "",
        "c:3:u:p:w",
        "http://u:p%40w@d:4/",
        "socks4://u:hush@e:5",
        "f:hush",
        "v:p@b:2",
        "SOCKS5H://u:p@g:6",
    ]
    assert read_proxies(lines, "list") == [
        Parsed("http://a:1"),
        Parsed("http://b:2", "u", "p@w"),
        Parsed("http://c:3", "u", "p:w"),
        Parsed("http://d:4", "u", "p@w"),
        Parsed("http://b:2", "v", "p"),
        Parsed("socks5://g:6", "u", "p"),
    ]
    assert re.findall(r"line (\d)", caplog.text) == ["6", "7"]
    assert "hush" not in caplog.text
    with pytest.raises(UserError, match="no usable proxy"):
        read_proxies(["# none"], "list")


def test_agents_rotate_between_sites_and_hold_until_a_site_refuses(project, web, articles):
    refusing = [web.add(f"shut.example/{n}", Reply(status=403)) for n in range(2)]
    project.crawl(project.seeds(articles(30, sites=10) + refusing))
    agents = {(hit.host, hit.headers["User-Agent"]) for hit in web.hits if hit.host != "shut.example"}
    assert len(agents) == 10
    assert len({agent for _, agent in agents}) > 1
    assert all("Chrome/" in agent and "Mobile" not in agent for _, agent in agents)
    assert len({hit.headers["User-Agent"] for hit in web.visits("shut.example")}) == 2


def test_a_users_own_agent_is_sent_and_matched_in_robots_txt(project, web, articles):
    web.add("site0.example/robots.txt", Reply("User-agent: lab-bot\nDisallow: /", content_type="text/plain"))
    project.crawl(project.seeds(urls := articles(2, sites=2)), USER_AGENT="lab-bot/1")
    assert project.endings() == {urls[0]: "robots", urls[1]: "success"}
    assert {hit.headers["User-Agent"] for hit in web.hits} == {"lab-bot/1"}


def test_a_proxy_that_turns_to_gateway_errors_blames_no_url(project, web, proxies, articles):
    settings = listing(project, proxies[0])
    project.crawl(project.seeds(articles(90, sites=6)), "limit=30", **settings)
    proxies[0].has_upstream = False
    project.crawl(status=1, **settings)
    assert set(project.endings().values()) == {"success", "pending"}


def test_a_proxy_that_reports_dead_hosts_is_alive(project, proxies):
    project.crawl(project.seeds(f"https://site{n}.invalid/a" for n in range(8)), **listing(project, proxies[0]))
    assert set(project.endings().values()) == {"dead_host"}
