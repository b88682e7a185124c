"""Finds a URL's row, however its user spelt the URL, and the other URLs of the same page."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from gdelt_scraper.urls import page_key, site_of


def url_row(db: sqlite3.Connection, url: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute("SELECT * FROM urls WHERE url = ?", (url,)).fetchone()
    return row


def urls_like(db: sqlite3.Connection, typed: Iterable[str]) -> dict[str, list[str]]:
    """For each typed URL: the URL itself; else those that differ only in spelling; else those that led to it."""
    found, inexact = {}, {}
    for text in typed:
        whole = text.encode(errors="replace").decode()
        bare = whole.strip().strip("<>\"'“”")
        found[text] = [url for url in (whole, bare) if url_row(db, url)][:1]
        if not found[text]:
            inexact[text] = bare
    keys = set(map(page_key, inexact.values()))
    spelt_alike: dict[object, list[str]] = defaultdict(list)
    led_there: dict[object, list[str]] = defaultdict(list)
    for url, final_url in _at_sites_of(db, inexact.values()):
        for urls, key in ((spelt_alike, page_key(url)), (led_there, page_key(final_url))):
            if key in keys:
                urls[key].append(url)
    return found | {text: spelt_alike[page_key(url)] or led_there[page_key(url)] for text, url in inexact.items()}


def twins_of(db: sqlite3.Connection, urls: Collection[str]) -> list[str]:
    """The other URLs that are spellings of the same pages, or whose articles came from the same pages."""
    served = """SELECT final_url FROM articles WHERE url IN (SELECT value FROM json_each(:urls))
        UNION SELECT json_extract(former, '$.article.final_url') FROM exclusions
            WHERE url IN (SELECT value FROM json_each(:urls))"""
    given = set(urls)
    addresses = given | {url for (url,) in db.execute(served, {"urls": json.dumps(list(urls))}) if url}
    keys = set(map(page_key, addresses))
    others = (pair for pair in _at_sites_of(db, addresses) if pair[0] not in given)
    return [url for url, final_url in others if page_key(url) in keys or page_key(final_url) in keys]


def excluded_urls(db: sqlite3.Connection) -> dict[str, str]:
    """Each with its user's reason."""
    return dict(db.execute("SELECT url, why FROM exclusions").fetchall())


def _at_sites_of(db: sqlite3.Connection, urls: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each URL that is at, or ended at, the site of one of these, and where it ended. It reads the table once."""
    query = """SELECT url, coalesce(final_url, url) FROM urls
        WHERE coalesce(site, site_of(url)) IN (SELECT value FROM json_each(:sites))
            OR (final_url != url AND is_at(final_url, :sites))"""
    if sites := set(map(site_of, urls)) - {""}:
        yield from db.execute(query, {"sites": json.dumps(list(sites))})
