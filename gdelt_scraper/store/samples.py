"""The sample: which URLs were drawn, what each weighs, and keeping the others from being fetched.

The URLs that are drawn from are divided into groups, once. Each group's sample is its URLs with the lowest hashes, so
it depends on neither their status nor their order, and a larger sample holds a smaller one. `sample_groups` and each
URL's `sample_group` are the facts. The weights and the reason `not_sampled` follow from them, by `refresh`.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from gdelt_scraper.outcomes import Reason, Status
from gdelt_scraper.sources.dates import iso_date
from gdelt_scraper.store.endings import HAS_ARTICLE
from gdelt_scraper.store.own_columns import name_in, names_in

# In a group's label, for URLs that lack the value.
UNKNOWN = "unknown"
_PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
# What URLs can be grouped by, and its value in a row of `urls`.
GROUPINGS = {
    "site": "nullif(coalesce(site, site_of(url)), '')",
    "outlet": "coalesce({outlet}, outlet_of(url))",
    "country": "{outlet_country}",
    **{period: f"period_of('{period}', publish_date)" for period in _PERIODS},
}
# It differs from the hashes that `limit=` and an audit draw by, so that neither favours a part of the sample.
_RANK = "stable_hash('sample ' || seed || ' ' || url)"
_IS_LEFT_OUT = "({sample_group} NOT NULL AND {sample_weight} IS NULL)"
_NOT_DRAWN = "it was not drawn for the sample"
_NOT_TRIED_AGAIN = "it was queued for another try, but was not drawn for the sample"
_SKIPPED_REASONS = ", ".join(f"'{reason}'" for reason in Reason if reason.status is Status.SKIPPED)
_GROUP_COLUMNS = "sample_group, label, seed, grouped_by, asked, urls, drawn, highest_rank"


class Design(NamedTuple):
    """How some groups were drawn, and their totals. A corpus has several only if different samples were merged."""

    size: int
    seed: int
    by: tuple[str, ...]
    groups: int
    urls: int
    drawn: int


def _sql(db: sqlite3.Connection, text: str) -> str:
    """A name in braces is one that a user's own column may have taken."""
    return text.format(**names_in(db, "urls"), articles_weight=name_in(db, "articles", "sample_weight"))


def may_be_fetched(db: sqlite3.Connection) -> str:
    """A condition on `urls`: the URL was drawn, or no sample has been drawn from it."""
    return _sql(db, f"NOT {_IS_LEFT_OUT}")


def is_left_out(db: sqlite3.Connection, url: str) -> bool:
    return db.execute(_sql(db, f"SELECT 1 FROM urls WHERE url = ? AND {_IS_LEFT_OUT}"), (url,)).fetchone() is not None


def exists(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sample_groups LIMIT 1").fetchone() is not None


def designs(db: sqlite3.Connection) -> list[Design]:
    query = "SELECT asked, seed, grouped_by, count(*), sum(urls), sum(drawn) FROM sample_groups GROUP BY 1, 2, 3"
    return [Design(size, seed, tuple(json.loads(by)), *totals) for size, seed, by, *totals in db.execute(query)]


def largest_groups(db: sqlite3.Connection, limit: int) -> list[sqlite3.Row]:
    """Seeds that were drawn later have groups of their own, whose labels may repeat."""
    query = """SELECT label, urls, drawn, 1.0 * urls / drawn AS weight
        FROM sample_groups ORDER BY urls DESC, label, sample_group LIMIT ?"""
    return db.execute(query, (limit,)).fetchall()


def count_loaded_later(db: sqlite3.Connection, where: str = "true") -> int:
    """Of these rows of `urls`, those that came after the sample."""
    query = f"SELECT count(*) FROM urls WHERE {where} AND {{sample_group}} IS NULL"
    return int(db.execute(_sql(db, query)).fetchone()[0]) if exists(db) else 0


def count_articles_left_out(db: sqlite3.Connection) -> int:
    query = f"SELECT count(*) FROM urls WHERE status = 'success' AND {_IS_LEFT_OUT}"
    return int(db.execute(_sql(db, query)).fetchone()[0])


def count_lacking(db: sqlite3.Connection, grouping: str) -> int:
    """Of the URLs that are in no group yet, those that have no value for this grouping."""
    db.create_function("period_of", 2, period_of)
    query = f"SELECT count(*) FROM urls WHERE {{sample_group}} IS NULL AND {GROUPINGS[grouping]} IS NULL"
    return int(db.execute(_sql(db, query)).fetchone()[0])


@lru_cache(maxsize=4096)
def period_of(period: str, seeds_date: object) -> str | None:
    """A date that gives only its month has no day or week. An adopted database spells its dates in any way."""
    with suppress(ValueError):
        text = str(seeds_date)
        day = text[:10] if text[4:5] == text[7:8] == "-" else (iso_date(text) or "")[:10]
        if period in ("month", "year"):
            day = f"{day[:7]}-01"
        return date.fromisoformat(day).strftime(_PERIODS[period])
    return None


def draw(db: sqlite3.Connection, size: int, seed: int, by: Sequence[str]) -> None:
    """Puts the URLs that are in no group into new ones, and draws `size` from every group. Call it in a transaction."""
    _add_groups(db, seed, by)
    ranked = f"""SELECT urls.{{sample_group}} AS id, {_RANK} AS rank
        FROM urls CROSS JOIN sample_groups ON sample_groups.sample_group = urls.{{sample_group}}"""
    placed = f"SELECT id, rank, row_number() OVER (PARTITION BY id ORDER BY rank) AS place FROM ({ranked})"
    totals = f"""SELECT id, count(*) AS total, max(iif(place <= :size, rank, NULL)) AS highest
        FROM ({placed}) GROUP BY id"""
    db.execute("UPDATE sample_groups SET urls = 0")
    update = f"""UPDATE sample_groups SET asked = :size, urls = total, drawn = min(total, :size), highest_rank = highest
        FROM ({totals}) WHERE sample_group = id"""
    db.execute(_sql(db, update), {"size": size})
    db.execute("DELETE FROM sample_groups WHERE urls = 0")  # its user deleted all their rows
    refresh(db)


def _add_groups(db: sqlite3.Connection, seed: int, by: Sequence[str]) -> None:
    """A group's id is a hash of its URLs and its design, so the same draw has the same id in any database."""
    db.create_function("period_of", 2, period_of)
    label = " || ', ' || ".join(f"coalesce({GROUPINGS[name]}, '{UNKNOWN}')" for name in by) or "'all'"
    # Sums do not depend on the order. Each takes half of the bits, so that it cannot overflow.
    content = "json_array(:seed, :by, label, count(*), sum(hash >> 32), sum(hash & 0xffffffff))"
    ungrouped = f"SELECT {label} AS label, stable_hash(url) AS hash FROM urls WHERE {{sample_group}} IS NULL"
    db.execute("CREATE TEMP TABLE new_groups (new_label TEXT PRIMARY KEY, new_id TEXT) WITHOUT ROWID")
    for statement in (
        f"INSERT INTO new_groups SELECT label, printf('%016x', stable_hash({content})) FROM ({ungrouped}) GROUP BY 1",
        f"""INSERT OR IGNORE INTO sample_groups ({_GROUP_COLUMNS})
            SELECT new_id, new_label, :seed, :by, 0, 0, 0, 0 FROM new_groups""",
        f"""UPDATE urls SET {{sample_group}} = (SELECT new_id FROM new_groups WHERE new_label = {label})
            WHERE {{sample_group}} IS NULL""",
    ):
        db.execute(_sql(db, statement), {"seed": seed, "by": json.dumps(list(by))})
    db.execute("DROP TABLE new_groups")


def forget(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM sample_groups")
    refresh(db)


def refresh(db: sqlite3.Connection, urls: Iterable[str] | None = None) -> None:
    """Works out the weights of these URLs, or of all, and which of them wait for a crawl."""
    chosen = "true" if urls is None else "url IN (SELECT value FROM json_each(:urls))"
    weight = f"""(SELECT iif({_RANK} <= highest_rank, 1.0 * groups.urls / drawn, NULL)
        FROM sample_groups AS groups WHERE groups.sample_group = urls.{{sample_group}})"""
    urls_weight = "(SELECT urls.{sample_weight} FROM urls WHERE urls.url = articles.url)"
    values = {"urls": json.dumps(list(urls or ()))}
    for statement in (
        """UPDATE urls SET {sample_group} = NULL
            WHERE {sample_group} NOT NULL AND {sample_group} NOT IN (SELECT sample_group FROM sample_groups)""",
        f"UPDATE urls SET {{sample_weight}} = {weight} WHERE {{sample_weight}} IS NOT {weight}",
        f"UPDATE articles SET {{articles_weight}} = {urls_weight} WHERE {{articles_weight}} IS NOT {urls_weight}",
        f"""UPDATE urls SET status = 'pending', reason = NULL, error_msg = NULL
            WHERE (reason = 'not_sampled' OR error_msg = '{_NOT_TRIED_AGAIN}') AND NOT {_IS_LEFT_OUT}""",
    ):
        db.execute(_sql(db, f"{statement} AND {chosen}"), values)
    hold_back(db)


def hold_back(db: sqlite3.Connection) -> None:
    """No URL that was left out stays pending. One that was tried before stands as it did, or a loss would be hidden."""
    if not exists(db):
        return
    earlier = "coalesce(reason, former_reason)"
    for change, where in (
        (f"status = 'success', reason = NULL, error_msg = '{_NOT_TRIED_AGAIN}'", HAS_ARTICLE),
        (
            f"""status = iif({earlier} IN ({_SKIPPED_REASONS}), 'skipped', 'failed'), error_msg = '{_NOT_TRIED_AGAIN}',
            reason = nullif({earlier}, 'unknown'), former_reason = {earlier}""",
            f"{earlier} != 'not_sampled'",
        ),
        (f"status = 'skipped', reason = 'not_sampled', error_msg = '{_NOT_DRAWN}'", "true"),
    ):
        db.execute(_sql(db, f"UPDATE urls SET {change} WHERE status = 'pending' AND {_IS_LEFT_OUT} AND {where}"))


def memberships(db: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    """The group and the URL of each URL that was drawn from."""
    return db.execute(_sql(db, "SELECT {sample_group}, url FROM urls WHERE {sample_group} NOT NULL"))


def first_clash(db: sqlite3.Connection, other: sqlite3.Connection) -> str | None:
    """A URL that the two databases drew from in different ways, so that it would count twice."""
    query = _sql(db, "SELECT url FROM urls WHERE {sample_group} != ? AND url = ?")
    clashes = (url for row in memberships(other) for (url,) in db.execute(query, row))
    return next(clashes, None) if exists(db) and exists(other) else None


def take_over(db: sqlite3.Connection, other: sqlite3.Connection) -> None:
    """For a merge with no clash, once the URLs are in. Of two samples of one group, the larger holds the smaller."""
    upsert = f"""INSERT INTO sample_groups ({_GROUP_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET asked = excluded.asked, urls = excluded.urls, drawn = excluded.drawn, highest_rank = excluded.highest_rank
        WHERE excluded.asked > asked"""
    db.executemany(upsert, other.execute(f"SELECT {_GROUP_COLUMNS} FROM sample_groups"))
    if exists(db):
        update = _sql(db, "UPDATE urls SET {sample_group} = ? WHERE url = ? AND {sample_group} IS NULL")
        db.executemany(update, memberships(other))
        refresh(db)
