import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from benchmarks.shading import Shown, fault_in, visible
from demo import pages
from gdelt_scraper.config.options import extraction_for_record
from gdelt_scraper.corpus.audit.sheet import write_sheet
from gdelt_scraper.extraction.body import joining
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options, SiteRule
from gdelt_scraper.ingest import door
from gdelt_scraper.items import FurtherPage, Outcome
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import database, steps
from gdelt_scraper.store.reading import Selection
from tests import corpora
from tests.corpus.audit.test_marks import change

URL, TITLE, STORY = corpora.url_of(0), pages.headline(0), pages.story(0, 6)
QUOTE = STORY[2].split(". ")[0] + "."


@pytest.fixture
def path(tmp_path):
    return tmp_path / "articles.db"


def page_of(story, after="", **declared):
    head = pages.markup(TITLE, datePublished="2024-03-01", author="Ann Reed", **declared)
    return pages.page(TITLE, f"<article><h1>{TITLE}</h1>{story}</article>{after}", head)


def store(path, *sources, options=None, via=Via.HTTP, text=None):
    """Extracts and stores a story's pages, each kept in a file of its own. `text` stands for another release's."""
    options, parts, kept, further = options or Options(), [], [], None
    with database.opened(path, create=True) as db:
        for html in sources:
            page = replace(corpora.page(URL, html), via=via, further=further, final_url=further.url if further else URL)
            with closing(corpora.begin(db, path)) as keeper:
                kept.append(keeper.keep(page))
            if not text:
                parts.append(extract(page, options))
                further = joining.join(parts)
        article = corpora.article(URL, text) if text else further
        assert not isinstance(article, FurtherPage)
        corpora.add_urls(db, [URL])
        with database.transaction(db):
            steps.record_step(db, "import", {"settings": extraction_for_record(options)})
            door.record(db, Outcome(URL, article, 1, kept, article_pages=kept))
    return article.full_text, [path.with_name("articles-pages") / one.file for one in kept]


class Sheet:
    def __init__(self, path, warc_dir=None):
        write_sheet(path, output := path.with_name("sheet.html"), Selection(), 100, 1, warc_dir)
        sheet = LexborHTMLParser(output.read_text())
        entry = json.loads(sheet.css_first(".entry").text())
        self.warnings = " ".join(node.text() for node in sheet.css("[role=alert]"))
        self.note = entry["note"]
        passages = [passage for paragraph in entry["paragraphs"] for passage in paragraph["passages"]]
        self.unplaced = [passage["text"].strip() for passage in passages if passage["is_unplaced"]]
        self.pages = [LexborHTMLParser(page["html"]) for page in entry["pages"]]

    def shaded(self, within="body"):
        return visible("".join(node.text() for page in self.pages for node in page.css(f"{within} .stored")))

    def unshaded(self):
        copies = [page.clone() for page in self.pages]
        for copy in copies:
            copy.strip_tags(["mark"])
        return " ".join(copy.text() for copy in copies)


def each(form):
    return "".join(form(text) for text in STORY)


MARKUPS = {
    "line breaks": f"<div>{'<br><br>'.join(STORY)}</div>",
    "loose text between boxes": each(lambda text: f"{text}<div></div>"),
    "drop caps": each(lambda text: f"<p><span class=cap>{text[0]}</span>{text[1:]}</p>"),
    "inline markup": each(lambda text: f"<p>{text[:20]}<b>{text[20:30]}<i>{text[30:50]}</i></b>{text[50:]}</p>"),
    "entities": each(lambda text: f"<p>{text.replace(' ', '&nbsp;', 3)} &lt;b&gt; &amp;amp;</p>"),
    "soft hyphens": each(lambda text: f"<p>{text.replace('er', 'e&shy;r').replace('an', 'a&#8203;<wbr>n')}</p>"),
    "elements of the site's own": each(lambda text: f"<story-text>{text}</story-text>"),
    "old elements": f"<form><center><font>{'<br>'.join(STORY)}</font></center></form>",
    "an element that browsers do not show": f"{pages.as_html(STORY[:5])}<p><noembed>{STORY[5]}</noembed></p>",
    "cells": f"<table>{each(lambda text: f'<tr><td>{text[:40]}</td><td>{text[40:]}</td></tr>')}</table>",
    "a shadow root": f"<div><template shadowrootmode=open>{pages.as_html(STORY)}</template></div>",
}


@pytest.mark.parametrize("markup", MARKUPS)
def test_the_stored_text_is_shaded_in_any_markup(path, markup):
    text, _ = store(path, page_of(MARKUPS[markup]))
    sheet = Sheet(path)
    assert text.count("districts") == 12
    assert (sheet.shaded(), sheet.note, sheet.warnings) == (visible(text), "", "")


@pytest.mark.parametrize("via", [Via.HTTP, Via.BROWSER, Via.ARCHIVE, Via.IMPORT])
@pytest.mark.parametrize("other_text", [None, "\n".join([*STORY[:3], "Not on the page", *STORY[3:]])])
def test_stored_words_are_not_shaded_where_the_page_repeats_them(path, via, other_text):
    quotes = f"<aside><blockquote>{STORY[2]}</blockquote><p>{QUOTE}</p></aside>"
    story = pages.as_html(STORY[:2]) + quotes + pages.as_html(STORY[2:])
    store(path, page_of(story, f"<aside><a href=/other>{STORY[4][:70]}</a></aside>"), via=via, text=other_text)
    sheet = Sheet(path)
    assert (sheet.shaded(), sheet.shaded("aside")) == (visible("".join(STORY)), "")


def test_words_that_were_left_out_of_a_paragraph_are_not_shaded(path):
    hidden = f"<p>{STORY[4][:30]}<span class=sr-only>opens a window</span>{STORY[4][30:]}</p>"
    start, rest = STORY[5].split(" and ", 1)
    folded = f"<p>{start}… <a href=#>read more</a><span hidden class=more> and {rest}</span></p>"
    text, _ = store(path, page_of(pages.as_html(STORY[:4]) + hidden + folded))
    sheet = Sheet(path)
    assert sheet.shaded() == visible(text) == visible("".join(STORY))
    assert all(words in sheet.unshaded() for words in ("opens a window", "…", "read more"))


def test_a_site_rules_text_is_traced_after_the_rule_was_dropped(path):
    menu = "".join(f"<li><a href=/{name}>{name}</a></li>" for name in "One Two Three Four Five Six".split())
    story = each(lambda text: f"<p>{text[:30]}<span class=advert>{text[30:60]}</span>{text[30:]}</p>")
    rules = {"site.example": SiteRule("div.story", (".advert",))}
    html = page_of(f"<div class=story>{story}<ul>{menu}</ul></div><p>One</p>")
    text, _ = store(path, html, options=Options(site_rules=rules))
    with database.opened(path) as db:
        steps.record_step(db, "import", {"settings": extraction_for_record(Options())})
    sheet = Sheet(path)
    assert (sheet.shaded(), sheet.shaded("ul"), sheet.note) == (visible(text), "OneTwoThreeFourFiveSix", "")
    assert all(paragraph[30:60] in sheet.unshaded() for paragraph in STORY)


def test_an_earlier_releases_polluted_text_looks_polluted(path):
    links = "<p><b>READ MORE:<br>* <a href=/a>Ferry is late</a><br>* <a href=/b>Bridge is shut</a></b></p>"
    html = page_of(pages.as_html(STORY[:3]) + links + pages.as_html(STORY[3:]), "<aside>Ferry is late</aside>")
    text, _ = store(path, html, text="\n\n".join([*STORY[:3], "* Ferry is late", *STORY[3:]]))
    sheet = Sheet(path)
    assert (sheet.shaded(), sheet.shaded("aside"), sheet.unplaced) == (visible(text), "", [])
    assert "An earlier release" in sheet.note


def test_another_extractors_text_may_span_elements_or_be_part_of_one(path):
    text = f"{STORY[0]} {STORY[1]}\n- {QUOTE}\nSport".replace("'", "’")
    store(path, page_of(pages.as_html(STORY)), text=text)
    sheet = Sheet(path)
    assert (sheet.shaded(), sheet.unplaced) == (visible(STORY[0] + STORY[1] + QUOTE), ["Sport"])


def test_an_edited_sentence_is_shown_as_unplaced(path):
    text, _ = store(path, page_of(pages.as_html(STORY)))
    change(path, "UPDATE articles SET full_text = ?", text.replace(QUOTE, "Our own words."))
    sheet = Sheet(path)
    assert (sheet.shaded(), sheet.unplaced) == (visible(text.replace(QUOTE, "")), ["Our own words."])
    assert "was edited" in sheet.note
    assert "1 of its 6 paragraphs could not be placed" in sheet.note


def test_a_story_from_a_script_is_said_to_be_so(path):
    teaser = f"<aside><a href=/other>{STORY[3]}</a></aside>"
    store(path, page_of("", teaser, articleBody="\n".join(STORY)))
    sheet = Sheet(path)
    assert (sheet.shaded(), " ".join(sheet.unplaced)) == ("", " ".join(STORY))
    assert "from data in the page's scripts" in sheet.note


def test_a_story_from_a_script_is_shaded_where_the_page_shows_it_too(path):
    links = each(lambda text: f"<li><a href=/other>{text}</a></li>")
    text, _ = store(path, page_of(f"<ul>{links}</ul>"), text="\n\n".join(STORY))
    change(path, "UPDATE urls SET extractor = 'json-ld'")
    sheet = Sheet(path)
    assert (sheet.shaded(), sheet.unplaced) == (visible(text), [])
    assert "from data in the page's scripts" in sheet.note


def three_pages():
    def pager(number):
        return f'<div class=pagination><a rel=next href="{URL}?page={number}">Next page</a></div>'

    first, second = pages.as_html(STORY), pages.as_html([STORY[0], *pages.story(2)])
    return page_of(first + pager(2)), page_of(second + pager(3)), page_of("<p>The council meets again in May.</p>")


def test_a_lead_that_each_page_repeats_is_shaded_once(path):
    text, _ = store(path, *three_pages())
    sheet = Sheet(path)
    assert (len(sheet.pages), sheet.shaded(), sheet.note) == (3, visible(text), "")
    assert STORY[0] in sheet.unshaded()


def test_a_lost_page_of_a_story_is_told_of(path, caplog):
    _, files = store(path, *three_pages())
    files[1].unlink()
    sheet = Sheet(path)
    assert " ".join(sheet.unplaced) == " ".join(pages.story(2))
    assert "one of this story's kept pages is missing" in sheet.note
    assert str(files[1]) in caplog.text


@pytest.mark.parametrize(
    "spoil", [lambda file: shutil.rmtree(file.parent), lambda file: file.write_bytes(file.read_bytes()[:200])]
)
def test_missing_or_damaged_kept_pages_get_a_warning(path, caplog, spoil):
    _, (file,) = store(path, page_of(pages.as_html(STORY)))
    spoil(file)
    sheet = Sheet(path)
    assert "missing or damaged for 1 of the 1 sampled article" in sheet.warnings
    assert "kept page is missing or damaged" in sheet.note
    assert f"{sheet.warnings} Could not read: {file}" in caplog.text
    assert str(path.parent) not in path.with_name("sheet.html").read_text()


def test_a_moved_folder_is_found_by_the_setting(path, caplog):
    text, (file,) = store(path, page_of(pages.as_html(STORY)))
    moved = file.parent.rename(path.with_name("moved"))
    assert (Sheet(path, str(moved)).shaded(), caplog.text) == (visible(text), "")


def test_a_page_that_was_never_kept_is_told_of(path, caplog):
    with database.opened(path, create=True) as db:
        corpora.store(db, URL)
    sheet = Sheet(path)
    assert "No page was kept for this article" in sheet.note
    assert "No page was kept for 1 of" in sheet.warnings
    assert sheet.warnings in caplog.text


@pytest.mark.parametrize("note", ["", "A note"])
def test_the_check_of_the_shading_finds_too_little_and_too_much(note):
    def fault(*shaded):
        return fault_in(Shown(URL, "".join(shaded), STORY[0] + QUOTE, "", note), STORY[0] + QUOTE)

    assert fault(STORY[0], QUOTE) is None
    assert fault(STORY[0])
    assert fault(STORY[0], QUOTE, QUOTE)


@pytest.mark.parametrize("copied", [STORY, []])
def test_settings_that_take_another_copy_of_the_story_are_told_of(path, copied):
    html = page_of(f"<div id=story>{pages.as_html(STORY)}</div>", f"<div id=print>{pages.as_html(copied)}</div>")
    text, _ = store(
        path, html, options=Options(site_rules={"site.example": SiteRule("#print" if copied else "#story")})
    )
    with database.opened(path) as db:
        steps.record_step(db, "import", {"settings": extraction_for_record(Options())})
    sheet = Sheet(path)
    assert sheet.shaded() == visible(text)
    assert ("more than once" in sheet.note) if copied else not sheet.note


def test_a_later_page_from_a_script_is_not_blamed_on_an_earlier_release_alone(path):
    store(path, three_pages()[0], page_of("", articleBody="\n".join(pages.story(2))))
    sheet = Sheet(path)
    assert " ".join(sheet.unplaced) == " ".join(pages.story(2))
    assert "data in a later page's scripts" in sheet.note
