"""Matches a seed's title to a topic, as `search` matches an article."""

import re
import unicodedata

from gdelt_scraper.topics import AllOf, Not, Term, Topic, is_spaced, parse, pattern_of, terms_of

# Like the index of `search`, we drop accents from Latin letters alone: й is not и.
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


class TitleQuery:
    def __init__(self, query: str) -> None:
        self.text = " ".join(query.split())
        self._topic = parse(query)
        terms = [term for term, _ in terms_of(self._topic)]
        self._phrases = {term: _phrase_of(term) for term in terms if is_spaced(term)}
        # Beside a Chinese word, "iPhone" is looked for in Chinese text too, where no space sets it off.
        self._patterns = {} if all(map(is_spaced, terms)) else {term: pattern_of(term) for term in terms}

    def matches(self, title: str) -> bool:
        return self._holds(self._topic, title, f" {_words_of(title)} ")

    def _holds(self, topic: Topic, title: str, words: str) -> bool:
        if isinstance(topic, Not):
            return not self._holds(topic.part, title, words)
        if isinstance(topic, Term):
            phrase, pattern = self._phrases.get(topic), self._patterns.get(topic)
            return bool((phrase and phrase in words) or (pattern and pattern.search(title)))
        answers = (self._holds(part, title, words) for part in topic.parts)
        return all(answers) if isinstance(topic, AllOf) else any(answers)


def _phrase_of(term: Term) -> str:
    return f" {_words_of(term.text)}{'' if term.has_any_ending else ' '}"


def _words_of(text: str) -> str:
    """In lower case, with one space between them. Letters, numbers and marks such as vowel signs make up a word."""
    lower = unicodedata.normalize("NFD", text.lower().replace("ς", "σ"))
    letters = (char if unicodedata.category(char)[0] in "LNM" else " " for char in _LATIN_ACCENTS.sub("", lower))
    return " ".join("".join(letters).split())
