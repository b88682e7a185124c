"""Pages that were saved one to a file, with their URLs from a table or from the pages themselves."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import lxml.html
from lxml.etree import LxmlError
from w3lib.encoding import html_to_unicode

from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.saved.records import GZIP_START
from gdelt_scraper.ingest.saved.responses import read_answer
from gdelt_scraper.ingest.saved.spool import Capture
from gdelt_scraper.items import Page, utc_now
from gdelt_scraper.net.answers import failure
from gdelt_scraper.net.compression import unpack
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date, shows_day_first
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.rows import TableReader, value_in
from gdelt_scraper.urls import locate, with_scheme, without_login

# For each fact, the headers that may hold it, without case or punctuation. The first is minet's.
_HEADERS = {
    "file": "path filename file filepath htmlfile htmlpath",
    "final_url": "resolvedurl resolved finalurl",
    "status": "httpstatus statuscode status",
    "time": "datetimeutc capturedat fetchedat",
    "type": "mimetype contenttype",
    "size": "bodysize",
}
_MINETS_FOLDER = "downloaded"
# Chromium's and SingleFile's notes of where a page was saved from.
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)")
_OWN_URL = ("//link[@rel='canonical']/@href", "//meta[@property='og:url' or @name='og:url']/@content")

Facts = dict[str, str]


def is_page_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".html", ".htm", ".xhtml", ".shtml"))


def rows_of(table: Path) -> Iterator[tuple[str, Facts]]:
    reader = TableReader(SeedFile(table))

    @cache
    def day_first() -> bool | None:
        orders = (shows_day_first(facts.get("time", "")) for _, facts in _as_written(reader))
        return next((order for order in orders if order is not None), None)

    for url, facts in _as_written(reader):
        if "size" in facts:  # pandas writes 2196.0 in a column with gaps, and a spreadsheet 2,196
            facts["size"] = re.sub(r"[.,]00?$|\D", "", facts["size"])
        if "time" in facts:
            facts["time"] = _time_of(facts["time"], day_first, f"{table}, in the row of {url}")
        yield url, facts


def _time_of(text: str, day_first: Callable[[], bool | None], place: str) -> str:
    """A day stands for its midnight."""
    fix = "Save the times as YYYY-MM-DD HH:MM:SS, or remove their column"
    try:
        time = iso_date(text)
    except AmbiguousDateError:
        if day_first() is None:
            raise UserError(f"{place}: cannot tell the day from the month in {text!r}. {fix}.") from None
        time = iso_date(text, day_first())
    if not time or len(time) < len("YYYY-MM-DD"):
        raise UserError(f"{place}: {text!r} does not say when the page was saved. {fix}.")
    return time if "T" in time else f"{time}T00:00:00Z"


def _as_written(reader: TableReader) -> Iterator[tuple[str, Facts]]:
    for row in reader.rows():
        if not row.columns or row.is_comment or not (url := value_in(row.texts, (row.columns.url,))):
            continue
        names = [re.sub(r"[\W_]", "", name.lower()) for name in row.names]
        places = {
            fact: tuple(names.index(name) for name in headers.split() if name in names)
            for fact, headers in _HEADERS.items()
        }
        if not places["file"]:
            other_use = "If it lists the URLs of a WARC file, load it first, by a crawl with -a limit=0"
            raise UserError(f"{reader.file} has no column that names each page's file. Name it 'path'. {other_use}.")
        yield url, {fact: value for fact, indexes in places.items() if (value := value_in(row.texts, indexes))}


def find_file(name: str, table: Path, folders: Sequence[Path]) -> Path | None:
    places = (*folders, table.parent, table.parent / _MINETS_FOLDER)
    paths = (place / (name.replace("\\", "/") + ending) for place in places for ending in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def listed_capture(url: str, facts: Facts, path: Path | None, limit: int) -> Capture:
    status = _status_in(facts.get("status", ""))
    was_empty = "file" in facts and facts.get("size") == "0"  # minet writes no file for it
    if not locate(url) or (not path and status == "200" and not was_empty):
        return Capture(url, None)
    final_url = facts["final_url"] if locate(facts.get("final_url", "")) else url
    content = _read(path, limit) if path else (b"", True)
    captured_at = facts.get("time") or (_modified_at(path) if path else utc_now())
    return Capture(url, _answer(final_url, *content, captured_at, {**facts, "status": status}, limit))


def _status_in(cell: str) -> str:
    """However the number is written, and whatever words follow it. With none, the page itself decides."""
    with suppress(ValueError):
        if 200 <= (code := float(cell.partition(" ")[0].replace(",", "."))) < 600:
            return str(int(code))
    return "200"


def unlisted_capture(path: Path, limit: int) -> Capture | None:
    """None if the page does not name its URL."""
    body, is_whole = _read(path, limit)
    url = _own_url(body)
    return Capture(url, _answer(url, body, is_whole, _modified_at(path), {}, limit)) if url else None


def _read(path: Path, limit: int) -> tuple[bytes, bool]:
    with path.open("rb") as file:
        body = file.read(min(limit, path.stat().st_size) + 1)
    try:
        return unpack(body, ["gzip"], limit) if body.startswith(GZIP_START) else (body, True)
    except ValueError:
        return b"", False


def _answer(url: str, body: bytes, is_whole: bool, captured_at: str, facts: Facts, limit: int) -> Page | Failure | str:
    url = without_login(with_scheme(url))
    if not is_whole and len(body) <= limit:
        return failure(Reason.HTTP_ERROR, "its gzipped file is cut short or damaged", url)
    lines = [f"HTTP/1.1 {facts.get('status', 200)}", f"Content-Type: {facts.get('type', 'text/html')}"]
    # Unless its size is vouched for, only its closing tags show that a page is whole.
    if facts.get("size") == str(len(body)):
        lines.append(f"Content-Length: {len(body)}")
    head = "".join(f"{' '.join(line.split())}\r\n" for line in lines).encode()
    answer = read_answer(url, head, body, captured_at, limit)
    if isinstance(answer, Page) and _was_saved_as_utf8(body):
        return replace(answer, content_type=f"{answer.content_type.partition(';')[0]}; charset=utf-8")
    return answer


def _was_saved_as_utf8(body: bytes) -> bool:
    """Scripts often save a page so, and leave in it the server's word for another encoding."""
    return not body.isascii() and body.decode(errors="ignore").encode() == body


def _modified_at(path: Path) -> str:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _own_url(body: bytes) -> str | None:
    source = html_to_unicode("charset=utf-8" if _was_saved_as_utf8(body) else None, body)[1]
    found = _SAVED_FROM.findall(source[:2000])
    with suppress(LxmlError):
        tree = lxml.html.fromstring(source.encode(errors="replace"), parser=lxml.html.HTMLParser(encoding="utf-8"))
        found += [str(url).strip() for query in _OWN_URL for url in tree.xpath(query)]
    return next((with_scheme(url) for url in found if "//" in url[:8] and locate(url)), None)
