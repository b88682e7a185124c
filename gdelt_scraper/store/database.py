"""Opens the database, and says why when it cannot."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from gdelt_scraper.errors import UnusableStoreError, UserError
from gdelt_scraper.store import schema
from gdelt_scraper.text import hash_text
from gdelt_scraper.urls import site_of, stable_hash

_BUSY_SECONDS = 30


def first_tone(scores: object) -> float | None:
    try:
        tone = float(str(scores).partition(",")[0])
    except ValueError:
        return None
    return tone if math.isfinite(tone) else None


def explain(path: Path, error: Exception) -> UserError:
    mends = {
        "full": "Free some space",
        "space": "Free some space",
        "locked": "Close the program that is writing to it",
        "not a database": "Name another file",
    }
    mend = next((mend for sign, mend in mends.items() if sign in str(error)), None)
    mend = mend or "Check that the disk has space and that the folder can be written"
    return UnusableStoreError(f"Cannot use the database {path}: {error}. {mend}, then run the command again.")


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """A connection to a file with today's schema. Transactions are explicit."""
    if not create and not path.is_file():
        raise UserError(f"There is no database at {path}. Name yours, or make one by crawling with -a csv=FILE.")
    try:
        db = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            _prepare(db, path, create)
        except BaseException:
            db.close()
            raise
    except sqlite3.Error as error:
        raise explain(path, error) from error
    return db


def _prepare(db: sqlite3.Connection, path: Path, create: bool) -> None:
    db.row_factory = sqlite3.Row
    for function in (site_of, stable_hash, hash_text, first_tone):
        db.create_function(function.__name__, 1, function, deterministic=True)
    is_blank = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
    if not (create and is_blank) and not schema.is_ours(db):
        raise UserError(f"{path} is not a gdelt-scraper database: it lacks our tables. Name another file.")
    version = schema.version_of(db)
    if version > schema.VERSION:
        raise UserError(
            f"{path} has schema version {version}, newer than this release's {schema.VERSION}. Upgrade gdelt-scraper."
        )
    if create or version < schema.VERSION:
        db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")
    if version < schema.VERSION:
        with transaction(db):
            schema.migrate(db)


@contextmanager
def opened(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """For commands: any SQLite error in the block becomes a message for the user."""
    with closing(connect(path, create=create)) as db:
        try:
            yield db
        except sqlite3.Error as error:
            raise explain(path, error) from error


@contextmanager
def transaction(db: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    db.execute(f"BEGIN {mode}")
    with db:
        yield


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Keeps out a second crawl, merge or re-extraction. The system frees the lock if the process dies."""
    lock = filelock.FileLock(f"{path.resolve()}.lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(f"Another crawl is already using {path}. Wait for it, or name another database.") from None
    except OSError as error:
        raise explain(path, error) from error
    try:
        yield
    finally:
        lock.release()


def remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm", ".lock"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
