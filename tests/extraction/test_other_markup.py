"""The text is the story, once, however the page is marked up."""

import random

import pytest

from demo import pages
from demo.pages import as_html, markup, page, story
from gdelt_scraper.extraction.extract import Reading
from gdelt_scraper.extraction.learned.models import shipped_models
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Page
from tests.extraction.test_extraction import BODY, OTHERS, STORY, TITLE, URL, article, found
from training.changes import TRAINED, UNSEEN, cut_up

CHANGES = TRAINED | UNSEEN
TEXT = "\n\n".join(STORY)
FIRST, REST = as_html(STORY[:3]), as_html(STORY[3:])


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("seed", range(6))
def test_no_change_of_markup_changes_the_text(name, seed):
    text = "\n\n".join(paragraphs := story(seed, 5 + seed))
    title = pages.headline(seed)
    main = f"""<article><h1>{title}</h1><div class="byline">By Ada King</div><time>5 March 2024</time>
        <div class="article-body">{as_html(paragraphs)}</div></article><aside><ul>{OTHERS}</ul></aside>"""
    cut = cut_up(page(title, main, markup(title) * (seed % 2)), text)
    assert found(CHANGES[name](cut, random.Random(seed))).full_text == text


@pytest.mark.parametrize(
    "main",
    [
        f"<x-story><template shadowrootmode=open>{BODY}</template></x-story>",
        f"<div><template shadowrootmode=closed>{FIRST}<slot>Loading the story</slot></template>{REST}</div>",
        f"<x-a><template shadowrootmode=open><slot name=top></slot><slot name=end>{REST}</slot></template>"
        f"<div slot=top>{FIRST}</div><div slot=unused>{as_html(story(2))}</div></x-a>",
        f"<x-a><template shadowrootmode=open><x-b><template shadowrootmode=open>{FIRST}<slot></slot></template>"
        f"<slot></slot></x-b><template>{as_html(story(2))}</template></template>{REST}</x-a>",
    ],
    ids=["alone", "with a slot", "with named slots", "nested"],
)
def test_a_story_in_a_declared_shadow_root_is_read_as_a_browser_shows_it(main):
    assert article(main).full_text == TEXT


SENTENCE = STORY[4].split(". ")[0]


@pytest.mark.parametrize(
    "main",
    [
        f"<div>{BODY}</div><div>{BODY}</div>",
        f"<div hidden>{BODY}</div><div>{BODY}</div>",
        f"<div>{BODY}<p>{' '.join(STORY)}</p></div>",
        f"<p>{STORY[0][:110]}…</p>{BODY}",
        f"{FIRST}<blockquote><p>“{SENTENCE[10:].upper()}”</p></blockquote>{REST}",
        f"{FIRST}<blockquote><p>«{SENTENCE}» – Ada King</p></blockquote>{REST}",
        f"{FIRST}<blockquote>{STORY[4]}</blockquote>{REST}",
        f"{BODY}<div class=modal role=dialog hidden>{as_html(story(2, 3))}</div>",
        "".join(f"<span style='display: block'>{text}</span> " for text in STORY),
        "".join(f"<span class=x1>{text}</span>" for text in STORY),
    ],
    ids=range(10),
)
def test_each_paragraph_stands_once_and_by_itself(main):
    assert article(f"<article>{main}</article>").full_text == TEXT


@pytest.mark.parametrize(
    "line",
    [
        "Related-party loans rose again last year, the auditors said in their report.",
        "Related costs – fuel above all – rose again last year, the auditors said.",
        "Lesetipp-Autoren bekommen in diesem Jahr mehr Geld, sagte der Verlag am Montag.",
    ],
)
def test_a_paragraph_that_only_opens_like_a_pointer_is_story(line):
    assert line in article(f"{FIRST}<p>{line}</p>{REST}").full_text


def test_paragraphs_that_a_template_glued_together_are_parted():
    paragraphs = [*STORY[:3], "“It is over,” said a U.S. envoy on example.com today.", *STORY[3:]]
    assert article("", markup(TITLE, articleBody="".join(paragraphs))).full_text.split("\n\n") == paragraphs


@pytest.mark.parametrize(("shown", "headline"), [(2, TITLE), (2, "Violinist wins prize"), (0, "Violinist wins prize")])
def test_another_storys_declared_body_is_never_taken(shown, headline):
    other = "The young violinist played three sonatas from memory, and the jury gave her its highest prize. " * 20
    verdict = article(as_html(STORY[:shown]), markup(headline, articleBody=other))
    assert getattr(verdict, "full_text", "") == "\n\n".join(STORY[:shown])


REPLIES = "".join(
    f"<div class=wpis><div><b>ola{n}</b> 02.03.2024 14:1{n}</div><p>{story(n)[0]}</p></div>" for n in range(2, 8)
)


@pytest.mark.parametrize(
    "main",
    [
        f"<div>{BODY}</div><div class=opinie>{REPLIES}</div>",
        f"<div>{BODY}</div><div><h1>Bakers warn of dearer bread</h1><div>2 March 2024</div>{as_html(story(2))}</div>",
        f"<div>{BODY}<p>Sæktu appið frá Póstinum (<a href=/ios>iOS</a>, <a href=/android>Android</a>) í símann "
        "þinn og fáðu fréttirnar fyrst.</p></div>",
    ],
    ids=["comments", "a further story", "an advert for an app"],
)
def test_junk_with_no_known_word_or_name_is_known_by_its_form(main):
    assert article(main, title=f"{TITLE} | Póstinum").full_text == TEXT


def test_the_blocks_of_a_folded_story_say_that_they_are_hidden():
    html = page(TITLE, f"<h1>{TITLE}</h1><div>{FIRST}<button>Lue lisää</button><span hidden>{REST}</span></div>")
    body, _ = Reading(Page(URL, URL, html.encode(), "text/html; charset=utf-8")).body(shipped_models(), Options())
    assert [(block.text, block.box.is_hidden) for block in body.blocks] == [
        (text, n >= 3) for n, text in enumerate(STORY)
    ]


def test_nor_is_that_of_another_story_on_the_same_subject():
    head = markup("Council plants oaks", articleBody=" ".join(story(5, 30)))
    assert article(FIRST, head).full_text == "\n\n".join(STORY[:3])


@pytest.mark.parametrize("length", [4, 10, 15])
@pytest.mark.parametrize(("first", "second"), [("class=m", "class=d"), ("hidden", ""), ("", "hidden")])
def test_a_story_that_stands_twice_is_whole(length, first, second):
    paragraphs = story(1, length)
    main = f"<article><div {first}>{as_html(paragraphs)}</div><div {second}>{as_html(paragraphs)}</div></article>"
    verdict = article(main)
    assert (verdict.full_text, verdict.flags) == ("\n\n".join(paragraphs), None)
