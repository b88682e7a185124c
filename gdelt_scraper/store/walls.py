"""Finds walls that no word list knows: one text, with no article markup, at many paths of a site."""

import sqlite3
from collections.abc import Sequence
from urllib.parse import urlsplit

from gdelt_scraper.items import Article
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.urls import site_of

REPEATED_AT_PATHS = 5


def is_known(db: sqlite3.Connection, article: Article) -> bool:
    query = "SELECT 1 FROM repeated_texts WHERE site = ? AND text_hash = ?"
    key = (site_of(article.final_url), article.text_hash)
    return not article.has_markup and db.execute(query, key).fetchone() is not None


def failure_at(final_url: str) -> Failure:
    evidence = f"the same text at {REPEATED_AT_PATHS} or more paths of {site_of(final_url)}, with no article markup"
    return Failure(Reason.REPEATED_TEXT, evidence, 200, final_url)


def unmask(db: sqlite3.Connection, article: Article) -> list[sqlite3.Row] | None:
    """If the article is a wall, remembers that and returns its stored copies."""
    copies = copies_if_wall(db, article)
    if copies is not None:
        remember(db, site_of(article.final_url), article.text_hash)
    return copies


def remember(db: sqlite3.Connection, site: str, text_hash: str) -> None:
    db.execute("INSERT OR IGNORE INTO repeated_texts VALUES (?, ?)", (site, text_hash))


def copies_of(db: sqlite3.Connection, site: str, text_hash: str) -> list[sqlite3.Row]:
    query = "SELECT article_id, url, final_url FROM articles WHERE text_hash = ? AND NOT has_markup"
    return [row for row in db.execute(query, (text_hash,)) if site_of(row["final_url"]) == site]


def copies_if_wall(db: sqlite3.Connection, article: Article, also_at: Sequence[str] = ()) -> list[sqlite3.Row] | None:
    """`also_at` names other places with the same text, which may not be stored."""
    if article.has_markup:
        return None
    copies = copies_of(db, site_of(article.final_url), article.text_hash)
    urls = (article.final_url, *also_at, *(row["final_url"] for row in copies))
    paths = {urlsplit(url).path.rstrip("/") for url in urls}
    return copies if len(paths) >= REPEATED_AT_PATHS or is_known(db, article) else None
