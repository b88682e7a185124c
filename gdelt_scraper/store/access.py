"""The ways to open a database for reading. SQLite's usual way writes beside the file, which is not always possible."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_VFS_WITHOUT_LOCKS = "win32-none" if sys.platform == "win32" else "unix-none"


@dataclass(frozen=True)
class Way:
    # The parameters of SQLite's URI.
    parameters: str
    # Without locks, a writer that starts meanwhile can change the file under the reader.
    has_locks: bool = True
    locking_mode: str = "NORMAL"


USUAL = Way("mode=rw")
_NOT_IN_WAL_MODE = Way("mode=ro")
_BESIDE_A_WRITER = Way("mode=ro&readonly_shm=1")
# In exclusive mode SQLite indexes the -wal file in memory, and needs no -shm file.
_FILE_AND_WAL = Way(f"mode=ro&vfs={_VFS_WITHOUT_LOCKS}", has_locks=False, locking_mode="EXCLUSIVE")
_FILE_ALONE = Way("mode=ro&immutable=1", has_locks=False)


def ways_to_read(path: Path, *, leave_no_trace: bool) -> Iterator[Way]:
    """Best first. Only the usual way makes files, and it removes them again."""
    wal, shm, journal = (Path(f"{path.resolve()}-{suffix}") for suffix in ("wal", "shm", "journal"))
    if not leave_no_trace and not wal.exists() and os.access(path, os.W_OK):
        yield USUAL
    if wal.exists() and shm.exists():
        yield _BESIDE_A_WRITER
    if _has_content(journal):
        yield _NOT_IN_WAL_MODE
    else:
        yield _FILE_AND_WAL if _has_content(wal) else _FILE_ALONE


def uri_of(path: Path) -> str:
    uri = path.resolve().as_uri()
    if not uri.startswith("file:///"):  # a Windows network share, whose server SQLite wants in the path
        uri = uri.replace("file://", "file:////", 1)
    return uri


def stamp_of(path: Path, suffix: str = "") -> tuple[int, int] | None:
    """Changes when the file is written."""
    with suppress(OSError):
        facts = os.stat(f"{path.resolve()}{suffix}")
        return facts.st_size, facts.st_mtime_ns
    return None


def _has_content(path: Path) -> bool:
    stamp = stamp_of(path)
    return stamp is not None and stamp[0] > 0
