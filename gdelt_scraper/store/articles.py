"""Plain writes to the `articles` table. The rules for when to make them are in `ingest/door.py`."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from gdelt_scraper.items import Article, KeptPage
from gdelt_scraper.store.kept import pages
from gdelt_scraper.store.own_columns import DECLARED_COLUMNS, name_in, our_cells, stored_name

# The id that a URL's article had before it was removed. NULL makes SQLite give a new one.
FORMER_ID = "SELECT article_id FROM former_ids WHERE url = ? AND article_id NOT IN (SELECT article_id FROM articles)"
# What an article takes from its page.
EXTRACTED_COLUMNS = (
    *("full_text", "headline", "authors", "publish_date", "date_source"),
    *("language", "word_count", "text_hash", "has_markup", "flags"),
    *DECLARED_COLUMNS,
)
_FIELDS = [field.name for field in fields(Article)]
_ITEM_COLUMNS = [name for name in _FIELDS if name not in ("article_id", "extractor")]
COLUMNS = [*_ITEM_COLUMNS, "kept_pages"]
_INSERT = f"""INSERT INTO articles ({{}}, run_id, article_id)
    VALUES ({"?, " * len(COLUMNS)}?, ({FORMER_ID}))"""


def write(db: sqlite3.Connection, article: Article, its_pages: Sequence[KeptPage], run_id: int | None) -> int | None:
    """Adds the article, or changes the one that its URL has. Returns its id."""
    cells = {name: getattr(article, name) for name in _ITEM_COLUMNS}
    cells |= {"authors": json.dumps(article.authors, ensure_ascii=False), "kept_pages": pages.as_cell(its_pages)}
    cells["tags"] = json.dumps(article.tags, ensure_ascii=False) if article.tags else None
    found = db.execute("SELECT * FROM articles WHERE url = ?", (article.url,))
    if not (row := found.fetchone()):
        columns = {column[0] for column in found.description}
        insert = _INSERT.format(", ".join(stored_name(name, columns) for name in cells))
        return db.execute(insert, (*cells.values(), run_id, article.url)).lastrowid
    if update(db, row, cells) & {*EXTRACTED_COLUMNS, "captured_at"}:
        db.execute("UPDATE articles SET extraction_ts = datetime('now') WHERE url = ?", (article.url,))
    return int(row["article_id"])


def update(db: sqlite3.Connection, row: sqlite3.Row, cells: Mapping[str, object]) -> set[str]:
    """Writes only the cells that differ from the row, and returns their names. A new text has no story yet."""
    old = our_cells(row)
    changed = {name: cell for name, cell in cells.items() if cell != old[name]}
    if "full_text" in changed:
        changed["story_id"] = None
    if changed:
        assignments = ", ".join(f"{name_in(db, 'articles', name)} = ?" for name in changed)
        db.execute(f"UPDATE articles SET {assignments} WHERE url = ?", (*changed.values(), row["url"]))
    return set(changed)


def remove(db: sqlite3.Connection, url: str) -> None:
    db.execute("DELETE FROM articles WHERE url = ?", (url,))


def id_at(db: sqlite3.Connection, url: str) -> int | None:
    article_id: int | None = db.execute("SELECT (SELECT article_id FROM articles WHERE url = ?)", (url,)).fetchone()[0]
    return article_id


def as_extracted(row: Mapping[str, Any], extractor: str) -> Article:
    """The article that extraction gave, from its row."""
    page_date = row["publish_date"] if row["date_source"] == "page" else None
    cells = {**row, "authors": json.loads(row["authors"]), "extractor": extractor, "publish_date": page_date}
    cells["tags"] = json.loads(row["tags"] or "[]")
    return Article(**{name: cells[name] for name in _FIELDS})
