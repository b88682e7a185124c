"""What GDELT's Web NGrams answered for each lost URL, and the articles that came from them."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace

from gdelt_scraper.items import NgramsAnswer, utc_now
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.sources.ngrams.quarters import FIRST
from gdelt_scraper.store.lost import LostUrls
from gdelt_scraper.store.own_columns import name_in

ABSENT, REFUSED, REBUILT = "absent", "refused", "rebuilt"
# The URLs whose article is a rebuilt text. The answers come first, which spares reading every article.
REBUILT_URLS = f"""SELECT url FROM ngram_answers CROSS JOIN articles USING (url)
    WHERE answer = '{REBUILT}' AND fetched_via = '{Via.NGRAMS}'"""

# The verdict also counts if its URL waits for another visit or was excluded, or if it was on the archive's capture.
_SITES_WITH_A_PAYWALL = """SELECT site_of(url), site_of(coalesce(final_url, url)) FROM urls
        WHERE status = 'skipped' AND reason = 'paywall' OR status = 'pending' AND former_reason = 'paywall'
            OR status = 'failed' AND instr(visits, ', paywall (')
    UNION SELECT site_of(url), site_of(coalesce(json_extract(former, '$.url.final_url'), url)) FROM exclusions
        WHERE json_extract(former, '$.url.reason') = 'paywall'"""


def as_lost(db: sqlite3.Connection) -> str:
    """A table of the URLs whose article is a rebuilt text, with their rows as their sites left them."""
    sample = ", ".join(name_in(db, "urls", name) for name in ("sample_group", "sample_weight"))
    return f"""(SELECT url, site, shuffle, publish_date, visits, archive_checked, {sample}, 'failed' AS status,
            answers.reason, answers.error_msg, answers.http_status, answers.final_url
        FROM ngram_answers AS answers CROSS JOIN urls USING (url)
        WHERE answer = '{REBUILT}' AND urls.status = 'success' AND urls.extractor = '{Via.NGRAMS}' GROUP BY url)"""


def lost_urls(db: sqlite3.Connection, lost: LostUrls) -> Iterator[sqlite3.Row]:
    """In the order of a fair sample."""
    query = f"""SELECT url, site, publish_date, title, (SELECT group_concat(quarter) FROM ngram_answers
            WHERE url = urls.url AND answer = '{ABSENT}') AS absent_from
        FROM urls WHERE {_may_be_taken(db, lost)}
            AND url NOT IN (SELECT url FROM ngram_answers WHERE answer = '{REFUSED}')
        ORDER BY shuffle"""
    return db.execute(query)


def is_worth_asking(db: sqlite3.Connection, lost: LostUrls, url: str | None = None) -> bool:
    """Whether this URL, or any, is lost, has a time that the files cover, and has never been looked for."""
    unasked = f"""SELECT 1 FROM urls WHERE {"url = :url" if url else "status = 'failed'"}
        AND publish_date >= '{FIRST:%Y}' AND publish_date LIKE '%:%' AND url NOT IN (SELECT url FROM ngram_answers)"""

    def has(condition: str) -> bool:
        return db.execute(f"{unasked} AND {condition}", {"url": url}).fetchone() is not None

    # The first is quicker, and often settles it.
    return has(lost.as_sql(db)) and has(_may_be_taken(db, lost))


def _may_be_taken(db: sqlite3.Connection, lost: LostUrls) -> str:
    """A condition on `urls`. GDELT may have been shown what a site keeps from us, so sites with paywalls are out."""
    paywalled = lost.paywalled.union(*db.execute(_SITES_WITH_A_PAYWALL))
    return replace(lost, paywalled=paywalled, spares_paywalled_sites=True).as_sql(db)


def fetched_urls(db: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    """Those whose text we read from a page, each with its seed's date."""
    query = f"SELECT url, publish_date FROM urls WHERE status = 'success' AND url NOT IN ({REBUILT_URLS})"
    return db.execute(f"{query} ORDER BY shuffle")


def remember(db: sqlite3.Connection, url: str, answer: NgramsAnswer) -> None:
    """Call it while the URL still has its site's own reason, which is kept with the answer."""
    db.execute(
        """INSERT OR REPLACE INTO ngram_answers
        SELECT url, ?, ?, ?, ?, reason, error_msg, http_status, final_url FROM urls WHERE url = ?""",
        (*answer, utc_now(), url),
    )


def refuse(db: sqlite3.Connection, url: str, failure: Failure) -> None:
    """For a text that was rebuilt, and that the door did not let in or has put out again."""
    update = f"UPDATE ngram_answers SET answer = '{REFUSED}', evidence = ? WHERE url = ? AND answer = '{REBUILT}'"
    db.execute(update, (failure.evidence, url))


def sites_own_failure(db: sqlite3.Connection, url: str) -> Failure | None:
    """Only for a URL whose article is a rebuilt text."""
    query = f"""SELECT reason, error_msg, http_status, final_url FROM ngram_answers
        WHERE url = :url AND answer = '{REBUILT}' AND reason NOT NULL
            AND (SELECT fetched_via FROM articles WHERE url = :url) = '{Via.NGRAMS}'"""
    row = db.execute(query, {"url": url}).fetchone()
    return Failure(Reason(row[0]), *row[1:]) if row else None


def last_answer(db: sqlite3.Connection, url: str) -> sqlite3.Row | None:
    query = f"SELECT * FROM ngram_answers WHERE url = ? ORDER BY answer = '{ABSENT}', asked_at DESC"
    row: sqlite3.Row | None = db.execute(query, (url,)).fetchone()
    return row
