"""Writes seeds into the `urls` table, and remembers which of the feed's slots are loaded."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Reason, Status
from gdelt_scraper.outlets import outlet_at
from gdelt_scraper.store import derived, outlets, own_columns
from gdelt_scraper.store.schema import columns_of
from gdelt_scraper.urls import MAX_URL_BYTES, locate, stable_hash

BATCH_SIZE = 1000
# In a slot's `filters`, what follows this says how the filters were understood at the time.
BEFORE_VERSION = "\x1f"
# `urls` has a trigger, so SQLite journals each statement, and a statement for each row takes twice as long.
# Many more would fill memory: sqlite3 caches a statement of each length, with its last values.
_ROWS_PER_STATEMENT = 25

# A day does not beat a time within it: it is less exact, not earlier.
_IS_EARLIER = """(publish_date IS NULL AND excluded.publish_date IS NOT NULL
    OR excluded.publish_date LIKE publish_date || '_%'
    OR excluded.publish_date < publish_date AND publish_date NOT LIKE excluded.publish_date || '%')"""

# A seed with no source of its own has its host's name there.
_HAS_FIRST_SOURCE = "(source != excluded.source AND source IN ('', source_of(url)))"

_NAMES = ("gdelt_persons", "gdelt_organisations", "gdelt_places")
_COLUMNS = (*Seed._fields, "outlet", "outlet_country", "site", "shuffle", "status", "reason", "error_msg")
# What a column becomes when a URL comes again. A name in braces is one that a user's own column may have taken.
_JOINED = {
    "source": f"iif({_HAS_FIRST_SOURCE}, excluded.source, source)",
    "publish_date": f"iif({_IS_EARLIER}, excluded.publish_date, publish_date)",
    **{
        name: f"coalesce(iif({_IS_EARLIER}, excluded.{name}, NULL), {name}, excluded.{name})"
        for name in ("themes", "tone_scores", "title", *(f"{{{name}}}" for name in _NAMES))
    },
    # GDELT takes for English whatever it did not translate, so another language is the better evidence.
    "{seed_language}": """coalesce(min(nullif({seed_language}, 'en'), nullif(excluded.{seed_language}, 'en')),
        nullif({seed_language}, 'en'), nullif(excluded.{seed_language}, 'en'),
        {seed_language}, excluded.{seed_language})""",
    "{seed_country}": f"""iif({{seed_country}} != excluded.{{seed_country}}, '{outlets.DISPUTED}',
        coalesce({{seed_country}}, excluded.{{seed_country}}))""",
}
_UPSERT = f"""INSERT INTO urls ({{columns}}) VALUES {{rows}}
    ON CONFLICT (url) DO UPDATE SET {", ".join(f"{name} = {value}" for name, value in _JOINED.items())}
    WHERE {" OR ".join(f"{name} IS NOT {value}" for name, value in _JOINED.items())}
    RETURNING url, {{outlet}}, {{seed_country}}, {{outlet_country}}"""


def _row(seed: Seed, countries: outlets.Countries) -> tuple[object, ...]:
    place = locate(seed.url)
    host, site = place or ("", "")
    ending: tuple[str | None, ...] = (Status.PENDING.value, None, None)
    if not place:
        is_long = len(seed.url.encode()) > MAX_URL_BYTES
        evidence = "over the limit of 8 KB for a URL" if is_long else "not an http or https URL"
        ending = (Status.FAILED.value, Reason.INVALID_URL.value, evidence)
    source, outlet = seed.source or host.removeprefix("www."), outlet_at(host, site) or None
    country = countries.of(outlet, seed.seed_country)
    return (seed.url, source, *seed[2:], outlet, country, site, stable_hash(seed.url), *ending)


@lru_cache(maxsize=2 * _ROWS_PER_STATEMENT)
def _statement(columns: tuple[str, ...], row_count: int) -> str:
    rows = ", ".join([f"({', '.join('?' * len(columns))})"] * row_count)
    return _UPSERT.format(columns=", ".join(columns), rows=rows, **dict(zip(_COLUMNS, columns, strict=True)))


def _upsert(db: sqlite3.Connection, columns: tuple[str, ...], rows: list[tuple[object, ...]]) -> list[sqlite3.Row]:
    """Returns the rows that were added or changed."""
    changed: list[sqlite3.Row] = []
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        group = rows[start : start + _ROWS_PER_STATEMENT]
        changed += db.execute(_statement(columns, len(group)), list(chain.from_iterable(group)))
    return changed


def add_seeds(db: sqlite3.Connection, seeds: Iterable[Seed], between_batches: Callable[[], None]) -> int:
    """Returns how many seeds were read, new or not."""
    present, countries = columns_of(db, "urls"), outlets.Countries(db)
    columns = tuple(own_columns.stored_name(name, present) for name in _COLUMNS)
    rows, count = (_row(seed, countries) for seed in seeds), 0
    while batch := list(islice(rows, BATCH_SIZE)):
        changed = _upsert(db, columns, batch)
        if outdated := [url for url, outlet, seeds, country in changed if country != countries.of(outlet, seeds)]:
            outlets.refresh_urls(db, outdated)
        derived.refresh(db, (row[0] for row in changed))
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
    """The first and the last slot that `gkg=follow` loaded with these filters, in any version."""
    query = "SELECT min(slot), max(slot) FROM slots WHERE instr(filters || ?, ?) = 1 AND translated = ? AND followed"
    first, last = db.execute(query, (BEFORE_VERSION, filters + BEFORE_VERSION, translated)).fetchone()
    return (first, last) if first else None


def loaded_streams(db: sqlite3.Connection) -> list[tuple[bool, int, str, str]]:
    """For each of the feed's streams: whether it is the translated one, how many slots, the first and the last."""
    query = "SELECT translated, count(DISTINCT slot), min(slot), max(slot) FROM slots GROUP BY 1"
    return [(bool(translated), count, first, last) for translated, count, first, last in db.execute(query)]


def themes_of_urls(db: sqlite3.Connection) -> Iterator[str | None]:
    return (row[0] for row in db.execute("SELECT themes FROM urls"))
