"""Records how each URL ended. An article and its URL's status always change together."""

import json
import logging
import sqlite3
from collections.abc import Iterable
from dataclasses import replace

from gdelt_scraper.items import Article, Outcome, Verdict, utc_now
from gdelt_scraper.outcomes import Failure, Reason, Status, Via
from gdelt_scraper.store import exclusions, flags, walls
from gdelt_scraper.store.database import first_tone, is_store_fault, savepoint
from gdelt_scraper.urls import correlation_id

logger = logging.getLogger(__name__)

EXTRACTED_COLUMNS = (
    *("full_text", "headline", "authors", "publish_date", "date_source"),
    *("language", "word_count", "text_hash", "has_markup", "flags"),
)
_COLUMNS = (
    *EXTRACTED_COLUMNS,
    *("url", "final_url", "source", "site", "seen_at", "gdelt_themes", "gdelt_tone", "tone"),
    *("fetched_via", "captured_at"),
)
_REPLACED_COLUMNS = (*_COLUMNS, "extraction_ts")

_MOST_VISITS_KEPT = 30
_HAS_ARTICLE = "EXISTS (SELECT 1 FROM articles WHERE articles.url = urls.url)"
_BACK_TO_SUCCESS = """status = 'success', reason = NULL, http_status = 200,
    final_url = (SELECT final_url FROM articles WHERE articles.url = urls.url)"""


def record(db: sqlite3.Connection, outcome: Outcome, run_id: int | None) -> Verdict:
    """Returns the article with its id, or the failure. An outcome that cannot be stored is an internal error."""
    try:
        with savepoint(db):
            return _record(db, outcome, run_id)
    except Exception as error:
        if is_store_fault(error) or not db.in_transaction:
            raise
        failure = unstorable(error)
        logger.error("[%s] %s: %s", correlation_id(outcome.url), outcome.url, failure.evidence)
        logger.debug("Where it went wrong:", exc_info=error)
        return _record(db, replace(outcome, verdict=failure, archive_lacks_it=False), run_id)


def unstorable(error: Exception) -> Failure:
    # In ASCII, since the message may quote the very character that could not be stored.
    return Failure(Reason.INTERNAL_ERROR, f"it could not be stored: {type(error).__name__} {str(error)!a:.400}")


def _record(db: sqlite3.Connection, outcome: Outcome, run_id: int | None) -> Verdict:
    url, verdict, now = outcome.url, outcome.verdict, utc_now()
    rows = ((url, page.file, page.offset, page.length) for page in outcome.kept)
    db.executemany("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?)", rows)
    asked_archive = outcome.archive_lacks_it or (isinstance(verdict, Article) and verdict.fetched_via == Via.ARCHIVE)
    db.execute(
        """UPDATE urls SET attempt_count = coalesce(attempt_count, 0) + ?, last_attempt = ?,
            archive_checked = iif(?, ?, archive_checked) WHERE url = ?""",
        (outcome.attempts, now, asked_archive, now, url),
    )
    _note_visits(db, url, [{"at": now, **visit} for visit in outcome.visits])
    if isinstance(verdict, Article):
        return add_article(db, verdict, run_id)
    if not outcome.archive_lacks_it:
        fail(db, url, verdict)
    return verdict


def _note_visits(db: sqlite3.Connection, url: str, visits: list[dict[str, str]]) -> None:
    if visits and (row := db.execute("SELECT visits FROM urls WHERE url = ?", (url,)).fetchone()):
        latest = [*json.loads(row["visits"] or "[]"), *visits][-_MOST_VISITS_KEPT:]
        db.execute("UPDATE urls SET visits = ? WHERE url = ?", (json.dumps(latest, separators=(",", ":")), url))


def fail(db: sqlite3.Connection, url: str, failure: Failure) -> None:
    """A URL that has an article from an earlier visit keeps it, and is a success again."""
    note = f"the earlier text is kept, since a later visit failed: {failure.reason} ({failure.evidence})"
    keep = f"UPDATE urls SET {_BACK_TO_SUCCESS}, error_msg = ? WHERE url = ? AND {_HAS_ARTICLE}"
    if db.execute(keep, (note, url)).rowcount:
        return
    db.execute(
        """UPDATE urls SET status = ?, reason = ?, error_msg = ?, http_status = ?, final_url = ?, extractor = NULL
        WHERE url = ?""",
        (failure.reason.status, failure.reason, failure.evidence, failure.http_status, failure.final_url, url),
    )


def reconcile(db: sqlite3.Connection) -> None:
    """Makes the two tables agree where a user's edit or the first release left them at odds. No text is lost."""
    db.execute(f"""UPDATE urls SET {_BACK_TO_SUCCESS}, error_msg = NULL
        WHERE status IN ('failed', 'skipped') AND {_HAS_ARTICLE}""")
    db.execute("""
        INSERT INTO urls (url, source, site, shuffle, publish_date, themes, tone_scores, status, http_status, final_url)
        SELECT url, coalesce(source, ''), site_of(url), stable_hash(url), seen_at, gdelt_themes, gdelt_tone,
            'success', 200, final_url
        FROM articles WHERE article_id IN (SELECT article_id FROM articles WHERE url NOT IN (SELECT url FROM urls))""")
    db.execute(f"""UPDATE urls SET status = 'pending', extractor = NULL, error_msg = NULL, http_status = NULL,
        final_url = NULL WHERE status = 'success' AND NOT {_HAS_ARTICLE}""")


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
        flags=flags.flags_of(
            *(article.headline, article.word_count, article.publish_date),
            *(article.url, seed["title"], seed["tone_scores"], seed["publish_date"]),
        ),
    )


def cells(article: Article, columns: Iterable[str]) -> list[object]:
    authors = json.dumps(article.authors, ensure_ascii=False)
    return [authors if column == "authors" else getattr(article, column) for column in columns]


def add_article(db: sqlite3.Connection, article: Article, run_id: int | None, spare_ids_up_to: int = 0) -> Verdict:
    if not db.execute("SELECT 1 FROM urls WHERE url = ?", (article.url,)).fetchone():
        return Failure(Reason.INTERNAL_ERROR, "its row in urls was deleted during the crawl")
    if excluded := exclusions.failure_of(db, article.url):
        return excluded
    if repeated := _reject_if_repeated(db, article, spare_ids_up_to):
        return repeated
    stored = with_seed(db, article)
    if not stored.has_markup:
        _keep_former_text(db, stored)
    # A URL that its user set back to pending has an article already, whose id must stay.
    stored.article_id = update_article(db, stored, _COLUMNS)
    if stored.article_id is None:
        insert = f"""INSERT INTO articles ({", ".join(_COLUMNS)}, run_id, article_id)
            VALUES ({"?, " * len(_COLUMNS)}?, ({exclusions.FORMER_ID}))"""
        stored.article_id = db.execute(insert, (*cells(stored, _COLUMNS), run_id, stored.url)).lastrowid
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
    """A URL that waits for another visit still gets it."""
    db.execute("DELETE FROM articles WHERE url = ?", (url,))
    if _has_succeeded(db, url):
        fail(db, url, failure)


def _reject_if_repeated(db: sqlite3.Connection, article: Article, spare_ids_up_to: int) -> Failure | None:
    """If the article is a wall, its earlier copies go too."""
    copies = walls.unmask(db, article)
    if copies is None:
        return None
    for article_id, url, final_url in copies:
        if article_id > spare_ids_up_to:
            _take_wall_back(db, url, walls.failure_at(final_url))
    failure = walls.failure_at(article.final_url)
    if article.fetched_via != Via.ARCHIVE:  # there the site's own reason stays
        fail(db, article.url, failure)
    return failure


def learn_wall(db: sqlite3.Connection, site: str, text_hash: str) -> None:
    """For a wall that was found elsewhere. Its copies here go."""
    walls.remember(db, site, text_hash)
    for _, url, final_url in walls.copies_of(db, site, text_hash):
        _take_wall_back(db, url, walls.failure_at(final_url))


def _keep_former_text(db: sqlite3.Connection, article: Article) -> None:
    """The text that is about to replace it may yet turn out to be a wall."""
    query = f"SELECT {', '.join(_REPLACED_COLUMNS)} FROM articles WHERE url = ? AND text_hash IS NOT ?"
    if former := db.execute(query, (article.url, article.text_hash)).fetchone():
        insert = "INSERT INTO former_texts SELECT url, extractor, ? FROM urls WHERE url = ?"
        db.execute(insert, (json.dumps(dict(former), ensure_ascii=False), article.url))


def _take_wall_back(db: sqlite3.Connection, url: str, failure: Failure) -> None:
    """Brings back the text that the wall replaced, or else removes the article."""
    query = """SELECT rowid, extractor, cells FROM former_texts WHERE url = ? AND NOT EXISTS (
            SELECT 1 FROM repeated_texts WHERE NOT json_extract(cells, '$.has_markup')
                AND site = site_of(coalesce(json_extract(cells, '$.final_url'), url))
                AND text_hash = json_extract(cells, '$.text_hash'))
        ORDER BY rowid DESC"""
    former = db.execute(query, (url,)).fetchone()
    if not former:
        remove_article(db, url, failure)
        return
    values = json.loads(former["cells"])
    assignments = ", ".join(f"{column} = :{column}" for column in _REPLACED_COLUMNS if column in values)
    db.execute(f"UPDATE articles SET {assignments} WHERE url = :url", values)
    flags.refresh(db, [url])
    db.execute("DELETE FROM former_texts WHERE rowid = ?", (former["rowid"],))
    db.execute("UPDATE urls SET extractor = ? WHERE url = ?", (former["extractor"], url))
    if _has_succeeded(db, url):
        fail(db, url, failure)


def _has_succeeded(db: sqlite3.Connection, url: str) -> bool:
    return db.execute("SELECT 1 FROM urls WHERE url = ? AND status = 'success'", (url,)).fetchone() is not None
