"""Bad metadata costs only its own field, and names stay whole."""

import json

import pytest

from demo.pages import markup
from gdelt_scraper.extraction import extract
from tests.test_extraction import BODY, GERMAN, STORY, TITLE, article, found

GOOD = {"headline": TITLE, "authors": ["Ada King"], "publish_date": "2024-03-01", "language": "en"}


def fields_with(**declared):
    node = {"@type": "NewsArticle", "headline": TITLE, "author": "Ada King", "datePublished": "2024-03-01"} | declared
    verdict = article(head=f"<script type='application/ld+json'>{json.dumps(node)}</script>")
    assert verdict.full_text == "\n\n".join(STORY)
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
    assert found(f"<h1>{'word ' * 300}</h1><article>{BODY}</article>").headline is None


@pytest.mark.parametrize(
    ("finder", "lost"),
    [
        ("find_headline", {"headline": None}),
        ("find_authors", {"authors": []}),
        ("language_of", {"language": "en"}),
        ("declared_language", {}),
        ("declared_date", {}),
        ("site_names", {}),
        ("shows_date", {}),
    ],
)
def test_an_exception_in_one_field_costs_no_other(monkeypatch, finder, lost):
    monkeypatch.setattr(extract, finder, lambda *_: 1 / 0)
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
