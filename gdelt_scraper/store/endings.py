"""Writes in `urls` what was tried for a URL, and how it ended."""

import json
import sqlite3

from gdelt_scraper.items import Article, Outcome, utc_now
from gdelt_scraper.outcomes import Failure, Via
from gdelt_scraper.store import own_columns

_MOST_VISITS_KEPT = 30
HAS_ARTICLE = "EXISTS (SELECT 1 FROM articles WHERE articles.url = urls.url)"
_SUCCESS = "status = 'success', reason = NULL, former_reason = NULL, http_status = 200"
_BACK_TO_SUCCESS = f"{_SUCCESS}, final_url = (SELECT final_url FROM articles WHERE articles.url = urls.url)"


def note_visits(db: sqlite3.Connection, row: sqlite3.Row, outcome: Outcome) -> None:
    now, verdict = utc_now(), outcome.verdict
    asked_archive = outcome.archive_lacks_it or (isinstance(verdict, Article) and verdict.fetched_via == Via.ARCHIVE)
    visits = [*json.loads(row["visits"] or "[]"), *({"at": now, **visit} for visit in outcome.visits)]
    latest = json.dumps(visits[-_MOST_VISITS_KEPT:], separators=(",", ":")) if visits else None
    db.execute(
        """UPDATE urls SET attempt_count = coalesce(attempt_count, 0) + ?, last_attempt = ?, visits = ?,
            archive_checked = iif(?, ?, archive_checked) WHERE url = ?""",
        (outcome.attempts, now, latest, asked_archive, now, outcome.url),
    )


def succeed(db: sqlite3.Connection, article: Article) -> None:
    update = f"UPDATE urls SET {_SUCCESS}, extractor = ?, final_url = ?, error_msg = NULL WHERE url = ?"
    db.execute(update, (article.extractor, article.final_url, article.url))


def fail(db: sqlite3.Connection, url: str, failure: Failure) -> None:
    """A URL that has an article from an earlier visit keeps it, and is a success again."""
    note = f"the earlier text is kept, since a later visit failed: {failure.reason} ({failure.evidence})"
    keep = f"UPDATE urls SET {_BACK_TO_SUCCESS}, error_msg = ? WHERE url = ? AND {HAS_ARTICLE}"
    if db.execute(keep, (note, url)).rowcount:
        return
    db.execute(
        """UPDATE urls SET status = ?, reason = ?, error_msg = ?, http_status = ?, final_url = ?, extractor = NULL
        WHERE url = ?""",
        (failure.reason.status, failure.reason, failure.evidence, failure.http_status, failure.final_url, url),
    )


def fail_if_ended(db: sqlite3.Connection, url: str, failure: Failure) -> None:
    """A URL that waits for another visit still gets it."""
    if db.execute("SELECT 1 FROM urls WHERE url = ? AND status = 'success'", (url,)).fetchone():
        fail(db, url, failure)


def reconcile(db: sqlite3.Connection) -> None:
    """Makes the two tables agree where a user's edit or the first release left them at odds. No text is lost."""
    db.execute(f"""UPDATE urls SET {_BACK_TO_SUCCESS}, error_msg = NULL
        WHERE status IN ('failed', 'skipped') AND {HAS_ARTICLE}""")
    copied = ", ".join(own_columns.name_in(db, "urls", name) for name in own_columns.SEED_COLUMNS)
    db.execute(f"""
        INSERT INTO urls (url, source, site, shuffle, publish_date, themes, tone_scores, status, http_status, final_url,
            {copied})
        SELECT url, coalesce(source, ''), site_of(url), stable_hash(url), seen_at, gdelt_themes, gdelt_tone,
            'success', 200, final_url, {own_columns.selecting(db, own_columns.SEED_COLUMNS)}
        FROM articles WHERE article_id IN (SELECT article_id FROM articles WHERE url NOT IN (SELECT url FROM urls))""")
    db.execute(f"""UPDATE urls SET status = 'pending', extractor = NULL, error_msg = NULL, http_status = NULL,
        final_url = NULL WHERE status = 'success' AND NOT {HAS_ARTICLE}""")
