"""Counts of what was kept and what was lost."""

import sqlite3
from collections import Counter

from gdelt_scraper.store.queue import LOST


def count_by_status(db: sqlite3.Connection) -> Counter[str]:
    return Counter(dict(db.execute("SELECT status, count(*) FROM urls GROUP BY status").fetchall()))


def count_by_reason(db: sqlite3.Connection) -> Counter[str]:
    """An adopted database's failures have no reason."""
    query = "SELECT coalesce(reason, 'unknown'), count(*) FROM urls WHERE status IN ('failed', 'skipped') GROUP BY 1"
    return Counter(dict(db.execute(query).fetchall()))


def count_unasked_of_archive(db: sqlite3.Connection) -> int:
    return int(db.execute(f"SELECT count(*) FROM {LOST}").fetchone()[0])
