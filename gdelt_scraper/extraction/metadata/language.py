"""The language of a story, as ISO 639-1."""

import re
from dataclasses import dataclass
from functools import cached_property

from gdelt_scraper.extraction.metadata.detector import SAMPLE_LENGTH, guess_language
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document, plain

_SHORT_SAMPLE_LENGTH = 400
# Without those that other languages use much, such as "a", "in", "is" and "to".
_COMMON_IN_ENGLISH = frozenset(
    "the The and of that with from this have has been were which their they said would you your it its are".split()
)
# Old codes, and Norwegian's two written forms, which pages and the detector label at random.
_SAME_AS = {"iw": "he", "jw": "jv", "in": "id", "fil": "tl", "nb": "no", "nn": "no"}
# The detector confuses these, so within a group the page's own word counts.
_NEIGHBOURS = ({"no", "da"}, {"sr", "hr", "bs"}, {"id", "ms"}, {"gl", "pt", "es"}, {"cs", "sk"})


def code_of_tag(tag: str) -> str | None:
    code = re.split("[-_,; ]", tag.strip().lower())[0]
    code = _SAME_AS.get(code, code)
    return code if re.fullmatch("[a-z]{2}", code) and code not in ("un", "xx") else None


def declared_language(document: Document) -> str | None:
    root = document.tree.root.attributes if document.tree.root else {}
    tags = (root.get("lang"), root.get("xml:lang"), document.article.get("inLanguage"))
    return next(
        filter(None, map(code_of_tag, (*map(plain, tags), document.meta("content-language", "og:locale")))), None
    )


def language_of(text: str, declared: str | None) -> str | None:
    """What the page declares, unless its text is clearly something else: many templates say English."""
    if declared == "en" and _is_plainly_english(text):
        return declared
    if (guess := guess_language(text)) and (detected := code_of_tag(guess.tag)):
        is_clear = guess.is_sure and not any({declared, detected} <= group for group in _NEIGHBOURS)
        if is_clear or not declared:
            return detected
    return declared


def _is_plainly_english(text: str) -> bool:
    """Far quicker than the detector, which would only agree."""
    sample = text[:SAMPLE_LENGTH]
    words = sample.split()
    common = [word for word in words if word in _COMMON_IN_ENGLISH]
    # Counted by length too, since some scripts have no spaces.
    return len(set(common)) >= 4 and len(common) >= max(len(words) / 8, len(sample) / 60)


@dataclass
class LikelyLanguages:
    """For use before the story is found. Detection is slow, and most bylines and dates read the same without it."""

    blocks: list[Block]
    declared: str | None

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """What the longest block is written in, and what the page declares."""
        longest = max((block.text for block in self.blocks), key=len, default="")
        written = language_of(longest[:_SHORT_SAMPLE_LENGTH], self.declared)
        return tuple(dict.fromkeys(filter(None, (written, self.declared))))
