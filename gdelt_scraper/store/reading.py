"""Reads and annotates a corpus's articles."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from gdelt_scraper.store.database import transaction

_BATCH_SIZE = 500


@dataclass(frozen=True)
class Selection:
    since: str | None = None
    until: str | None = None
    sites: Sequence[str] = ()
    languages: Sequence[str] = ()
    one_per_story: bool = False


def select_articles(db: sqlite3.Connection, columns: Sequence[str], selection: Selection) -> Iterator[sqlite3.Row]:
    # Dates are compared as text, as far as the less exact one goes: date() would shift them to UTC.
    conditions = {
        "since": "substr(publish_date, 1, length(:since)) >= substr(:since, 1, length(publish_date))",
        "until": "substr(publish_date, 1, length(:until)) <= substr(:until, 1, length(publish_date))",
        "sites": "site IN (SELECT value FROM json_each(:sites))",
        "languages": "language IN (SELECT value FROM json_each(:languages))",
    }
    where = " AND ".join(sql for name, sql in conditions.items() if getattr(selection, name)) or "true"
    if selection.one_per_story:
        where = f"""article_id IN (SELECT article_id FROM (
            SELECT article_id, row_number() OVER (
                PARTITION BY coalesce(story_id, -article_id) ORDER BY publish_date IS NULL, publish_date, article_id
            ) AS place FROM articles WHERE {where}) WHERE place = 1)"""
    values = {name: json.dumps(list(getattr(selection, name))) for name in ("sites", "languages")}
    query = f"SELECT {', '.join(columns)} FROM articles WHERE {where} ORDER BY article_id"
    return db.execute(query, {"since": selection.since, "until": selection.until, **values})


def count_articles(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM articles").fetchone()[0])


def count_without_story(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM articles WHERE story_id IS NULL").fetchone()[0])


def last_article_id(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(article_id), 0) FROM articles").fetchone()[0])


def article_at(db: sqlite3.Connection, url: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute("SELECT * FROM articles WHERE url = ?", (url,)).fetchone()
    return row


def text_of(db: sqlite3.Connection, article_id: int) -> str:
    """Empty if a running crawl has removed the article."""
    row = db.execute("SELECT full_text FROM articles WHERE article_id = ?", (article_id,)).fetchone()
    return row[0] if row else ""


def set_story_ids(db: sqlite3.Connection, story_and_article_ids: Iterable[tuple[int, int]]) -> None:
    """In short transactions, so that a running crawl can write between them."""
    pairs = iter(story_and_article_ids)
    while batch := list(islice(pairs, _BATCH_SIZE)):
        with transaction(db):
            db.executemany("UPDATE articles SET story_id = ? WHERE article_id = ?", batch)


def most_copied(db: sqlite3.Connection, limit: int) -> list[sqlite3.Row]:
    query = """SELECT story_id, count(*) AS copies, count(DISTINCT site) AS sites, min(article_id), headline, url
        FROM articles WHERE story_id NOT NULL GROUP BY story_id HAVING copies > 1 ORDER BY copies DESC, 1 LIMIT ?"""
    return db.execute(query, (limit,)).fetchall()
