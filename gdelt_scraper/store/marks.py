"""The marks that a user gave to sampled texts."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from gdelt_scraper.items import utc_now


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
    """Each place is a sheet and a URL."""
    db.executemany("DELETE FROM audit_marks WHERE sheet = ? AND url = ?", places)


def marked_places(db: sqlite3.Connection) -> set[tuple[str, str]]:
    return {(sheet, url) for sheet, url in db.execute("SELECT sheet, url FROM audit_marks")}


def count_marks(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """For each sheet and mark: how many there are, and how many of their texts have since gone or changed."""
    query = """SELECT sheet, mark, count(*) AS count, max(marked_at) AS marked_at,
            sum(articles.url IS NULL) AS gone,
            total(substr(articles.text_hash, 1, length(marks.text_hash)) != marks.text_hash) AS changed
        FROM audit_marks AS marks LEFT JOIN articles USING (url) GROUP BY sheet, mark"""
    return db.execute(query).fetchall()
