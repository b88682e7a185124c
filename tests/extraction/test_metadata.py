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
        ("find_date", {"publish_date": None}),
        ("site_names", {}),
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


@pytest.mark.parametrize(
    "text", [GERMAN * 3, "市政府昨天宣布，连接两岸的渡轮将于下周恢复运营，票价也会有所下调。" * 30], ids=["de", "zh"]
)
def test_an_english_opening_does_not_make_a_story_english(text):
    assert language_of(f"The best of the news from your town. {text}", "en") == language_of(text, None) != "en"


@pytest.mark.parametrize(
    ("sentence", "codes"),
    [
        ("市政府昨天宣布，連接兩岸的渡輪將於下週恢復營運，票價也會有所調降。", {"zh"}),
        ("أعلنت البلدية أمس أن العبارة التي تربط بين الضفتين ستعود إلى العمل الأسبوع المقبل. ", {"ar"}),
        ("Gradska uprava jučer je objavila da će trajekt ponovno ploviti od idućeg tjedna. ", {"hr", "bs"}),
        ("Pemerintah kota kemarin mengumumkan bahwa feri akan kembali beroperasi minggu depan. ", {"id", "ms"}),
    ],
    ids=["zh", "ar", "hr", "id"],
)
def test_a_language_with_close_varieties_overrules_an_english_template(sentence, codes):
    assert language_of(sentence * 30, "en") in codes


def test_text_that_the_detector_refuses_keeps_the_declared_language():
    assert language_of("\ud800\x7f\x85" + GERMAN, "de") == "de"


@pytest.mark.parametrize("text", ["", "Hotel Central", "12 34 56 78 90 " * 9])
def test_too_few_letters_overrule_no_declared_language(text):
    assert language_of(text, "pt") == "pt"


@pytest.mark.parametrize("tag", ["no", "nb", "nb-NO", "nn"])
def test_norwegian_has_one_code(tag):
    text = "Ferjen over fjorden går igjen fra mandag, og billettene blir ikke dyrere enn de var før streiken. " * 4
    declared = found(f"<html lang={tag}><p>{text}</p>").language
    assert (declared, language_of(text, declared), language_of(text, None)) == ("no", "no", "no")


DASHED = "Ferry strike ends - what it means for the islands"
OTHER = "Zoo welcomes twin pandas after a long and anxious wait"


@pytest.mark.parametrize(
    ("title", "html", "headline"),
    [
        (f"{DASHED} - Isle Herald", f"<h1 class=logo>Isle Herald</h1><h2>{DASHED}</h2>", DASHED),
        ("Isle Herald", f"<h1><a href=/>Isle Herald</a></h1><h2 class=entry-title>{TITLE}</h2>", TITLE),
        (f"{DASHED} - Isle Herald", "", DASHED),
        (f"Isle Herald | {DASHED}", "", DASHED),
        (f"{DASHED} | Isle Herald", f"<div class=big>{DASHED}</div>", DASHED),
        ("Live | Ferry strike ends | Isle Herald", "<h1>Live | Ferry strike ends</h1>", "Live | Ferry strike ends"),
        (TITLE, f"{markup(OTHER)}<h1>{TITLE}</h1>", TITLE),
        ("Isle Herald", f"<h1>{TITLE}</h1>{BODY}<h1>{OTHER}</h1>", TITLE),
        (TITLE, f"<h1>{OTHER}</h1><h2>{TITLE}</h2>", TITLE),
        (TITLE, f"{markup(TITLE)}<h1><span>Transport</span> {TITLE}</h1>", TITLE),
        ("Ferry strike ends", f"<meta name=application-name content='{DASHED}, and for you'><h1>{TITLE}</h1>", TITLE),
    ],
    ids=range(11),
)
def test_the_headline_is_this_storys_and_whole(title, html, headline):
    assert found(f"<title>{title}</title><body>{html}{BODY}").headline == headline


def under_headline(html, language="en", url=URL):
    return found(f"<html lang={language}><title>{TITLE}</title><body><h1>{TITLE}</h1>{html}{BODY}", url)


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "5th November 2023"),
        ("en", "Ada KingNov. 5, 2023"),
        ("en-GB", "05/11/2023"),
        ("de", "5.November 2023 um 09:43"),
        ("de", "05.11.23"),
        ("es", "domingo, 5 de noviembre de 2023"),
        ("ca", "5 de novembre del 2023"),
        ("fi", "5. marraskuuta 2023"),
        ("hu", "2023. november 5."),
        ("lt", "2023 m. lapkričio 5 d."),
        ("lv", "2023. gada 5. novembris"),
        ("pl", "5 listopada 2023"),
        ("hr", "5. studenoga 2023."),
        ("sr", "5. novembar 2023."),
        ("ru", "5 ноября 2023, 10:15"),
        ("el", "5 Νοεμβρίου 2023"),
        ("tr", "5 Kasım 2023"),
        ("fi", "5. mar 2023"),
        ("he", "5 בנובמבר 2023"),
        ("ar", "الأحد 5 تشرين الثاني 2023"),
        ("ar", "٥ نوفمبر ٢٠٢٣"),
        ("ar", "5 نونبر 2023"),
        ("fa", "۵ نوامبر ۲۰۲۳"),
        ("hi", "५ नवम्बर २०२३"),
        ("bn", "৫ নভেম্বর ২০২৩"),
        ("th", "๕ พ.ย. ๒๕๖๖"),
        ("vi", "5 tháng 11, 2023"),
        ("ja", "２０２３年１１月５日"),
        ("ko", "2023. 11. 5."),
    ],
)
def test_an_unlabelled_date_is_read_in_any_script(language, line):
    metadata = under_headline(f"<div>{line}</div>", language)
    assert (metadata.publish_date, metadata.shows_date, metadata.declares_date) == ("2023-11-05", True, False)


def test_figures_that_could_be_in_either_order_are_no_date():
    assert under_headline("<p>05/11/2023</p>").publish_date is None
    assert under_headline("<p>11/25/2023</p>").publish_date == "2023-11-25"


@pytest.mark.parametrize(
    "today",
    [
        "<meta name=date content=2024-06-01>",
        "<header><p>Saturday, 1 June 2024</p></header>",
        "<div>Saturday, 1 June 2024</div>",
        "<div class=date><time datetime=2024-06-01>1 June 2024</time></div>",
    ],
)
@pytest.mark.parametrize(("dateline", "date"), [("<p>13 December 2022</p>", "2022-12-13"), ("", None)])
def test_the_day_of_the_visit_is_not_the_date(today, dateline, date):
    assert found(f"<title>{TITLE}</title>{today}<h1>{TITLE}</h1>{dateline}{BODY}").publish_date == date


@pytest.mark.parametrize("lines", ["<h1>{}</h1><p>1 June 2024</p>", "<p>1 June 2024</p><h1>{}</h1>"])
def test_a_story_can_be_from_the_day_of_the_visit(lines):
    assert found(f"<article>{lines.format(TITLE)}{BODY}</article>").publish_date == "2024-06-01"


@pytest.mark.parametrize(
    ("html", "date"),
    [
        (markup(TITLE, datePublished="2024-06-01T00:00:00Z") + "<p>2 March 2024</p>", "2024-03-02"),
        (markup(TITLE, datePublished="2024-03-01") + "<p>2 April 2024</p>", "2024-03-01"),
        (markup(TITLE, datePublished="2024-03-02T02:25Z") + "<p>March 1, 2024 9:25pm</p>", "2024-03-01T21:25:00-05:00"),
        ("<script>page = {publishDate: '2024-03-01'}</script>", "2024-03-01"),
        ("<p>Updated 2 April 2024</p>", "2024-04-02"),
        (f"{BODY * 3}<p class=post-date>1 March 2024</p>", "2024-03-01"),
        (f"{BODY * 3}<div class=related><p class=post-date>1 March 2024</p></div>", None),
    ],
    ids=range(7),
)
def test_the_dateline_and_the_markup_check_each_other(html, date):
    assert under_headline(html).publish_date == date


def test_the_url_gives_the_date_where_the_page_has_none():
    assert under_headline("", url="https://post.example/2024/03/01/ferry").publish_date == "2024-03-01"


@pytest.mark.parametrize(
    "beside",
    ["Twitter", "Folgen", "3 Min", "7 min read", "View all posts", "Posted on", "Publicado hace 3 horas", "PhD"],
)
def test_what_stands_beside_a_name_is_no_author(beside):
    assert authors_in(f"<div class=byline><a href=/a>Ada King</a> <span>{beside}</span></div>") == ["Ada King"]
    assert authors_in(f"<span class=author>{beside}</span>") == []


@pytest.mark.parametrize(
    "html",
    [
        "<p>By Ada King March 5, 2024</p>",
        "<p>5 March 2024 by Ada King</p>",
        "<p>Ada King - 5 March 2024</p>",
        "<p>Written by</p><p>Ada King</p>",
        "<p>By Ada King, Health and Science Editor</p>",
        "<p><a href=/authors/ak>Ada King</a></p>",
        "<meta name=author content=web.desk><p>By Ada King</p>",
        "<meta name=author content='Bo Uploader'><p>By Ada King</p>",
        markup(TITLE, author={"name": "Ada King | Isle Herald"}),
        f"{BODY * 3}<p>Author: Ada King</p>",
    ],
    ids=range(10),
)
def test_a_byline_needs_no_markup(html):
    assert authors_in(html) == ["Ada King"]


@pytest.mark.parametrize("html", ["<p>Local News</p>", "<p>By the end of May the boats were back</p>"])
def test_other_lines_under_the_headline_name_no_one(html):
    assert authors_in(html) == []


def test_the_sites_own_name_is_an_author_but_no_byline():
    metadata = under_headline("<meta name=author content='The Post'>")
    assert (metadata.authors, metadata.has_byline) == (["The Post"], False)
    assert under_headline("<p>By Ada King</p>").has_byline
