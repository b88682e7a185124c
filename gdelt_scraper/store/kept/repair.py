"""Cuts off the half-written record that a killed run may leave at the end of a WARC file."""

import mmap
import os
import sqlite3
import sys
import zlib
from contextlib import suppress
from pathlib import Path

from gdelt_scraper.store import runs
from gdelt_scraper.store.kept import pages

_GZIP_START = b"\x1f\x8b\x08"
_CHUNK_BYTES = 2**16


def repair_killed_runs(db: sqlite3.Connection, folders: list[Path]) -> None:
    """This database may be a copy, whose original went on or is still running and shares the files."""
    for run in runs.unended_runs(db):
        for path in (path for folder in folders for path in folder.glob(f"{run.uid}-*.warc.gz")):
            with suppress(OSError):  # in use or read-only, so not ours to repair
                _cut_torn_end(path, pages.known_length(db, path.name))
        runs.note_orphans(db, run)
        runs.end_run(db, run, runs.Ending.KILLED)


def _cut_torn_end(path: Path, known_length: int) -> None:
    if sys.platform == "win32":
        path.rename(path)  # in place of a claim: Windows refuses this while another program has the file open
    with path.open("r+b") as file:
        pages.claim(file.fileno())
        size, whole_length = os.fstat(file.fileno()).st_size, known_length
        if size > known_length:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                whole_length = _end_of_last_record(content, known_length)
        if whole_length < size:
            file.truncate(whole_length)
    if not whole_length:
        path.unlink()  # Windows cannot remove an open file


def _end_of_last_record(content: mmap.mmap, start: int) -> int:
    """Looks past any damage, since whole records may follow it."""
    last_end = start
    while (start := content.find(_GZIP_START, start)) >= 0:
        if end := _end_of_record(content, start):
            start = last_end = end
        else:
            start += 1
    return last_end


def _end_of_record(content: mmap.mmap, start: int) -> int | None:
    inflater = zlib.decompressobj(pages.GZIP_WINDOW)
    with suppress(zlib.error):
        for offset in range(start, len(content), _CHUNK_BYTES):
            inflater.decompress(chunk := content[offset : offset + _CHUNK_BYTES])
            if inflater.eof:
                return offset + len(chunk) - len(inflater.unused_data)
    return None
