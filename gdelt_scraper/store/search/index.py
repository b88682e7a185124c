"""The full-text index. It is built by the first search and caught up by each, so a crawl never pays for it.

It holds folded words, which only Python can make. So when any program changes an article, a trigger merely strikes out
its entry. An article without an entry is read instead, until the next search gives it a new one.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database
from gdelt_scraper.topics import folding
from gdelt_scraper.topics.finding import UNSPLIT
from gdelt_scraper.topics.query import Ids

_BATCH_SIZE = 500
# A word to FTS5, but in no folded query, so no phrase runs from one reading of a text into the next.
_BETWEEN_READINGS = " ¶ "

_STRIKE_OUT = "BEGIN DELETE FROM search_index_entries WHERE article_id IN ({}); END"
_TRIGGERS = {
    "search_insert": f"AFTER INSERT ON articles {_STRIKE_OUT.format('new.article_id')}",
    "search_delete": f"AFTER DELETE ON articles {_STRIKE_OUT.format('old.article_id')}",
    "search_update": f"""AFTER UPDATE ON articles WHEN old.article_id != new.article_id
        OR old.headline IS NOT new.headline OR old.full_text IS NOT new.full_text
        {_STRIKE_OUT.format("old.article_id, new.article_id")}""",
}
_TABLES = {
    # The words come folded and set off by spaces, so SQLite's own, older knowledge of Unicode plays no part.
    "search": "VIRTUAL TABLE search USING fts5 (headline, full_text, content = '', columnsize = 0, tokenize = ascii)",
    # An entry's number is its rowid in `search`. The words of one that is struck out stay, so it is never used again.
    "search_index_entries": """TABLE search_index_entries (
        entry INTEGER PRIMARY KEY AUTOINCREMENT, article_id INTEGER UNIQUE NOT NULL)""",
    "search_index_version": "TABLE search_index_version (folding TEXT NOT NULL)",
}
_TABLE_OF_OLDER_RELEASES = "search_progress"

# Ids come as one cell, which is several times quicker than a row for each.
_ALL = "SELECT json_group_array(article_id) FROM articles"
_INDEXED = f"{_ALL} WHERE +article_id IN (SELECT article_id FROM search_index_entries)"
_UNINDEXED = f"{_ALL} WHERE article_id NOT IN (SELECT article_id FROM search_index_entries)"
_MATCHING = """SELECT json_group_array(article_id)
    FROM search CROSS JOIN search_index_entries ON entry = search.rowid WHERE search MATCH ?"""


def require_fts5(db: sqlite3.Connection) -> None:
    if not db.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
        raise UserError("This Python's SQLite has no FTS5, which search needs. Use a Python from python.org or uv.")


def indexed_ids(db: sqlite3.Connection) -> Ids:
    return _ids(db, _INDEXED) if _is_usable(db) else set()


def unindexed_ids(db: sqlite3.Connection) -> Ids:
    return _ids(db, _UNINDEXED if _is_usable(db) else _ALL)


def ids_matching(db: sqlite3.Connection, fts5_query: str) -> Ids:
    return _ids(db, _MATCHING, fts5_query)


def as_indexed(folded: str) -> str:
    """In a script that does not set words off, each letter is indexed as a word."""
    return folded if folded.isascii() else UNSPLIT.sub(lambda letters: f" {' '.join(letters[0])} ", folded)


def texts_of(db: sqlite3.Connection, ids: Iterable[int]) -> Iterator[tuple[int, str, str]]:
    """Each article's id, headline and text."""
    query = """SELECT article_id, CAST(headline AS TEXT), CAST(full_text AS TEXT)
        FROM json_each(?) CROSS JOIN articles ON article_id = json_each.value"""
    for article_id, headline, text in db.execute(query, (json.dumps(sorted(ids)),)):
        yield article_id, headline or "", text or ""


def catch_up(db: sqlite3.Connection) -> None:
    """In short transactions, so that a running crawl can write between them."""
    if _needs_rebuilding(db):
        with database.transaction(db):
            if _needs_rebuilding(db):  # another search may have come first
                _start_afresh(db)
    missing = sorted(unindexed_ids(db))
    for start in range(0, len(missing), _BATCH_SIZE):
        with database.transaction(db):
            for article_id, *texts in texts_of(db, missing[start : start + _BATCH_SIZE]):
                _add(db, article_id, texts)


def _add(db: sqlite3.Connection, article_id: int, texts: list[str]) -> None:
    entry = db.execute("INSERT OR IGNORE INTO search_index_entries (article_id) VALUES (?)", (article_id,))
    if entry.rowcount:
        words = [as_indexed(_BETWEEN_READINGS.join(map(folding.fold, folding.readings_of(text)))) for text in texts]
        db.execute("INSERT INTO search (rowid, headline, full_text) VALUES (?, ?, ?)", (entry.lastrowid, *words))


def _is_usable(db: sqlite3.Connection) -> bool:
    """Not if it was folded by other rules, or if its triggers were lost, as when a tool rewrites `articles`."""
    triggers = db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'articles'")
    if not _TRIGGERS.keys() <= {name for (name,) in triggers} or not _TABLES.keys() <= _tables_in(db):
        return False
    return bool(db.execute("SELECT 1 FROM search_index_version WHERE folding = ?", (folding.VERSION,)).fetchall())


def _needs_rebuilding(db: sqlite3.Connection) -> bool:
    mostly_struck_out = """SELECT seq > 2 * (SELECT count(*) FROM search_index_entries)
        FROM sqlite_sequence WHERE name = 'search_index_entries'"""
    return not _is_usable(db) or any(answer for (answer,) in db.execute(mostly_struck_out).fetchall())


def _start_afresh(db: sqlite3.Connection) -> None:
    for name in _TRIGGERS:
        db.execute(f"DROP TRIGGER IF EXISTS {name}")
    ours = {*_TABLES, _TABLE_OF_OLDER_RELEASES} & _tables_in(db)
    for name in ours if ours != {"search"} else ():  # on its own, that table is the user's
        db.execute(f"DROP TABLE {name}")
    for definition in _TABLES.values():
        db.execute(f"CREATE {definition}")
    for name, definition in _TRIGGERS.items():
        db.execute(f"CREATE TRIGGER {name} {definition}")
    db.execute("INSERT INTO search_index_version VALUES (?)", (folding.VERSION,))


def _tables_in(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _ids(db: sqlite3.Connection, query: str, *values: str) -> Ids:
    return set(json.loads(db.execute(query, values).fetchall()[0][0]))
