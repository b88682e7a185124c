"""An import's captures, in a temporary file, so that each can be found by its URL while memory stays level."""

import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from isal import isal_zlib

from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Page
from gdelt_scraper.outcomes import Failure
from gdelt_scraper.urls import request_key, site_of

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE captures (id INTEGER PRIMARY KEY, key TEXT, url TEXT, target TEXT, has_failed INT, is_reached INT);
    CREATE TABLE contents (id INTEGER PRIMARY KEY, capture BLOB);
    CREATE TABLE seeds (key TEXT, url TEXT, PRIMARY KEY (key, url)) WITHOUT ROWID;
    CREATE INDEX idx_captures_key ON captures (key)"""


@dataclass(frozen=True)
class Capture:
    """One saved answer to a URL."""

    url: str
    # A string is the URL that it redirects to. None stands for a URL that is listed, but has no saved answer.
    answer: Page | Failure | str | None
    # An image, a style sheet, robots.txt or the like.
    is_requisite: bool = False
    is_further_page: bool = False


class Spool:
    """A capture is reached if another leads to it. It is then a part of that one's URL, and no URL of its own."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", isolation_level=None)  # SQLite deletes this file, even after a kill
        self._db.executescript(_TABLES)
        self._sites: set[str] = set()

    def close(self) -> None:
        self._db.close()

    def add(self, capture: Capture) -> None:
        answer = capture.answer
        target, has_failed = answer if isinstance(answer, str) else None, not isinstance(answer, Page | str)
        row = (request_key(capture.url), capture.url, target, has_failed, capture.is_further_page)
        try:
            number = self._db.execute("INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            self._db.execute("INSERT INTO contents VALUES (?, ?)", (number, isal_zlib.compress(pickle.dumps(capture))))
        except sqlite3.OperationalError as error:
            fix = "Import fewer files at once, or set TMPDIR to a folder with more space"
            raise UserError(f"Cannot write the import's temporary file: {error}. {fix}.") from error
        self._sites.add(site_of(capture.url))

    def link(self, corpus: sqlite3.Connection) -> None:
        """Call it once all is added. Notes where redirects lead, and which URLs the corpus knows."""
        for number, target in self._db.execute("SELECT id, target FROM captures WHERE target NOT NULL"):
            self.follow(target, number)
        query = "SELECT url, iif(status = 'success' OR reason = 'excluded', final_url, NULL) FROM urls"
        for url, final_url in corpus.execute(query):
            if site_of(url) in self._sites and self.has(url):
                self._db.execute("INSERT INTO seeds VALUES (?, ?)", (request_key(url), url))
            if final_url and final_url != url and site_of(final_url) in self._sites:
                self.mark_reached(final_url)

    def has(self, url: str) -> bool:
        return self._db.execute("SELECT 1 FROM captures WHERE key = ?", (request_key(url),)).fetchone() is not None

    def mark_reached(self, url: str) -> None:
        self._db.execute("UPDATE captures SET is_reached = true WHERE key = ?", (request_key(url),))

    def follow(self, url: str, start: int) -> int | None:
        """The capture that a link in another leads to: the next good one, or else the nearest."""
        query = """SELECT id, target FROM captures WHERE key = :key
            ORDER BY has_failed, id <= :start, abs(id - :start) LIMIT 1"""
        values = {"key": request_key(url), "start": start}
        if not (row := self._db.execute(query, values).fetchone()):
            return None
        number, target = row
        if number > start or not target:  # or else a loop of redirects would have no first URL
            update = """UPDATE captures SET is_reached = true
                WHERE key = :key AND id BETWEEN min(:start + 1, :found) AND :found"""
            self._db.execute(update, {**values, "found": number})
        return int(number)

    def count_urls(self) -> int:
        return int(self._db.execute("SELECT count(DISTINCT key) FROM captures").fetchone()[0])

    def urls(self) -> Iterator[tuple[str, bool]]:
        """Each URL, and whether the corpus has it. The shortest come first, as a story's first page does."""
        yield from self._db.execute("""
            SELECT coalesce(seeds.url, saved.url) AS name, seeds.url NOT NULL
            FROM (SELECT key, url, min(id) FROM captures GROUP BY key) AS saved LEFT JOIN seeds USING (key)
            ORDER BY length(key), name""")

    def captures_of(self, url: str, *, reached_too: bool) -> list[int]:
        query = "SELECT id FROM captures WHERE key = ? AND (? OR NOT is_reached) ORDER BY id"
        return [number for (number,) in self._db.execute(query, (request_key(url), reached_too))]

    def read(self, number: int) -> Capture:
        (packed,) = self._db.execute("SELECT capture FROM contents WHERE id = ?", (number,)).fetchone()
        capture: Capture = pickle.loads(isal_zlib.decompress(packed))
        return capture
