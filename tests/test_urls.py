"""When two URLs are the same, and when a URL is at a site."""

import json

import pytest

from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.config.selection import parse_sites
from gdelt_scraper.extraction.options import Options, SiteRule
from gdelt_scraper.items import Seed
from gdelt_scraper.store import database
from gdelt_scraper.urls import page_key, request_key

STORY = "https://news.example/élection?id=7&p=a+b"


@pytest.mark.parametrize(
    "url",
    [
        "HTTP://WWW.News.example:80/%C3%A9lection/?p=a%20b&amp;id=7#top",
        "news.example/élection?id=7&p=a+b&",
        *(f"{STORY}&{parameter}" for parameter in ("utm_source=x", "UTM_Medium=1", "fbclid=1", "ref=rss", "xtor=R-1")),
    ],
)
def test_spellings_of_one_page(url):
    assert page_key(url) == page_key(STORY)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a.example/read?id=1", "a.example/read?id=2"),
        ("a.example/read?ref=1", "a.example/read?ref=2"),
        ("a.example/aB", "a.example/Ab"),
        ("a.example/%E9", "a.example/%E8"),
        ("a.example/#/story/1", "a.example/#/story/2"),
        ("de.a.example/x", "fr.a.example/x"),
        ("localhost:1/x", "localhost:2/x"),
        ("not a URL", "nor is this"),
    ],
)
def test_other_pages(one, other):
    assert page_key(one) != page_key(other)


def test_a_redirect_to_another_spelling_is_another_request():
    assert request_key("a.example/é?b=1&a=2#top") == request_key("https://a.example/%C3%A9?a=2&b=1")
    assert request_key("http://a.example/") != request_key("https://a.example/")


HOSTS = """euronews.com www.euronews.com de.euronews.com M.DE.euronews.com:8080 fr.euronews.com ade.euronews.com
    bücher.example xn--bcher-kva.example www.gov.uk ons.gov.uk 127.0.0.1:81 127.0.0.1:82""".split()


@pytest.mark.parametrize(
    ("typed", "hosts"),
    [
        *((name, HOSTS[2:4]) for name in ("de.euronews.com", "DE.Euronews.com.", "https://de.euronews.com:443/a?b")),
        *((name, HOSTS[:6]) for name in ("euronews.com", "www.euronews.com", "*.euronews.com")),
        *((name, HOSTS[6:8]) for name in ("BÜCHER.example", "xn--bcher-kva.example")),
        ("news.com", []),
        ("gov.uk", HOSTS[8:10]),
        ("127.0.0.1:81", ["127.0.0.1:81"]),
        ("127.0.0.1", HOSTS[10:]),
    ],
)
def test_a_site_means_the_same_in_sql_in_the_seeds_filter_and_in_a_rule(tmp_path, typed, hosts):
    sites = parse_sites("--site ", [typed])
    seeds = parse_arguments({"csv": "any", "domain": typed}).wanted
    rules = Options(site_rules=dict.fromkeys(sites, SiteRule("p")))
    with database.opened(tmp_path / "a.db", create=True) as db:
        for is_at in (
            lambda url: db.execute("SELECT is_at(?, ?)", (url, json.dumps(sites))).fetchone()[0],
            lambda url: seeds.accepts(Seed(url), []),
            rules.rule_for,
        ):
            assert [host for host in HOSTS if is_at(f"http://{host}/story")] == hosts


def test_a_name_that_selects_more_than_it_says_gets_a_warning(caplog):
    parse_sites("--site ", ["www.a.example,b.example/sport", "https://de.c.example/,www.gov.uk"])
    assert caplog.messages == [
        "--site www.a.example stands for all of a.example, with its subdomains.",
        "--site b.example/sport stands for all of b.example, with its subdomains.",
    ]


def test_www_before_a_public_suffix_is_one_site_of_a_corpus_but_loads_all_that_it_always_did(caplog):
    assert parse_sites("--site ", ["www.gov.uk"]) == ["www.gov.uk"]
    assert parse_arguments({"csv": "any", "domain": "www.gov.uk"}).wanted.domains == {"gov.uk"}
    assert caplog.messages == ["domain=www.gov.uk stands for all of gov.uk, with its subdomains."]
