"""Finds a URL's row, however its user spelt the URL."""

import re
import sqlite3
from urllib.parse import parse_qsl, unquote

from gdelt_scraper.urls import host_of, site_of, with_scheme

_TRACKING = re.compile(r"utm_.*|.*clid")


def url_row(db: sqlite3.Connection, url: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute("SELECT * FROM urls WHERE url = ?", (url,)).fetchone()
    return row


def urls_like(db: sqlite3.Connection, typed: str) -> list[str]:
    """The URL itself; else those that differ only in spelling; else those that led to it."""
    typed = typed.encode(errors="replace").decode()
    bare = typed.strip().strip("<>\"'“”")
    for url in (typed, bare):
        if url_row(db, url):
            return [url]
    if not (site := site_of(bare)):
        return []
    db.create_function("spelling", 1, _spelling, deterministic=True)
    queries = (
        "SELECT url FROM urls WHERE coalesce(site, site_of(url)) = ? AND spelling(url) = ?",
        "SELECT url FROM urls WHERE final_url != url AND site_of(final_url) = ? AND spelling(final_url) = ?",
    )
    for query in queries:
        if found := [url for (url,) in db.execute(f"{query} LIMIT 5", (site, _spelling(bare)))]:
            return found
    return []


def _spelling(url: str | None) -> str:
    """Equal for URLs that differ in scheme, `www.`, closing slash, escapes, fragment or tracking parameters."""
    url = with_scheme(url or "").replace("&amp;", "&")
    address, _, query = url.partition("#")[0].partition("?")
    path = address.partition("://")[2].partition("/")[2]
    fields = sorted(pair for pair in parse_qsl(query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0]))
    return ascii((host_of(url).removeprefix("www."), unquote(path).rstrip("/"), fields))
