"""GDELT's Global Knowledge Graph files, as a stream of records.

Columns are parsed only when they are asked for: a crawl needs few of them.
"""

import html
import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple

from gdelt_scraper.errors import OverLimitError, UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.languages import code_of_language
from gdelt_scraper.sources.dates import iso_date
from gdelt_scraper.sources.decoding import byte_lines, decode_line, text_of
from gdelt_scraper.sources.files import BINARY_TABLES, MAX_ROW_CHARS, SeedFile, naming_errors
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.names import names_in_list, place_names
from gdelt_scraper.sources.places import countries_in
from gdelt_scraper.sources.tables.columns import MENTIONED_COUNTRY

logger = logging.getLogger(__name__)

MAX_FILE_BYTES = 2 * 2**30
MAX_BAD_SHARE = 0.1
_MOST_WARNINGS = 20
_WIDTH, _VERSION_1_WIDTH = 27, 11
_GCAM = 17
_WEB = b"1"
_ROW_START = re.compile(rb"\d{14}-T?\d+\t|(?:\d{8}|DATE)\t(?:\d+|NUMARTS)\t(?:[^\t]*\t){8}[^\t]*$")
_SOURCE_LANGUAGE = re.compile(r"srclc: ?(\w+)")
_TITLE = re.compile("<PAGE_TITLE>(.*?)</PAGE_TITLE>")


class Flag(StrEnum):
    NO_THEMES = auto()
    BAD_TONE = auto()


class Theme(NamedTuple):
    name: str
    offset: int | None


class Place(NamedTuple):
    kind: int
    name: str
    country: str
    adm1: str
    latitude: float | None
    longitude: float | None
    offset: int | None


class Count(NamedTuple):
    kind: str
    number: int
    object: str
    country: str


class Tone(NamedTuple):
    tone: float = 0.0
    positive: float = 0.0
    negative: float = 0.0
    polarity: float = 0.0
    activity_density: float = 0.0
    self_reference_density: float = 0.0
    word_count: float = 0.0


class BadRowError(ValueError):
    def __init__(self, fault: str, expected: object, actual: object) -> None:
        self.details = {"fault": fault, "expected": expected, "actual": actual}


@dataclass(slots=True)
class Record:
    """One row of GKG 2.1. A row of GKG 1.0 gives one for each of its URLs."""

    date: str
    cells: list[bytes]

    def _text(self, column: int) -> str:
        return text_of(cell) if (cell := self.cells[column]) else ""

    def _list(self, column: int) -> list[str]:
        return [entry for entry in self._text(column).split(";") if entry]

    @property
    def url(self) -> str | None:
        """None outside the web collection, where the column holds a citation or an id."""
        return self._text(4).strip() or None if self.cells[2] in (_WEB, b"1.0") else None

    @property
    def title(self) -> str | None:
        return title_in(self._text(-1))

    @property
    def language(self) -> str | None:
        """GKG 1.0, whose rows have no id, does not say."""
        return language_in(self._text(25), self._text(0)) if self.cells[0] else None

    @property
    def themes(self) -> list[Theme]:
        pairs = (entry.partition(",") for entry in self._list(8) or self._list(7))
        return [Theme(name, _whole_number(offset)) for name, _, offset in pairs]

    @property
    def places(self) -> list[Place]:
        return [place for entry in self._list(10) or self._list(9) if (place := _place(entry))]

    @property
    def counts(self) -> list[Count]:
        rows = (entry.split("#") for entry in self._list(5) or self._list(6))
        numbered = ((row, _whole_number(row[1])) for row in rows if len(row) > 5)
        return [Count(row[0], number, row[2], row[5]) for row, number in numbered if number is not None]

    @property
    def persons(self) -> list[str]:
        return self._list(11)

    @property
    def organisations(self) -> list[str]:
        return self._list(13)

    @property
    def tone(self) -> Tone:
        return _tone(self.cells[15]) or Tone()

    @property
    def flags(self) -> set[Flag]:
        faults = {Flag.NO_THEMES: not self.themes, Flag.BAD_TONE: not _tone(self.cells[15])}
        return {flag for flag, present in faults.items() if present}

    def countries(self) -> Iterator[str]:
        yield from countries_in(self._text(10) or self._text(9))

    def seed(self) -> Seed | None:
        url = self.url
        if not url:
            return None
        themes = names_in_list(self._text(8) or self._text(7))
        tone = self._text(15) if _tone(self.cells[15]) else None
        persons = names_in_list(self._text(12) or self._text(11))
        organisations = names_in_list(self._text(14) or self._text(13))
        names = persons, organisations, place_names(self._text(10) or self._text(9))
        return Seed(url, self._text(3) or None, self.date, themes, tone, self.title, *names, self.language)


def language_in(translation: str, record_id: str = "") -> str | None:
    """GDELT leaves the cell empty for what it read as English. A translated row's id has a T."""
    if match := _SOURCE_LANGUAGE.search(translation):
        return code_of_language(match[1])
    return None if translation or "-T" in record_id else "en"


def title_in(extras: str) -> str | None:
    match = _TITLE.search(extras)
    return html.unescape(match[1]).strip() or None if match else None


def _whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 20 else None


def _tone(cell: bytes) -> Tone | None:
    try:
        values = [float(value) for value in cell.split(b",")]
    except ValueError:
        return None
    return Tone(*values) if len(values) <= len(Tone._fields) and math.isfinite(sum(values)) else None


def _place(entry: str) -> Place | None:
    parts = entry.split("#")
    try:
        if len(parts) == 7:
            parts = [*parts[:4], "", *parts[4:], ""]
        kind, name, country, adm1, _adm2, latitude, longitude, _id, offset = parts
        north, east = (float(degrees) if degrees else None for degrees in (latitude, longitude))
        if not (abs(north or 0) <= 90 and abs(east or 0) <= 180):
            return None
        return Place(int(kind), name, country, adm1, north, east, _whole_number(offset))
    except ValueError:
        return None


def parse_line(line: bytes) -> list[Record]:
    """Never strips tabs, since the last columns are often empty. A quote is text."""
    cells = line.split(b"\t", _GCAM)
    # That column has most of the row's bytes, and `partition` passes over them far more quickly than `split`.
    gcam, has_more, rest = cells.pop().partition(b"\t")
    cells += [gcam, *rest.split(b"\t")] if has_more else [gcam]
    cells[-1] = cells[-1].rstrip(b"\r\n")
    if len(cells) == _VERSION_1_WIDTH and (len(cells[0]) == 8 or cells[0] == b"DATE"):
        return [] if cells[0] == b"DATE" else _from_version_1(cells)
    if len(cells) != _WIDTH:
        raise BadRowError("columns", _WIDTH, len(cells))
    return [Record(_date(cells[1]), cells)]


def _date(cell: bytes) -> str:
    text = text_of(cell[:40])
    try:
        date = iso_date(text)
    except ValueError:
        date = None
    if not date:
        raise BadRowError("date", "YYYYMMDDHHMMSS", text)
    return date


def _from_version_1(old: list[bytes]) -> list[Record]:
    date, records = _date(old[0]), []
    for url in old[10].split(b"<UDIV>"):
        cells = [b""] * _WIDTH
        cells[2], cells[4] = _WEB if b"://" in url else b"", url
        cells[5], cells[7], cells[9], cells[11], cells[13], cells[15] = old[2:8]
        records.append(Record(date, cells))
    return records


def is_gkg_file(file: SeedFile) -> bool:
    return file.suffix not in BINARY_TABLES and any(map(_ROW_START.match, islice(byte_lines(file), 5)))


def check_size(file: SeedFile, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise OverLimitError(f"{file} is refused: it is over the limit of 2 GB for a GKG file. Split it.")


def lines_of(file: SeedFile) -> Iterator[bytes]:
    size, in_long_row = 0, False
    with naming_errors(file):
        check_size(file, file.declared_size())
    for line in byte_lines(file):
        check_size(file, size := size + len(line))
        if not in_long_row:
            yield line
        in_long_row = not line.endswith((b"\n", b"\r"))


def read_records(file: SeedFile) -> Iterator[Record]:
    """Skips bad rows with a warning, and raises at the end if over a tenth were bad."""
    rows = bad = 0
    for number, line in enumerate(lines_of(file), 1):
        if line.isspace():
            continue
        rows += 1
        try:
            if len(line) >= MAX_ROW_CHARS:
                raise BadRowError("size", "a row under 16 MB", "16 MB or more")
            for record in parse_line(line):
                # GDELT's own files have stray bytes in names and quotations, which deserve no warning.
                decode_line(record.cells[4], number, file)
                yield record
        except BadRowError as error:
            bad += 1
            details = {"file": str(file), "line": number, **error.details}
            message = "%(file)s, line %(line)d: row skipped (%(fault)s: expected %(expected)s, got %(actual)r)"
            level = logging.WARNING if bad <= _MOST_WARNINGS else logging.DEBUG
            logger.log(level, message, details, extra={"details": details})
    if bad > rows * MAX_BAD_SHARE:
        raise UserError(f"{file}: {bad} of {rows} rows are not GKG rows, which is over 10%. Fetch the file again.")
    if bad > _MOST_WARNINGS:
        logger.warning("%s: %d of %d rows skipped; the DEBUG log lists them all", file, bad, rows)


def read_seeds(file: SeedFile, wanted: SeedFilter) -> Iterator[Seed]:
    wanted.misses.note_meaning_of_country(MENTIONED_COUNTRY, file)
    for record in read_records(file):
        seed = record.seed()
        if seed and wanted.accepts(seed, record.countries()):
            yield seed
