"""Ranks the articles on a topic, and quotes a passage of each."""

import heapq
import json
import logging
import os
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper import topics
from gdelt_scraper.errors import UnusableStoreError
from gdelt_scraper.store import database, schema
from gdelt_scraper.store.search import index
from gdelt_scraper.store.search.matching import Matcher, phrase_of
from gdelt_scraper.topics import Term, is_spaced, pattern_of

logger = logging.getLogger(__name__)

# Reading this many articles that are not in the index takes seconds.
_MANY_UNINDEXED = 10_000
_SNIPPET_CHARS = 60
_HEADLINE_WEIGHT = 5
# Added to each text's length, so that a very short one does not win by a single mention.
_PADDING_CHARS = 1000


@dataclass(frozen=True)
class Hit:
    article_id: int
    headline: str | None
    url: str
    publish_date: str | None
    snippet: str


@dataclass(frozen=True)
class Found:
    total: int
    hits: list[Hit]


def search(path: Path, query: str, limit: int) -> Found:
    """How many articles match, and the best of them. A negative limit gives all."""
    topic = topics.parse_leniently(query)
    matcher = Matcher(topic)
    wanted = [term for term, is_wanted in topics.terms_of(topic) if is_wanted]
    if matcher.needs_index:
        _update_index(path)
    with database.read_only(path) as db:
        if matcher.needs_index and index.backlog(db) > _MANY_UNINDEXED:
            logger.warning("This is slow: no index can be saved in a file that is read-only or full.")
        scores: dict[int, float] = {}
        for part, ids in matcher.parts(db):
            scores |= _scores(part, ids, wanted)
        count = limit if limit >= 0 else len(scores)
        best = heapq.nsmallest(count, scores, key=lambda article_id: (-scores[article_id], article_id))
        return Found(len(scores), [_hit(db, article_id, wanted) for article_id in best])


def _update_index(path: Path) -> None:
    with database.read_only(path) as db:
        index.require_fts5(db)
        # Writing upgrades an older file, so that is done only where every search would otherwise be slow.
        is_worth_writing = schema.version_of(db) == schema.VERSION or index.backlog(db) > _MANY_UNINDEXED
    if is_worth_writing and os.access(path, os.W_OK):
        with suppress(UnusableStoreError), database.opened(path) as db:
            index.catch_up(db)


def _any_of(terms: list[Term]) -> str:
    return " OR ".join(phrase_of(term) for term in terms if is_spaced(term))


def _scores(part: sqlite3.Connection, ids: list[int], wanted: list[Term]) -> dict[int, float]:
    """Mentions for the text's length. Unlike FTS5's rank, that is the same in whichever part an article lies."""
    mentions: Counter[int] = Counter()
    listed = json.dumps(ids)
    if phrases := _any_of(wanted):
        # highlight() adds one character for each mention. The + keeps SQLite from searching once for each id.
        query = f"""SELECT rowid, length(highlight(search, 1, '*', '')) - length(full_text)
                + {_HEADLINE_WEIGHT} * coalesce(length(highlight(search, 0, '*', '')) - length(headline), 0)
            FROM search WHERE search MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"""
        for article_id, count in part.execute(query, (phrases, listed)):
            mentions[article_id] = count
    patterns = [pattern_of(term) for term in wanted if not is_spaced(term)]
    query = "SELECT article_id, headline, full_text FROM articles WHERE article_id IN (SELECT value FROM json_each(?))"
    scores = {}
    for article_id, headline, text in part.execute(query, (listed,)):
        read = sum(_HEADLINE_WEIGHT * len(p.findall(headline or "")) + len(p.findall(text)) for p in patterns)
        scores[article_id] = (mentions.pop(article_id, 0) + read) / (len(text) + _PADDING_CHARS)
    return scores


def _hit(db: sqlite3.Connection, article_id: int, wanted: list[Term]) -> Hit:
    row = db.execute("SELECT * FROM articles WHERE article_id = ?", (article_id,)).fetchone()
    return Hit(article_id, row["headline"], row["url"], row["publish_date"], _snippet(row["full_text"], wanted))


def _snippet(text: str, wanted: list[Term]) -> str:
    for term in wanted:
        if not is_spaced(term) and (match := pattern_of(term).search(text)):
            start, end = match.span()
            return f"…{text[max(start - _SNIPPET_CHARS, 0) : start]}[{match[0]}]{text[end : end + _SNIPPET_CHARS]}…"
    if phrases := _any_of(wanted):
        with closing(index.in_memory([(1, None, text)])) as db:
            query = "SELECT snippet(search, 1, '[', ']', '…', 24) FROM search WHERE search MATCH ?"
            if row := db.execute(query, (phrases,)).fetchone():
                return str(row[0])
    return text[: 2 * _SNIPPET_CHARS] + "…"
