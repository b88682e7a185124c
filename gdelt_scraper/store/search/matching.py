"""Finds the articles on a topic. The index settles what it can, and the other articles are read."""

import sqlite3
from functools import partial

from gdelt_scraper.store.search import index
from gdelt_scraper.topics.finding import UNSPLIT, Finder, Near, Phrase
from gdelt_scraper.topics.parsing import Term
from gdelt_scraper.topics.query import Bounds, Ids, Query


def matching_ids(db: sqlite3.Connection, query: Query) -> list[int]:
    sure: Ids = set()
    to_read = index.unindexed_ids(db)
    if indexed := index.indexed_ids(db):
        index.require_fts5(db)
        sure, possible = query.narrow(indexed, partial(_look_up, db, indexed))
        to_read |= possible - sure
    read = {article_id for article_id, headline, text in index.texts_of(db, to_read) if query.matches(headline, text)}
    return sorted(sure | read)


def _look_up(db: sqlite3.Connection, indexed: Ids, term: Term, finder: Finder) -> Bounds:
    if isinstance(finder, Near):
        return set(), indexed.intersection(*(_with_words_of(db, indexed, word) for word in finder.words))
    words = [word for spelling in finder.spellings for word in spelling]
    if term.is_exact or any(word.startswith("*") or UNSPLIT.search(word) for word in words):
        return set(), _with_words_of(db, indexed, finder)
    found = index.ids_matching(db, " OR ".join(" + ".join(map(_in_fts5, spelling)) for spelling in finder.spellings))
    return found, found


def _with_words_of(db: sqlite3.Connection, indexed: Ids, phrase: Phrase) -> Ids:
    """The articles that have the phrase's words anywhere. The index cannot find a word without its beginning."""
    found: Ids = set()
    for spelling in phrase.spellings:
        known = [_in_fts5(word) for word in spelling if not word.startswith("*")]
        found |= index.ids_matching(db, " AND ".join(known)) if known else indexed
    return found


def _in_fts5(word: str) -> str:
    return '"{}"{}'.format(index.as_indexed(word.removesuffix("*")), "*" * word.endswith("*"))
