"""An import's captures, in a temporary file, so that each can be found by its URL while memory stays level."""

import os
import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from isal import isal_zlib

from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Page
from gdelt_scraper.outcomes import Failure
from gdelt_scraper.urls import request_key, site_of

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE captures (
        id INTEGER PRIMARY KEY, key TEXT, url TEXT, target TEXT, has_failed INT, is_linked INT, page_time TEXT,
        file BLOB, is_url_certain INT, is_first INT, is_further INT);
    CREATE TABLE contents (id INTEGER PRIMARY KEY, capture BLOB);
    CREATE TABLE seeds (key TEXT, url TEXT, PRIMARY KEY (key, url)) WITHOUT ROWID;
    CREATE INDEX by_failure ON captures (key, has_failed);
    CREATE INDEX by_link ON captures (key, is_linked);
    CREATE INDEX by_time ON captures (key, page_time) WHERE page_time NOT NULL"""
# Each is one step in an index, however many captures a URL has.
_NEXT = "SELECT id, target FROM captures WHERE key = ? AND has_failed = ? AND id > ? ORDER BY id LIMIT 1"
_PREVIOUS = "SELECT id, target FROM captures WHERE key = ? AND has_failed = ? AND id <= ? ORDER BY id DESC LIMIT 1"
_MARK_LINKED = "UPDATE captures INDEXED BY by_link SET is_linked = true WHERE key = ? AND is_linked = 0"


@dataclass(frozen=True)
class Capture:
    """One saved answer to a URL."""

    url: str
    # A string is the URL that it redirects to. None stands for a URL that is listed, but has no saved answer.
    answer: Page | Failure | str | None
    # An image, a style sheet, robots.txt or the like.
    is_asset: bool = False
    is_further_page: bool = False
    # The file that holds this page and no other.
    file: Path | None = None
    # False if there is only the page's own word for its URL.
    is_url_certain: bool = True


class CaptureIndex:
    """A capture is linked if another leads to it. It is then a part of that one's URL, and no URL of its own."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", isolation_level=None)  # SQLite deletes this file, even after a kill
        self._db.executescript(_TABLES)
        self._sites: set[str] = set()

    def close(self) -> None:
        self._db.close()

    def add(self, capture: Capture) -> None:
        answer = capture.answer
        target, has_failed = answer if isinstance(answer, str) else None, not isinstance(answer, Page | str)
        page_time = answer.captured_at if isinstance(answer, Page) else None
        file = os.fsencode(capture.file) if capture.file else None
        row = (request_key(capture.url), capture.url, target, has_failed, capture.is_further_page, page_time, file)
        try:
            insert = "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, false, false)"
            number = self._db.execute(insert, (*row, capture.is_url_certain)).lastrowid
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
                self.mark_linked(final_url)

    def has(self, url: str) -> bool:
        return self._db.execute("SELECT 1 FROM captures WHERE key = ?", (request_key(url),)).fetchone() is not None

    def mark_linked(self, url: str) -> None:
        self._db.execute(_MARK_LINKED, (request_key(url),))

    def follow(self, url: str, start: int) -> int | None:
        """The capture that a link in another leads to: the next good one, or else the nearest."""
        key = request_key(url)
        searches = ((query, (key, has_failed, start)) for has_failed in (False, True) for query in (_NEXT, _PREVIOUS))
        if not (row := next((row for search in searches for row in self._db.execute(*search)), None)):
            return None
        number, target = row
        if number > start or not target:  # or else a loop of redirects would have no first URL
            self._db.execute(f"{_MARK_LINKED} AND id BETWEEN ? AND ?", (key, min(start + 1, number), number))
        return int(number)

    def page_of(self, url: str, captured_at: str | None) -> Page | None:
        """The URL's page of that time, or with no time its earliest."""
        query = f"""SELECT id FROM captures INDEXED BY by_time
            WHERE key = ? AND page_time {"=" if captured_at else ">="} ? ORDER BY page_time, id LIMIT 1"""
        row = self._db.execute(query, (request_key(url), captured_at or "")).fetchone()
        answer = self.read(row[0]).answer if row else None
        return answer if isinstance(answer, Page) else None

    def has_answer(self, url: str) -> bool:
        query = "SELECT id FROM captures WHERE key = ? ORDER BY has_failed"
        return any(self.read(number).answer for (number,) in self._db.execute(query, (request_key(url),)))

    def uncertain_among(self, numbers: Sequence[int]) -> set[int]:
        query = "SELECT is_url_certain FROM captures WHERE id = ?"
        return {number for number in numbers if not self._db.execute(query, (number,)).fetchone()[0]}

    def remove(self, number: int) -> None:
        self._db.execute("DELETE FROM captures WHERE id = ?", (number,))

    def mark_used(self, first: int, further: Sequence[int] = ()) -> None:
        """Notes the capture under whose URL a result is counted, and those that were read on from it."""
        self._db.execute("UPDATE captures SET is_first = true WHERE id = ?", (first,))
        self._db.executemany("UPDATE captures SET is_further = true WHERE id = ?", ((number,) for number in further))

    def files_without_a_result(self) -> Iterator[tuple[str, bool, bool]]:
        """Each, whether it was used as a further page, and whether another capture of its URL was used."""
        rows = self._db.execute("""
            SELECT file, max(is_further), max(key IN (SELECT key FROM captures WHERE is_first OR is_further))
            FROM captures WHERE file NOT NULL GROUP BY file HAVING NOT max(is_first)""")
        return ((os.fsdecode(file), is_further, is_copy) for file, is_further, is_copy in rows)

    def count_urls(self) -> int:
        return int(self._db.execute("SELECT count(DISTINCT key) FROM captures").fetchone()[0])

    def urls(self) -> Iterator[tuple[str, bool]]:
        """Each URL, and whether the corpus has it. The shortest come first, as an article's first page does."""
        yield from self._db.execute("""
            SELECT coalesce(seeds.url, saved.url) AS name, seeds.url NOT NULL
            FROM (SELECT key, url, min(id) FROM captures GROUP BY key) AS saved LEFT JOIN seeds USING (key)
            ORDER BY length(key), name""")

    def captures_of(self, url: str, *, linked_too: bool) -> list[int]:
        query = "SELECT id FROM captures WHERE key = ? AND (? OR NOT is_linked) ORDER BY id"
        return [number for (number,) in self._db.execute(query, (request_key(url), linked_too))]

    def read(self, number: int) -> Capture:
        (packed,) = self._db.execute("SELECT capture FROM contents WHERE id = ?", (number,)).fetchone()
        capture: Capture = pickle.loads(isal_zlib.decompress(packed))
        return capture
