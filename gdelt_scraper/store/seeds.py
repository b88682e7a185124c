"""Writes seeds into the `urls` table, and remembers which of the feed's slots are loaded."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Reason, Status
from gdelt_scraper.store import derived
from gdelt_scraper.urls import MAX_URL_BYTES, locate, stable_hash

BATCH_SIZE = 1000
# `urls` has a trigger, so SQLite journals each statement, and a statement for each row takes twice as long.
# Many more would fill memory: sqlite3 caches a statement of each length, with its last values.
_ROWS_PER_STATEMENT = 25

# A day does not beat a time within it: it is less exact, not earlier.
_IS_EARLIER = """(publish_date IS NULL AND excluded.publish_date IS NOT NULL
    OR excluded.publish_date LIKE publish_date || '_%'
    OR excluded.publish_date < publish_date AND publish_date NOT LIKE excluded.publish_date || '%')"""

# A seed with no source of its own has its host's name there.
_HAS_FIRST_SOURCE = "(source != excluded.source AND source IN ('', source_of(url)))"

_UPSERT = f"""
    INSERT INTO urls (url, source, publish_date, themes, tone_scores, title, site, shuffle, status, reason, error_msg)
    VALUES {{rows}}
    ON CONFLICT (url) DO UPDATE SET
        source = iif({_HAS_FIRST_SOURCE}, excluded.source, source),
        publish_date = iif({_IS_EARLIER}, excluded.publish_date, publish_date),
        themes = coalesce(iif({_IS_EARLIER}, excluded.themes, NULL), themes, excluded.themes),
        tone_scores = coalesce(iif({_IS_EARLIER}, excluded.tone_scores, NULL), tone_scores, excluded.tone_scores),
        title = coalesce(iif({_IS_EARLIER}, excluded.title, NULL), title, excluded.title)
    WHERE {_IS_EARLIER} OR {_HAS_FIRST_SOURCE}
        OR themes IS NULL AND excluded.themes IS NOT NULL
        OR tone_scores IS NULL AND excluded.tone_scores IS NOT NULL
        OR title IS NULL AND excluded.title IS NOT NULL
    RETURNING url
"""


def _row(seed: Seed) -> tuple[object, ...]:
    place = locate(seed.url)
    host, site = place or ("", "")
    ending: tuple[str | None, ...] = (Status.PENDING.value, None, None)
    if not place:
        is_long = len(seed.url.encode()) > MAX_URL_BYTES
        evidence = "over the limit of 8 KB for a URL" if is_long else "not an http or https URL"
        ending = (Status.FAILED.value, Reason.INVALID_URL.value, evidence)
    source = seed.source or host.removeprefix("www.")
    return (seed.url, source, *seed[2:], site, stable_hash(seed.url), *ending)


def _upsert(db: sqlite3.Connection, rows: list[tuple[object, ...]]) -> list[str]:
    """Returns the URLs that were added or changed."""
    placeholders, changed = f"({', '.join('?' * len(rows[0]))})", []
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        group = rows[start : start + _ROWS_PER_STATEMENT]
        statement = _UPSERT.format(rows=", ".join([placeholders] * len(group)))
        changed += [url for (url,) in db.execute(statement, list(chain.from_iterable(group)))]
    return changed


def add_seeds(db: sqlite3.Connection, seeds: Iterable[Seed], between_batches: Callable[[], None]) -> int:
    """Returns how many seeds were read, new or not."""
    rows, count = map(_row, seeds), 0
    while batch := list(islice(rows, BATCH_SIZE)):
        derived.refresh(db, _upsert(db, batch))
        count += len(batch)
        between_batches()
    return count


def count_urls(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM urls").fetchone()[0])


def is_loaded(db: sqlite3.Connection, filters: str, translated: bool, stamp: str) -> bool:
    query = "SELECT 1 FROM slots WHERE filters = ? AND translated = ? AND slot = ?"
    return db.execute(query, (filters, translated, stamp)).fetchone() is not None


def loaded_slots(db: sqlite3.Connection, filters: str) -> set[tuple[bool, str]]:
    """Each as whether it is translated, and its stamp."""
    rows = db.execute("SELECT translated, slot FROM slots WHERE filters = ?", (filters,))
    return {(bool(translated), stamp) for translated, stamp in rows}


def mark_loaded(db: sqlite3.Connection, filters: str, translated: bool, stamp: str, followed: bool) -> None:
    db.execute(
        "INSERT INTO slots VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET followed = followed OR excluded.followed",
        (filters, translated, stamp, followed),
    )


def followed_span(db: sqlite3.Connection, filters: str, translated: bool) -> tuple[str, str] | None:
    """The first and the last slot that `gkg=follow` loaded with these filters."""
    query = "SELECT min(slot), max(slot) FROM slots WHERE filters = ? AND translated = ? AND followed"
    first, last = db.execute(query, (filters, translated)).fetchone()
    return (first, last) if first else None


def loaded_streams(db: sqlite3.Connection) -> list[tuple[bool, int, str, str]]:
    """For each of the feed's streams: whether it is the translated one, how many slots, the first and the last."""
    query = "SELECT translated, count(DISTINCT slot), min(slot), max(slot) FROM slots GROUP BY 1"
    return [(bool(translated), count, first, last) for translated, count, first, last in db.execute(query)]


def themes_of_urls(db: sqlite3.Connection) -> Iterator[str | None]:
    return (row[0] for row in db.execute("SELECT themes FROM urls"))
