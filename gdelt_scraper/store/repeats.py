"""Finds which articles have the same paragraphs."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from gdelt_scraper.errors import UserError

_SHARED = """SELECT json_group_array(key), ids FROM (
    SELECT key, json_group_array(article_id) AS ids FROM places GROUP BY key HAVING count(*) >= ?) GROUP BY ids"""


def shared_keys(places: Iterable[tuple[int, int]], fewest: int) -> Iterator[tuple[list[int], list[int]]]:
    """Given pairs of a key and an article's id: the keys that enough articles have, grouped by those articles' ids.

    The pairs go into a temporary file, so that memory does not grow with the corpus.
    """
    try:
        with closing(sqlite3.connect("")) as db:
            db.execute("CREATE TABLE places (key INTEGER, article_id INTEGER)")
            db.executemany("INSERT INTO places VALUES (?, ?)", places)
            for keys, ids in db.execute(_SHARED, (fewest,)):
                yield json.loads(keys), json.loads(ids)
    except sqlite3.OperationalError as error:
        fix = "Free some space in the folder for temporary files, or name another in SQLITE_TMPDIR."
        raise UserError(f"Cannot compare the paragraphs: {error}. {fix}") from error


def longest_first(db: sqlite3.Connection, ids: Sequence[int]) -> list[int]:
    """An order that does not depend on when each article was stored."""
    query = """SELECT article_id FROM json_each(?) CROSS JOIN articles ON article_id = value
        ORDER BY word_count DESC, url"""
    return [article_id for (article_id,) in db.execute(query, (json.dumps(list(ids)),))]


def article_with_id(db: sqlite3.Connection, article_id: int, columns: Sequence[str]) -> sqlite3.Row:
    query = f"SELECT {', '.join(columns)} FROM articles WHERE article_id = ?"
    row: sqlite3.Row = db.execute(query, (article_id,)).fetchone()
    return row
