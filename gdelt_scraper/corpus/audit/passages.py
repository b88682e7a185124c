"""Finds a stored text on its pages by its words, for when reading the pages again gives another text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.text import fair_length

_SENTENCE = re.compile(r".+?(?:[.!?؟۔।][\"”»]?\s+|[。！？]|$)", re.DOTALL)
# In letters. A shorter passage may stand anywhere by chance, so it counts only beside its neighbour or as a whole line.
_SHORTEST_ALONE = 30
_MOST_PLACES = 200


class Span(NamedTuple):
    """A part of a block's text."""

    block: Block
    start: int
    end: int


@dataclass
class Passage:
    """A paragraph or a sentence of the stored text, and where it stands on the pages, if it does."""

    text: str
    spans: list[Span] = field(default_factory=list)


def find_by_words(paragraphs: list[str], blocks: list[Block], story: list[Block]) -> list[list[Passage]]:
    """Each passage gets one place at most. A paragraph that is not there whole is looked for sentence by sentence."""
    search = _Search(blocks, story)
    split = [[text] if _letters(text) in search.letters else _SENTENCE.findall(text) for text in paragraphs]
    passages = [[Passage(text) for text in texts] for texts in split]
    search.place([passage for paragraph in passages for passage in paragraph])
    return passages


@cache
def _folded(character: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold()))


def _letters(text: str) -> str:
    """Extractors differ in spaces, quotation marks, bullets and Unicode forms."""
    return "".join(map(_folded, text))


class _Search:
    """All of the blocks as one run of letters, so that a passage may be a part of one or reach over several."""

    def __init__(self, blocks: list[Block], story: list[Block]) -> None:
        self.letters = "".join(_letters(block.text) for block in blocks)
        # For each letter, its block and its offset there.
        self._sources = [(b, offset) for b in blocks for offset, one in enumerate(b.text) for _ in _folded(one)]
        self._story = {block.nodes[0].mem_id for block in story}
        self._taken = bytearray(len(self.letters))
        # In the text's order: each placed passage's number, start and end.
        self._placed: list[tuple[int, int, int]] = []

    def place(self, passages: list[Passage]) -> None:
        """The longest go first, since they are the least likely to stand twice. They then guide the others."""
        for number, passage in sorted(enumerate(passages), key=lambda pair: -len(pair[1].text)):
            letters = _letters(passage.text)
            if letters and (ranked := list(self._ranked_places(number, letters))):
                start = min(ranked)[-1]
                end = start + len(letters)
                self._taken[start:end] = b"\1" * len(letters)
                self._placed.insert(bisect_left(self._placed, (number,)), (number, start, end))
                passage.spans = self._spans(start, end, passage.text.strip())

    def _ranked_places(self, number: int, letters: str) -> Iterator[tuple[bool, bool, bool, int, int]]:
        """The best sorts first: in the story, between its neighbours, a line of its own, and near."""
        index = bisect_left(self._placed, (number,))
        before = [end for _, _, end in self._placed[max(index - 1, 0) : index]]
        after = [start for _, start, _ in self._placed[index : index + 1]]
        for start in islice(self._free_starts(letters), _MOST_PLACES):
            end = start + len(letters)
            gaps = [start - edge for edge in before] + [edge - end for edge in after]
            is_in_order, distance = all(gap >= 0 for gap in gaps), min(map(abs, gaps), default=0)
            is_line = self._is_edge(start) and self._is_edge(end)
            if fair_length(letters) >= _SHORTEST_ALONE or 0 in gaps or (is_line and is_in_order):
                is_in_story = self._sources[start][0].nodes[0].mem_id in self._story
                yield not is_in_story, not is_in_order, not is_line, distance, start

    def _free_starts(self, letters: str) -> Iterator[int]:
        start = -1
        while (start := self.letters.find(letters, start + 1)) >= 0:
            if not any(self._taken[start : start + len(letters)]):
                yield start

    def _is_edge(self, at: int) -> bool:
        return at in (0, len(self.letters)) or self._sources[at - 1][0] is not self._sources[at][0]

    def _spans(self, start: int, end: int, text: str) -> list[Span]:
        """With as much of the punctuation at its two ends as the passage has."""
        blocks = [block for block, _ in groupby(self._sources[start:end], key=lambda source: source[0])]
        spans = [Span(block, 0, len(block.text)) for block in blocks]
        first, last = self._sources[start][1], self._sources[end - 1][1] + 1
        first -= min(_signs_at_start(text), _signs_at_start(blocks[0].text[:first][::-1]))
        last += min(_signs_at_start(text[::-1]), _signs_at_start(blocks[-1].text[last:]))
        spans[0] = spans[0]._replace(start=first)
        spans[-1] = spans[-1]._replace(end=last)
        return spans


def _signs_at_start(text: str) -> int:
    return len(list(takewhile(lambda character: not _folded(character), text)))
