"""Says in a few lines how an article would change."""

import difflib
import sqlite3
from collections.abc import Iterator
from itertools import takewhile

from gdelt_scraper.store import articles, own_columns

_MOST_PARAGRAPHS, _LONGEST_LINE = 3, 100


def differences(before: sqlite3.Row, after: sqlite3.Row) -> Iterator[str]:
    old, new = own_columns.our_cells(before), own_columns.our_cells(after)
    for column in articles.EXTRACTED_COLUMNS:
        if column not in ("full_text", "text_hash") and new[column] != old[column]:
            yield f"{column}: {_shortened(repr(old[column]))} -> {_shortened(repr(new[column]))}"
    if new["full_text"] != old["full_text"]:
        yield "full_text:"
        yield from (f"  {line}" for line in _text_differences(old["full_text"], new["full_text"]))


def _text_differences(old_text: str, new_text: str) -> Iterator[str]:
    old, new = old_text.split("\n\n"), new_text.split("\n\n")
    lost, gained = [], []
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            lost += old[old_start:old_end]
            gained += new[new_start:new_end]
    for sign, paragraphs, others in (("-", lost, gained), ("+", gained, lost)):
        for paragraph in paragraphs[:_MOST_PARAGRAPHS]:
            yield f"{sign} {_shortened(_from_difference(paragraph, others))}"
        if len(paragraphs) > _MOST_PARAGRAPHS:
            yield f"{sign} and {len(paragraphs) - _MOST_PARAGRAPHS:,} more"


def _from_difference(paragraph: str, others: list[str]) -> str:
    """A paragraph that changes only near its end is shown from there."""
    shared = max((_shared_length(paragraph, other) for other in others), default=0)
    return f"…{paragraph[shared - _LONGEST_LINE // 4 :]}" if shared > _LONGEST_LINE // 2 else paragraph


def _shared_length(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"
