import json

import pytest

from demo import pages
from gdelt_scraper import extract

URL = "https://www.dailypost.example/news/2024/ferry"
LEAD = pages.story("ferry")[0][:120].strip()


def read(*head):
    body = f"<article><h1>{pages.headline('ferry')}</h1>{pages.as_html(pages.story('ferry'))}</article>"
    metas = meta("og:site_name", "Daily Post") + meta("og:type", "article") + "".join(head)
    return extract(f"<html><head><title>{pages.headline('ferry')}</title>{metas}</head><body>{body}</body></html>", URL)


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def json_ld(kind="NewsArticle", **facts):
    return f'<script type="application/ld+json">{json.dumps({"@type": kind, **facts})}</script>'


def test_a_page_that_declares_nothing_has_nothing():
    article = read()
    assert (article.description, article.section, article.tags, article.canonical_url) == (None, None, [], None)


@pytest.mark.parametrize(
    ("head", "description"),
    [
        (meta("Description", "Fish &amp;amp; <b>chips</b>  cost more"), "Fish & chips cost more"),
        (meta("description", "Second") + json_ld(description="First"), "First"),
        (meta("og:description", "Daily Post brings you breaking news") + meta("description", "Own"), "Own"),
        (meta("description", "Truth first") + json_ld("WebSite", description="Truth first"), None),
        (meta("description", f"Daily Post: {LEAD}"), f"Daily Post: {LEAD}"),
        (meta("description", "{{ page.summary }}") + json_ld(description=[7, {}]), None),
        (meta("description", "word " * 50_000), None),
    ],
    ids=range(7),
)
def test_the_description_is_the_storys(head, description):
    assert read(head).description == description


@pytest.mark.parametrize(
    ("head", "section"),
    [
        (meta("article:section", "Arts, Books &amp; Film"), "Arts, Books & Film"),
        (json_ld(articleSection=["News", "Opinion", "news"]), "News; Opinion"),
        (json_ld(articleSection="Daily Post") + meta("parsely-section", "Sport"), "Sport"),
        (meta("article:section", "undefined"), None),
    ],
)
def test_the_section(head, section):
    assert read(head).section == section


@pytest.mark.parametrize(
    ("head", "tags"),
    [
        (meta("article:tag", "Paris, Texas") + meta("article:tag", "Film"), ["Paris, Texas", "Film"]),
        (meta("news_keywords", "مصر، النيل؛ سد"), ["مصر", "النيل", "سد"]),
        (meta("keywords", "渡轮，罢工、港口"), ["渡轮", "罢工", "港口"]),
        (json_ld(keywords="10,000 metres,2024,Ferry, ferry,,Daily Post"), ["10,000 metres", "2024", "Ferry"]),
        (json_ld(keywords=[{"name": "Ports"}, None, "C++"]), ["Ports", "C++"]),
        (meta("keywords", "Daily Post, horoscopes, crosswords"), []),
        (json_ld(keywords=[f"t{n}" for n in range(900)]), [f"t{n}" for n in range(50)]),
    ],
    ids=range(7),
)
def test_the_tags(head, tags):
    assert read(head).tags == tags


@pytest.mark.parametrize(
    ("address", "url"),
    [
        (" /a?id=1&amp;copy=2 ", "https://www.dailypost.example/a?id=1&copy=2"),
        ("//wire.example/a", "https://wire.example/a"),
        ("www.dailypost.example/a", "https://www.dailypost.example/a"),
        ("/?p=12", "https://www.dailypost.example/?p=12"),
        *((wrong, None) for wrong in ("", "#", "/", "https://dailypost.example/index.html", "/news/undefined")),
        *((wrong, None) for wrong in ("javascript:go()", "http://[", "http://localhost:3000/a", "/" + "a" * 3000)),
    ],
    ids=range(13),
)
def test_the_canonical_url_is_a_whole_address_of_a_story(address, url):
    link = f'<link rel="Canonical" href="{address}">'
    assert read(link).canonical_url == url
    assert read(link, meta("og:url", URL)).canonical_url == (url or URL)
