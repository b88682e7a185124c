"""Shows other processes that a crawl is running, by a lock that the system frees if the crawl dies.

It is not the lock of `database.exclusive`: merges hold that too, and a look at it could turn a starting crawl away.
It is SQLite's lock on an empty file, because on every system a reader can test that one without writing.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gdelt_scraper.store import database
from gdelt_scraper.store.access import uri_of

_PATIENCE_SECONDS = 30


def _mark_of(path: Path) -> Path:
    return Path(f"{path.resolve()}.running")


@contextmanager
def crawling(path: Path) -> Iterator[None]:
    """For the holder of `database.exclusive`. It waits for any reader that is just looking."""
    mark = _mark_of(path)
    _remove(mark)  # a killed crawl's may belong to another user
    try:
        with database.explaining(path):
            lock = sqlite3.connect(mark, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
        with closing(lock):
            with database.explaining(path):
                lock.execute("PRAGMA journal_mode = MEMORY")
                lock.execute("BEGIN EXCLUSIVE")
            yield
    finally:
        _remove(mark)


def is_crawling(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{uri_of(_mark_of(path))}?mode=ro", timeout=0, uri=True)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _remove(mark: Path) -> None:
    with suppress(OSError):  # Windows refuses while a reader looks, and without its lock the file means nothing
        mark.unlink()
