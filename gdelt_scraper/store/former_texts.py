"""Articles that were replaced by a text without markup. They come back if that text turns out to be a wall."""

import json
import sqlite3

from gdelt_scraper.store import articles, own_columns

_KEPT_COLUMNS = (*articles.COLUMNS, "extraction_ts")
_LATEST_THAT_IS_NO_WALL = """SELECT rowid, extractor, cells FROM former_texts WHERE url = ? AND NOT EXISTS (
        SELECT 1 FROM repeated_texts WHERE NOT json_extract(cells, '$.has_markup')
            AND site = site_of(coalesce(json_extract(cells, '$.final_url'), url))
            AND text_hash = json_extract(cells, '$.text_hash'))
    ORDER BY rowid DESC"""


def keep(db: sqlite3.Connection, url: str, successors_hash: str, *, remove: bool = False) -> None:
    """With `remove` the article also goes, to make room for a row that is copied in whole."""
    query = f"SELECT {own_columns.selecting(db, _KEPT_COLUMNS)} FROM articles WHERE url = ? AND text_hash IS NOT ?"
    former = db.execute(query, (url, successors_hash)).fetchone()
    if remove:
        articles.remove(db, url)  # first, since a trigger then drops the URL's former texts
    if former:
        insert = "INSERT INTO former_texts SELECT url, extractor, ? FROM urls WHERE url = ?"
        db.execute(insert, (json.dumps(dict(former), ensure_ascii=False), url))


def restore(db: sqlite3.Connection, url: str) -> bool:
    """Returns whether there was one."""
    former = db.execute(_LATEST_THAT_IS_NO_WALL, (url,)).fetchone()
    if not former:
        return False
    cells = json.loads(former["cells"])
    row = db.execute("SELECT * FROM articles WHERE url = ?", (url,)).fetchone()
    articles.update(db, row, {name: cells.get(name) for name in _KEPT_COLUMNS})
    db.execute("DELETE FROM former_texts WHERE rowid = ?", (former["rowid"],))
    db.execute("UPDATE urls SET extractor = ? WHERE url = ?", (former["extractor"], url))
    return True


def last_id(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(rowid), 0) FROM former_texts").fetchone()[0])


def forget_after(db: sqlite3.Connection, rowid: int) -> None:
    db.execute("DELETE FROM former_texts WHERE rowid > ?", (rowid,))
