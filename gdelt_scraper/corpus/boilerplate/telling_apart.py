"""Whether two articles that share paragraphs are one story. In doubt they are, so that no story loses its text.

`story_id` cannot say: it may be missing or stale, and a long plea makes one story of the briefs above it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from gdelt_scraper.corpus.boilerplate.paragraphs import Paragraph, normalised, text_without
from gdelt_scraper.corpus.stories import shingles
from gdelt_scraper.text import UNSPACED, fair_length, tokens
from gdelt_scraper.urls import page_key

# Shares of the shorter text.
_MUCH, _LITTLE = 0.5, 0.2
_FEWEST_OWN_SHINGLES = 12
# More shared paragraphs than this are a story's body, unless a crowd of articles has them.
_LONGEST_PLEA = 3
# A headline's words, without their endings, and how many of them a text about it has.
_SHORTEST_WORD, _STEM, _SHARE_OF_HEADLINE = 4, 5, 0.34


@dataclass
class Text:
    url: str
    headline: str
    paragraphs: list[Paragraph]

    @cached_property
    def keys(self) -> set[int]:
        return {paragraph.key for paragraph in self.paragraphs}

    @cached_property
    def shingles(self) -> set[str]:
        return shingles(text_without(self.paragraphs, ()))


def are_one_story(one: Text, other: Text, *, in_a_crowd: bool) -> bool:
    """`in_a_crowd` says that more articles have their shared paragraph than a story has updates."""
    if one.keys <= other.keys or other.keys <= one.keys or page_key(one.url) == page_key(other.url):
        return True
    share = _share(one.shingles, other.shingles)
    if share < _LITTLE:
        return False
    shared = "\n".join(one.shingles & other.shingles)
    # A crowd with one headline is a regular column.
    if one.headline and normalised(one.headline) == normalised(other.headline) and (share >= _MUCH or not in_a_crowd):
        return True
    if share < _MUCH:
        return _speaks_of(shared, one.headline) and _speaks_of(shared, other.headline)
    if any(not text.headline or _speaks_of(shared, text.headline) for text in (one, other)):
        return True
    return not _are_briefs_above_a_plea(one, other, in_a_crowd)


def _are_briefs_above_a_plea(one: Text, other: Text, in_a_crowd: bool) -> bool:
    """Whether each has a text of its own beside the paragraphs that they share."""
    common = one.keys & other.keys
    may_be_a_body = len(common) > _LONGEST_PLEA or one.paragraphs[0].key == other.paragraphs[0].key
    if may_be_a_body and not in_a_crowd:
        return False
    own, others = (shingles(text_without(text.paragraphs, common)) for text in (one, other))
    return min(len(own), len(others)) >= _FEWEST_OWN_SHINGLES and _share(own, others) < _LITTLE


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / min(len(one), len(other))


def _speaks_of(text: str, headline: str) -> bool:
    """`text` is tokens split by spaces. In scripts without spaces, two characters stand for a word."""
    words = tokens(headline)
    terms = {word[:_STEM] for word in words if fair_length(word) >= _SHORTEST_WORD}
    terms |= {f"{first} {second}" for first, second in pairwise(words) if UNSPACED.match(first)}
    return bool(terms) and sum(term in text for term in terms) >= _SHARE_OF_HEADLINE * len(terms)
