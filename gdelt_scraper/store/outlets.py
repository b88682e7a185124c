"""The lists of outlets' countries, and the one rule that gives a URL its `outlet` and `outlet_country`."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from gdelt_scraper.outlets import country_by_ending, names_to_look_up, outlet_of
from gdelt_scraper.store import own_columns

_BATCH_SIZE = 1000
# In `seed_country`: two seeds named different countries, so neither counts, whichever came first.
DISPUTED = "disputed"


class Origin(StrEnum):
    USER = auto()
    GDELT = auto()


class Countries:
    """It remembers what it looked up, so make a new one after a list has changed."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._has_lists = bool(db.execute("SELECT 1 FROM outlet_countries LIMIT 1").fetchone())
        self._listed = lru_cache(maxsize=4096)(self._look_up)

    def of(self, outlet: str | None, seed_country: str | None) -> str | None:
        """The user's table, else the seed's own column, else GDELT's list, else a national ending."""
        listed = self._listed(outlet) if outlet and self._has_lists else {}
        seeds = None if seed_country == DISPUTED else seed_country
        return listed.get(Origin.USER) or seeds or listed.get(Origin.GDELT) or country_by_ending(outlet)

    def _look_up(self, outlet: str) -> dict[str, str]:
        """By origin. The nearest domain comes last, and so counts."""
        names = names_to_look_up(outlet)
        query = f"SELECT domain, origin, country FROM outlet_countries WHERE domain IN ({', '.join('?' * len(names))})"
        rows = sorted(self._db.execute(query, names), key=lambda row: len(row[0]))
        return {origin: country for _, origin, country in rows}


def refresh(db: sqlite3.Connection, where: str = "true", *values: object) -> int:
    """Works out both columns again for these rows of `urls` and their articles. Returns how many URLs changed."""
    columns = own_columns.selecting(db, ("outlet", "outlet_country", "seed_country"), "urls")
    query = f"SELECT rowid, url, {columns} FROM urls WHERE ({where}) AND rowid > ? ORDER BY rowid LIMIT {_BATCH_SIZE}"
    updates = [
        f"UPDATE {table} SET {own_columns.name_in(db, table, 'outlet')} = ?,"
        f" {own_columns.name_in(db, table, 'outlet_country')} = ? WHERE url = ?"
        for table in ("urls", "articles")
    ]
    countries, last, count = Countries(db), -(2**63), 0
    while rows := db.execute(query, (*values, last)).fetchall():
        changes = []
        for _, url, old_outlet, old_country, seed_country in rows:
            outlet = old_outlet or outlet_of(url)
            country = countries.of(outlet, seed_country)
            if (outlet, country) != (old_outlet, old_country):
                changes.append((outlet, country, url))
        for update in updates:
            db.executemany(update, changes)
        last, count = rows[-1][0], count + len(changes)
    return count


def refresh_urls(db: sqlite3.Connection, urls: Iterable[str]) -> None:
    refresh(db, "url IN (SELECT value FROM json_each(?))", json.dumps(list(urls)))


def fill_in(db: sqlite3.Connection) -> None:
    """For rows that another program inserted."""
    refresh(db, f"{own_columns.name_in(db, 'urls', 'outlet')} IS NULL")


def add_listed(db: sqlite3.Connection, rows: Iterable[tuple[str, str, str, str]]) -> None:
    """Each row has a domain, an origin, a country and when it was listed. The later word on a domain counts."""
    upsert = """INSERT INTO outlet_countries (domain, origin, country, listed_at) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET country = excluded.country, listed_at = excluded.listed_at
        WHERE (excluded.listed_at, excluded.country) > (listed_at, country)"""
    db.executemany(upsert, rows)


class Taken(NamedTuple):
    domains: int
    # The domains to which the table gave several countries.
    disputed: list[str]
    # Whether it said anything that the database did not hold already.
    is_news: bool


def take_table(db: sqlite3.Connection, rows: Iterable[tuple[str, str, bool]], origin: Origin, now: str) -> Taken:
    """Each row has an outlet, a country, and whether it names the outlet plainly. Such rows outrank the others."""
    db.execute("""CREATE TEMP TABLE incoming (domain, country, is_plain,
        PRIMARY KEY (domain, is_plain, country)) WITHOUT ROWID""")
    db.executemany("INSERT OR IGNORE INTO incoming VALUES (?, ?, ?)", rows)
    db.execute(
        "DELETE FROM incoming AS i WHERE NOT is_plain AND (domain, 1) IN (SELECT domain, is_plain FROM incoming)"
    )
    disputed = [domain for (domain,) in db.execute("SELECT domain FROM incoming GROUP BY 1 HAVING count(*) > 1")]
    db.executemany("DELETE FROM incoming WHERE domain = ?", zip(disputed))
    counts = """SELECT count(*), total(NOT EXISTS (SELECT 1 FROM outlet_countries
        WHERE (domain, origin, country) = (incoming.domain, ?, incoming.country))) FROM incoming"""
    domains, new = db.execute(counts, (origin,)).fetchone()
    db.execute("INSERT OR REPLACE INTO outlet_countries SELECT domain, ?, country, ? FROM incoming", (origin, now))
    db.execute("DROP TABLE incoming")
    return Taken(domains, disputed, bool(new))


def has_list(db: sqlite3.Connection, origin: Origin) -> bool:
    return db.execute("SELECT 1 FROM outlet_countries WHERE origin = ?", (origin,)).fetchone() is not None


def lists_version(db: sqlite3.Connection) -> str:
    """It changes when a list does."""
    return "{} {}".format(*db.execute("SELECT count(*), max(listed_at) FROM outlet_countries").fetchone())


def count_by_country(db: sqlite3.Connection) -> dict[str | None, int]:
    """Of URLs, largest first. They are counted here, since SQLite would sort them all in memory."""
    rows = db.execute(f"SELECT {own_columns.name_in(db, 'urls', 'outlet_country')} FROM urls")
    return dict(Counter(country for (country,) in rows).most_common())


def largest_unknown(db: sqlite3.Connection, most: int) -> dict[str, int]:
    """The outlets with the most URLs of no known country."""
    outlet, country = (own_columns.name_in(db, "urls", name) for name in ("outlet", "outlet_country"))
    rows = db.execute(f"SELECT {outlet} FROM urls WHERE {country} IS NULL AND {outlet} NOT NULL")
    return dict(Counter(name for (name,) in rows).most_common(most))
