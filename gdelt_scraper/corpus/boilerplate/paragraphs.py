"""A text's paragraphs, each with the key by which it is known again on its site."""

import unicodedata
from collections.abc import Container
from typing import NamedTuple

from gdelt_scraper.text import fair_length
from gdelt_scraper.urls import stable_hash

BREAK = "\n\n"
# A shorter one, such as "Yes." or "Background", may well stand in many stories as a part of each.
_SHORTEST_ALONE = 30


class Paragraph(NamedTuple):
    key: int
    text: str


def paragraphs_of(text: str, site: str) -> list[Paragraph]:
    """A short one is the same only where what follows it is the same too: a plea's heading, or a closing line."""
    paragraphs: list[Paragraph] = []
    following = 0
    for part in reversed(text.split(BREAK)):
        if words := normalised(part):
            context = following if fair_length(words) < _SHORTEST_ALONE else ""
            following = stable_hash(f"{site} {context} {words}")
            paragraphs.append(Paragraph(following, part))
    return paragraphs[::-1]


def normalised(text: str) -> str:
    """Numbers stay, since "The toll rose to 12" is not "The toll rose to 40"."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def text_without(paragraphs: list[Paragraph], keys: Container[int]) -> str:
    return BREAK.join(text for key, text in paragraphs if key not in keys)
