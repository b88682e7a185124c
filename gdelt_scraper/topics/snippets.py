"""Quotes a passage of a text as it is written, with a query's words in brackets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate

from gdelt_scraper.topics.finding import UNSPLIT_LETTERS, Finder, Span
from gdelt_scraper.topics.folding import readings_of
from gdelt_scraper.topics.query import Query

_WORDS = 24
_OPENING_CHARS = 120
# Where no spaces set words off, a few letters count as one.
_WORD = re.compile(rf"[{UNSPLIT_LETTERS}]{{1,3}}|[^\s{UNSPLIT_LETTERS}]+")
_SENTENCE_ENDS = tuple(".:!?。।؟")
# A text can be cut after these without changing how it is folded.
_CUT = re.compile(r"(?<=[\s。、，])")


def snippet_of(text: str, query: Query) -> str:
    found = max((_mentions_as_written(reading, query) for reading in readings_of(text)), key=len)
    if not found:
        return text[:_OPENING_CHARS] + "…"
    words = [word.span() for word in _WORD.finditer(text)]
    starts = [start for start, _ in words]
    mentions = [(bisect_right(starts, span[0]) - 1, finder, span) for finder, span in found]
    mentions.sort(key=lambda mention: mention[2])
    first = _first_word(text, words, [(number, finder) for number, finder, _ in mentions])
    shown = words[first : first + _WORDS]
    passage, reached, end = "…" * (first > 0), shown[0][0], shown[-1][1]
    for _, _, (start, stop) in mentions:
        if reached <= start < end:
            passage += f"{text[reached:start]}[{text[start:stop]}]"
            reached = stop
    rest = text[reached:end]
    return passage + (rest.rstrip(".,;:") + "…" if text[max(reached, end) :].strip() else rest)


def _first_word(text: str, words: list[Span], mentions: list[tuple[int, Finder]]) -> int:
    """Where to begin so as to show the most terms: with their sentence if they then fit, or else just before them."""
    numbers = [number for number, _ in mentions]
    runs = (mentions[index : bisect_left(numbers, number + _WORDS)] for index, number in enumerate(numbers))
    best = max(runs, key=lambda run: (len({finder for _, finder in run}), len(run)))
    first, last = best[0][0], best[-1][0]
    earliest = last - _WORDS + 1
    if earliest <= 0:
        return 0
    for number in range(first, earliest - 1, -1):
        if text.endswith(_SENTENCE_ENDS, *words[number - 1]):
            return number
    return min((earliest + first) // 2, len(words) - _WORDS)


def _mentions_as_written(text: str, query: Query) -> list[tuple[Finder, Span]]:
    """Folding changes lengths, so each place is found again: first its piece of the text, then within that."""
    pieces = _CUT.split(text)
    starts = list(accumulate(map(len, pieces), initial=0))

    @cache
    def folded_starts(fold: Callable[[str], str]) -> list[int]:
        return list(accumulate((len(fold(piece)) for piece in pieces[:-1]), initial=0))

    def place(fold: Callable[[str], str], folded_place: int) -> int:
        number = bisect_right(folded_starts(fold), folded_place) - 1
        piece, within = pieces[number], folded_place - folded_starts(fold)[number]
        return starts[number] + bisect_right(range(len(piece) + 1), within, key=lambda n: len(fold(piece[:n]))) - 1

    return [(each, (place(each.fold, start), place(each.fold, end))) for each, (start, end) in query.mentions(text)]
