"""Reads a table that says which file holds which URL's page, such as minet's report."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.saved.captures import Capture
from gdelt_scraper.ingest.saved.page_files import PageFile, read_page_file
from gdelt_scraper.items import utc_now
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date, shows_day_first
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.rows import TableReader, value_in
from gdelt_scraper.urls import locate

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

Facts = dict[str, str]


def rows_of(table: SeedFile) -> Iterator[tuple[str, Facts]]:
    reader = TableReader(table)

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
    return next((path for path in paths if os.path.isfile(path)), None)  # it never raises


def listed_capture(url: str, facts: Facts, path: Path | None, limit: int) -> Capture:
    status = _status_in(facts.get("status", ""))
    was_empty = "file" in facts and facts.get("size") == "0"  # minet writes no file for it
    if not locate(url) or (not path and status == "200" and not was_empty):
        return Capture(url, None, file=path)
    final_url = facts["final_url"] if locate(facts.get("final_url", "")) else url
    page = read_page_file(path, limit) if path else PageFile(b"", utc_now())
    page = replace(page, saved_at=facts.get("time") or page.saved_at)
    answer = page.answer(final_url, limit, status, facts.get("type", "text/html"), facts.get("size", ""))
    return Capture(url, answer, file=path)


def _status_in(cell: str) -> str:
    """However the number is written, and whatever words follow it. With none, the page itself decides."""
    with suppress(ValueError):
        if 200 <= (code := float(cell.partition(" ")[0].replace(",", "."))) < 600:
            return str(int(code))
    return "200"
