"""Puts one text together from its records: exactly, or not at all.

It starts at the first word and steps to the record that agrees with all that is known so far. The text is refused
unless each step has just one such record, and the steps use every record. Doubled records count once, so a passage
that is repeated within one tenth of a text is refused: nothing could tell how often it stood there.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from gdelt_scraper.sources.ngrams import tenths
from gdelt_scraper.sources.ngrams.records import MOST_RECORDS, Record

# Words, or the characters other than spaces in scripts that have none between words.
Units = tuple[str, ...]

# Records are looked up by this many units on each side, so no window may be shorter.
_KEY_UNITS = 3
# These two keep the time linear.
_MOST_ALIKE, _WIDEST_WINDOW = 50, 200
# In a context, this stands between the text's end and its start.
_WRAP = "/"
# With more bad deciles than this, the others are not checked.
_MOST_UNPLACED = 2
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_HOLE = "a record is missing"
_REPEAT = "a passage is repeated, so the records fit together in more than one way"


class RebuildError(Exception):
    """Says why the records give no text."""


class _Piece(NamedTuple):
    before: Units
    # The record's own word, and what follows it.
    onward: Units
    length: int
    decile: int
    record: Record


def rebuild(records: Collection[Record]) -> str:
    if len(records) > MOST_RECORDS:
        raise RebuildError(f"it is over the limit of {MOST_RECORDS:,} records")
    if len({record.is_spaced for record in records}) > 1:
        raise RebuildError("its records are of two types")
    # Without deciles, the whole text counts as one tenth.
    has_deciles = all(record.decile is not None for record in records)
    distinct = {record if has_deciles else record._replace(decile=0) for record in records if record.word.strip()}
    chain = _chain([_piece(record) for record in distinct])
    text = " ".join(piece.record.word.strip() for piece in chain) if chain[0].record.is_spaced else _with_spaces(chain)
    if deciles := [piece.decile for piece in chain] if has_deciles else _deciles_of(chain, records):
        words = [piece.record.word.strip() for piece in chain]
        if fault := tenths.fault_in(text, words, deciles):
            raise RebuildError(fault)
    if _UNSTORABLE.search(text):
        raise RebuildError("it holds a damaged character")
    return text


def _piece(record: Record) -> _Piece:
    before, word, after = (
        tuple(text.split() if record.is_spaced else "".join(text.split()))
        for text in (record.before, record.word, record.after)
    )
    if max(map(len, (before, word, after))) > _WIDEST_WINDOW:
        raise RebuildError("a record is far longer than expected")
    return _Piece(before, word + after, len(word), record.decile or 0, record)


def _first(pieces: list[_Piece]) -> _Piece:
    """Nothing stands before it, or else the text's own end and a slash. Real text holds slashes too."""
    endings = [piece.before + piece.onward for piece in pieces if len(piece.onward) == piece.length]
    if len(endings) > 1:
        raise RebuildError("its records have more than one end")

    def is_wrapped(before: Units) -> bool:
        end = before[:-1]
        return before[-1] == _WRAP and len(end) >= _KEY_UNITS and endings[0][-len(end) :] == end

    firsts = [p for p in pieces if endings and p.decile == 0 and (not p.before or is_wrapped(p.before))]
    if len(firsts) != 1:
        raise RebuildError("its records have more than one start" if firsts else _HOLE)
    return firsts[0]


class _Walk:
    """The units that the records so far have shown, and the place among them of the next record's word."""

    def __init__(self, first: _Piece) -> None:
        self.known = [*first.before, *first.onward]
        self.place = len(first.before) + first.length
        self.window_start = 0

    def key(self) -> tuple[Units, Units]:
        before = self.known[max(0, self.place - _KEY_UNITS) : self.place]
        return tuple(before), tuple(self.known[self.place : self.place + _KEY_UNITS])

    def fits(self, piece: _Piece) -> bool:
        start = self.place - len(piece.before)
        ahead = len(self.known) - self.place
        return start >= self.window_start and tuple(self.known[start:]) == piece.before + piece.onward[:ahead]

    def take(self, piece: _Piece) -> None:
        self.window_start = self.place - len(piece.before)
        if _is_a_run(self.known[self.window_start :]):
            raise RebuildError(_REPEAT)
        self.known[self.place :] = piece.onward
        self.place += piece.length


def _chain(pieces: list[_Piece]) -> list[_Piece]:
    chain = [_first(pieces)]
    alike = defaultdict(list)
    for piece in pieces:
        alike[piece.before[-_KEY_UNITS:], piece.onward[:_KEY_UNITS]].append(piece)
    if max(map(len, alike.values())) > _MOST_ALIKE * 10:
        raise RebuildError(_REPEAT)
    walk, used = _Walk(chain[0]), {chain[0].record}
    while walk.place < len(walk.known):
        piece = _next(walk, alike[walk.key()], chain[-1].decile)
        if piece.record in used:
            raise RebuildError(_REPEAT)
        walk.take(piece)
        used.add(piece.record)
        chain.append(piece)
    if len(chain) < len(pieces):
        raise RebuildError("some records are left over")
    return chain


def _next(walk: _Walk, candidates: list[_Piece], decile: int) -> _Piece:
    """Deciles never fall, so a record that fits must come before any of a later tenth."""
    for wanted in range(decile, 10):
        of_tenth = [piece for piece in candidates if piece.decile == wanted]
        if len(of_tenth) > _MOST_ALIKE or len(fitting := list(filter(walk.fits, of_tenth))) > 1:
            raise RebuildError(_REPEAT)
        if fitting:
            return fitting[0]
    raise RebuildError(_HOLE)


def _is_a_run(overlap: Sequence[str]) -> bool:
    """Where two records share only a phrase said over and over, the loss of those between them would not show."""
    periods = range(1, len(overlap) // 2 + 1) if len(overlap) >= 2 * _KEY_UNITS else ()
    return any(overlap[period] == overlap[0] and overlap[period:] == overlap[:-period] for period in periods)


def _deciles_of(chain: list[_Piece], records: Collection[Record]) -> list[int] | None:
    """For a chain that was made without them. A word with a bad one is put in the tenth of the word before it."""
    known = {record._replace(decile=0): record.decile for record in records if record.decile is not None}
    if sum(piece.record not in known for piece in chain) > _MOST_UNPLACED:
        return None
    return list(accumulate((known.get(piece.record, 0) for piece in chain), max))


def _with_spaces(chain: list[_Piece]) -> str:
    """Spaces have no records, and may be trimmed from a context's ends. So they are read from within contexts."""
    units = [unit for piece in chain for unit in piece.onward[: piece.length]]
    follows_space: dict[int, bool] = {}
    place = 0
    for piece in chain:
        contexts = ((place - len(piece.before), piece.record.before), (place + piece.length, piece.record.after))
        for start, context in contexts:
            for index, (space, _) in enumerate(re.findall(r"(\s*)(\S)", context.strip())[1:], start + 1):
                if index > 0 and follows_space.setdefault(index, bool(space)) != bool(space):
                    raise RebuildError("its records disagree about a space")
        place += piece.length
    return "".join(" " * follows_space.get(index, False) + unit for index, unit in enumerate(units))
