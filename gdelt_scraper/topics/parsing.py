"""Parses the language in which a user names a topic: words, "phrases", OR, NOT, parentheses, `*`, `=` and `~`."""

import logging
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from gdelt_scraper.errors import UserError
from gdelt_scraper.topics.folding import fold

logger = logging.getLogger(__name__)

OPERATOR = re.compile(r"(?<![^\s()])(?:OR|NOT)(?![^\s()])")
_PHRASE = r'=?\*?["“„][^"“”]*["”“]\*?(?:~[^\s()]*)?'
# Parentheses inside a word, as in 401(k), belong to it.
_WORD = r'(?:[^\s"“”„()]|(?<=\w)\(\w+\))+'
_TOKEN = re.compile(rf"{_PHRASE}|(?:OR|NOT)(?=\()|{_WORD}|\S")
_QUOTES = '"“”„'
# Other search languages' operators. Here they are words or punctuation, so the answer is not the one that was meant.
_SLIPS = {
    r"(?<![^\s()])AND(?![^\s()])": "AND is searched for as a word. Leave it out: words side by side must all occur.",
    r"(?<![^\s(])[-!](?:[^\W\d]|[(\"=*])": "A - or ! before a word is ignored, so that word must occur. Write NOT.",
    r"(?<![^\s(])[=~](?!\S)": 'A {found} on its own is ignored. Leave out the space: =AI, "tax debate"~10.',
    r"＊|(?<![^\s(])＝|(?<=\")～|（(?=.*\sOR\s)": "The full-width {found} is ignored. Type the ordinary one.",
    r"\|": "A | is ignored, so the words on both sides must occur. Write OR.",
    r"(?<![^\s(])['‘«]\s*\w.*\w\s.*['’»](?!\w)": 'Only double quotes make a phrase, as in "business climate".',
    r"(?i)(?<![^\s()])(?:(?:w|pre|near|onear)/(?:\d+|[sp]|seg|sent|para)(?![^\s()])|(?:near|around)\(\d+\))": (
        '{found} is searched for as words. For words near each other, write "immigration debate"~10.'
    ),
}
# These are slips inside a phrase too.
_WILDCARD_SLIPS = {
    r"(?<![^\s(\"“„])([^\s()\"“„!]+)!(?![^\s()\"”“])": "The ! in {found} is ignored. For any ending, write {0}*.",
    r"\b\w+[*?]+\w+": "A wildcard cannot stand inside a word, as in {found}. List the spellings: (woman OR women).",
    r"(?<![^\s(])\*+(?![^\s)])|\s\*+[\"”](?!\w)": 'A * on its own is ignored. Write flood*, or "tax debate"~1.',
}
_TERM = re.compile(r"(?P<exact>=?)(?P<text>.*?)(?:(?<=[\"”“*])~(?P<between>[0-9]{1,9}))?\Z", re.DOTALL)
_STRAY_TILDE = re.compile(r"^~[0-9]|[\"”“]\*?~|\S~[0-9.]*[\"”“]?$")
_STRAY_EQUALS = re.compile(r"(?:^|[\s\"“„*])=[^\s\"”“]")
_MOST_LEVELS = 10
_MOST_TERMS = 450


@dataclass(frozen=True)
class Term:
    """A word or a phrase. A * before or after any of its words stands for more letters."""

    text: str
    is_exact: bool = False
    most_between: int | None = None  # with a number, the words need only be near each other


@dataclass(frozen=True)
class Not:
    part: "Topic"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Topic", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Topic", ...]


Topic = Term | Not | AllOf | AnyOf


class BadQueryError(UserError):
    def __init__(self, problem: str) -> None:
        super().__init__(f'The query {problem}. Write it like this: (climate OR warming) NOT "business climate"')
        self.problem = problem


def parse(query: str) -> Topic:
    """NOT binds tightest, then words side by side, then OR."""
    tokens = deque(_tokens(query))
    if not any(map(_has_word, tokens)):
        raise BadQueryError("has no word")
    topic = _alternatives(tokens, level=0)
    if tokens:
        raise BadQueryError("has a ) that closes nothing")
    if len(list(terms_of(topic))) > _MOST_TERMS:
        raise UserError(
            f"The query has more than {_MOST_TERMS} words and phrases. Shorten it: flood* covers floods and flooding."
        )
    _warn_of_slips(query)
    return topic


def parse_leniently(query: str) -> Topic:
    """For a quick search: in pasted words with no operator, a stray quote or parenthesis is only punctuation."""
    try:
        return parse(query)
    except BadQueryError as error:
        if OPERATOR.search(query):
            raise
        pieces = re.findall(rf"{_PHRASE}|[^\s{_QUOTES}]+", query)
        logger.warning("The query %s, so its punctuation is ignored.", error.problem)
        terms = tuple(_term(piece) for piece in pieces if _has_word(piece))
        return AllOf(terms) if terms else AnyOf(())  # with no word, it finds nothing


def terms_of(topic: Topic, *, is_wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether it is wanted or ruled out."""
    if isinstance(topic, Term):
        yield topic, is_wanted
    elif isinstance(topic, Not):
        yield from terms_of(topic.part, is_wanted=not is_wanted)
    else:
        for part in topic.parts:
            yield from terms_of(part, is_wanted=is_wanted)


def _warn_of_slips(query: str) -> None:
    outside_phrases = re.sub(_PHRASE, '"phrase"', query)
    for slips, text in ((_SLIPS, outside_phrases), (_WILDCARD_SLIPS, query)):
        for slip, advice in slips.items():
            if found := re.search(slip, text):
                logger.warning(advice.format(*found.groups(), found=found[0]))


def _has_word(text: str) -> bool:
    return bool(fold(text).strip())


def _tokens(query: str) -> Iterator[str]:
    if re.search(r"(?<![^\s(])=\(", query):
        raise UserError("The query has = before a parenthesis. Put it before each word: (=AI OR =KI)")
    for token in _TOKEN.findall(query):
        if token in _QUOTES:
            raise BadQueryError("has a quote that is never closed")
        if token in "()" or _has_word(token):
            yield token


def _alternatives(tokens: deque[str], level: int) -> Topic:
    parts = [_side_by_side(tokens, level)]
    while tokens and tokens[0] == "OR":
        tokens.popleft()
        parts.append(_side_by_side(tokens, level))
    return AnyOf(tuple(parts)) if len(parts) > 1 else parts[0]


def _side_by_side(tokens: deque[str], level: int) -> Topic:
    parts = [_operand(tokens, level)]
    while tokens and tokens[0] not in ("OR", ")"):
        parts.append(_operand(tokens, level))
    return AllOf(tuple(parts)) if len(parts) > 1 else parts[0]


def _operand(tokens: deque[str], level: int) -> Topic:
    if level > _MOST_LEVELS:
        raise BadQueryError(f"is more than {_MOST_LEVELS} levels deep")
    if not tokens:
        raise BadQueryError("ends where a word should follow")
    token = tokens.popleft()
    if token in ("OR", ")"):
        raise BadQueryError(f"lacks a word before {token}")
    if token == "NOT":
        return Not(_operand(tokens, level + 1))
    if token != "(":
        return _term(token)
    group = _alternatives(tokens, level + 1)
    if not tokens:
        raise BadQueryError("has a ( that is never closed")
    tokens.popleft()
    return group


def _term(token: str) -> Term:
    parts = next(_TERM.finditer(token))
    if _STRAY_TILDE.search(parts["text"]):
        raise UserError(
            f"The query has a ~ out of place in {token}. It goes between a phrase and a whole number, with no space. "
            """In a shell, put single quotes around it all: '"immigration debate"~10'"""
        )
    if _STRAY_EQUALS.search(parts["text"]):
        raise UserError(f'The query has = out of place in {token}. It goes first, as in =AI, =*AI or ="AI Act".')
    text = re.sub(f"[{_QUOTES}]", "", parts["text"])
    words = [word for word in text.split() if _has_word(word)]
    if parts["between"] and len(words) < 2:
        raise UserError(f'The query has ~ after fewer than two words in {token}. Write "immigration debate"~10.')
    return Term(text, bool(parts["exact"]), int(parts["between"]) if parts["between"] else None)
