import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demo import pages
from demo.pages import as_html, markup, page, story
from gdelt_scraper.extraction.body import choice
from gdelt_scraper.extraction.extract import Reading, extract
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, Page, Refresh
from gdelt_scraper.outcomes import Failure
from tests.harness import ROOT

URL = "https://post.example/news/a"
TITLE = "Ferry strike ends"
STORY = story(1, 6)
BODY = as_html(STORY)


def found(html, content_type="text/html; charset=utf-8"):
    body = html if isinstance(html, bytes) else html.encode()
    return extract(Page(URL, URL, body, content_type, captured_at="2024-06-01T00:00:00Z"), Options())


def article(main=BODY, head="", title=TITLE):
    return found(page(title, f"<h1>{TITLE}</h1>{main}", head))


ADVERT = "<div class='ad-slot'><p>Buy one mattress today, and take a second one home for nothing at all.</p></div>"
OTHERS = "".join(f"<li><a href='/{n}'>{pages.headline(n)}</a></li>" for n in range(6))


@pytest.mark.parametrize(
    "main",
    [
        ADVERT.join(f"<section class='article-body'>{as_html(STORY[n : n + 2])}</section>" for n in (0, 2, 4)),
        ADVERT.join(f"<div class='entry-content'>{as_html(STORY[n : n + 2])}</div>" for n in (0, 2, 4)),
        f"<article>{BODY}<h2>More news</h2><ul>{OTHERS}</ul></article>",
        f"<article>{BODY}<h2>Latest</h2>{pages.front_page()}</article>",
        f"<article><figure><img src=a><figcaption>{story(2)[0]}</figcaption></figure>{BODY}</article>",
        f"<article>{as_html(STORY[:3])}<p>Advertisement</p>"
        f"<p>Read also: <a href=/b>{pages.headline(2)}</a></p>{as_html(STORY[3:])}</article>",
        f"<article>{BODY}<p><em>Like this? <a href=/n>Sign up here</a> for our morning post.</em></p></article>",
        f"<article>{BODY}<div class='newsletter'><p>{story(2)[0]}</p></div></article>"
        f"<div id=comments>{as_html(story(3, 20))}</div>",
        f"<form><div class='with-sidebar social-wrapper'>{BODY}</div></form>",
        f"<div>{'<br><br>'.join(STORY)}</div>",
        "".join(f"<div class='para'>{text}</div>" for text in STORY),
        f"<table><tr><td>{'<br>'.join(STORY)}</td></tr></table>",
        f"<article>{as_html(STORY[:2])}</body></html>{as_html(STORY[2:])}</article>",
        "<div id=app></div>" + markup(TITLE, articleBody="\n".join(STORY)),
    ],
    ids=range(14),
)
def test_the_text_is_the_whole_story_and_nothing_else(main):
    assert article(main).full_text == "\n\n".join(STORY)


def comments(tag, name):
    reply = f"<{tag} class={name}><h3>Re: the strike</h3><div>Posted by reader</div><div><p>{{}}</p></div></{tag}>"
    return "".join(map(reply.format, story("comments", 14)))


@pytest.mark.parametrize(
    "main",
    [
        f"<div class=StoryText>{BODY}{comments('details', 'ReplyBox')}</div>",
        f"<div class=text>{BODY}</div><ol>{comments('li', 'comment-entry')}</ol>",
        f"<div>{BODY}</div><div class=feed><h1><a href=/b>Next story</a></h1><div>{as_html(story(2, 12))}</div></div>",
        f"{as_html(STORY[:3])}<p><b>ALSO READ | <a href=/b>{pages.headline(2)}</a></b></p>{as_html(STORY[3:])}",
        f"{as_html(STORY[:3])}<p>Lesen Sie auch: {pages.headline(2)}</p>{as_html(STORY[3:])}",
        f"{as_html(STORY[:3])}<div class=wp-caption><img src=a><p>{story(2)[0]}</p></div>{as_html(STORY[3:])}",
        f"<div class=cmp-text>{BODY}</div>",
        f"<div class=sidebar-grid__content>{BODY}</div>",
        BODY.replace(" ", " <span><a href=/a>A card</a><a href=/b>that shows</a><a href=/c>on hover</a></span>", 1),
    ],
    ids=range(9),
)
def test_comments_further_stories_and_pointers_stay_out_and_no_class_name_loses_a_story(main):
    assert article(main).full_text == "\n\n".join(STORY)


def test_a_live_blog_that_lists_no_updates_in_its_markup_is_whole():
    summary, updates = story("opening", 2), story("updates", 8)
    posts = "".join(
        f"<li><time>1{n}:05</time><div>{text}</div><button>Share</button></li>" for n, text in enumerate(updates)
    )
    head = markup(TITLE, **{"@type": "LiveBlogPosting"})
    text = article(
        f"<div class=article-body>{as_html(summary)}</div><section><ol>{posts}</ol></section>", head
    ).full_text
    assert [line for line in text.split("\n\n") if len(line) > 5] == summary + updates


@pytest.mark.parametrize(
    "names", [("model",), ("trafilatura",), ("newspaper3k", "trafilatura"), ("trafilatura", "model")]
)
def test_the_first_extractor_that_the_user_names_gives_the_text(names):
    verdict = extract(Page(URL, URL, pages.article(1, 6).encode(), "text/html"), Options(extractors=names))
    assert (verdict.extractor, verdict.full_text) == (names[0], "\n\n".join(STORY))


@pytest.mark.parametrize(("chance", "extractor"), [(0.99, "model"), (0.4, "trafilatura")])
def test_a_second_opinion_is_asked_only_where_the_model_is_unsure(monkeypatch, chance, extractor):
    monkeypatch.setattr(choice, "block_chances", lambda _, found: (found.columns["length"] > 150) * chance)
    monkeypatch.setattr(Reading, "chance_of_article", lambda *_: 1.0)
    verdict = found(pages.article(1, 6))
    assert (verdict.extractor, verdict.full_text) == (extractor, "\n\n".join(STORY))


def test_a_further_article_under_the_story_is_left_out():
    first, second = f"<h1>{TITLE}</h1>{BODY}", f"<h1>Another story</h1>{as_html(story(2, 12))}"
    assert found(page(TITLE, f"<article>{first}</article><article>{second}</article>")).full_text == "\n\n".join(STORY)


@pytest.mark.parametrize(("opening", "count"), [(2, 12), (12, 2)])
def test_a_live_blog_has_its_opening_and_every_update(opening, count):
    summary, updates = story("opening", opening), story("updates", count)
    posts = "".join(f"<article class='post'><div class='live-text'><p>{text}</p></div></article>" for text in updates)
    head = markup(TITLE, **{"@type": "LiveBlogPosting", "liveBlogUpdate": [{"articleBody": text} for text in updates]})
    main = f"<div itemprop='articleBody'>{as_html(summary)}</div><section>{posts}</section>"
    assert article(main, head).full_text.split("\n\n") == summary + updates


def test_subheadings_lists_and_inline_markup_stay():
    inner = "<h2>What changes</h2><ul><li>Fares fall</li><li>Boats <b>run</b> <a href=/l>later</a> each night</li></ul>"
    lines = article(f"<article>{as_html(STORY[:3])}{inner}{as_html(STORY[3:])}</article>").full_text.split("\n\n")
    assert lines == [*STORY[:3], "What changes", "Fares fall", "Boats run later each night", *STORY[3:]]


GERMAN = "Die Fähre über den Fluss fährt wieder – die Bürger müssen für die Überfahrt künftig weniger bezahlen. " * 4
SPANISH = (
    "El transbordador volverá a cruzar el río mañana, según anunció el ayuntamiento. Los niños y los mayores de "
    "sesenta años viajarán gratis durante el verano, y los demás pagarán menos que el año pasado. La compañía espera "
    "que así haya menos coches en el puente, que está en obras desde el otoño del año de la gran riada."
)
CHINESE = (
    "市政府昨天宣布，连接两岸的渡轮将于下周恢复运营，票价也会有所下调。当地居民对此表示欢迎，认为出行将更加方便。" * 2
    + "朱镕基"
)


@pytest.mark.parametrize(
    ("text", "codec", "meta", "header", "language"),
    [
        (GERMAN, "cp1252", "iso-8859-1", "", "de"),
        (GERMAN, "cp1252", "", "; charset=ISO-8859-1", "de"),
        (GERMAN, "utf-8", "", "", "de"),
        (CHINESE, "gbk", "gb2312", "", "zh"),
        (GERMAN, "cp1252", "", "", "de"),
        (CHINESE, "gbk", "", "", "zh"),
        (SPANISH, "cp1252", "", "", "es"),
        ("Feribot önümüzdeki hafta yeniden çalışacak, bilet fiyatları değişmeyecek. " * 5, "cp1254", "", "", "tr"),
    ],
    ids=range(8),
)
def test_charsets_and_languages(text, codec, meta, header, language):
    html = page("x", f"<p>{text}</p>", f"<meta charset='{meta}'>" if meta else "")
    verdict = found(html.encode(codec), f"text/html{header}")
    assert (verdict.full_text, verdict.language) == (text.strip(), language)


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        (CHINESE, 50, 80),
        ("渡し船は来週から運航を再開すると市が発表しました。" * 7, 70, 120),
        ("เรือข้ามฟากจะกลับมาให้บริการในสัปดาห์หน้า " * 9, 70, 100),
    ],
    ids=["Chinese", "Japanese", "Thai"],
)
def test_scripts_without_spaces_are_measured_fairly(text, least, most):
    assert least <= article(f"<p>{text}</p>").word_count <= most


def test_only_a_page_without_an_article_is_left_by_its_meta_refresh():
    refresh = "<meta http-equiv=refresh content='1; url=/b'>"
    assert found(page("Moved", "", refresh)) == Refresh("https://post.example/b")
    assert isinstance(article(head=refresh + markup(TITLE)), Article)
    assert isinstance(found(page("Moved", "", f"<noscript>{refresh}</noscript>")), Failure)


PIECES = """<p> </p> <div> </div> <a\thref=//[> </a> <h1> </h1> <body> </body> <table> <td> <br> <li> <article> <title>
    <frameset> <script\ttype=application/ld+json>{"@type":"Article","author":[null,3],"datePublished":[]}</script> \0"""


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(" "), *STORY, BODY]) | st.text(max_size=5), max_size=30))
def test_any_markup_gets_a_verdict(pieces):
    assert isinstance(found("".join(pieces).encode(errors="ignore")), Article | Failure)


def test_a_footer_with_no_name_is_left_out():
    footer = f"<div class='btm'><p>{story(2)[0]}</p><p>© 2024 The Post</p></div>"
    html = f"<div><h1>{TITLE}</h1>{as_html(STORY[:2])}</div>{footer}"
    assert found(html).full_text == "\n\n".join(STORY[:2])


FRENCH = "« L’œuvre coûte 5 € », a déclaré la ministre après la réunion, très émue par l’été passé à Orléans."
RUSSIAN = "Паром снова ходит через реку, и жители города уже вернулись на работу после долгой забастовки."


@pytest.mark.parametrize(
    ("sentence", "codec", "header", "meta"),
    [
        pytest.param(RUSSIAN, "cp1251", "windows-1251", "", id="the header"),
        pytest.param(RUSSIAN, "koi8-r", "", "koi8-r", id="the meta tag"),
        pytest.param(RUSSIAN, "utf-8", "utf-8", "latin1", id="a UTF-8 header before the meta tag"),
        pytest.param(RUSSIAN, "cp1251", "windows-1251", "utf-8", id="another header before the meta tag"),
        pytest.param(RUSSIAN, "cp1251", "nonsense", "windows-1251", id="the meta tag after an unknown name"),
        pytest.param(RUSSIAN, "utf-8-sig", "gb2312", "latin1", id="a byte order mark before both"),
        pytest.param(RUSSIAN, "utf-16", "utf-8", "", id="a UTF-16 mark before a UTF-8 header"),
        pytest.param(FRENCH, "cp1252", "iso-8859-1", "", id="Latin-1 means Windows-1252"),
        pytest.param(f"{CHINESE}朱镕基", "gbk", "gb2312", "", id="GB2312 means GBK"),
        pytest.param(RUSSIAN, "utf-8", "", "windows-1251", id="UTF-8 under a stale meta tag"),
        pytest.param(FRENCH, "utf-8", "iso-8859-1", "", id="UTF-8 under a stale header"),
        pytest.param("フェリーは来週から運航する。", "iso2022_jp", "iso-2022-jp", "", id="seven bits are not UTF-8"),
        pytest.param(RUSSIAN, "utf-8", "", "", id="undeclared UTF-8"),
        pytest.param(FRENCH, "cp1252", "", "", id="undeclared Windows-1252"),
        pytest.param(RUSSIAN, "cp1251", "", "", id="undeclared Windows-1251"),
    ],
)
def test_an_article_has_the_letters_that_its_author_wrote(sentence, codec, header, meta):
    paragraphs = [f"{sentence} {paragraph}" for paragraph in STORY]
    head = f"<meta charset={meta}>" if meta else ""
    html = f"<html><head>{head}</head><body><article><h1>{TITLE}</h1>{as_html(paragraphs)}</article></body></html>"
    verdict = found(html.encode(codec), f"text/html; charset={header}" if header else "text/html")
    assert verdict.full_text == "\n\n".join(paragraphs)


@pytest.mark.parametrize("fault", [b"\xff", b"\xc3", b"\xe2\x82", b"\xed\xa0\x80", b"\xf0\x9f\x98"])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_faulty_byte_in_utf8_is_replaced(mark, fault):
    html = page(TITLE, f"<h1>{TITLE} ~</h1><p>~ {STORY[0]} ~<b>~ x</b></p>{as_html(STORY[1:])}")
    body = mark + html.encode().replace(b"~", fault)
    verdict, expected = found(body), found(body.decode("utf-8-sig", errors="replace"))
    assert verdict == expected and "\ufffd" in verdict.full_text


def test_an_ordinary_article_loads_no_library_that_is_for_hard_cases():
    script = f"""
import sys
from gdelt_scraper.extraction.extract import Options, Page, extract
print(extract(Page({URL!r}, {URL!r}, sys.stdin.buffer.read(), "text/html"), Options()).publish_date)
HARD_CASES = "babel dateutil hijridate htmldate lxml nepali_datetime newspaper persiantools trafilatura".split()
print(*sorted(set(HARD_CASES) & set(sys.modules)))
"""
    body = page(TITLE, f"<h1>{TITLE}</h1><p>By Ada King</p><p>5 March 2024</p>{BODY}").encode()
    result = subprocess.run([sys.executable, "-c", script], input=body, cwd=ROOT, capture_output=True)
    assert result.stdout.split() == [b"2024-03-05"], result.stderr


def test_a_worker_imports_no_scrapy_and_decodes_without_a_warning():
    script = f"""
import sys, warnings
import gdelt_scraper.extraction.worker
from gdelt_scraper.extraction.extract import Options, Page, extract
warnings.filterwarnings("error", ".*w3lib")
assert extract(Page({URL!r}, {URL!r}, sys.stdin.buffer.read(), "text/html"), Options()).full_text
print(*sorted({{"scrapy", "twisted"}} & set(sys.modules)))
"""
    body = f"<p>{GERMAN}</p>".encode("cp1252")
    result = subprocess.run([sys.executable, "-c", script], input=body, cwd=ROOT, capture_output=True)
    assert (result.returncode, result.stdout.strip()) == (0, b""), result.stderr
