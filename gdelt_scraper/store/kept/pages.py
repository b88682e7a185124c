"""The kept pages: standard WARC files in a folder beside the database."""

import io
import json
import os
import sqlite3
import sys
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from http.client import responses
from pathlib import Path

from isal import isal_zlib
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from gdelt_scraper.items import FurtherPage, KeptPage, Page
from gdelt_scraper.outcomes import Via
from gdelt_scraper.whole_files import written_whole

MAX_FILE_BYTES = 2**30
TYPICAL_PAGE_BYTES = 60_000
# warcio's own level 9 would cost a good part of what extraction does. ISA-L writes ordinary gzip, faster than zlib.
_GZIP_LEVEL = 1
GZIP_WINDOW = 16 + zlib.MAX_WBITS
_VIA_HEADER = "GDELT-Fetched-Via"
# On a story's further page: its number, the date of the first page's record, and the URL that was asked for.
FURTHER_HEADER = "GDELT-Further-Page"
# A page counts for its seed's site, and for the site that served it.
_AT_SITES = """EXISTS (SELECT 1 FROM urls WHERE urls.url = pages.url
    AND (is_at(urls.url, :sites) OR is_at(final_url, :sites)))"""


class UnreadablePageError(Exception):
    """Its file is missing, or its record is damaged."""


def claim(descriptor: int) -> None:
    """Marks a WARC file as in use until it is closed. Raises OSError if it already is."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def folder_for(database: Path, setting: str | None) -> Path:
    return Path(setting).expanduser().absolute() if setting else database.with_name(f"{database.stem}-pages")


def folders_of(db: sqlite3.Connection, database: Path, setting: str | None) -> list[Path]:
    """Where a database's pages may lie: by today's setting, beside it, and where runs and imports put them."""
    query = """SELECT json_extract(settings, '$.GDELT_WARC_DIR') FROM runs
        UNION ALL SELECT json_extract(details, '$.settings.GDELT_WARC_DIR') FROM steps WHERE kind = 'import'"""
    recorded = [folder for (folder,) in db.execute(query)]
    return list(dict.fromkeys(folder_for(database, folder) for folder in (setting, None, *recorded)))


def _as_record(page: Page) -> bytes:
    # Only these headers are kept, so no cookie or credential can be.
    headers = [("Content-Length", str(len(page.body)))]
    if page.content_type:
        headers.append(("Content-Type", " ".join(page.content_type.split())))
    status = f"{page.http_status} {responses.get(page.http_status, 'OK')}"
    facts = {"WARC-Date": page.captured_at, _VIA_HEADER: page.via.value}
    if further := page.further:
        facts[FURTHER_HEADER] = f"{further.number} {further.first_captured_at} {further.url}"
    output = io.BytesIO()
    writer = WARCWriter(output, gzip=False)
    record = writer.create_warc_record(
        page.final_url,
        "response",
        payload=io.BytesIO(page.body),
        length=len(page.body),
        http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
        warc_headers_dict=facts,
    )
    writer.write_record(record)
    return isal_zlib.compress(output.getbuffer(), _GZIP_LEVEL, GZIP_WINDOW)


class PageKeeper:
    """Appends pages to one run's files. Call it off the event loop."""

    def __init__(self, folder: Path, run_uid: str) -> None:
        self.folder = folder
        self.run_uid = run_uid
        self._file: io.FileIO | None = None
        self._file_count = 0
        self._lock = threading.Lock()

    def keep(self, page: Page) -> KeptPage:
        record = _as_record(page)
        with self._lock:
            file = self._file if self._file and self._file.tell() < MAX_FILE_BYTES else self._next_file()
            offset = file.tell()
            try:
                while (written := file.tell() - offset) < len(record):
                    file.write(record[written:])
            except OSError:
                file.truncate(file.seek(offset))
                raise
        return KeptPage(Path(str(file.name)).name, offset, len(record))

    def sync(self) -> None:
        """Puts the pages on the disk, before the database points to them."""
        if file := self._file:
            with suppress(ValueError):  # closed meanwhile, and synced then
                os.fsync(file.fileno())

    def close(self) -> None:
        self.sync()
        if self._file:
            self._file.close()

    def _next_file(self) -> io.FileIO:
        self.close()
        self._file = None
        self.folder.mkdir(parents=True, exist_ok=True)
        self._file_count += 1
        self._file = io.FileIO(self.folder / f"{self.run_uid}-{self._file_count:04}.warc.gz", "x")
        with suppress(OSError):  # some file systems have no locks, and there nothing is repaired
            claim(self._file.fileno())
        return self._file


def put_file(folder: Path, name: str, content: bytes) -> None:
    """A WARC file that was made elsewhere. It is on the disk, whole, before the database points to it."""
    path = folder / Path(name).name
    folder.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def read_page(folder: Path, url: str, kept: KeptPage) -> Page:
    try:
        return _read_record(folder, url, kept)
    except Exception as error:  # warcio has no one error for a record that is not what it should be
        raise UnreadablePageError(f"{folder / kept.file} at byte {kept.offset}: {error!r}") from error


def _read_record(folder: Path, url: str, kept: KeptPage) -> Page:
    with (folder / kept.file).open("rb") as file:
        file.seek(kept.offset)
        whole = zlib.decompress(file.read(kept.length), GZIP_WINDOW)  # raises if the record is damaged
    record = next(ArchiveIterator(io.BytesIO(whole)))
    body = record.raw_stream.read()
    if len(body) != int(record.http_headers["Content-Length"]):
        raise ValueError("the body is cut short")
    return Page(
        url=url,
        final_url=record.rec_headers["WARC-Target-URI"],
        body=body,
        content_type=record.http_headers.get_header("Content-Type", ""),
        via=Via(record.rec_headers[_VIA_HEADER]),
        captured_at=record.rec_headers["WARC-Date"],
        http_status=int(record.http_headers.get_statuscode()),
        further=_further_page(record.rec_headers.get_header(FURTHER_HEADER)),
    )


def _further_page(header: str | None) -> FurtherPage | None:
    if not header:
        return None
    number, first_captured_at, url = header.split(" ", 2)
    return FurtherPage(url, int(number), first_captured_at)


def known_length(db: sqlite3.Connection, file: str) -> int:
    """Where the last record ends that the database points to."""
    query = "SELECT offset + length FROM pages WHERE file = ? ORDER BY offset DESC LIMIT 1"
    row = db.execute(query, (file,)).fetchone()
    return row[0] if row else 0


def add(db: sqlite3.Connection, url: str, kept: Sequence[KeptPage]) -> None:
    rows = ((url, page.file, page.offset, page.length) for page in kept)
    db.executemany("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?)", rows)


def as_cell(kept: Sequence[KeptPage]) -> str | None:
    """For `articles.kept_pages`."""
    return json.dumps([(page.file, page.offset, page.length) for page in kept]) if kept else None


def from_cell(cell: str | None) -> list[KeptPage]:
    return [KeptPage(*place) for place in json.loads(cell or "[]")]


def kept_at(db: sqlite3.Connection, url: str) -> list[KeptPage]:
    return [KeptPage(*row) for row in db.execute("SELECT file, offset, length FROM pages WHERE url = ?", (url,))]


def kept_urls(db: sqlite3.Connection, sites: Sequence[str] = ()) -> Iterator[str]:
    """No read stays open between them, so the caller may write."""
    query = f"SELECT url FROM pages WHERE url > :last AND {_AT_SITES if sites else 'true'} ORDER BY url LIMIT 1"
    values = {"last": "", "sites": json.dumps(list(sites))}
    while row := db.execute(query, values).fetchone():
        values["last"] = row[0]
        yield row[0]


def count_kept_urls(db: sqlite3.Connection, sites: Sequence[str] = ()) -> int:
    query = f"SELECT count(DISTINCT url) FROM pages WHERE {_AT_SITES if sites else 'true'}"
    return int(db.execute(query, {"sites": json.dumps(list(sites))}).fetchone()[0])
