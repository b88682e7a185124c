"""Takes URLs out of the corpus, and puts them back."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database, exclusions, lookup, reading
from gdelt_scraper.store.steps import record_step


def stored_url(db: sqlite3.Connection, path: Path, typed: str) -> str:
    """The URL as the database spells it."""
    found = lookup.urls_like(db, [typed])[typed]
    if not found:
        raise UserError(f"{path} has no URL like {typed!r}. Check it, or name another database with --db.")
    if len(found) > 1:
        raise UserError(f"{typed!r} may be any of {', '.join(found)}. Give one of these exactly.")
    return found[0]


def exclude(path: Path, typed: Sequence[str], why: str) -> dict[str, bool]:
    """Each URL, and whether it is newly excluded. It takes no lock, so that it works beside a running crawl."""
    why = why.encode(errors="replace").decode().strip()
    if not why:
        raise UserError('An exclusion needs its reason. Give one, as in --why "an advert".')
    urls = _stored_urls(path, typed)
    with database.opened(path) as db, database.transaction(db):
        articles = _count_articles(db, urls)
        done = {url: exclusions.exclude(db, url, why) for url in urls}
        if count := sum(done.values()):
            record_step(db, "exclude", {"why": why, "urls": count, "articles": articles})
    return done


def undo(path: Path, typed: Sequence[str]) -> dict[str, bool]:
    """Each URL, and whether it had been excluded."""
    urls = _stored_urls(path, typed)
    with database.opened(path) as db, database.transaction(db):
        done = {url: exclusions.undo(db, url) for url in urls}
        if back := [url for url in urls if done[url]]:
            record_step(db, "undo_exclude", {"urls": len(back), "articles": _count_articles(db, back)})
    return done


def _stored_urls(path: Path, typed: Sequence[str]) -> list[str]:
    """Read first, so that one wrong URL changes nothing, not even an old file's schema."""
    with database.read_only(path) as db:
        return list(dict.fromkeys(stored_url(db, path, one) for one in typed))


def _count_articles(db: sqlite3.Connection, urls: list[str]) -> int:
    return sum(reading.article_at(db, url) is not None for url in urls)
