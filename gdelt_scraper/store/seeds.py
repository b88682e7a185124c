"""Writes seeds into the `urls` table, and remembers which of the feed's slots are loaded."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, compress, cycle, islice

from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Reason, Status
from gdelt_scraper.outlets import outlet_at
from gdelt_scraper.store import derived, outlets, own_columns
from gdelt_scraper.urls import MAX_URL_BYTES, locate, stable_hash

Row = tuple[object, ...]

BATCH_SIZE = 1000
# In a slot's `filters`, what follows this says how the filters were understood at the time.
BEFORE_VERSION = "\x1f"
# A statement for each row takes twice as long.
# Many more would fill memory: sqlite3 caches a statement of each length, with its last values.
_ROWS_PER_STATEMENT = 25

# A day does not beat a time within it: it is less exact, not earlier.
_IS_EARLIER = """(publish_date IS NULL AND excluded.publish_date IS NOT NULL
    OR excluded.publish_date LIKE publish_date || '_%'
    OR excluded.publish_date < publish_date AND publish_date NOT LIKE excluded.publish_date || '%')"""

# A seed with no source of its own has its host's name there.
_HAS_FIRST_SOURCE = "(source != excluded.source AND source IN ('', source_of(url)))"

_COLUMNS = (*Seed._fields, "outlet", "outlet_country", "site", "shuffle", "status", "reason", "error_msg")
# What a column becomes when a URL comes again. A name in braces is one that a user's own column may have taken.
_JOINED = {
    "source": f"iif({_HAS_FIRST_SOURCE}, excluded.source, source)",
    "publish_date": f"iif({_IS_EARLIER}, excluded.publish_date, publish_date)",
    **{
        name: f"coalesce(iif({_IS_EARLIER}, excluded.{name}, NULL), {name}, excluded.{name})"
        for name in ("themes", "tone_scores", "title", "{gdelt_persons}", "{gdelt_organisations}")
    },
    # An article has a row for each of its events, and each row has only that event's places.
    "{gdelt_places}": """iif({gdelt_places} != excluded.{gdelt_places},
        names_in_either({gdelt_places}, excluded.{gdelt_places}), coalesce({gdelt_places}, excluded.{gdelt_places}))""",
    # GDELT takes for English whatever it did not translate, so another language is the better evidence.
    "{seed_language}": """coalesce(min(nullif({seed_language}, 'en'), nullif(excluded.{seed_language}, 'en')),
        nullif({seed_language}, 'en'), nullif(excluded.{seed_language}, 'en'),
        {seed_language}, excluded.{seed_language})""",
    "{seed_country}": f"""iif({{seed_country}} != excluded.{{seed_country}}, '{outlets.DISPUTED}',
        coalesce({{seed_country}}, excluded.{{seed_country}}))""",
}
_ON_CONFLICT = f"""
    ON CONFLICT (url) DO UPDATE SET {", ".join(f"{name} = {value}" for name, value in _JOINED.items())}
    WHERE {" OR ".join(f"{name} IS NOT {value}" for name, value in _JOINED.items())}"""


def _row(seed: Seed, countries: outlets.Countries) -> Row:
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


def _write(db: sqlite3.Connection, names: Mapping[str, str], rows: list[Row]) -> tuple[int, int]:
    """Returns how many rows were added, and how many were changed."""
    # Empty columns are left out, since sqlite3 is slow to bind None.
    is_used = [column.count(None) < len(rows) for column in zip(*rows, strict=True)]
    columns = ", ".join(names.get(name, name) for name in compress(_COLUMNS, is_used))
    placeholders, on_conflict = f"({', '.join('?' * sum(is_used))})", _ON_CONFLICT.format_map(names)
    added = changed = 0
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        group = rows[start : start + _ROWS_PER_STATEMENT]
        into = f"INTO urls ({columns}) VALUES {', '.join([placeholders] * len(group))}"
        values = list(compress(chain.from_iterable(group), cycle(is_used)))
        # This cannot fail halfway, so SQLite keeps no journal for it, as it must for the statement below.
        new = db.execute(f"INSERT OR IGNORE {into}", values).rowcount
        added += new
        if new < len(group):
            changed += db.execute(f"INSERT {into} {on_conflict}", values).rowcount
    return added, changed


def add_seeds(db: sqlite3.Connection, seeds: Iterable[Seed], between_batches: Callable[[], None]) -> int:
    """Returns how many seeds were read, new or not."""
    names, countries = own_columns.names_in(db, "urls"), outlets.Countries(db)
    rows, count = (_row(seed, countries) for seed in seeds), 0
    while batch := list(islice(rows, BATCH_SIZE)):
        added, changed = _write(db, names, batch)
        if changed:
            outlets.refresh_urls(db, (str(row[0]) for row in batch))
        if added or changed:
            derived.refresh(db, (str(row[0]) for row in batch))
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
