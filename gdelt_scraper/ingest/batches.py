"""A cluster's batch of rows, on its way to a worker's own database and back."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from gdelt_scraper.ingest import door
from gdelt_scraper.items import KeptPage, Outcome, Verdict
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import articles, database, own_columns, walls
from gdelt_scraper.store.kept import pages
from gdelt_scraper.store.schema import columns_of, quoted

Rows = list[dict[str, Any]]

_TABLES_SENT_BACK = ("urls", "articles", "pages", "repeated_texts")


def lay_out(db: sqlite3.Connection, urls: Rows) -> None:
    """Into a new database. A user's own columns stay behind, and so does the record of earlier tries."""
    names = [name for name in columns_of(db, "urls") if name not in ("attempt_count", "visits", "reason")]
    insert = f"INSERT INTO urls ({', '.join(map(quoted, names))}) VALUES ({', '.join('?' * len(names))})"
    with database.transaction(db):
        db.executemany(insert, ([row[name] for name in names] for row in map(own_columns.our_cells, urls)))


def gather(db: sqlite3.Connection) -> dict[str, Rows]:
    return {table: list(map(dict, db.execute(f"SELECT * FROM {table}"))) for table in _TABLES_SENT_BACK}


def take_in(db: sqlite3.Connection, tables: Mapping[str, Rows], run_id: int) -> None:
    """A worker knew only its batch, so each outcome is recorded again with the whole corpus in view."""
    for row in tables["repeated_texts"]:
        door.learn_wall(db, walls.Wall(**row))
    door.record_all(db, list(_outcomes(tables)), run_id)


def _outcomes(tables: Mapping[str, Rows]) -> Iterator[Outcome]:
    """The articles come first, in the order in which they were stored."""
    rows, kept = {row["url"]: row for row in tables["urls"]}, defaultdict(list)
    for page in tables["pages"]:
        kept[page["url"]].append(KeptPage(page["file"], page["offset"], page["length"]))

    def outcome(row: dict[str, Any], verdict: Verdict, pointer: str | None = None) -> Outcome:
        url, visits = row["url"], json.loads(row["visits"] or "[]")
        its_pages = pages.from_cell(pointer)
        return Outcome(url, verdict, row["attempt_count"], kept[url], visits=visits, article_pages=its_pages)

    for article in tables["articles"]:
        row = rows[article["url"]]
        yield outcome(row, articles.as_extracted(article, row["extractor"]), article["kept_pages"])
    for row in rows.values():
        if row["reason"]:
            yield outcome(row, Failure(Reason(row["reason"]), row["error_msg"], row["http_status"], row["final_url"]))
