"""Stories that lie in a page's JSON."""

import json

import pytest

from demo.pages import as_html, markup, page, story
from gdelt_scraper.extraction.body.embedded import embedded_body
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.items import Page

URL = "https://post.example/news/ferry"
TITLE = "Ferry strike ends at last"
STORY = [*story(1, 5), "Café owners & crews cheered."]
RECORD = {"title": TITLE, "body": as_html(STORY)}
OTHER = {"title": "The harbour board meets again", "url": "/other", "date": "2024", "body": as_html(story(2, 9))}


def read(main, shown=(), headline=TITLE):
    document = Document(Page(URL, URL, page(TITLE, main).encode(), "text/html; charset=utf-8"))
    return embedded_body(document, Body(list(shown), "model"), headline, 300)


def as_json(value):
    return json.dumps(value).replace("<", "\\u003c")


def next_data(value):
    return f'<script id="__NEXT_DATA__" type="application/json">{as_json({"props": {"pageProps": value}})}</script>'


def next_stream():
    body = as_html(STORY)
    element = ["$", "$L9", None, {"post": {"title": TITLE, "body": "$1f"}}]
    rows = f'1:I[7,[],""]\n1f:T{len(body.encode()):x},{body}2:{json.dumps(element)}\n'
    return "".join(f"<script>self.__next_f.push([1,{as_json(part)}])</script>" for part in (rows[:200], rows[200:]))


def nuxt_table():
    table = [["Reactive", 1], {"title": 2, "body": 3, "parent": 1, "image": -1}, TITLE, as_html(STORY)]
    return f'<script id="__NUXT_DATA__" type="application/json">{as_json(table)}</script>'


def nuxt_function():
    state = f"{{data:[{{title:a,image:void 0,ratio:.5,paid:b,body:{as_json(as_html(STORY))}}}]}}"
    return f'<script>window.__NUXT__=(function(a,b){{return {state}}}("{TITLE}",false));</script>'


def fusion():
    elements = [{"type": "text", "content": text} for text in STORY]
    elements.insert(2, {"type": "image", "content": "A ferry at the quay."})
    content = as_json({"headlines": {"basic": TITLE}, "content_elements": elements})
    return f'<script>window.Fusion=window.Fusion||{{}};Fusion.site={{"id":1}};Fusion.globalContent={content};</script>'


@pytest.mark.parametrize(
    "script",
    [
        next_data({"related": [OTHER], "article": RECORD}),
        next_stream(),
        nuxt_table(),
        nuxt_function(),
        fusion(),
        f'<script>window.__INITIAL_STATE__ = {{"user":undefined,"story":{as_json(RECORD)}}};</script>',
        f"<script>window.state = JSON.parse({as_json(json.dumps(RECORD))})</script>",
    ],
    ids=["Next.js", "Next.js stream", "Nuxt 3", "Nuxt 2", "Fusion", "assigned", "parsed"],
)
def test_the_story_is_read_from_each_framework(script):
    found = read(script)
    assert (found.paragraphs, found.extractor) == (STORY, "json")


def rich_paragraph(text):
    link = {"nodeType": "hyperlink", "content": [{"nodeType": "text", "value": text[5:12]}]}
    return {"nodeType": "paragraph", "content": [{"value": text[:5]}, link, {"value": text[12:]}]}


@pytest.mark.parametrize(
    "body",
    [
        "\n\n".join(STORY),
        STORY,
        {"rendered": f"<h1>{TITLE}</h1>{as_html(STORY)}<figure><figcaption>A ferry.</figcaption></figure>"},
        {"nodeType": "document", "content": list(map(rich_paragraph, STORY))},
        [*({"type": "paragraph", "text": text} for text in STORY), {"type": "related", "text": "Read this."}, OTHER],
    ],
    ids=["text", "list", "HTML", "rich text", "nodes"],
)
def test_the_story_is_read_in_each_form(body):
    assert read(next_data({"headline": TITLE, "content": body})).paragraphs == STORY


@pytest.mark.parametrize("body", ["\n".join(STORY), as_html(STORY)], ids=["text", "HTML"])
def test_the_story_is_read_from_json_ld(body):
    found = read(markup(TITLE, articleBody=body))
    assert (found.paragraphs, found.extractor) == (STORY, "json-ld")


def test_the_shown_opening_ties_a_story_whose_headline_differs():
    record = RECORD | {"title": "Boats are back", "published": "2024-03-01"}
    assert read(next_data([OTHER, record]), shown=STORY[:1]).paragraphs == STORY


@pytest.mark.parametrize(
    "state",
    [
        {"related": [OTHER]},
        {"title": TITLE, "related": [OTHER], "translations": {"fr": {"body": as_html(story(3))}}},
        {"title": TITLE, "consent": {"title": "Your privacy", "text": as_html(story(3))}},
        {"title": TITLE, "body": as_html([*STORY[:3], "The rest…"])},
        RECORD | {"price": 20},
    ],
    ids=["related", "translated", "consent", "cut", "product"],
)
def test_no_other_text_is_taken_for_the_story(state):
    assert read(next_data(state)) is None


def test_a_page_that_shows_most_of_its_story_keeps_its_own_text():
    assert read(next_data(RECORD) + markup(TITLE, articleBody=as_html(STORY)), shown=STORY[:3]) is None


@pytest.mark.parametrize("holder", [next_data(RECORD), markup(TITLE, articleBody=as_html(STORY))], ids=["json", "ld"])
@pytest.mark.parametrize(
    "sign",
    [
        markup(TITLE, isAccessibleForFree=False),
        "<p>Subscribe to continue reading.</p>",
        "<div class='Paywall'></div>",
    ],
    ids=range(3),
)
def test_a_page_that_is_paid_or_holds_an_offer_is_not_read(holder, sign):
    assert read(holder + sign) is None


@pytest.mark.parametrize(
    "mark", [{"isPremium": True}, {"is_free": False}, {"content_restrictions": {"content_code": "premium"}}]
)
def test_a_story_that_its_json_marks_as_paid_is_not_read(mark):
    assert read(next_data([RECORD, RECORD | mark])) is None


@pytest.mark.parametrize(
    "script",
    [
        '<script type="application/json">' + "[" * 200_000 + "</script>",
        f'<script id="__NUXT_DATA__" type="application/json">{as_json([{"a": 99}, "x" * 200])}</script>',
        f'<script id="__NUXT_DATA__" type="application/json">{" " * 200}7</script>',
        f"<script>window.__NUXT__=(function({'a,' * 200}</script>",
        f'<script>state = {{"title": "{"x" * 200}</script>',
        '<script>self.__next_f.push([1,"1:Tffff,cut"])</script>',
    ],
    ids=range(6),
)
def test_a_script_that_cannot_be_read_costs_no_other(script):
    assert read(script + next_data(RECORD)).paragraphs == STORY
