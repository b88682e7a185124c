"""Decides which texts a query selects, for `title=`, `--match` and `search` alike."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from gdelt_scraper.text import UNSPACED
from gdelt_scraper.topics.parsing import AllOf, AnyOf, Not, Term, Topic, parse, parse_leniently, terms_of

# Korean joins particles to its words, so whole words would miss most mentions.
_UNSPLIT = re.compile(f"{UNSPACED.pattern}|[\uac00-\ud7af]")
_LETTER_OF_SPACED_SCRIPT = rf"(?!{_UNSPLIT.pattern})[^\W_]"
# The vowel signs of Thai and its neighbours are not \w.
_OUTER_PUNCTUATION = re.compile(r"^\W+|[^\w\u0e00-\u17ff]+$")

Ids = set[int]


class Query:
    def __init__(self, text: str, *, lenient: bool = False) -> None:
        self.text = " ".join(text.split())
        self._topic = parse_leniently(text) if lenient else parse(text)
        terms = [term for term, _ in terms_of(self._topic)]
        self.wanted = [term for term, is_wanted in terms_of(self._topic) if is_wanted]
        # The terms that are found as whole words, which an index can do.
        self.phrases = {term: _phrase_of(term) for term in terms if not _UNSPLIT.search(term.text)}
        # The others are found by reading. Beside one of them, so is "iPhone", which no space sets off in Chinese.
        needs_reading = any(term not in self.phrases for term in terms)
        self.patterns = {term: _pattern_of(term) for term in terms if needs_reading}
        # As `NOT sport` does.
        self.matches_without_phrases = bool(self.select({0}, {}, lambda ids: []))

    def matches(self, text: str) -> bool:
        words = f" {_words_of(text)} "
        found = {term: {0} for term, phrase in self.phrases.items() if phrase in words}
        if not found and not self.patterns:
            return self.matches_without_phrases
        return bool(self.select({0}, found, lambda ids: [(0, [text])] * len(ids)))

    def select(
        self, ids: Ids, with_phrase: dict[Term, Ids], read: Callable[[Ids], Iterable[tuple[int, Sequence[str]]]]
    ) -> Ids:
        """Which of these ids match. `with_phrase` has the ids that hold each phrase, and `read` gives their texts."""

        def among(left: Ids, topic: Topic) -> Ids:
            match topic:
                case Term():
                    found = left.intersection(with_phrase.get(topic, ()))
                    if pattern := self.patterns.get(topic):
                        found |= {key for key, texts in read(left - found) if any(map(pattern.search, texts))}
                    return found
                case Not():
                    return left - among(left, topic.part)
                case AllOf():
                    for part in topic.parts:
                        left = left and among(left, part)
                    return left
                case AnyOf():
                    missed = set(left)
                    for part in topic.parts:
                        missed -= among(missed, part)
                    return left - missed

        return among(ids, self._topic)


def _phrase_of(term: Term) -> str:
    return f" {_words_of(term.text)}{'' if term.has_any_ending else ' '}"


def _pattern_of(term: Term) -> re.Pattern[str]:
    pattern = r"\s+".join(map(re.escape, _OUTER_PUNCTUATION.sub("", term.text).split()))
    if not _UNSPLIT.search(term.text):
        ending = "" if term.has_any_ending else f"(?!{_LETTER_OF_SPACED_SCRIPT})"
        pattern = f"(?<!{_LETTER_OF_SPACED_SCRIPT}){pattern}{ending}"
    return re.compile(pattern, re.IGNORECASE)


def _words_of(text: str) -> str:
    """As the full-text index reads them, with one space between them."""
    return " ".join("".join(map(_folded, unicodedata.normalize("NFC", text))).split())


@cache
def _folded(char: str) -> str:
    """Letters, numbers and marks such as vowel signs make up a word. Only Latin letters lose accents: й is not и."""
    if unicodedata.category(char)[0] not in "LNM":
        return " "
    if "\u0300" <= char <= "\u036f":  # an accent on its own, such as a mark of stress
        return ""
    lower = char.casefold() if len(char.casefold()) == 1 else char.lower()  # ß is not ss
    base = unicodedata.normalize("NFD", lower)[0]
    return base if base.isascii() else lower
