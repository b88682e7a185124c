"""Grounds for doubt that a story is whole. They are too weak to refuse a page, but most need no known language.

To add one, write a function and list it at the end, with the lengths of story below which it counts.
"""

import re
from collections.abc import Callable
from itertools import islice
from math import inf
from typing import NamedTuple

from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.verdict import paywall_phrases as phrases
from gdelt_scraper.extraction.verdict.filler import LONG_PARAGRAPH
from gdelt_scraper.extraction.verdict.gates import LONG, USUAL, VERY_LONG, Ending
from gdelt_scraper.extraction.verdict.payment import is_paid_in_code, is_paid_in_url
from gdelt_scraper.extraction.verdict.sizes import reading_minutes

# Sites reckon with 200 or more, and round up.
_SLOWEST_WORDS_A_MINUTE = 100
# In blocks.
_CLOSE, _HEAD = 5, 12
_LONGEST_BADGE = 40
_BADGE_NAME = re.compile(
    r"(?:premium|paid|plus|subscriber|abo)[-_]*(?:badge|label|icon|flag|tag|marker)"
    r"|(?:badge|label|icon|flag|type|is)[-_]*(?:premium|paid|locked|subscriber)",
    re.I,
)
_SHOP_LINK = re.compile(
    r"(?<![a-z])(?:subscri(?:be|ptions?)|abo(?:s|shop|nn?[ae]\w*)?|abbona\w+|su[b]?scri[bp]\w+|assin(?:e|atura)\w*"
    r"|prenumer\w+|tilaa|predplat\w+|pretplat\w+|elofizet\w+|podpiska|langganan|checkout|paywall|membership)(?![a-z])",
    re.I,
)
_FREE_SUBSCRIPTION = re.compile(r"newsletter|youtube|e?mail|rss|feed|podcast|google|list-manage", re.I)
_TRAILING_OFF = re.compile(r"(?:…|\.\.\.)[ \])]*(?:\w+(?: \w+)?)?[ \])»›>→]*$")
_PLACE_ON_PAGE = re.compile("#.")
_SENTENCE_END = re.compile(r"[.!?。！？؟।][\"'”’»」)]*$")


def has_grounds_for_doubt(ending: Ending) -> bool:
    length = ending.clues.body.length
    grounds = (
        ground for ground, limit in _GROUNDS.items() if length < (limit.if_paid if ending.is_paid else limit.if_free)
    )
    return bool(ending.readable) and any(ground(ending) for ground in grounds)


def is_marked_as_paid(ending: Ending) -> bool:
    return ending.is_paid


def has_paid_badge(ending: Ending) -> bool:
    """Such as "For subscribers", by the headline or in the address."""
    lines = [line for line in _head(ending) if line.length <= _LONGEST_BADGE and not line.box.is_hidden]
    has_words = any(phrases.GATE.search(line.text.lower()) and not ending.stands_beside(line) for line in lines)
    around = [box.names for box in ending.readable[0].box.lineage()] + [line.names for line in lines]
    return has_words or any(map(_BADGE_NAME.search, around)) or is_paid_in_url(ending.clues.landed.path)


def is_paid_for_scripts(ending: Ending) -> bool:
    return is_paid_in_code(ending.clues.document)


def is_short_of_reading_time(ending: Ending) -> bool:
    minutes = reading_minutes(ending.clues.document, _head(ending)) or 0
    return minutes > 2 and (minutes - 1) * _SLOWEST_WORDS_A_MINUTE > ending.clues.body.word_count


def is_short_of_word_count(ending: Ending) -> bool:
    words, characters = ending.clues.body.word_count, len(ending.clues.body.text)
    # Some templates declare the number of characters.
    return words < 0.7 * ending.declared_words < 0.5 * characters


def trails_off(ending: Ending) -> bool:
    """An ellipsis, alone or before a word or two such as "more"."""
    return bool(_TRAILING_OFF.search(ending.readable[-1].text[-40:]))


def asks_to_read_on(ending: Ending) -> bool:
    """A link or a button says "Continue reading", and the page holds no more of the story."""
    if len(ending.readable) < len(ending.clues.body.blocks):
        return False
    short = (block for block in _next_to_story(ending)[:3] if block.length <= _LONGEST_BADGE)
    lines = (line for line in short if not _PLACE_ON_PAGE.match(line.href or ""))
    return any(phrases.READ_ON.search(line.text.lower()) and ending.is_about_this_story(line) for line in lines)


def stops_in_a_sentence(ending: Ending) -> bool:
    """Only where the other paragraphs show that this writer, and this script, end theirs with a stop."""
    last = ending.readable[-1]
    earlier = [block for block in ending.readable[:-1] if block.length >= LONG_PARAGRAPH]
    if not earlier or last.length < LONG_PARAGRAPH or last.tag == "li" or last.href or last.italic:
        return False
    last_word = last.text.split()[-1]
    is_open = last_word.rstrip(",").isalpha() and last_word.islower()
    return is_open and all(_SENTENCE_END.search(block.text) for block in earlier)


def leads_to_the_shop(ending: Ending) -> bool:
    """Addresses are much alike in all languages."""
    links = (block for block in _next_to_story(ending) if _SHOP_LINK.search((block.href or "").partition("?")[0]))
    paid = (block for block in links if not _FREE_SUBSCRIPTION.search(f"{block.href} {block.text}"))
    return any(block.length < LONG_PARAGRAPH and ending.is_about_this_story(block) for block in paid)


def asks_for_a_password(ending: Ending) -> bool:
    following = _next_to_story(ending)
    boxes = (box for block in following if ending.is_about_this_story(block) for box in ending.boxes_apart(block)[:3])
    return any(box.buttons and box.node.css_first("input[type=password]") is not None for box in boxes)


def has_offer_after(ending: Ending) -> bool:
    return ending.has_appeal() or ending.has_gate_box(ending.shown)


def hides_text(ending: Ending) -> bool:
    """On a free page, the text would only be folded away."""
    return bool(ending.veiled) and (ending.is_paid or leads_to_the_shop(ending))


def has_gate_in_waiting(ending: Ending) -> bool:
    """Hidden, empty or far down, until a script puts it in place."""
    return (
        ending.has_empty_gate(or_offer=True)
        or ending.has_gate_box(ending.near)
        or bool(ending.gate_phrase(ending.further))
    )


def _head(ending: Ending) -> list[Block]:
    """The lines from just above the headline to the story's start."""
    start = ending.readable[0].index
    lines = ending.clues.layout.blocks[max(start - _HEAD, 0) : start + 1]
    heading = next((number for number, line in enumerate(lines) if line.tag == "h1"), 0)
    return lines[max(heading - 3, 0) :]


def _next_to_story(ending: Ending) -> list[Block]:
    return list(islice((block for block in ending.shown if block.index >= ending.last_index), _CLOSE + 1))


class _Limits(NamedTuple):
    """A ground counts for stories that are shorter than this."""

    if_free: float
    if_paid: float


_GROUNDS: dict[Callable[[Ending], bool], _Limits] = {
    is_marked_as_paid: _Limits(LONG, LONG),
    trails_off: _Limits(VERY_LONG, inf),
    stops_in_a_sentence: _Limits(VERY_LONG, inf),
    is_short_of_reading_time: _Limits(inf, inf),
    is_short_of_word_count: _Limits(0, inf),
    asks_to_read_on: _Limits(LONG, VERY_LONG),
    hides_text: _Limits(inf, inf),
    has_paid_badge: _Limits(LONG, VERY_LONG),
    leads_to_the_shop: _Limits(LONG, VERY_LONG),
    asks_for_a_password: _Limits(LONG, inf),
    has_offer_after: _Limits(VERY_LONG, inf),
    has_gate_in_waiting: _Limits(USUAL, LONG),
    is_paid_for_scripts: _Limits(USUAL, 0),
}
