"""Tells a paywall's teaser from a whole article on a site that has a paywall."""

import re

from gdelt_scraper.extraction import phrases
from gdelt_scraper.extraction.clues import Clues
from gdelt_scraper.text import count_words

# In characters. A longer text needs one more sign, and one past the second figure is no teaser.
_USUAL_TEASER, _LONGEST_TEASER = 1500, 3500
_GATE_NAME = re.compile(
    r"pay-?(?:wall|gate)|regwall|(?:subscri\w+|premium|content)[-_]*(?:wall|gate|barrier|offer|lock)", re.I
)
_OFFER_LINK = re.compile(r"subscri|/abo|abonn|suscri|assin|abbona|prenumer|/offers?\b|checkout", re.IGNORECASE)


def _gate_phrase(clues: Clues) -> str | None:
    """In a story's own long paragraph, or in quotes, the phrase is only reported."""
    for block in clues.after_story:
        text = re.sub(r"[\"“„«][^\"“”»]*[\"”“»]", "", block.text.lower())
        is_story = block.text in clues.story.paragraphs
        match = phrases.GATE.search(text)
        if match and "comment" not in text and not (is_story and block.length > 200 and not block.href):
            return f"then {match[0]!r}"
    return None


def _gate_box(clues: Clues) -> str | None:
    """Some sites give the same name to the box that holds the paid text, so this one must hold none of the story."""
    story = {block.element for block in clues.story.blocks if block.length > 200}
    for block in clues.after_story:
        for box in (block.element, *block.element.iterancestors()):
            if _GATE_NAME.search(f"{box.get('class')} {box.get('id')}") and story.isdisjoint(box.iter()):
                return "then a paywall's box"
    return None


def _priced_offer(clues: Clues) -> str | None:
    has_link = any(_OFFER_LINK.search(block.href or "") for block in clues.after_story)
    has_price = any(phrases.PRICE.search(block.text.lower()) for block in clues.after_story)
    if has_link and has_price:
        return "then an offer with a price"
    asks = any(phrases.ALREADY_A_SUBSCRIBER.search(block.text.lower()) for block in clues.after_story)
    return "then a login for subscribers" if asks else None


def _marked_as_paid(clues: Clues) -> str | None:
    is_paid = str(clues.document.article.get("isAccessibleForFree")).lower().endswith("false")
    return "marked as not free" if is_paid or clues.document.meta("article:content_tier") == "locked" else None


def _breaks_off(clues: Clues) -> str | None:
    ends = clues.story.paragraphs[-3:]
    return "breaking off" if any(text.rstrip(" ])").endswith(("…", "...")) for text in ends) else None


def _shorter_than_declared(clues: Clues) -> str | None:
    declared = str(clues.document.article.get("wordCount"))
    is_cut = declared.isdecimal() and len(declared) < 7 and int(declared) > 2.5 * count_words(clues.story.text)
    return f"of a declared {declared} words" if is_cut else None


def offer_after_teaser(clues: Clues) -> str | None:
    length = clues.story.length
    if length > _LONGEST_TEASER:
        return None
    phrase, box, price = _gate_phrase(clues), _gate_box(clues), _priced_offer(clues)
    paid, broken, cut = _marked_as_paid(clues), _breaks_off(clues), _shorter_than_declared(clues)
    weights = {phrase: 2, box: 1.5, price: 1, paid: 0.5 + bool(broken or price) / 2, broken: 1, cut: 1}
    signs = [sign for sign in weights if sign]
    needed = 2 if length <= _USUAL_TEASER else 3
    if sum(weights[sign] for sign in signs) >= needed and (phrase or box or price or paid):
        return f"{length} characters, {', '.join(signs)}"
    return None
