"""The language of a story, as ISO 639-1."""

from dataclasses import dataclass
from functools import cached_property

from gdelt_scraper.extraction.metadata.detector import SAMPLE_LENGTH, guess_language
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document, plain
from gdelt_scraper.languages import code_of_tag
from gdelt_scraper.text import tokens

_SHORT_SAMPLE_LENGTH = 400
_SHORTEST_PROSE = 150
# Without those that other languages use much, such as "a", "in", "is" and "to".
_COMMON_IN_ENGLISH = frozenset(
    "the The and of that with from this have has been were which their they said would you your it its are".split()
)
# The detector confuses these, so within a group the page's own word counts.
_NEIGHBOURS = ({"no", "da"}, {"sr", "hr", "bs"}, {"id", "ms"}, {"gl", "pt", "es"}, {"cs", "sk"})
# Everyday words that tell apart what the detector cannot. It knows Serbian only in Cyrillic letters.
_TELLING_WORDS = (
    {
        "id": "karena bahwa yakni yaitu uang bisa saat pemerintah kabupaten persen senin kamis jumat",
        "ms": "kerana bahawa iaitu wang semasa kerajaan peratus sebarang isnin khamis jumaat ahad",
    },
    {
        "sr": "pre posle vreme gde ovde uvek deo dve mesta meseca predsednik nedelje",
        "hr": "tijekom tko tisuća milijuna tjedna tjedan priopćenju unatoč",
        "bs": "sedmice sedmicu saopćeno saopćenju historije",
    },
)


def declared_language(document: Document) -> str | None:
    root = document.tree.root.attributes if document.tree.root else {}
    tags = (root.get("lang"), root.get("xml:lang"), document.article.get("inLanguage"))
    return next(
        filter(None, map(code_of_tag, (*map(plain, tags), document.meta("content-language", "og:locale")))), None
    )


def language_of(text: str, declared: str | None) -> str | None:
    """What the page declares, unless its text is clearly something else: many templates say English."""
    if declared == "en":
        sample = text[:SAMPLE_LENGTH]
        words = sample.split()
        common = [word for word in words if word in _COMMON_IN_ENGLISH]
        # Far quicker than the detector, which would only agree. Counted by length too: some scripts have no spaces.
        if len(set(common)) >= 4 and len(common) >= max(len(words) / 8, len(sample) / 60):
            return declared
        if len(common) < len(sample) / 250 and _is_prose(words):
            declared = None
    if (guess := guess_language(text)) and (detected := code_of_tag(guess.tag)):
        is_clear = guess.is_sure and not any({declared, detected} <= group for group in _NEIGHBOURS)
        if is_clear or not declared:
            return _by_telling_words(text, detected)
    return declared


def _is_prose(words: list[str]) -> bool:
    """A list of names or results has none of English's common words either, but is in capitals and figures."""
    running = sum(len(word) for word in words if word[0].isalpha() and not word[0].isupper())
    return running >= max(_SHORTEST_PROSE, sum(map(len, words)) / 2)


def _by_telling_words(text: str, detected: str) -> str:
    group = next((group for group in _TELLING_WORDS if detected in group), None)
    if not group:
        return detected
    words = set(tokens(text[: 4 * SAMPLE_LENGTH]))
    return max(group, key=lambda code: (len(words.intersection(group[code].split())), code == detected))


@dataclass
class LikelyLanguages:
    """For use before the story is found. Detection is slow, and most bylines and dates read the same without it."""

    blocks: list[Block]
    declared: str | None

    @cached_property
    def sample(self) -> str:
        return max((block.text for block in self.blocks), key=len, default="")[:_SHORT_SAMPLE_LENGTH]

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """What the longest block is written in, and what the page declares."""
        written = language_of(self.sample, self.declared)
        return tuple(dict.fromkeys(filter(None, (written, self.declared))))

    def include(self, *codes: str) -> bool:
        return not set(codes).isdisjoint(self.codes)
