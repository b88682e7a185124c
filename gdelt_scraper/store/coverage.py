"""Counts of what was kept and what was lost."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gdelt_scraper.store.queue import LOST


def count_by_status(db: sqlite3.Connection) -> Counter[str]:
    return Counter(dict(db.execute("SELECT status, count(*) FROM urls GROUP BY status").fetchall()))


def count_by_reason(db: sqlite3.Connection) -> Counter[str]:
    """An adopted database's failures have no reason."""
    query = "SELECT coalesce(reason, 'unknown'), count(*) FROM urls WHERE status IN ('failed', 'skipped') GROUP BY 1"
    return Counter(dict(db.execute(query).fetchall()))


def count_unasked_of_archive(db: sqlite3.Connection) -> int:
    return int(db.execute(f"SELECT count(*) FROM {LOST}").fetchone()[0])


def count_waiting_by_site(db: sqlite3.Connection) -> dict[str, int]:
    query = (
        "SELECT coalesce(site, site_of(url)), count(*) FROM urls WHERE status IN ('pending', 'processing') GROUP BY 1"
    )
    return dict(db.execute(query).fetchall())


def sites_losing_most(db: sqlite3.Connection, limit: int) -> list[dict[str, Any]]:
    query = """SELECT site, sum(status IN ('failed', 'skipped')) AS lost, count(*) AS urls FROM urls
        WHERE site != '' GROUP BY site HAVING lost ORDER BY lost DESC, site LIMIT ?"""
    reason = """SELECT coalesce(reason, 'unknown') FROM urls WHERE site = ? AND status IN ('failed', 'skipped')
        GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"""
    rows = db.execute(query, (limit,)).fetchall()
    return [{**row, "main_reason": db.execute(reason, (row["site"],)).fetchone()[0]} for row in rows]


def count_ended_since(db: sqlite3.Connection, time: str) -> int:
    return int(db.execute("SELECT count(*) FROM urls WHERE last_attempt >= ?", (time,)).fetchone()[0])


def last_article_time(db: sqlite3.Connection) -> str | None:
    query = "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', max(last_attempt)) FROM urls WHERE status = 'success'"
    time: str | None = db.execute(query).fetchone()[0]
    return time


def ended_urls(db: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    """Whether each was kept, and its site, date, themes and tone."""
    return db.execute("""SELECT status = 'success', site, publish_date, themes, first_tone(tone_scores)
        FROM urls WHERE status IN ('success', 'failed', 'skipped')""")


def examples_of(db: sqlite3.Connection, reason: str, limit: int) -> list[sqlite3.Row]:
    """From different sites, and the same ones each time."""
    query = """SELECT url, error_msg, min(shuffle) AS draw FROM urls
        WHERE status IN ('failed', 'skipped') AND coalesce(reason, 'unknown') = ? GROUP BY site ORDER BY draw LIMIT ?"""
    return db.execute(query, (reason, limit)).fetchall()


def sample_of_articles(db: sqlite3.Connection, limit: int) -> list[sqlite3.Row]:
    query = """SELECT headline, url, site, publish_date, word_count FROM articles
        WHERE url IN (SELECT url FROM urls WHERE status = 'success' ORDER BY shuffle LIMIT ?) ORDER BY publish_date"""
    return db.execute(query, (limit,)).fetchall()


def count_added_by_via(db: sqlite3.Connection, run_id: int, last_older_id: int) -> Counter[str]:
    """A run's articles have new ids, but for those that came back. The ids only spare us reading the others."""
    query = """SELECT fetched_via, count(*) FROM articles
        WHERE (article_id > ? OR article_id IN (SELECT article_id FROM former_ids)) AND run_id = ? GROUP BY 1"""
    return Counter(dict(db.execute(query, (last_older_id, run_id)).fetchall()))


def count_by_flags(db: sqlite3.Connection) -> Counter[str]:
    """By the whole cell, which may hold several."""
    return Counter(dict(db.execute("SELECT flags, count(*) FROM articles WHERE flags NOT NULL GROUP BY 1").fetchall()))


def flagged_examples(db: sqlite3.Connection, flag: str, limit: int) -> list[sqlite3.Row]:
    query = """SELECT url, headline, title, word_count, tone_scores, articles.publish_date, urls.publish_date AS seen_at
        FROM articles JOIN urls USING (url) WHERE instr(flags, ?) ORDER BY shuffle LIMIT ?"""
    return db.execute(query, (flag, limit)).fetchall()


def count_exclusions(db: sqlite3.Connection) -> Counter[str]:
    return Counter(dict(db.execute("SELECT why, count(*) FROM exclusions GROUP BY 1").fetchall()))
