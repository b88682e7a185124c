"""Full-text search. The index is built by the first search and caught up by each, so a crawl never pays for it."""

import logging
import os
import re
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper.errors import UnusableStoreError, UserError
from gdelt_scraper.store import database, reading, schema
from gdelt_scraper.text import UNSPACED

logger = logging.getLogger(__name__)

_BATCH_SIZE = 500
# Reading this many articles that are not in the index takes seconds.
_MANY_UNINDEXED = 10_000
_SNIPPET_CHARS = 60
_TERM = re.compile(r'["“„]([^"“”]+)["”“]|([^\s"“”„]+)')
# Korean joins particles to its words, so whole words would miss most mentions.
_HANGUL = re.compile("[\uac00-\ud7af]")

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


@dataclass(frozen=True)
class Hit:
    article_id: int
    headline: str | None
    url: str
    publish_date: str | None
    snippet: str


def search(path: Path, words: str, limit: int) -> list[Hit]:
    """Articles with all the words and quoted phrases, best first. A closing `*` matches any ending."""
    terms = [term for phrase, word in _TERM.findall(words) if re.search(r"[^\W_]", term := phrase or word)]
    with database.read_only(path) as db:
        if not terms:
            return []
        if UNSPACED.search(words) or _HANGUL.search(words):
            return _scan(db, [re.sub(r"^\W+|[^\w\u0e00-\u17ff]+$", "", term).lower() for term in terms], limit)
        if not db.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
            raise UserError("This Python's SQLite has no FTS5, which search needs. Use a Python from python.org or uv.")
        may_index = schema.version_of(db) == schema.VERSION and os.access(path, os.W_OK)
    if may_index:
        with suppress(UnusableStoreError), database.opened(path) as db:
            _catch_up(db)
    query = " ".join(f'"{term}"' + "*" * term.endswith("*") for term in terms)
    with database.read_only(path) as db:
        return _best_hits(db, query, limit)


def _best_hits(db: sqlite3.Connection, query: str, limit: int) -> list[Hit]:
    """What the file's index lacks is indexed in memory, a batch at a time, and so is ranked more roughly."""
    ranked = _ranked(db, query, limit) if _has_index(db) else []
    if reading.last_article_id(db) - _last_indexed(db) > _MANY_UNINDEXED:
        logger.warning("This is slow: the index cannot be saved in a file that is read-only, full or not yet upgraded.")
    columns = "article_id, headline, full_text, url, publish_date"
    unindexed = db.execute(f"SELECT {columns} FROM articles WHERE article_id > ? ORDER BY 1", (_last_indexed(db),))
    while batch := unindexed.fetchmany(_BATCH_SIZE):
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute(f"CREATE TABLE articles ({columns}, PRIMARY KEY (article_id))")
            scratch.executemany("INSERT INTO articles VALUES (?, ?, ?, ?, ?)", batch)
            scratch.execute(_CREATE_INDEX)
            scratch.execute("INSERT INTO search (search) VALUES ('rebuild')")
            ranked += _ranked(scratch, query, limit)
        ranked = sorted(ranked, key=lambda pair: pair[0])[: limit if limit >= 0 else None]
    return [hit for _, hit in ranked]


def _ranked(db: sqlite3.Connection, query: str, limit: int) -> list[tuple[float, Hit]]:
    rows = db.execute(
        """SELECT rank, article_id, articles.headline, url, publish_date, snippet(search, 1, '[', ']', '…', 24)
        FROM search JOIN articles ON article_id = search.rowid
        WHERE search MATCH ? AND rank MATCH 'bm25(5, 1)' ORDER BY rank LIMIT ?""",
        (query, limit),
    )
    return [(rank, Hit(*cells)) for rank, *cells in rows]


def _last_indexed(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT last_id FROM search_progress").fetchone()[0]) if _has_index(db) else 0


def _has_index(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = 'search_progress'").fetchone() is not None


def _catch_up(db: sqlite3.Connection) -> None:
    """In short transactions, so that a running crawl can write between them."""
    newest = reading.last_article_id(db)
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


def _scan(db: sqlite3.Connection, terms: list[str], limit: int) -> list[Hit]:
    """FTS5 cannot split scripts without spaces. Ranked by how often the terms occur."""

    def score(headline: str | None, text: str) -> int:
        headline, text = (headline or "").lower(), text.lower()
        counts = [5 * headline.count(term) + text.count(term) for term in terms]
        return sum(counts) if all(counts) else 0

    db.create_function("score", 2, score)
    rows = db.execute(
        """SELECT article_id, headline, url, publish_date, full_text FROM articles
        WHERE score(headline, full_text) ORDER BY score(headline, full_text) DESC, article_id LIMIT ?""",
        (limit,),
    )
    return [Hit(row[0], row[1], row[2], row[3], _snippet(row[4], terms[0])) for row in rows]


def _snippet(text: str, term: str) -> str:
    match = re.search(re.escape(term), text, re.IGNORECASE)
    if not match:
        return text[: 2 * _SNIPPET_CHARS] + "…"
    start, end = match.span()
    return f"…{text[max(start - _SNIPPET_CHARS, 0) : start]}[{match[0]}]{text[end : end + _SNIPPET_CHARS]}…"
