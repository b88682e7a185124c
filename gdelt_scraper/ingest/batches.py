"""A batch's rows, on their way between the user's database and a task's own."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from gdelt_scraper.ingest import merge
from gdelt_scraper.items import Article
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import articles, database
from gdelt_scraper.store.schema import columns_of, quoted

Rows = list[dict[str, Any]]

_HARVESTED = ("urls", "articles", "pages", "repeated_texts")


def lay_out(db: sqlite3.Connection, tables: Mapping[str, Rows]) -> None:
    """Into a new database. A user's own columns stay behind."""
    with database.transaction(db):
        for table, rows in tables.items():
            names = columns_of(db, table)
            insert = f"INSERT INTO {table} ({', '.join(map(quoted, names))}) VALUES ({', '.join('?' * len(names))})"
            db.executemany(insert, ([row[name] for name in names] for row in rows))


def gather(db: sqlite3.Connection) -> dict[str, Rows]:
    return {table: list(map(dict, db.execute(f"SELECT * FROM {table}"))) for table in _HARVESTED}


def take_in(db: sqlite3.Connection, tables: Mapping[str, Rows], pages_folder: Path, run_id: int) -> None:
    """A task knew only its batch. So after the merge, what depends on the rest of the corpus is judged here."""
    urls = {row["url"]: row for row in tables["urls"]}
    refetched = _with_article(db, urls)
    with closing(database.in_memory()) as batch:
        lay_out(batch, tables)
        merge.merge_outcomes(db, batch, pages_folder, run_id)

    for wall in tables["repeated_texts"]:
        articles.learn_wall(db, wall["site"], wall["text_hash"])
    for row in tables["articles"]:
        may_be_wall = not row["has_markup"]
        if may_be_wall or row["url"] in refetched:
            articles.add_article(db, _as_article(row, urls[row["url"]]["extractor"]), run_id)
    for url in refetched:
        if reason := urls[url]["reason"]:
            articles.fail(db, url, Failure(Reason(reason), urls[url]["error_msg"]))


def _with_article(db: sqlite3.Connection, urls: Iterable[str]) -> set[str]:
    return {url for url in urls if db.execute("SELECT 1 FROM articles WHERE url = ?", (url,)).fetchone()}


def _as_article(row: dict[str, Any], extractor: str) -> Article:
    """As extraction gave it."""
    page_date = row["publish_date"] if row["date_source"] == "page" else None
    cells: dict[str, Any] = row | {
        "authors": json.loads(row["authors"]),
        "extractor": extractor,
        "publish_date": page_date,
    }
    return Article(**{field.name: cells[field.name] for field in fields(Article)})
