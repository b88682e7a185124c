"""The rest of a paragraph, hidden behind "… read more". Other hidden words in a paragraph are no part of it."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from selectolax.lexbor import LexborNode

ELLIPSIS = re.compile(r"[\[(]?(?:…|\.\.\.)[\])]?(?=\s*$)")
_SHORTEST_FOLD, _LONGEST_CONTROL = 20, 30
_FOLD_NAME = re.compile(r"more|\brest\b|remain|expand|collaps|toggle|truncat|fold|full-?text", re.IGNORECASE)
# Hover cards, footnotes and words for screen readers.
_NOTE_NAME = re.compile(r"(?:tool|\b)tip|pop|hover|card|note|gloss|defin|sr-only|visually|reader|clip:", re.IGNORECASE)


def is_fold(hidden: LexborNode, before: str) -> bool:
    """`before` is the paragraph's text so far."""
    text, names = hidden.text().strip(), names_of(hidden)
    if len(text) < _SHORTEST_FOLD or _NOTE_NAME.search(f"{names} {hidden.attributes.get('style')}"):
        return False
    if sum(len(link.text()) for link in hidden.css("a")) > len(text) / 2:
        return False
    parent, following = hidden.parent, list(_siblings(hidden, "next"))
    if not parent or _NOTE_NAME.search(names_of(parent) if parent.tag in ("span", "a") else ""):
        return False
    if ELLIPSIS.search(before[-12:]) or _FOLD_NAME.search(names):
        return True
    # A note stands in the middle of a sentence, or shares an element with the word that it explains.
    if parent.tag in ("a", "abbr", "sup") or not all(map(is_control, following)):
        return False
    after_paragraph = list(islice(_siblings(parent, "next"), 1))
    if parent.tag == "span" and not all(map(is_control, after_paragraph)):
        return False
    is_mid_sentence = before.rstrip()[-1:].isalnum() and text[0].islower()
    return is_mid_sentence or any(
        map(is_control, [*islice(_siblings(hidden, "prev"), 1), *following, *after_paragraph])
    )


def is_control(node: LexborNode) -> bool:
    """What opens or closes a fold, or stands in its place."""
    text = node.text().strip()
    if not node.is_element_node or len(text) > _LONGEST_CONTROL:
        return False
    attributes = node.attributes
    href = attributes.get("href") or "#"
    is_button = node.tag in ("button", "label") or attributes.get("role") == "button" or "onclick" in attributes
    stays_on_page = node.tag == "a" and (href == "#" or href.startswith("javascript"))
    return bool(is_button or stays_on_page or _FOLD_NAME.search(names_of(node)) or ELLIPSIS.fullmatch(text))


def words_on_controls(fold: LexborNode) -> str:
    """On those right before and after it."""
    controls = (takewhile(is_control, _siblings(fold, direction)) for direction in ("prev", "next"))
    return " ".join(node.text() for node in chain(*controls))


def _siblings(node: LexborNode, direction: str) -> Iterator[LexborNode]:
    """The nearest few that have any text."""
    for _ in range(6):
        if (node := getattr(node, direction)) is None:
            return
        if (node.text() or "").strip():
            yield node


def names_of(node: LexborNode) -> str:
    return " ".join(filter(None, map(node.attributes.get, ("class", "id", "role"))))
