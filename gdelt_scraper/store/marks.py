"""The marks that a user gave to sampled texts."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from gdelt_scraper.items import utc_now
from gdelt_scraper.store import steps

_REMOVAL = "unmark"


class Mark(NamedTuple):
    sheet: str
    url: str
    # The hash of the text that was seen, or its start.
    text_hash: str
    mark: str


def add_marks(db: sqlite3.Connection, marks: Iterable[Mark]) -> None:
    """A later mark for the same article on the same sheet takes the earlier one's place."""
    now = utc_now()
    insert = "INSERT OR REPLACE INTO audit_marks (sheet, url, text_hash, mark, marked_at) VALUES (?, ?, ?, ?, ?)"
    db.executemany(insert, ((*mark, now) for mark in marks))


def remove_marks(db: sqlite3.Connection, places: Iterable[tuple[str, str]]) -> None:
    """Each place is a sheet and a URL. A step records the removal, for a merge with a copy that has the marks."""
    delete = "DELETE FROM audit_marks WHERE sheet = ? AND url = ? RETURNING sheet, url, mark, marked_at"
    if removed := [dict(row) for place in sorted(places) for row in db.execute(delete, place)]:
        steps.record_step(db, _REMOVAL, {"marks": removed})


def repeat_removals(db: sqlite3.Connection) -> int:
    """Removes the very marks that the recorded steps did, and any older ones in their places. Returns how many."""
    delete = """DELETE FROM audit_marks WHERE sheet = :sheet AND url = :url
        AND (marked_at < :removed_at OR marked_at = :marked_at AND mark = :mark)"""
    removals = [step for step in steps.all_steps(db) if step.kind == _REMOVAL]
    removed = ({**mark, "removed_at": step.taken_at} for step in removals for mark in step.details["marks"])
    return db.executemany(delete, removed).rowcount


def marked_places(db: sqlite3.Connection) -> set[tuple[str, str]]:
    return {(sheet, url) for sheet, url in db.execute("SELECT sheet, url FROM audit_marks")}


def count_marks(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """For each sheet and mark: how many there are, and how many of their texts have since gone or changed.

    A user's own edit leaves an article's `text_hash` as it was, so the text is hashed again.
    """
    query = """SELECT sheet, mark, count(*) AS count, max(marked_at) AS marked_at,
            sum(articles.url IS NULL) AS gone,
            total(CASE WHEN articles.url NOT NULL
                THEN substr(hash_text(full_text), 1, length(marks.text_hash)) != marks.text_hash END) AS changed
        FROM audit_marks AS marks LEFT JOIN articles USING (url) GROUP BY sheet, mark"""
    return db.execute(query).fetchall()
