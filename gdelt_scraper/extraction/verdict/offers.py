"""Tells a paywall's teaser from a whole article on a site that has a paywall."""

import re

from lxml.html import HtmlElement

from gdelt_scraper.extraction.body.extractors import by_json_ld
from gdelt_scraper.extraction.body.furniture import is_hidden
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.verdict import phrases
from gdelt_scraper.extraction.verdict.clues import Clues
from gdelt_scraper.text import count_words

# In characters. A longer text needs more signs, and one past the second figure is no teaser.
_USUAL_TEASER, _LONGEST_TEASER = 1500, 3500
_GATE_NAME = re.compile(
    r"pay-?(?:wall|gate)|regwall|(?:subscri\w+|premium|content)[-_]*(?:wall|gate|barrier|offer|lock)", re.I
)


def _is_in_story_flow(clues: Clues, block: Block) -> bool:
    first = next(iter(clues.story.blocks), None)
    return first is not None and (
        block.element is first.element or block.element.getparent() is first.element.getparent()
    )


def _has_control(clues: Clues, box: HtmlElement | None) -> bool:
    return box is not None and (box.find(".//a") is not None or box in clues.widgets.with_buttons)


def _is_shown(block: Block) -> bool:
    return not any(map(is_hidden, (block.element, *block.element.iterancestors())))


def _gate_phrase(clues: Clues, blocks: list[Block]) -> str | None:
    """In quotes, or as a small part of one of the story's own sentences, the phrase is only reported."""
    for block in blocks:
        text = re.sub(r"[\"“„«][^\"“”»]*[\"”“»]", "", block.text.lower())
        if (matches := phrases.GATE.findall(text)) and "comment" not in text:
            is_slight = sum(map(len, matches)) < len(text) / 4 and not (block.href or phrases.PRICE.search(text))
            if not (is_slight and _is_in_story_flow(clues, block)):
                return f"then {matches[0]!r}"
    return None


def _gate_box(clues: Clues, blocks: list[Block]) -> str | None:
    """Some sites give the same name to the box that holds the paid text, so this one must hold little of the story."""
    for block in blocks:
        for box in (block.element, *block.element.iterancestors()):
            if _GATE_NAME.search(f"{box.get('class')} {box.get('id')}"):
                held = sum(
                    own.length for own in clues.story.blocks if box in (own.element, *own.element.iterancestors())
                )
                if held < clues.story.length / 3 and _has_control(clues, box):
                    return "then a paywall's box"
    return None


def _appeal(clues: Clues, blocks: list[Block]) -> str | None:
    """Appeals stand beside whole articles too."""
    apart = [block for block in blocks if not _is_in_story_flow(clues, block)][:4]
    priced = (block for block in apart if phrases.PRICE.search(block.text.lower()) and not block.is_link)
    if any(block.href or _has_control(clues, block.element.getparent()) for block in priced):
        return "then an offer with a price"
    asks = any(phrases.APPEAL.search(block.text.lower()) for block in blocks)
    return "then an appeal to subscribe" if asks else None


def _marked_as_paid(clues: Clues) -> str | None:
    return "marked as not free" if clues.document.says_paid else None


def _breaks_off(clues: Clues) -> str | None:
    ends = clues.story.paragraphs[-2:]
    return "breaking off" if any(text.rstrip(" ])").endswith(("…", "...")) for text in ends) else None


def _shorter_than_declared(clues: Clues) -> str | None:
    text, count = clues.story.text, str(clues.document.article.get("wordCount"))
    declared = int(count) if count.isdecimal() and len(count) < 7 else 0
    # Some templates declare the number of characters.
    if abs(declared - len(text)) < len(text) / 4:
        declared = 0
    # An empty shell is the browser's to fill.
    if clues.document.says_paid and clues.story.length >= clues.min_length:
        declared = max(declared, count_words(" ".join(by_json_ld(clues.document))))
    return f"of a declared {declared} words" if declared > 2.5 * count_words(text) else None


def offer_after_teaser(clues: Clues) -> str | None:
    length = clues.story.length
    if length > _LONGEST_TEASER:
        return None
    shown = list(filter(_is_shown, clues.after_story))
    phrase, box, appeal = (sign(clues, shown) for sign in (_gate_phrase, _gate_box, _appeal))
    # A metered site keeps its offer hidden on whole articles too.
    hidden = None if phrase or box else _gate_phrase(clues, clues.after_story) or _gate_box(clues, clues.after_story)
    paid, broken, cut = _marked_as_paid(clues), _breaks_off(clues), _shorter_than_declared(clues)
    weights = {phrase: 2, box: 2, hidden: 1, appeal: 1, paid: 1, broken: 1, cut: 1}
    signs = [sign for sign in weights if sign]
    needed = 2 if length <= _USUAL_TEASER else 4 if not (broken or cut) else 3
    if sum(weights[sign] for sign in signs) >= needed and (phrase or box or hidden or appeal or paid):
        return f"{length} characters, {', '.join(signs)}"
    return None
