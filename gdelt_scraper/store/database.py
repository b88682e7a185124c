"""Opens the database, and says why when it cannot."""

import json
import math
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import filelock

from gdelt_scraper.errors import UnusableStoreError, UserError
from gdelt_scraper.outlets import clutter_in, country_by_ending, outlet_of
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date
from gdelt_scraper.sources.names import names_in_either
from gdelt_scraper.store import access, flags, schema
from gdelt_scraper.text import hash_text
from gdelt_scraper.urls import is_at, site_of, source_of, stable_hash

_BUSY_SECONDS = 30
_OLDEST_SQLITE = (3, 35)


def first_tone(scores: object) -> float | None:
    try:
        tone = float(str(scores).partition(",")[0])
    except ValueError:
        return None
    return tone if math.isfinite(tone) else None


def as_iso_date(cell: object) -> str | None:
    with suppress(AmbiguousDateError):
        return iso_date(str(cell)) if cell else None
    return None


def explain(path: Path, error: Exception) -> UserError:
    fixes = {
        "full": "Free some space",
        "space": "Free some space",
        "locked": "Close the program that is writing to it",
        "not a database": "Name another file",
    }
    fix = next((fix for sign, fix in fixes.items() if sign in str(error)), None)
    fix = fix or "Check that the disk has space and that the folder can be written"
    return UnusableStoreError(f"Cannot use the database {path}: {error}. {fix}, then run the command again.")


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Any SQLite error in the block becomes a message for the user."""
    try:
        yield
    except sqlite3.Error as error:
        raise explain(path, error) from error


def is_store_fault(error: BaseException) -> bool:
    """Whether the file, the disk or another program made a write fail, and not what was being written."""
    if isinstance(error, sqlite3.OperationalError):
        return "user-defined function" not in str(error)
    # SQLite reports a damaged file with the base class itself.
    return isinstance(error, OSError) or type(error) in (sqlite3.DatabaseError, sqlite3.InternalError)


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """A connection for writing, which upgrades the file to today's schema. Transactions are explicit."""
    if not create:
        _require_file(path)
    with explaining(path), ExitStack() as unless_opened:
        db = unless_opened.enter_context(closing(_open(str(path.absolute()))))
        is_blank = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
        is_old = _checked_version(db, path, is_new=create and is_blank) < schema.VERSION
        if create or is_old:
            db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")
        if is_old:
            with transaction(db):
                schema.migrate(db)
        unless_opened.pop_all()
    return db


def scratch() -> sqlite3.Connection:
    """A new database that only this connection sees. SQLite moves it to a temporary file if it grows."""
    db = _open("")
    schema.migrate(db)
    return db


@contextmanager
def opened(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """For commands that write."""
    with closing(connect(path, create=create)) as db, explaining(path):
        yield db


@contextmanager
def read_only(path: Path, *, leave_no_trace: bool = False) -> Iterator[sqlite3.Connection]:
    """For commands that only read: the corpus at one moment, in today's schema, whatever the file's own.

    It needs no space and no right to write. With `leave_no_trace` it makes no file even where it could.
    """
    _require_file(path)
    stamp, wal_stamp = access.stamp_of(path), access.stamp_of(path, "-wal")
    with explaining(path):
        db, way = _begin_reading(path, leave_no_trace)
        try:
            if _checked_version(db, path) < schema.VERSION:
                with closing(_open(":memory:")) as blank:
                    schema.show_as_current(db, blank)
            db.execute("PRAGMA query_only = true")
            yield db
        finally:
            db.close()
            if not way.has_locks and access.stamp_of(path) != stamp:
                raise UserError(f"{path} was written to while it was being read. Run the command again.")
    if not leave_no_trace and wal_stamp and access.stamp_of(path, "-wal") != wal_stamp:
        _fold_wal_in(path)


def _begin_reading(path: Path, leave_no_trace: bool) -> tuple[sqlite3.Connection, access.Way]:
    errors = []
    for way in access.ways_to_read(path, leave_no_trace=leave_no_trace):
        try:
            with ExitStack() as unless_opened:
                db = unless_opened.enter_context(closing(_open(_uri(path, way))))
                db.execute(f"PRAGMA locking_mode = {way.locking_mode}")
                db.execute("PRAGMA temp_store = MEMORY")  # a full disk has no room to sort in
                db.execute("BEGIN")
                db.execute("SELECT count(*) FROM sqlite_master").fetchall()
                unless_opened.pop_all()
                return db, way
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                raise
            errors.append(error)
    raise errors[-1]


def _fold_wal_in(path: Path) -> None:
    """A crawl that ended while we read had to leave its last rows in the -wal file, where a copy would miss them."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(_uri(path, access.USUAL), timeout=0, uri=True)) as db:
        schema.version_of(db)  # the last connection to close does the folding


def _uri(path: Path, way: access.Way) -> str:
    return f"{access.uri_of(path)}?{way.parameters}"


def _require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found, needed = (".".join(map(str, version)) for version in (sqlite3.sqlite_version_info, _OLDEST_SQLITE))
        raise UserError(
            f"This Python has SQLite {found}, and {needed} or later is needed. "
            "Use a Python that brings its own, such as conda's or uv's."
        )


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"There is no database at {path}. Name yours, or make one by crawling with -a csv=FILE.")


def _open(name: str) -> sqlite3.Connection:
    _require_recent_sqlite()
    db = sqlite3.connect(name, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    db.row_factory = sqlite3.Row
    of_urls = (site_of, source_of, outlet_of, country_by_ending, clutter_in, stable_hash)
    for function in (*of_urls, hash_text, first_tone, as_iso_date):
        db.create_function(function.__name__, 1, function, deterministic=True)
    db.create_function("is_at", 2, lambda url, domains: is_at(url or "", _set_in(domains)), deterministic=True)
    db.create_function("names_in_either", 2, names_in_either, deterministic=True)
    db.create_function("flags_of", -1, flags.flags_of, deterministic=True)
    return db


@lru_cache(maxsize=8)
def _set_in(json_list: str) -> frozenset[str]:
    return frozenset(json.loads(json_list))


def _checked_version(db: sqlite3.Connection, path: Path, *, is_new: bool = False) -> int:
    if not is_new and not schema.is_ours(db):
        raise UserError(f"{path} is not a gdelt-scraper database: it lacks our tables. Name another file.")
    version = schema.version_of(db)
    if version > schema.VERSION:
        raise UserError(
            f"{path} has schema version {version}, newer than this release's {schema.VERSION}. Upgrade gdelt-scraper."
        )
    return version


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def savepoint(db: sqlite3.Connection) -> Iterator[None]:
    """An error undoes the block, and leaves the rest of the transaction."""
    db.execute("SAVEPOINT step")
    try:
        yield
    except BaseException:
        if db.in_transaction:  # some errors end it
            db.execute("ROLLBACK TO step")
            db.execute("RELEASE step")
        raise
    db.execute("RELEASE step")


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
