"""Whether a block speaks of what the story does. In any language, a plea or a further story has other words."""

import re
from collections import Counter
from itertools import chain

import numpy as np

from gdelt_scraper.extraction.body.outline import Outline
from gdelt_scraper.extraction.learned.forest import Floats
from gdelt_scraper.extraction.page.document import Document

_SAMPLE_LENGTH, _STEM_LENGTH = 320, 5
_MOST_BLOCKS = 150
# More than this says nothing further, or the model would take a story that repeats its words for a list of teasers.
_AMPLE_SHARE = 0.35
_TITLE_PARTS = re.compile(r" [-–—·:]+ |[|｜_]")


def shared_words(document: Document, outline: Outline) -> dict[str, Floats]:
    """For each block of prose, the shares of its words that stand elsewhere too. For other blocks, -1."""
    start = outline.heading.index if outline.heading else 0
    numbers = (start + np.flatnonzero(outline.prose[start:])[:_MOST_BLOCKS]).tolist()
    stems = {number: stems_of(outline.blocks[number].text) for number in numbers}
    in_flow = (outline.flow == outline.main_flow).tolist()
    counts = Counter(chain.from_iterable(stems[number] for number in numbers if in_flow[number]))
    once, twice = set(counts), {stem for stem, count in counts.items() if count > 1}
    title = stems_of(f"{document.title} {document.meta('og:description', 'description')}")
    shares = np.full((3, len(outline.blocks)), -1.0)
    earlier = set(title)
    for number, own in stems.items():
        size, others = len(own) + 1, twice if in_flow[number] else once
        shares[:, number] = len(own & title) / size, len(own & others) / size, len(own & earlier) / size
        if in_flow[number]:
            earlier |= own
    names = ("words_in_title", "words_in_flow", "words_seen_before")
    return dict(zip(names, np.minimum(shares, _AMPLE_SHARE), strict=True))


def name_of_site(document: Document) -> str:
    """A plea or an advert for an app usually names the site."""
    parts = _TITLE_PARTS.split(document.title)
    return document.meta("og:site_name") or (parts[-1].strip() if len(parts) > 1 else "")


def stems_of(text: str) -> set[str]:
    """The starts of the longer words, or pairs of characters in East Asian scripts."""
    text = text[:_SAMPLE_LENGTH].lower()
    if not text.isascii() and (max(text[:12]) >= "\u3000" or text.count(" ") < len(text) / 20):
        return {text[start : start + 2] for start in range(min(len(text), _SAMPLE_LENGTH // 3))}
    return {word[:_STEM_LENGTH] for word in text.split() if len(word) >= _STEM_LENGTH}
