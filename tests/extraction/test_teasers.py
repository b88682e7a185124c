"""Teasers, the whole articles that look like them, and the pages that cannot be told apart."""

from dataclasses import replace

import pytest

from demo.pages import as_html, markup, page, story
from gdelt_scraper.extraction.body.joining import join
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, FurtherPage, Page, Part
from tests.extraction.test_verdicts import BYLINE, URL

TITLE = "Ferry strike ends"
PAID = {"isAccessibleForFree": False}
GATE = "<div><p>Subscribe to continue reading.</p><a href='/buy'>See our offers</a></div>"
REST = as_html(story(2, 8))


def read(paragraphs, after="", beside="", head="", url=URL, further=None, **declared):
    """A paragraph has about 300 characters."""
    text = as_html(story(1, paragraphs) if isinstance(paragraphs, int) else paragraphs)
    main = f"<article><h1>{TITLE}</h1>{BYLINE}<div>{text}{after}</div></article>{beside}"
    html = page(TITLE, main, head + (markup(TITLE, **declared) if declared else ""))
    return extract(Page(url, url, html.encode(), "text/html; charset=utf-8", further=further), Options())


def ending(*args, **kwargs):
    found = read(*args, **kwargs)
    found = found.article if isinstance(found, Part) else found
    return (found.flags or "whole") if isinstance(found, Article) else found.reason


def cut(paragraphs):
    *whole, last = story(1, paragraphs)
    return [*whole, f"{last[:200]}…"]


@pytest.mark.parametrize(
    "line",
    [
        "You have read 30% of this article.",
        "1,240 words remaining",
        "Il vous reste 71.5 % de cet article à lire.",
        "Lesen Sie noch 64% des Artikels.",
        "Te queda el 80% de este artículo.",
        "Pozostało jeszcze 85% artykułu",
        "Zbývá vám ještě 70 % článku",
        "残り1532文字",
        "（残り：８４０文字／全文：１２００文字）",
        "本文共计3120字，还剩余65%未读",
    ],
)
def test_a_long_teaser_says_how_much_remains(line):
    assert ending(18, f"<p>{line}</p>") == "paywall"


@pytest.mark.parametrize(
    "gate",
    [
        "<div><p>Continue reading with a digital subscription.</p></div>",
        "<div><h2>This post is for paid subscribers</h2></div>",
        "<div><p>This content is for Gold members only.</p></div>",
        "<div><p>You must be a subscriber to access this article.</p></div>",
        "<div><h3>Pour lire cet article, abonnez-vous</h3></div>",
        "<div><p>Logga in för att läsa vidare</p></div>",
        "<div><p>Haberin devamı için abone olun</p></div>",
        "<div><p>Berlangganan untuk lanjutkan membaca</p></div>",
        "<div><p>اشترك الآن لإكمال القراءة</p></div>",
        "<div><p>登录后继续阅读</p></div>",
        "<aside class='gh-post-upgrade-cta'><h2>Áfram?</h2><a href='/kaupa'>Kaupa</a></aside>",
        "<div id='chargeWall'><p>Áfram?</p><button>Kaupa</button></div>",
    ],
)
def test_gates_in_many_forms(gate):
    assert ending(2, gate) == "paywall"


@pytest.mark.parametrize(
    ("paragraphs", "after", "declared", "expected"),
    [
        (cut(18), GATE, {}, "paywall"),
        (7, "", {**PAID, "wordCount": 1500}, "paywall"),
        (4, GATE, {"articleBody": " ".join(story(1, 14))}, "paywall"),
        (2, "", {"hasPart": {**PAID, "cssSelector": ".rest"}}, "paywall"),
        (2, "", {"hasPart": {**PAID, "cssSelector": ".*[broken"}}, "maybe_teaser"),
        (2, "<div id='paywall'></div>", PAID, "paywall"),
        (2, "", PAID, "maybe_teaser"),
        (cut(2), "", {}, "maybe_teaser"),
        (7, "", {"wordCount": 1500}, "maybe_teaser"),
        (18, GATE, PAID, "maybe_teaser"),
        (18, "", {"wordCount": 3000}, "maybe_teaser"),
        (cut(18), "", PAID, "maybe_teaser"),
        (4, "<div>" + "<p>Share</p>" * 20 + f"</div>{GATE}", PAID, "paywall"),
        (10, "", PAID, "whole"),
        (cut(14), "", {}, "whole"),
        (3, GATE, {**PAID, "wordCount": len(" ".join(story(1, 3)).split())}, "maybe_teaser"),
        (3, "", {**PAID, "wordCount": len(" ".join(story(1, 3)).split())}, "whole"),
    ],
    ids=range(17),
)
def test_signs_are_weighed_together(paragraphs, after, declared, expected):
    assert ending(paragraphs, after, **declared) == expected


def script(code):
    return {"head": f"<script>{code}</script>"}


def reading_time(text):
    return {"head": f"<meta name='twitter:label1' content='Lesezeit'><meta name='twitter:data1' content='{text}'>"}


@pytest.mark.parametrize(
    ("paragraphs", "facts"),
    [
        (7, PAID),
        (4, script('dataLayer = [{"isPremium": true}]')),
        (4, script("page = {access_type: 'paid'}")),
        (4, {"url": "https://post.example/premium/ferry"}),
        ([], {"after": f"<span class='badge-premium'>+</span>{as_html(story(1, 4))}"}),
        (7, script('story = {"wordCount": 1400}')),
        (7, {"head": "<meta name='article:word_count' content='1400'>"}),
        (14, {**PAID, "wordCount": 1200}),
        (14, reading_time("12 Minuten")),
        (14, {"timeRequired": "PT12M"}),
        (
            [
                *story(1, 6),
                "The harbour board met on Monday and, after a long debate about the winter timetable and the "
                "fares, its members said that they would",
            ],
            {},
        ),
        (3, {"after": f"<p>{story(2)[0][:200]} [...] <a href='/out/1'>Tovább</a></p>"}),
        (4, {"after": "<div><a href='/go/123'>Read full article</a></div>"}),
        (6, {"after": "<div><p>Áfram?</p><a href='https://post.example/subscribe'>Kaupa</a></div>"}),
        (6, {"after": "<form><label>Lykilorð</label><input type=password><button>Innskrá</button></form>"}),
        (7, {"after": "<div><p>Fyrsti mánuðurinn kostar 990 kr.</p><a href='/kaupa'>Kaupa</a></div>"}),
        (4, {"after": "<div id='poool-widget'></div>"}),
        (6, {"after": f"<div hidden>{REST}</div>", **PAID}),
        (6, {"after": f"<div subscriptions-section='content'>{REST}</div>", **PAID}),
    ],
    ids=range(19),
)
def test_a_weak_sign_in_any_language_is_enough_for_a_flag(paragraphs, facts):
    assert ending(paragraphs, **facts) == "maybe_teaser"


@pytest.mark.parametrize(
    "facts",
    [
        script('page = {"isPremium": false, "next": [{"isPremium": true}]}'),
        script('page = {"showPremium": true, "videoPaid": 1}'),
        script('next = [{"wordCount": 1400}, {"wordCount": 900}]'),
        {**PAID, **script(f'story = {{"word_count": {len(" ".join(story(1, 4)).split())}}}')},
        reading_time("2 Minuten"),
        {"after": "<div><a href='/newsletter/subscribe'>Fréttabréf</a></div>"},
        {"after": "<div><a href='#main'>Continue reading</a></div>"},
    ],
    ids=range(7),
)
def test_what_only_looks_like_such_a_sign_is_not(facts):
    assert ending(4, **facts) == "whole"


@pytest.mark.parametrize(
    "after",
    [
        "<p>NATO members agreed to continue talks.</p>",
        "<p>The members voted to continue.</p>",
        "<p>The reservoir has 30% of its water left, and the engineers expect no rain before the end of the month, "
        "so the towns below it will be rationed.</p>",
        "<div><p>Only subscribers can comment. Subscribe to continue.</p></div>",
        "<div><p>Kommentieren ist nur für Abonnenten möglich.</p></div>",
        "<div><p>Los comentarios son solo para suscriptores.</p></div>",
        "<div><p>コメントは有料会員限定です。</p></div>",
        "<div class='comments-paywall'><p>Subscribers only</p><a href='/buy'>Join</a></div>",
        "<div><p>Subscribe to our Telegram channel to get the full story of the day.</p></div>",
        "<h3>Comments</h3><div><p>Sign in to continue.</p></div>",
        "<div><h2>Subscribers only</h2></div><div><h3><a href='/other'>The harbour board meets again</a></h3></div>",
        "<p>Read the original article on <a href='https://origin.example/ferry'>The Origin</a></p>",
    ],
    ids=range(12),
)
def test_a_whole_brief_survives_talk_of_members_and_subscribers(after):
    assert ending(3, after) == "whole"


@pytest.mark.parametrize(
    ("paragraphs", "words"),
    [(cut(2), "Continue reading"), (cut(2), "Lesa áfram"), (2, "Read the full story at The Origin"), (2, "Read more")],
    ids=range(4),
)
def test_a_partners_opening_lines_are_a_teaser(paragraphs, words):
    found = read(paragraphs, f"<p><a href='https://origin.example/ferry'>{words}</a></p>")
    assert found.reason == "paywall" and "origin.example" in found.evidence


def rot47(text):
    return "".join(chr(33 + (ord(letter) + 14) % 94) if "!" <= letter <= "~" else letter for letter in text)


@pytest.mark.parametrize("style", ["", "display: none"])
@pytest.mark.parametrize("form", ["<p>{}</p>", "{}"])
def test_a_lead_before_rot47_is_a_teaser(form, style):
    rest = as_html([rot47(form.format(text)) for text in story(2, 6)])
    assert ending(2, f"<div style='{style}'>{rest}</div>") == "paywall"


def test_figures_and_codes_are_no_cipher():
    results = " ".join(f"{n}:23:4{n} A{n}B 2-{n}" for n in range(2, 10))
    assert ending([*story(1, 3), results, results[::-1]]) == "whole"


@pytest.mark.parametrize(
    "after",
    [
        f"{GATE}<div style='display: none'>{REST}</div>",
        f"<div hidden>{REST}</div>{GATE}",
        f"{GATE}<div class='hidden'>{REST}</div>",
        f"{GATE}<div style='filter: blur(5px)'>{REST}</div>",
        f"<div class='subscriber-only' style='display: none'>{REST}</div>",
        f"<div style='max-height: 0; overflow: hidden'>{REST}</div>{GATE}",
        f"<div subscriptions-section='content'>{REST}</div>{GATE}",
    ],
    ids=range(7),
)
@pytest.mark.parametrize("free", [2, 14])
def test_what_a_paywall_hides_is_never_taken(free, after):
    assert ending(free, after, wordCount=len(" ".join(story(1, free) + story(2, 8)).split())) == "paywall"


@pytest.mark.parametrize("button", ["Read more", "Continue reading"])
def test_a_folded_story_is_no_teaser(button):
    folded = f"<div><button>{button}</button></div><div style='display: none'>{REST}</div>"
    found = read(6, folded, "<aside>Already a subscriber? <a href='/in'>Log in</a></aside>")
    assert (found.flags, found.full_text.split("\n\n")) == (None, story(1, 6) + story(2, 8))


def test_an_opening_is_a_teaser_though_a_hidden_box_repeats_it_with_the_rest():
    whole = f"<div hidden>{as_html(story(1, 4) + story(2, 3))}</div>"
    assert ending([], f"<div>{as_html(story(1, 4))}</div>{GATE}{whole}", **PAID) == "paywall"


def test_a_hidden_copy_of_a_whole_story_holds_nothing_back():
    assert ending(10, f"<div class='paywall' hidden><p>{' '.join(story(1, 10))}</p></div>", **PAID) == "whole"


VIDEO = '<script type="application/ld+json">{"@type": "VideoObject", "name": "Ferry"}</script>'
LINES = [story(1)[0], "Watch the first ferry leave the harbour, as filmed from the old lighthouse on Monday morning."]


@pytest.mark.parametrize(
    ("paragraphs", "facts", "expected"),
    [
        (LINES, {"head": VIDEO}, "not_article"),
        (LINES, {"head": "<meta property='og:type' content='video.other'>"}, "not_article"),
        (LINES, {"url": "https://post.example/videos/ferry"}, "not_article"),
        (LINES, {"url": "https://post.example/video-games/ferry"}, "whole"),
        (LINES, {"head": VIDEO + markup(TITLE)}, "whole"),
        (6, {"head": VIDEO, "url": "https://post.example/videos/ferry"}, "whole"),
    ],
    ids=range(6),
)
def test_a_few_lines_under_a_video_are_no_article(paragraphs, facts, expected):
    assert ending(paragraphs, **facts) == expected


SECOND = {"url": f"{URL}?page=2", "further": FurtherPage(f"{URL}?page=2", 2, "2024-03-01T00:00:00Z", TITLE)}


def test_a_further_page_can_be_a_teaser_but_not_for_being_short():
    assert ending(2, GATE, **SECOND) == "paywall"
    assert ending(2, **SECOND, **PAID, wordCount=2000) == "whole"


def test_a_doubt_about_any_page_stays_with_the_joined_article():
    first, second = read(story(3, 4)), read(10, GATE, **SECOND)
    assert first.flags is None
    assert join([Part(first, SECOND["url"]), second]).flags == "maybe_teaser"
    assert join([Part(first, SECOND["url"]), replace(second, flags=None)]).flags is None
