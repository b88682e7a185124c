"""Records how each URL ended. An article and its URL's status always change together."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from gdelt_scraper.items import Article, Outcome, Verdict, utc_now
from gdelt_scraper.outcomes import Failure, Reason, Status, Via
from gdelt_scraper.store.database import first_tone
from gdelt_scraper.urls import site_of

REPEATED_AT_PATHS = 5

EXTRACTED_COLUMNS = (
    *("full_text", "headline", "authors", "publish_date", "date_source"),
    *("language", "word_count", "text_hash", "has_markup"),
)
_COLUMNS = (
    *EXTRACTED_COLUMNS,
    *("url", "final_url", "source", "site", "seen_at", "gdelt_themes", "gdelt_tone", "tone"),
    *("fetched_via", "captured_at"),
)


def record(db: sqlite3.Connection, outcome: Outcome, run_id: int | None) -> Verdict:
    """Returns what was recorded: the article with its id, or a failure."""
    url, verdict, now = outcome.url, outcome.verdict, utc_now()
    rows = ((url, page.file, page.offset, page.length) for page in outcome.kept)
    db.executemany("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?)", rows)
    asked_archive = outcome.archive_lacks_it or (isinstance(verdict, Article) and verdict.fetched_via == Via.ARCHIVE)
    db.execute(
        """UPDATE urls SET attempt_count = coalesce(attempt_count, 0) + ?, last_attempt = ?,
            archive_checked = iif(?, ?, archive_checked) WHERE url = ?""",
        (outcome.attempts, now, asked_archive, now, url),
    )
    if isinstance(verdict, Article):
        return add_article(db, verdict, run_id)
    if not outcome.archive_lacks_it:
        fail(db, url, verdict)
    return verdict


def fail(db: sqlite3.Connection, url: str, failure: Failure) -> None:
    db.execute(
        """UPDATE urls SET status = ?, reason = ?, error_msg = ?, http_status = ?, final_url = ?, extractor = NULL
        WHERE url = ?""",
        (failure.reason.status, failure.reason, failure.evidence, failure.http_status, failure.final_url, url),
    )


def with_seed(db: sqlite3.Connection, article: Article) -> Article:
    """The article, completed from its row in `urls`."""
    seed = db.execute("SELECT * FROM urls WHERE url = ?", (article.url,)).fetchone()
    return replace(
        article,
        source=seed["source"],
        site=seed["site"],
        publish_date=article.publish_date or seed["publish_date"],
        date_source="page" if article.publish_date else "seed" if seed["publish_date"] else None,
        seen_at=seed["publish_date"],
        gdelt_themes=seed["themes"],
        gdelt_tone=seed["tone_scores"],
        tone=first_tone(seed["tone_scores"]),
    )


def cells(article: Article, columns: Iterable[str]) -> list[object]:
    authors = json.dumps(article.authors, ensure_ascii=False)
    return [authors if column == "authors" else getattr(article, column) for column in columns]


def add_article(db: sqlite3.Connection, article: Article, run_id: int | None, spare_ids_up_to: int = 0) -> Verdict:
    if not db.execute("SELECT 1 FROM urls WHERE url = ?", (article.url,)).fetchone():
        return Failure(Reason.INTERNAL_ERROR, "its row in urls was deleted during the crawl")
    if repeated := _reject_if_repeated(db, article, spare_ids_up_to):
        return repeated
    stored = with_seed(db, article)
    # A URL that its user set back to pending has an article already, whose id must stay.
    stored.article_id = update_article(db, stored, _COLUMNS)
    if stored.article_id is None:
        insert = f"INSERT INTO articles ({', '.join(_COLUMNS)}, run_id) VALUES ({'?, ' * len(_COLUMNS)}?)"
        stored.article_id = db.execute(insert, (*cells(stored, _COLUMNS), run_id)).lastrowid
    return stored


def update_article(db: sqlite3.Connection, article: Article, columns: tuple[str, ...]) -> int | None:
    """Marks the URL a success and rewrites its article, if it has one. Returns that article's id."""
    db.execute(
        """UPDATE urls SET status = ?, extractor = ?, final_url = ?, http_status = 200, reason = NULL,
            error_msg = NULL WHERE url = ?""",
        (Status.SUCCESS, article.extractor, article.final_url, article.url),
    )
    row = db.execute("SELECT article_id FROM articles WHERE url = ?", (article.url,)).fetchone()
    if row:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        update = f"UPDATE articles SET {assignments}, extraction_ts = datetime('now') WHERE article_id = ?"
        db.execute(update, (*cells(article, columns), row[0]))
    return row[0] if row else None


def remove_article(db: sqlite3.Connection, url: str, failure: Failure) -> None:
    db.execute("DELETE FROM articles WHERE url = ?", (url,))
    fail(db, url, failure)


def is_known_wall(db: sqlite3.Connection, article: Article) -> bool:
    query = "SELECT 1 FROM repeated_texts WHERE site = ? AND text_hash = ?"
    key = (site_of(article.final_url), article.text_hash)
    return not article.has_markup and db.execute(query, key).fetchone() is not None


def repeated_text(final_url: str) -> Failure:
    evidence = f"the same text at {REPEATED_AT_PATHS} or more paths of {site_of(final_url)}, with no article markup"
    return Failure(Reason.REPEATED_TEXT, evidence, 200, final_url)


def _reject_if_repeated(db: sqlite3.Connection, article: Article, spare_ids_up_to: int) -> Failure | None:
    """Finds walls that no word list knows, and removes their earlier copies too."""
    if article.has_markup:
        return None
    site = site_of(article.final_url)
    query = "SELECT article_id, url, final_url FROM articles WHERE text_hash = ? AND NOT has_markup"
    copies = [row for row in db.execute(query, (article.text_hash,)) if site_of(row["final_url"]) == site]
    paths = {urlsplit(url).path.rstrip("/") for url in (article.final_url, *(row["final_url"] for row in copies))}
    if len(paths) < REPEATED_AT_PATHS and not is_known_wall(db, article):
        return None
    db.execute("INSERT OR IGNORE INTO repeated_texts VALUES (?, ?)", (site, article.text_hash))
    for article_id, url, final_url in copies:
        if article_id > spare_ids_up_to:
            remove_article(db, url, repeated_text(final_url))
    failure = repeated_text(article.final_url)
    if article.fetched_via != Via.ARCHIVE:  # there the site's own reason stays
        remove_article(db, article.url, failure)
    return failure
