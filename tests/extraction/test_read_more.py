"""A paragraph whose end is hidden behind "… read more"."""

import pytest

from demo.pages import as_html, story
from tests.extraction.test_teasers import GATE, ending, read

*OPENING, LAST = story(1, 5)
CUT = LAST.index(" ", 90) + 1
SHOWN, REST = LAST[:CUT], LAST[CUT:]
NOTE = "a measure of all that a country makes and sells in one year."


def paragraphs(html):
    return read(OPENING, html).full_text.split("\n\n")


@pytest.mark.parametrize(
    "html",
    [
        f"<p>{SHOWN}<span id=dots>...</span><span id=more style='display:none'>{REST}</span></p><button>More</button>",
        f"<p>{LAST[:93]}<span>…</span><span hidden>{LAST[93:]}</span></p>",
        f"<p>{SHOWN.strip()}…<span hidden>{REST}</span> <a href='#'>Read more</a></p>",
        f"<p>{SHOWN}<span>… </span><button>Lue lisää</button><span hidden>{REST}</span><button>Sulje</button></p>",
        f"<p>{SHOWN}<span class=x1 style='display: none'>{REST}</span><a href='javascript:go()'>展开</a></p>",
        f"<p>{SHOWN}<span hidden>{REST}</span></p><button>Weiterlesen</button>",
        f"<p><span>{SHOWN}</span><span class=read-more-text hidden>{REST}</span></p>",
    ],
    ids=range(7),
)
def test_the_folded_end_of_a_paragraph_is_story(html):
    assert paragraphs(html) == [*OPENING, LAST]


def test_a_fold_may_go_on_over_further_paragraphs():
    further = story(2, 3)
    html = f"<p>{SHOWN}<span>…</span><span hidden>{'<br><br>'.join([REST, *further])}</span></p>"
    assert paragraphs(html) == [*OPENING, LAST, *further]


@pytest.mark.parametrize(
    "html",
    [
        f"<p>{SHOWN}<span hidden>{NOTE}</span>{REST}</p>",
        f"<p><span>{SHOWN}<span style='display:none'>{NOTE}</span></span>{REST}</p>",
        f"<p>{LAST}<span role=tooltip hidden>{NOTE}</span></p><button>Share</button>",
        f"<p>{LAST}<span class=sr-only>{NOTE}</span></p><button>Share</button>",
        f"<p>{LAST}<span hidden>This text was copied from The Paper.</span></p>",
    ],
    ids=range(5),
)
def test_other_hidden_words_are_not(html):
    assert paragraphs(html) == [*OPENING, LAST]


@pytest.mark.parametrize(
    "html",
    [
        f"<p>{SHOWN}…<span hidden>{REST}</span></p>{GATE}",
        f"<p>{SHOWN}…<span class=subscriber-only hidden>{REST}</span></p>",
        f"<p>{SHOWN}…<span hidden>{REST}</span><button>Subscribe to read</button></p>",
        f"<p>{SHOWN}…<span hidden>{REST}</span></p><div hidden>{as_html(story(2, 3))}</div>{GATE}",
    ],
    ids=range(4),
)
def test_a_fold_that_a_paywall_keeps_shut_makes_a_teaser(html):
    assert ending(OPENING, html) == "paywall"
