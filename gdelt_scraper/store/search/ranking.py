"""Ranks the articles on a topic, and quotes a passage of each."""

import heapq
import json
import logging
import os
import re
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper.errors import UnusableStoreError
from gdelt_scraper.store import database, reading, schema
from gdelt_scraper.store.search import index
from gdelt_scraper.store.search.matching import in_fts5, matches_by_part, texts_of
from gdelt_scraper.topics.query import Ids, Query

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


def search(path: Path, words: str, limit: int, selection: reading.Selection | None = None) -> Found:
    """How many articles match, and the best of them. A negative limit gives all."""
    query = Query(words, lenient=True)
    if query.phrases:
        _update_index(path)
    with database.read_only(path) as db:
        if query.phrases and index.backlog(db) > _MANY_UNINDEXED:
            logger.warning(
                "This search is slow, because its index cannot be saved: the file is read-only or the disk is full."
            )
        scores: dict[int, float] = {}
        for part, ids in matches_by_part(db, query):
            scores |= _scores(part, ids, query)
        if selection and selection.has_filters:
            selected = reading.Selected(db, selection, among=list(scores)).rows(["article_id"])
            scores = {article_id: scores[article_id] for (article_id,) in selected}
        count = limit if limit >= 0 else len(scores)
        best = heapq.nsmallest(count, scores, key=lambda article_id: (-scores[article_id], article_id))
        return Found(len(scores), [_hit(db, article_id, query) for article_id in best])


def _update_index(path: Path) -> None:
    with database.read_only(path) as db:
        index.require_fts5(db)
        # Writing upgrades an older file, so that is done only where every search would otherwise be slow.
        is_worth_writing = schema.version_of(db) == schema.VERSION or index.backlog(db) > _MANY_UNINDEXED
    if is_worth_writing and os.access(path, os.W_OK):
        with suppress(UnusableStoreError), database.opened(path) as db:
            index.catch_up(db)


def _wanted_phrases(query: Query) -> str:
    return " OR ".join(in_fts5(term) for term in query.wanted if term in query.phrases)


def _wanted_patterns(query: Query) -> list[re.Pattern[str]]:
    return [query.patterns[term] for term in query.wanted if term not in query.phrases]


def _scores(part: sqlite3.Connection, ids: Ids, query: Query) -> dict[int, float]:
    """Mentions for the text's length. Unlike FTS5's rank, that is the same in whichever part an article lies."""
    mentions: Counter[int] = Counter()
    if phrases := _wanted_phrases(query):
        # highlight() adds one character for each mention. The + keeps SQLite from searching once for each id.
        counts = f"""SELECT rowid, length(highlight(search, 1, '*', '')) - length(full_text)
                + {_HEADLINE_WEIGHT} * coalesce(length(highlight(search, 0, '*', '')) - length(headline), 0)
            FROM search WHERE search MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"""
        for article_id, count in part.execute(counts, (phrases, json.dumps(list(ids)))):
            mentions[article_id] = count
    patterns = _wanted_patterns(query)
    scores = {}
    for article_id, (headline, text) in texts_of(part, ids):
        read = sum(_HEADLINE_WEIGHT * len(p.findall(headline)) + len(p.findall(text)) for p in patterns)
        scores[article_id] = (mentions.pop(article_id, 0) + read) / (len(text) + _PADDING_CHARS)
    return scores


def _hit(db: sqlite3.Connection, article_id: int, query: Query) -> Hit:
    row = db.execute("SELECT * FROM articles WHERE article_id = ?", (article_id,)).fetchone()
    return Hit(article_id, row["headline"], row["url"], row["publish_date"], _snippet(row["full_text"], query))


def _snippet(text: str, query: Query) -> str:
    for pattern in _wanted_patterns(query):
        if match := pattern.search(text):
            start, end = match.span()
            return f"…{text[max(start - _SNIPPET_CHARS, 0) : start]}[{match[0]}]{text[end : end + _SNIPPET_CHARS]}…"
    if phrases := _wanted_phrases(query):
        with closing(index.in_memory([(1, None, text)])) as db:
            passage = "SELECT snippet(search, 1, '[', ']', '…', 24) FROM search WHERE search MATCH ?"
            if row := db.execute(passage, (phrases,)).fetchone():
                return str(row[0])
    return text[: 2 * _SNIPPET_CHARS] + "…"
