import pytest
from scrapy.http import Response
from scrapy.settings import Settings

from demo import pages
from gdelt_scraper.net.likeness import Roots, likeness_of


def likeness(body="", status=200, url="http://a.example/one", **headers):
    return likeness_of(Response(url, status, headers, body.encode()), Roots.USERS_OWN)


@pytest.mark.parametrize(
    "page",
    [
        "<html><title>Log in to reach {url}</title><form action='/go?t={token}'></form></html>",
        "<title>酒店无线网络 {host}</title><p>{token}</p>",
        "<p>Please log in to reach {url} with ticket {token}</p>",
        "\ufeff\n<meta http-equiv=refresh content='0;url=http://login.example/?{token}'>",
    ],
)
def test_a_token_or_an_echo_does_not_change_a_page(page):
    first = likeness(page.format(url="http://a.example/one", host="a.example", token="f3a9"))
    assert first
    assert first == likeness(page.format(url="http://news.b.example/a/b?c=d", host="b.example", token="qZ7-kk01"))


def test_redirects_are_alike_if_they_lead_to_one_site():
    first, second, other = (likeness(status=302, Location=f"//{to}") for to in ("x.in.org/?1", "in.org/2", "out.org"))
    assert first == second != other


def test_two_stories_of_one_site_differ():
    assert likeness(pages.article(1)) != likeness(pages.article(2))


def test_some_answers_are_always_the_sites_own():
    assert likeness("User-agent: *") is likeness("<p>Gone</p>", 404) is likeness("<p>Slow down</p>", 429) is None


@pytest.mark.parametrize(
    ("own_roots", "verifies", "is_certified"), [("", True, None), ("campus.pem", True, True), ("", False, False)]
)
def test_a_page_over_https_is_doubted_only_if_a_network_could_forge_it(monkeypatch, own_roots, verifies, is_certified):
    monkeypatch.setenv("SSL_CERT_FILE", own_roots)
    roots = Roots.of(Settings({"DOWNLOAD_VERIFY_CERTIFICATES": verifies}))
    secure, plain = (likeness_of(Response(f"{to}://a.example/", body=b"<p>Hi</p>"), roots) for to in ("https", "http"))
    assert (secure and secure.is_certified) is is_certified
    assert not plain.is_certified
