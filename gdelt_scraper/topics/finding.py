"""Finds one term of a query in a text."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise, product

from gdelt_scraper.text import UNSPACED, count_words
from gdelt_scraper.topics.folding import fold, fold_keeping_case_and_accents
from gdelt_scraper.topics.parsing import Term

# The letters among which a word may begin or end anywhere: 々, rare ideographs, and Korean, which joins particles on.
UNSPLIT_LETTERS = UNSPACED.pattern.strip("[]") + "\u3005-\u3007\U00020000-\U0003ffff\u1100-\u11ff\uac00-\ud7af"
UNSPLIT = re.compile(f"[{UNSPLIT_LETTERS}]+")
_SPACED_LETTER = re.compile(f"[^ {UNSPLIT_LETTERS}]")
# Persian and Arabic write the parts of many words joined, with a space, or with an invisible non-joiner.
_ARABIC_GAP = re.compile(r"(?<=[\u0620-\u065f\u066e-\u06d5])[\s\u200c]+(?=[\u0620-\u065f\u066e-\u06d5])")
# As in flood*-related, where the * belongs to one part.
_PUNCTUATION_BY_STAR = re.compile(r"(?<=[^\s*]\*)[-–/,;:.?!'’]+|(?<=\S)[-–/'’](?=\*[^\s*])")
_MOST_GAPS = 4  # each doubles the number of spellings

Span = tuple[int, int]


class Phrase:
    """A word, or words in a row. It is looked for in a text that has been through its `fold`."""

    def __init__(self, term: Term) -> None:
        self.fold = fold_keeping_case_and_accents if term.is_exact else fold
        texts = [term.text] if term.is_exact else _joined_and_apart(term.text)
        self.spellings = [_words_of(text, fold) for text in texts]
        self._as_sought = [_words_of(text, self.fold) for text in texts]
        self._has_any_beginning = self._as_sought[0][0].startswith("*")
        # In every spelling. Most texts lack it, which is much quicker to see than that the pattern fails.
        self.sure_part = max((word.strip("*") for word in self._as_sought[-1]), key=len)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(_pattern_of, self._as_sought)))

    def is_in(self, folded: str) -> bool:
        return bool(self._pattern.search(folded))

    def mentions(self, folded: str) -> Iterator[Span]:
        for match in self._pattern.finditer(folded) if self.sure_part in folded else ():
            start = match.start()
            while self._has_any_beginning and start and _SPACED_LETTER.match(folded, start - 1):
                start -= 1
            yield start, match.end()


class Near:
    """Words in any order, with at most so many others among them."""

    def __init__(self, term: Term, most_between: int) -> None:
        # Where one word of a text fits two of these, as with `flood* floods`, it goes to the narrower.
        words = sorted(term.text.split(), key=lambda word: (word.count("*"), -len(word)))
        self.words = [Phrase(Term(word, term.is_exact)) for word in words if fold(word).strip()]
        self.fold, self.sure_part = self.words[0].fold, self.words[0].sure_part
        self._most_between = most_between

    def is_in(self, folded: str) -> bool:
        return any(self.mentions(folded))

    def mentions(self, folded: str) -> Iterator[Span]:
        if not all(word.is_in(folded) for word in self.words):
            return
        found = [(span, number) for number, word in enumerate(self.words) for span in word.mentions(folded)]
        found.sort(key=lambda mention: mention[0][0])
        seen: set[Span] = set()
        for first in range(len(found)):
            group = self._group_starting(found[first:], folded)
            yield from (span for span in group if span not in seen)
            seen.update(group)

    def _group_starting(self, found: list[tuple[Span, int]], folded: str) -> list[Span]:
        """The first of these mentions and the next of each other word, if they are near enough."""
        group: dict[int, Span] = {}
        between, reached = 0, found[0][0][0]
        for (start, end), number in found:
            if number in group or start < reached:
                continue
            between += count_words(folded[reached:start])
            if between > self._most_between:
                break
            group[number], reached = (start, end), end
            if len(group) == len(self.words):
                return list(group.values())
        return []


Finder = Phrase | Near


def finder_of(term: Term) -> Finder:
    return Phrase(term) if term.most_between is None else Near(term, term.most_between)


def _joined_and_apart(text: str) -> list[str]:
    """The last spelling has all the gaps."""
    first, *others = _ARABIC_GAP.split(text, maxsplit=_MOST_GAPS)
    return [first + "".join(rest) for rest in product(*((part, f" {part}") for part in others))]


def _words_of(text: str, folding: Callable[[str], str]) -> list[str]:
    """Folded, but with the * that stands before or after a word."""
    words: list[str] = []
    for written in _PUNCTUATION_BY_STAR.sub(" ", text).split():
        if letters := folding(written).strip():
            before, after = written.startswith("*"), written.endswith("*")
            words += f"{'*' * before}{letters}{'*' * after}".split()
    return words


def _pattern_of(words: list[str]) -> str:
    letter = _SPACED_LETTER.pattern
    first, last = words[0].strip("*"), words[-1].strip("*")
    pattern = first
    if not words[0].startswith("*") and not UNSPLIT.match(first):
        pattern += f"(?<!{letter}{first})"  # a pattern that begins with plain letters is found faster
    for before, after in pairwise(words):
        pattern += _gap_between(before, after) + after.strip("*")
    if UNSPLIT.match(last[-1]):
        return pattern
    return pattern + (f"{letter}*" if words[-1].endswith("*") else f"(?!{letter})")


def _gap_between(before: str, after: str) -> str:
    is_unsplit = UNSPLIT.search(before.strip("*")[-1] + after.strip("*")[0])
    any_letters = "[^ ]*?" if is_unsplit else f"{_SPACED_LETTER.pattern}*"
    return any_letters * before.endswith("*") + (" *" if is_unsplit else " +") + any_letters * after.startswith("*")
