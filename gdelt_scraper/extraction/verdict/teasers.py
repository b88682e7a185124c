"""Tells a teaser from a whole article, by weighing signs. Each sign returns its evidence, or None.

To add one, write a function and give it points in a table at the end. One that should only flag goes in `doubts.py`.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin

from gdelt_scraper.extraction.body.embedded import declared_paragraphs
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.read_more import names_of, words_on_controls
from gdelt_scraper.extraction.verdict import paywall_phrases as phrases
from gdelt_scraper.extraction.verdict.clues import Clues
from gdelt_scraper.extraction.verdict.doubts import has_grounds_for_doubt
from gdelt_scraper.extraction.verdict.filler import LONG_PARAGRAPH, filler_in, is_foreign_to, is_rot47
from gdelt_scraper.extraction.verdict.gates import LONG, SHORT, USUAL, VERY_LONG, Ending, has_paywall_name, is_blurred
from gdelt_scraper.extraction.verdict.payment import paid_elements
from gdelt_scraper.text import UNSPACED, fair_length
from gdelt_scraper.urls import site_of

_POINTS_TO_DOUBT, _POINTS_TO_REFUSE = 3, 5
# In characters.
_LONGEST_LINE, _LEAST_HIDDEN = 120, 200
# In blocks after the story.
_CLOSE = 4
_ELLIPSIS = re.compile(r"(?:…|\.\.\.|\. \. \.)[ \])]*$")
_AMOUNT = re.compile(r"\d")
_FADED_NAME = re.compile(r"fade(?![-_]?(?:in|up))|truncat|(?:article|body|content|text|subscriber)[-_]*preview", re.I)
_READ_MORE = re.compile(r"\W*read more(?: (?:at|on|from) .{1,30})?\W*")


class Wholeness(Enum):
    WHOLE = auto()
    IN_DOUBT = auto()
    TEASER = auto()


class Weighing(NamedTuple):
    wholeness: Wholeness
    evidence: str = ""


def weigh(clues: Clues) -> Weighing:
    """The first question that settles it decides."""
    ending = Ending(clues)
    if proof := next(filter(None, (sign(ending) for sign in _PROOFS)), None):
        return Weighing(Wholeness.TEASER, f"{clues.body.length} characters, {proof}")
    if matches_word_count(ending):
        return Weighing(Wholeness.IN_DOUBT if _belies_word_count(ending) else Wholeness.WHOLE)
    weighing = _by_points(ending)
    if weighing.wholeness is Wholeness.WHOLE and not clues.is_one_of_several_pages and has_grounds_for_doubt(ending):
        return Weighing(Wholeness.IN_DOUBT)
    return weighing


def _belies_word_count(ending: Ending) -> bool:
    """Some sites count only the words that they show, and some hide words that they count."""
    return bool(gate_phrase(ending) or gate_box(ending) or (ending.is_paid and (ellipsis(ending) or ending.veiled)))


def _by_points(ending: Ending) -> Weighing:
    clues, length = ending.clues, ending.clues.body.length
    offers, breaks, paid = (_strongest(signs, ending) for signs in (_OFFERS, _BREAKS, _PAYMENT))
    # One page of several is short, and far shorter than the story that it declares.
    if clues.is_one_of_several_pages and not (offers or breaks):
        return Weighing(Wholeness.WHOLE)
    shortfalls = {} if clues.is_one_of_several_pages else _strongest(_SHORTFALLS, ending)
    hints = _strongest(_HINTS, ending) if (offers or paid) and clues.has_body and length < LONG else {}

    found = hints | offers | breaks | paid | shortfalls
    points = sum(found.values()) + _points_for_length(length)
    if points >= _POINTS_TO_REFUSE and (offers or paid):
        return Weighing(
            Wholeness.TEASER, ", ".join([f"{length} characters", *sorted(found, key=found.__getitem__, reverse=True)])
        )
    # However long the story, a gate's own words leave a doubt.
    is_in_doubt = points >= _POINTS_TO_DOUBT or _OFFERS[gate_phrase] in offers.values()
    return Weighing(Wholeness.IN_DOUBT if is_in_doubt else Wholeness.WHOLE)


def _points_for_length(length: int) -> int:
    points = {SHORT: 2, USUAL: 1, LONG: 0, VERY_LONG: -1}
    return next((points[limit] for limit in points if length < limit), -2)


def says_how_much_remains(ending: Ending) -> str | None:
    for block, text in ending.notices([block for block in ending.shown if _AMOUNT.search(block.text[:_LONGEST_LINE])]):
        if match := phrases.REMAINING.search(text):
            is_story = block.length > _LONGEST_LINE and block in ending.readable and not phrases.ACCESS.search(text)
            if not is_story and ending.is_about_this_story(block):
                return f"then {match[0]!r}"
    return None


def filler_follows(ending: Ending) -> str | None:
    """The filler may have been taken as story, left to follow it, or be all that there is."""
    clues = ending.clues
    paragraphs = clues.body.paragraphs or clues.lines
    if ending.readable and clues.body.length <= USUAL:
        # A template's forgotten sample text may follow a whole brief, but not in the brief's own box.
        flow, last = ending.readable[-1].box.parent, clues.body.blocks[-1].index
        after = (block for block in clues.layout.blocks[last + 1 : last + 5] if flow and flow.holds(block))
        paragraphs = paragraphs + [block.text for block in after if not block.href]
    kind = filler_in(paragraphs, clues.metadata.headline)
    return f"and {kind} stands in place of the story" if kind else None


def cipher_follows(ending: Ending) -> str | None:
    """It is mostly hidden, and may stand after a long offer."""
    blocks = ending.after[:_CLOSE] + [block for block in ending.clues.layout.blocks if block.text.startswith("kAm")]
    return "and the rest is in a cipher" if any(is_rot47(block.text) for block in blocks) else None


def blurred_filler_follows(ending: Ending) -> str | None:
    """However it was scrambled, blurred text that has no words in common with the rest is filler."""
    long = [block for block in ending.clues.body.blocks if block.length >= LONG_PARAGRAPH]
    if not any(map(_is_blurred, long[-2:])):
        return None
    blurred = list(filter(_is_blurred, long))
    clear = " ".join([ending.clues.metadata.headline, *(block.text for block in long if block not in blurred)])
    is_filler = is_foreign_to(clear, " ".join(block.text for block in blurred[:3]))
    return "and blurred text stands in place of the story" if is_filler else None


def _is_blurred(block: Block) -> bool:
    return any(is_blurred(box) for box in islice(block.box.lineage(), 2) if box.parent)


def paywall_hides_the_rest(ending: Ending) -> str | None:
    """A story that is only folded behind "read more" has no gate, and no paywall's name on its hidden part."""
    if sum(block.length for block in ending.veiled) < _LEAST_HIDDEN:
        return None
    story = set(ending.clues.body.blocks)
    boxes = {box for block in ending.veiled for box in ending.boxes_apart(block)}
    paid_parts = {node.mem_id for node in paid_elements(ending.clues.document) or ()}
    is_named = any(has_paywall_name(box.names) or box.node.mem_id in paid_parts for box in boxes)
    # A metered site's hidden offer has such a name too, but it is no story, and has a button.
    is_story = not story.isdisjoint(ending.veiled) or not ending.has_gate_box(ending.veiled)
    is_blur = ending.is_paid and any(map(is_blurred, boxes))
    is_gated = gate_phrase(ending) or gate_box(ending) or (ending.is_paid and ending.has_appeal())
    return "and a paywall hides the rest" if is_story and (is_named or is_blur or is_gated) else None


def paywall_folds_a_paragraph(ending: Ending) -> str | None:
    """What looks like "… read more" may open only for subscribers."""
    folds = [block.fold for block in ending.clues.body.blocks if block.fold]
    if not folds:
        return None
    paid_parts = {node.mem_id for node in paid_elements(ending.clues.document) or ()}
    is_named = any(has_paywall_name(names_of(fold)) or fold.mem_id in paid_parts for fold in folds)
    asks = phrases.ACCESS.search(" ".join(map(words_on_controls, folds)).lower())
    is_gated = gate_phrase(ending) or gate_box(ending) or (ending.is_paid and ending.has_appeal())
    return "and a paywall hides the rest" if is_named or asks or is_gated else None


def breaks_off_at_an_offer(ending: Ending) -> str | None:
    if not ellipsis(ending):
        return None
    offer = gate_phrase(ending) or gate_box(ending) or link_to_original(ending)
    return f"breaking off, {offer}" if offer else None


def matches_word_count(ending: Ending) -> bool:
    """A site's count may take in the headline and the captions."""
    return any(0.8 * ending.declared_words <= size <= 1.25 * ending.declared_words for size in _sizes(ending))


def _sizes(ending: Ending) -> list[int]:
    """In words; and in characters too for a script without spaces, where sites count those."""
    if not ending.declared_words:
        return []
    text, words = ending.clues.body.text, ending.clues.body.word_count
    return [words, len(text)] if UNSPACED.search(text[:_LONGEST_LINE]) else [words]


def _is_suspect(ending: Ending, longest: int) -> bool:
    """Phrases are slow to search for, and most stories are long and free."""
    return ending.clues.body.length < longest or ending.is_paid or bool(ellipsis(ending))


def gate_phrase(ending: Ending) -> str | None:
    blocks = ending.shown
    if not (_is_suspect(ending, LONG) or ending.veiled):
        blocks = [block for block in blocks if 0 <= block.index - ending.last_index <= _CLOSE]
    words = ending.gate_phrase(blocks)
    return f"then {words!r}" if words else None


def gate_box(ending: Ending) -> str | None:
    return "then a paywall's box" if ending.has_gate_box(ending.shown) else None


def link_to_original(ending: Ending) -> str | None:
    """A portal shows a partner's opening lines. After an ellipsis, the link's words do not matter."""
    own_site = site_of(ending.clues.page.final_url)
    for block in [*ending.readable[-1:], *ending.after[:2]] if ending.readable else ():
        if not (block.href or "").startswith(("http", "//")) or block.box.is_hidden:
            continue
        text = block.text.lower()
        last_words = re.split(r"…|\.\.\.|\. ", text)[-1]
        asks = len(last_words) <= _LONGEST_LINE / 2 and (
            phrases.READ_ON.search(last_words) or _READ_MORE.fullmatch(last_words)
        )
        is_bare_link = block is next(iter(ending.after), None) and block.is_link and ending.is_in_story_flow(block)
        if asks or (is_bare_link and block.length < _LONGEST_LINE / 3 and ellipsis(ending)):
            with suppress(ValueError):
                if (
                    site := site_of(urljoin(ending.clues.page.final_url, block.href))
                ) != own_site and ending.is_about_this_story(block):
                    return f"then a link to the rest at {site}"
    return None


def distant_gate(ending: Ending) -> str | None:
    """A gate may be a dialog at the page's end, or lie under a list of other stories."""
    clues = ending.clues
    if not (ending.readable and ending.is_paid) or clues.body.length >= VERY_LONG:
        return None
    lines = (b for b in clues.layout.blocks[ending.last_index + 1 :] if b.length <= _LONGEST_LINE and not b.is_link)
    amounts = (block.text.lower() for block in lines if _AMOUNT.search(block.text))
    is_there = any(map(phrases.REMAINING.search, amounts)) or ending.gate_phrase(ending.further)
    return "and a gate further down" if is_there else None


def appeal(ending: Ending) -> str | None:
    could_count = ending.clues.body.length < VERY_LONG and _is_suspect(ending, USUAL)
    return "then an appeal to subscribe" if could_count and ending.has_appeal() else None


def hidden_gate(ending: Ending) -> str | None:
    """A metered site keeps its gate hidden on whole articles too."""
    if ending.clues.body.length >= LONG or not _is_suspect(ending, USUAL):
        return None
    hidden = [block for block in ending.near if block.box.is_hidden]
    is_there = ending.gate_phrase(hidden) or ending.has_gate_box(hidden) or ending.has_empty_gate()
    return "then a hidden gate" if is_there else None


def ellipsis(ending: Ending) -> str | None:
    """The last few words may be too few to have been taken as story, and a gate's line may have been taken."""
    stub = [block for block in ending.after[:1] if ending.is_in_story_flow(block) and not block.href]
    ends = [block.text for block in ending.readable + stub] or ending.clues.body.paragraphs
    last = ends[-2:] if stub or (ends and len(ends[-1]) < _LONGEST_LINE) else ends[-1:]
    return "breaking off" if any(_ELLIPSIS.search(text[-12:]) for text in last) else None


def fading(ending: Ending) -> str | None:
    boxes = (box for block in ending.readable[-1:] for box in islice(block.box.lineage(), 2))
    return "fading out" if any(_FADED_NAME.search(box.names) for box in boxes) else None


def marked_as_paid(ending: Ending) -> str | None:
    return "marked as not free" if ending.is_paid else None


def under_word_count(ending: Ending) -> str | None:
    declared, sizes = ending.declared_words, _sizes(ending)
    # Some templates declare the number of characters. An empty shell is the browser's to fill.
    is_characters = abs(declared - len(ending.clues.body.text)) < declared / 4
    is_short = sizes and ending.clues.has_body and not is_characters and declared > 2 * max(sizes)
    return f"of a declared {declared} words" if is_short else None


def under_declared_text(ending: Ending) -> str | None:
    clues = ending.clues
    if not clues.has_body or fair_length(str(clues.document.article.get("articleBody"))) <= 2 * clues.body.length:
        return None
    declared = sum(map(fair_length, declared_paragraphs(clues.document)))
    return f"of {declared} in the page's markup" if declared > 2 * clues.body.length else None


def paid_part_is_missing(ending: Ending) -> str | None:
    elements = paid_elements(ending.clues.document)
    is_missing = elements is not None and not any(
        len(element.text(strip=True)) > LONG_PARAGRAPH for element in elements
    )
    return "without the part that is marked as paid" if is_missing else None


def mentions_access(ending: Ending) -> str | None:
    blocks = (block for block, text in ending.notices(ending.after[:_CLOSE]) if phrases.ACCESS.search(text))
    is_asked = ending.is_paid and any(b.length <= _LONGEST_LINE and ending.is_about_this_story(b) for b in blocks)
    return "then a word about subscribing" if is_asked else None


Sign = Callable[[Ending], str | None]

# Each of these makes a teaser of any length.
_PROOFS: list[Sign] = [
    says_how_much_remains,
    cipher_follows,
    filler_follows,
    blurred_filler_follows,
    paywall_hides_the_rest,
    paywall_folds_a_paragraph,
    breaks_off_at_an_offer,
]
# The signs of one table tend to come together, so only the first that shows gets its points.
_OFFERS: dict[Sign, int] = {
    gate_phrase: 4,
    link_to_original: 4,
    gate_box: 3,
    appeal: 2,
    distant_gate: 2,
    hidden_gate: 1,
}
_BREAKS: dict[Sign, int] = {ellipsis: 3, fading: 1}
_PAYMENT: dict[Sign, int] = {marked_as_paid: 2}
_SHORTFALLS: dict[Sign, int] = {under_word_count: 5, under_declared_text: 5}
# Common in whole articles, so they count only beside an offer or a mark of payment.
_HINTS: dict[Sign, int] = {paid_part_is_missing: 1, mentions_access: 1, appeal: 1}


def _strongest(signs: dict[Sign, int], ending: Ending) -> dict[str, int]:
    return next(({evidence: points} for sign, points in signs.items() if (evidence := sign(ending))), {})
