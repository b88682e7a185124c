"""Gives a query what it asks about a corpus: which articles hold a phrase, by the index, and their texts."""

import json
import sqlite3
from collections.abc import Iterator
from functools import partial

from gdelt_scraper.store.search import index
from gdelt_scraper.topics.parsing import Term
from gdelt_scraper.topics.query import Ids, Query

# Ids come as one cell, which is several times quicker than a row for each.
_WITH_PHRASE = "SELECT json_group_array(rowid) FROM search WHERE search MATCH ?"
_UP_TO = "SELECT json_group_array(article_id) FROM articles WHERE article_id <= coalesce(?, article_id)"


def matching_ids(db: sqlite3.Connection, query: Query) -> list[int]:
    return [article_id for _, ids in matches_by_part(db, query) for article_id in ids]


def matches_by_part(db: sqlite3.Connection, query: Query) -> Iterator[tuple[sqlite3.Connection, Ids]]:
    """Each part of the corpus, with the ids of its articles that match."""
    for part, last_id in index.indexed_parts(db) if query.phrases else [(db, None)]:
        with_phrase = {term: _ids(part, _WITH_PHRASE, in_fts5(term)) for term in query.phrases}
        if query.patterns or query.matches_without_phrases:
            ids = _ids(part, _UP_TO, last_id)
        else:
            ids = set().union(*with_phrase.values())
        yield part, query.select(ids, with_phrase, partial(texts_of, part))


def texts_of(db: sqlite3.Connection, ids: Ids) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each article's headline and text."""
    query = "SELECT article_id, headline, full_text FROM json_each(?) CROSS JOIN articles ON article_id = value"
    for article_id, headline, text in db.execute(query, (json.dumps(sorted(ids)),)):
        yield article_id, (str(headline or ""), str(text))


def in_fts5(term: Term) -> str:
    return '"{}"{}'.format(term.text.replace('"', '""'), "*" * term.has_any_ending)


def _ids(db: sqlite3.Connection, query: str, value: object) -> Ids:
    return set(json.loads(db.execute(query, (value,)).fetchone()[0]))
