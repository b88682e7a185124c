"""The headline, authors, date and language. Bad metadata costs only its own field."""

import json

import pytest

from demo.pages import as_html, markup, page, story
from gdelt_scraper.extraction.metadata import read
from gdelt_scraper.extraction.metadata.language import language_of
from gdelt_scraper.extraction.page.blocks import read_layout
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.items import Page

URL = "https://post.example/news/a"
TITLE = "Ferry strike ends"
BODY = as_html(story(1, 6))
GERMAN = "Die Fähre über den Fluss fährt wieder – die Bürger müssen für die Überfahrt künftig weniger bezahlen. " * 4


def found(html, url=URL):
    document = Document(Page(url, url, html.encode(), "text/html; charset=utf-8", captured_at="2024-06-01T00:00:00Z"))
    return read.read_metadata(document, read_layout(document.tree))


def article(main=BODY, head="", title=TITLE):
    return found(page(title, f"<h1>{TITLE}</h1>{main}", head))


@pytest.mark.parametrize(
    ("title", "head"),
    [
        (f"{TITLE} | The Post", ""),
        (f"Local - {TITLE} - The Post", ""),
        ("The Post", f"<meta property='og:title' content='{TITLE} – Post'>"),
        ("The Post", "<meta property='og:title' content='The Post'><meta property='og:site_name' content='The Post'>"),
        ("Strike latest", markup(TITLE)),
    ],
)
def test_the_headline_has_no_site_name(title, head):
    assert article(head=head, title=title).headline == TITLE


GRAPH = {
    "@graph": [{"@type": "Article", "author": {"@id": "#1"}}, {"@id": "#1", "@type": "Person", "name": "Ada King"}]
}


@pytest.mark.parametrize(
    ("html", "authors"),
    [
        (
            "<p class=byline>By Ada King <a href='/c'>Contact the author</a> "
            "<a href='mailto:a@p.example'>a@p.example</a></p>",
            ["Ada King"],
        ),
        (
            "<p class=byline>By <a rel=author href=/a>Ada King</a> | <a href='mailto:a@p.example'>Write To Her</a></p>",
            ["Ada King"],
        ),
        ("<p>By Ada King and Bo Li</p>", ["Ada King", "Bo Li"]),
        ("<div class=author>Von Zoë Müller, Korrespondentin</div>", ["Zoë Müller"]),
        (markup(TITLE, author=[{"name": "Ada King"}, "Bo Li (bo@p.example)"]), ["Ada King", "Bo Li"]),
        (f"<script type='application/ld+json'>{json.dumps(GRAPH)}</script>", ["Ada King"]),
        ("<meta property='article:author' content='https://social.example/ada'>", []),
        ("<div class=comments><span class=author>Some Reader</span></div>", []),
    ],
    ids=range(8),
)
def test_authors_are_names_alone(html, authors):
    assert article(html + BODY).authors == authors


@pytest.mark.parametrize(
    ("html", "date"),
    [
        (
            "<p>Accepted 2 January 2024</p>"
            + markup(TITLE, dateModified="2024-04-01", datePublished="2024-03-01T23:30-05:00"),
            "2024-03-01T23:30:00-05:00",
        ),
        (markup(TITLE, datePublished="2024-02-30") + "<meta name=pubdate content=20240301>", "2024-03-01"),
        (markup(TITLE, datePublished="2087-03-01"), None),
        (markup(TITLE, datePublished="0001-01-01T00:00:00Z"), None),
        (markup(TITLE, datePublished="1970-01-01T00:00:00Z"), None),
        ("<p>Published March 1, 2024, updated April 2, 2024</p>", "2024-03-01"),
        ("<time datetime='2024-03-01T08:00:00+09:00'>2024年3月1日</time>", "2024-03-01T08:00:00+09:00"),
        ("<p>The fair on 4 May 2019 was the last one that the town held before the flood.</p>", None),
    ],
    ids=range(8),
)
def test_the_date_is_the_declared_one_and_never_impossible(html, date):
    assert article(f"{html}{BODY}<footer>© 2023</footer>").publish_date == date


@pytest.mark.parametrize(
    ("byline", "name"),
    [("Szerző: Kovács Anna", "Kovács Anna"), ("김민수 기자", "김민수"), ("Bo Li, Staff Writers", "Bo Li")],
)
def test_labels_and_roles_in_any_language_are_no_part_of_a_name(byline, name):
    assert article(f"<span class=author>{byline}</span>{BODY}").authors == [name]


@pytest.mark.parametrize(
    "html",
    [
        "<p>Accepted <time datetime=2024-01-02>2 Jan</time> Published <time datetime=2024-03-05>5 Mar</time></p>",
        markup(TITLE, datePublished="2567-03-05"),
    ],
    ids=["labelled", "Buddhist era"],
)
def test_dates_that_need_their_context(html):
    assert article(html + BODY).publish_date == "2024-03-05"


GOOD = {"headline": TITLE, "authors": ["Ada King"], "publish_date": "2024-03-01", "language": "en"}


def fields_with(**declared):
    node = {"@type": "NewsArticle", "headline": TITLE, "author": "Ada King", "datePublished": "2024-03-01"}
    node |= {"inLanguage": "en"} | declared
    verdict = article(head=f"<script type='application/ld+json'>{json.dumps(node)}</script>")
    return {name: getattr(verdict, name) for name in GOOD}


@pytest.mark.parametrize("offset", ["+99:00", "-24:00", "+2500", "+23:00"])
def test_an_impossible_offset_costs_only_the_time_of_day(offset):
    assert fields_with(datePublished=f"2024-03-01T10:00:00{offset}") == GOOD
    shown = f"<time datetime='2024-03-01T10:00:00{offset}'>1 March 2024</time>"
    assert article(shown + BODY).publish_date == "2024-03-01"


@pytest.mark.parametrize(
    ("key", "field"),
    [("headline", "headline"), ("author", "authors"), ("datePublished", "publish_date"), ("inLanguage", "language")],
)
@pytest.mark.parametrize(
    "value",
    [f"&#{'9' * 5000};", "x" * 200_000, "a | " * 5000, "9" * 400, "\ud800\0", 1e308, {"name": [[{}]]}],
    ids=["entity", "long", "parts", "digits", "surrogate", "number", "empty"],
)
def test_an_absurd_value_costs_no_other_field(key, field, value):
    fields = fields_with(**{key: value})
    assert fields | {field: GOOD[field]} == GOOD
    assert len(str(fields[field])) < 1000


def test_a_heading_as_long_as_a_story_is_no_headline():
    assert found(f"<h1>{'word ' * 300}</h1><article>{BODY}</article>").headline == ""


@pytest.mark.parametrize(
    ("finder", "lost"),
    [
        ("find_headline", {"headline": ""}),
        ("find_authors", {"authors": []}),
        ("declared_language", {"language": None}),
        ("declared_date", {"publish_date": None}),
        ("site_names", {}),
        ("shows_date", {}),
    ],
)
def test_an_exception_in_one_field_costs_no_other(monkeypatch, finder, lost):
    monkeypatch.setattr(read, finder, lambda *_: 1 / 0)
    assert fields_with(inLanguage="en") == GOOD | lost


def authors_in(html, language="en"):
    return found(f"<html lang={language}><title>{TITLE}</title><body><h1>{TITLE}</h1>{html}{BODY}").authors


NAMES = """Di Wang, Di WANG, Di Maio Luigi, Von Miller, Von Der Heide, Van Nguyen, van der Berg, Da Chen, de Souza,
    De Luca, Par Svensson, Por Chan, Av Harris, Af Klint, Na Li, Na Yeon Kim, Door Jansen, Oleh Bondar"""


@pytest.mark.parametrize("name", [name.strip() for name in NAMES.split(",")])
def test_a_name_that_opens_like_a_byline_stays_whole(name):
    places = [
        markup(TITLE, author={"name": name}),
        f"<meta name=author content='{name}'>",
        f"<span class=author>{name}</span>",
        f"<p class=byline>By <a href=/a>{name}</a></p>",
        f"<p>By {name}</p>",
    ]
    assert [authors_in(html) for html in places] == [[name]] * len(places)
    assert authors_in(f"<p>By Ada King and {name}</p>") == ["Ada King", name]


@pytest.mark.parametrize(
    ("language", "html", "names"),
    [
        ("it", "<meta name=author content='Di Wang'>", ["Di Wang"]),
        ("it", "<p class=author>Di Stefano</p>", ["Di Stefano"]),
        ("it", "<p class=author>di Di Maio Luigi</p>", ["Di Maio Luigi"]),
        ("it", "<p class=author>Di <a href=/a>Di Maio Luigi</a></p>", ["Di Maio Luigi"]),
        ("it", "<p>Di Maria Rossi</p>", ["Maria Rossi"]),
        ("it", "<p class=author>Di Redazione</p>", ["Redazione"]),
        ("de", "<meta name=author content='Von Zoë Müller'>", ["Zoë Müller"]),
        ("de", "<p>Von Zoë Müller und Di Wang</p>", ["Zoë Müller", "Di Wang"]),
        ("es", "<p>Por Agencias</p>", ["Agencias"]),
        ("fr", "<meta name=author content='Par journal.example'>", ["journal.example"]),
        ("fr", "<meta name=author content='Par AFP'>", ["AFP"]),
        ("sw", "<p class=author>Na Amani Juma</p>", ["Amani Juma"]),
        ("en", "<p class=author>Oleh: Budi</p>", ["Budi"]),
    ],
)
def test_the_same_words_still_mean_by_in_their_own_languages(language, html, names):
    assert authors_in(html, language) == names


def test_the_texts_language_counts_where_the_template_says_english():
    html = f"<html lang=en><meta name=author content='Von Zoë Müller'><h1>Fähre</h1><p>{GERMAN}</p>"
    assert found(html).authors == ["Zoë Müller"]


def test_text_that_the_detector_refuses_keeps_the_declared_language():
    assert language_of("\ud800\x7f\x85" + GERMAN, "de") == "de"
