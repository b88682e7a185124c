"""Finds walls that no word list knows: one text, with no article markup, at many paths of a site."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from gdelt_scraper.items import Article
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.urls import site_of

REPEATED_AT_PATHS = 5


class Wall(NamedTuple):
    site: str
    text_hash: str


def wall_of(article: Article) -> Wall:
    return Wall(site_of(article.final_url), article.text_hash)


def is_wall(db: sqlite3.Connection, article: Article) -> bool:
    return not article.has_markup and _stands(db, wall_of(article), article.final_url)


def among(db: sqlite3.Connection, urls: Iterable[str]) -> list[Wall]:
    """The walls that these URLs have as their articles."""
    query = """SELECT DISTINCT site_of(final_url), text_hash FROM articles
        WHERE url IN (SELECT value FROM json_each(?)) AND NOT has_markup"""
    texts = [Wall(*row) for row in db.execute(query, (json.dumps(list(urls)),))]
    return [wall for wall in texts if _stands(db, wall)]


def is_known(db: sqlite3.Connection, wall: Wall) -> bool:
    return db.execute("SELECT 1 FROM repeated_texts WHERE site = ? AND text_hash = ?", wall).fetchone() is not None


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM repeated_texts").fetchone()[0])


def _stands(db: sqlite3.Connection, wall: Wall, *also_at: str) -> bool:
    if is_known(db, wall):
        return True
    urls = (*also_at, *copies_of(db, wall).values())
    return len({urlsplit(url).path.rstrip("/") for url in urls}) >= REPEATED_AT_PATHS


def copies_of(db: sqlite3.Connection, wall: Wall) -> dict[str, str]:
    """Each one's URL, and where that led."""
    rows = db.execute("SELECT url, final_url FROM articles WHERE text_hash = ? AND NOT has_markup", (wall.text_hash,))
    return {url: final_url for url, final_url in rows if site_of(final_url) == wall.site}


def remember(db: sqlite3.Connection, wall: Wall) -> None:
    db.execute("INSERT OR IGNORE INTO repeated_texts VALUES (?, ?)", wall)


def failure_at(final_url: str) -> Failure:
    evidence = f"the same text at {REPEATED_AT_PATHS} or more paths of {site_of(final_url)}, with no article markup"
    return Failure(Reason.REPEATED_TEXT, evidence, 200, final_url)
