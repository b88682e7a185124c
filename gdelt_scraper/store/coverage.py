"""Counts of what was kept and what was lost."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum, auto
from operator import itemgetter
from typing import Any

from gdelt_scraper.store import own_columns
from gdelt_scraper.store.endings import HAS_ARTICLE
from gdelt_scraper.store.lost import LostUrls
from gdelt_scraper.store.queue import unasked_of_archive
from gdelt_scraper.store.reading import ISO_DATE, Selected
from gdelt_scraper.store.samples import UNKNOWN


class Standing(StrEnum):
    """Each URL has one."""

    KEPT = auto()
    LOST = auto()
    EXCLUDED_AFTER_TRY = auto()
    EXCLUDED_UNTRIED = auto()
    INVALID = auto()
    NOT_SAMPLED = auto()
    PENDING = auto()


# A URL that waits for another try stands as it did before, or queueing the losses would hide them.
_WAITS = "status IN ('pending', 'processing')"
_IS_QUEUED_AGAIN = f"({_WAITS} AND coalesce(reason, former_reason) NOT NULL AND NOT {HAS_ARTICLE})"
_ENDED_AS_LOST = "(status IN ('failed', 'skipped') AND reason IS NOT 'not_sampled')"
_IS_LOST = f"({_ENDED_AS_LOST} OR {_IS_QUEUED_AGAIN})"
# An adopted database's failures have no reason.
_REASON = f"coalesce(reason, iif({_WAITS}, former_reason, NULL), 'unknown')"
# An adopted database may have no time for a URL's article or failure, which the exclusion set aside.
_WAS_TRIED = """(last_attempt NOT NULL OR EXISTS (SELECT 1 FROM exclusions WHERE exclusions.url = urls.url
    AND (json_type(former, '$.article') = 'object'
        OR json_extract(former, '$.url.status') = 'failed' AND json_extract(former, '$.url.reason') IS NULL)))"""
_STANDING = f"""CASE WHEN {HAS_ARTICLE} THEN '{Standing.KEPT}'
    WHEN reason = 'excluded' THEN iif({_WAS_TRIED}, '{Standing.EXCLUDED_AFTER_TRY}', '{Standing.EXCLUDED_UNTRIED}')
    WHEN {_REASON} = 'invalid_url' AND last_attempt IS NULL THEN '{Standing.INVALID}'
    WHEN {_IS_LOST} THEN '{Standing.LOST}'
    WHEN reason = 'not_sampled' THEN '{Standing.NOT_SAMPLED}'
    ELSE '{Standing.PENDING}' END"""


def count_by_status(db: sqlite3.Connection) -> Counter[str]:
    return Counter(dict(db.execute("SELECT status, count(*) FROM urls GROUP BY status").fetchall()))


def count_by_reason(db: sqlite3.Connection) -> Counter[str]:
    """Of the URLs whose status is `failed` or `skipped`, less those that are `not_sampled`, which are no losses."""
    return _count_reasons(db, _ENDED_AS_LOST)


def count_not_sampled(db: sqlite3.Connection) -> int:
    return int(
        db.execute("SELECT count(*) FROM urls WHERE status = 'skipped' AND reason = 'not_sampled'").fetchone()[0]
    )


def count_queued_again(db: sqlite3.Connection) -> Counter[str]:
    """The lost URLs that wait for another try, by their reason."""
    return _count_reasons(db, _IS_QUEUED_AGAIN)


def _count_reasons(db: sqlite3.Connection, where: str) -> Counter[str]:
    return Counter(dict(db.execute(f"SELECT {_REASON}, count(*) FROM urls WHERE {where} GROUP BY 1").fetchall()))


def count_unasked_of_archive(db: sqlite3.Connection, lost: LostUrls) -> Counter[str]:
    """By their reason."""
    return Counter(
        dict(db.execute(f"SELECT reason, count(*) FROM {unasked_of_archive(db, lost)} GROUP BY 1").fetchall())
    )


def count_waiting_by_site(db: sqlite3.Connection) -> dict[str, int]:
    """GROUP BY would sort all the URLs, which a reader does in memory."""
    return Counter(site for (site,) in db.execute(f"SELECT coalesce(site, site_of(url)) FROM urls WHERE {_WAITS}"))


def sites_losing_most(db: sqlite3.Connection, limit: int) -> list[dict[str, Any]]:
    query = f"""SELECT site, sum({_IS_LOST}) AS lost, count(*) AS urls FROM urls
        WHERE site != '' AND reason IS NOT 'not_sampled' GROUP BY site HAVING lost ORDER BY lost DESC, site LIMIT ?"""
    reason = f"SELECT {_REASON} FROM urls WHERE site = ? AND {_IS_LOST} GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    rows = db.execute(query, (limit,)).fetchall()
    return [{**row, "main_reason": db.execute(reason, (row["site"],)).fetchone()[0]} for row in rows]


def count_ended_since(db: sqlite3.Connection, time: str) -> int:
    return int(db.execute("SELECT count(*) FROM urls WHERE last_attempt >= ?", (time,)).fetchone()[0])


def last_article_time(db: sqlite3.Connection) -> str | None:
    query = "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', max(last_attempt)) FROM urls WHERE status = 'success'"
    time: str | None = db.execute(query).fetchone()[0]
    return time


def standings(db: sqlite3.Connection, selected: Selected, sites: list[str] | None = None) -> Iterator[sqlite3.Row]:
    """Where each URL stands, and what its seed says of it. With `sites`, only for those."""
    ours = own_columns.selecting(db, ("outlet", "outlet_country", "seed_language", "sample_weight"), "urls")
    seeds = f"site, publish_date, themes, first_tone(tone_scores) AS tone, tone_scores, shuffle, {ours}"
    columns = f"{_STANDING} AS standing, {_REASON} AS reason, archive_checked, {seeds}"
    if sites is None:
        return selected.urls(columns)
    of_sites = f"AND coalesce(nullif(site, ''), '{UNKNOWN}') IN (SELECT value FROM json_each(:of_sites))"
    return selected.urls(columns, of_sites, of_sites=json.dumps(sites))


def count_undated(db: sqlite3.Connection) -> int:
    return int(db.execute(f"SELECT count(*) FROM urls WHERE {ISO_DATE} IS NULL").fetchone()[0])


def examples_of(selected: Selected, reason: str, limit: int) -> list[sqlite3.Row]:
    """Lost URLs from different sites, and the same ones each time."""
    columns = f"url, iif({_WAITS}, 'queued for another try', error_msg) AS error_msg, min(shuffle) AS draw"
    rest = f"AND {_REASON} = :reason AND {_STANDING} = '{Standing.LOST}' GROUP BY site ORDER BY draw LIMIT :limit"
    return list(selected.urls(columns, rest, reason=reason, limit=limit))


def count_added_by_via(db: sqlite3.Connection, run_id: int, last_older_id: int) -> Counter[str]:
    """A run's articles have new ids, but for those that came back. The ids only spare us reading the others."""
    query = """SELECT fetched_via, count(*) FROM articles
        WHERE (article_id > ? OR article_id IN (SELECT article_id FROM former_ids)) AND run_id = ? GROUP BY 1"""
    return Counter(dict(db.execute(query, (last_older_id, run_id)).fetchall()))


def count_flagged(db: sqlite3.Connection, flag: str) -> int:
    query = "SELECT count(*) FROM articles WHERE flags NOT NULL AND instr(flags, ?)"
    return int(db.execute(query, (flag,)).fetchone()[0])


def count_exclusions(selected: Selected) -> Counter[str]:
    """By the user's own words for why, which the exclusion's trigger copies."""
    return Counter(map(itemgetter(0), selected.urls("error_msg", "AND reason = 'excluded'")))
