"""The full-text index. It is built by the first search and caught up by each, so a crawl never pays for it."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database

_BATCH_SIZE = 500

_ADD = "INSERT INTO search (rowid, headline, full_text) VALUES (new.article_id, new.headline, new.full_text);"
_REMOVE = """INSERT INTO search (search, rowid, headline, full_text)
    VALUES ('delete', old.article_id, old.headline, old.full_text);"""
_IS_INDEXED = "article_id <= (SELECT last_id FROM search_progress)"
_CREATE_INDEX = """CREATE VIRTUAL TABLE search USING fts5 (
    headline, full_text, content = articles, content_rowid = article_id,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M*'")"""
_CREATE = [
    _CREATE_INDEX,
    "CREATE TABLE search_progress AS SELECT 0 AS last_id",
    f"CREATE TRIGGER search_insert AFTER INSERT ON articles WHEN new.{_IS_INDEXED} BEGIN {_ADD} END",
    f"CREATE TRIGGER search_delete AFTER DELETE ON articles WHEN old.{_IS_INDEXED} BEGIN {_REMOVE} END",
    f"""CREATE TRIGGER search_update AFTER UPDATE OF headline, full_text ON articles WHEN old.{_IS_INDEXED}
        BEGIN {_REMOVE} {_ADD} END""",
]


def require_fts5(db: sqlite3.Connection) -> None:
    if not db.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
        raise UserError("This Python's SQLite has no FTS5, which search needs. Use a Python from python.org or uv.")


def indexed_parts(db: sqlite3.Connection) -> Iterator[tuple[sqlite3.Connection, int]]:
    """The corpus in parts, each a database with `articles` and `search`, and the last id that its index covers.

    What the file's own index lacks is indexed in memory, a batch at a time.
    """
    require_fts5(db)
    if last_id := _last_indexed(db):
        yield db, last_id
    rest = db.execute("SELECT article_id, headline, full_text FROM articles WHERE article_id > ? ORDER BY 1", [last_id])
    while batch := rest.fetchmany(_BATCH_SIZE):
        with closing(in_memory(batch)) as part:
            yield part, batch[-1][0]


def in_memory(ids_headlines_and_texts: Iterable[Sequence[object]]) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE articles (article_id INTEGER PRIMARY KEY, headline, full_text)")
    db.executemany("INSERT INTO articles VALUES (?, ?, ?)", ids_headlines_and_texts)
    db.execute(_CREATE_INDEX)
    db.execute("INSERT INTO search (search) VALUES ('rebuild')")
    return db


def backlog(db: sqlite3.Connection) -> int:
    """About how many articles the file's index lacks."""
    return _newest_id(db) - _last_indexed(db)


def _newest_id(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(article_id), 0) FROM articles").fetchone()[0])


def _last_indexed(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT last_id FROM search_progress").fetchone()[0]) if _has_index(db) else 0


def _has_index(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = 'search_progress'").fetchone() is not None


def catch_up(db: sqlite3.Connection) -> None:
    """In short transactions, so that a running crawl can write between them."""
    newest = _newest_id(db)
    while not _has_index(db) or _last_indexed(db) < newest:
        with database.transaction(db):
            for statement in [] if _has_index(db) else _CREATE:
                db.execute(statement)
            done = _last_indexed(db)
            batch = "SELECT article_id FROM articles WHERE article_id > ? ORDER BY 1 LIMIT ?"
            last = db.execute(f"SELECT max(article_id) FROM ({batch})", (done, _BATCH_SIZE)).fetchone()[0]
            last = last or max(done, newest)
            db.execute(
                """INSERT INTO search (rowid, headline, full_text)
                SELECT article_id, headline, full_text FROM articles WHERE article_id > ? AND article_id <= ?""",
                (done, last),
            )
            db.execute("UPDATE search_progress SET last_id = ?", (last,))
