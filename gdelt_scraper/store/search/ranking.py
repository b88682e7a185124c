"""Ranks the articles on a topic, and quotes a passage of each."""

import heapq
import logging
import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper.errors import UnusableStoreError
from gdelt_scraper.store import database, reading, schema
from gdelt_scraper.store.search import index
from gdelt_scraper.store.search.matching import matching_ids
from gdelt_scraper.topics.folding import readings_of
from gdelt_scraper.topics.query import Query
from gdelt_scraper.topics.snippets import snippet_of

logger = logging.getLogger(__name__)

# Reading this many articles that are not in the index takes seconds.
_MANY_UNINDEXED = 10_000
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
    _update_index(path)
    with database.read_only(path) as db:
        if len(index.unindexed_ids(db)) > _MANY_UNINDEXED:
            logger.warning(
                "This search is slow, because its index cannot be saved: the file is read-only or the disk is full."
            )
        ids = matching_ids(db, query)
        if selection and selection.has_filters:
            ids = [article_id for (article_id,) in reading.Selected(db, selection, among=ids).rows(["article_id"])]
        scores = {article_id: _score(headline, text, query) for article_id, headline, text in index.texts_of(db, ids)}
        count = limit if limit >= 0 else len(scores)
        best = heapq.nsmallest(count, scores, key=lambda article_id: (-scores[article_id], article_id))
        return Found(len(scores), [_hit(db, article_id, query) for article_id in best])


def _update_index(path: Path) -> None:
    with database.read_only(path) as db:
        index.require_fts5(db)
        # Writing upgrades an older file, so that is done only where every search would otherwise be slow.
        is_worth_writing = schema.version_of(db) == schema.VERSION or len(index.unindexed_ids(db)) > _MANY_UNINDEXED
    if is_worth_writing and os.access(path, os.W_OK):
        with suppress(UnusableStoreError), database.opened(path) as db:
            index.catch_up(db)


def _score(headline: str, text: str, query: Query) -> float:
    """Mentions for the text's length. Unlike FTS5's rank, that is the same with and without an index."""
    mentions = _HEADLINE_WEIGHT * _count_mentions(headline, query) + _count_mentions(text, query)
    return mentions / (len(text) + _PADDING_CHARS)


def _count_mentions(text: str, query: Query) -> int:
    return max(len(list(query.mentions(reading))) for reading in readings_of(text))


def _hit(db: sqlite3.Connection, article_id: int, query: Query) -> Hit:
    cells = "SELECT headline, url, publish_date, CAST(full_text AS TEXT) FROM articles WHERE article_id = ?"
    headline, url, publish_date, text = db.execute(cells, (article_id,)).fetchone()
    return Hit(article_id, headline, url, publish_date, snippet_of(text, query))
