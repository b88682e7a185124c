"""Works out a table's separator and header from its first lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.tables import columns, raw_headers
from gdelt_scraper.sources.tables.columns import Columns, Row, is_url
from gdelt_scraper.sources.tables.delimited import NO_SEPARATOR, DelimitedRows

_END_OF_URL = re.compile(r"\S*(?:\.(?:s?html?|php|aspx?|cms|bild)|=)\S*")
_COLUMN_NUMBER = re.compile(r"[VX]?\d\d?")
_SEPARATORS = "\t,;|"
_EVENTS_WITHOUT_URLS = 57
# A sheet does not keep the last two columns of GDELT's Mentions while they are empty.
_MENTIONS, _MENTIONS_WITHOUT_EMPTY_END = 16, (14, 15)


@dataclass(frozen=True)
class Layout:
    columns: Columns
    separator: str
    header: Row = ()
    first_row: int = 0
    quoted: bool = True
    # For a file with no header, where we know what its columns are.
    known_names: Row = ()

    def rows(self, lines: Iterable[str], warn: Callable[[str], None]) -> Iterator[Row]:
        if not self.quoted:
            return _unquoted_rows(lines)
        rows = iter(DelimitedRows(lines, self.separator, self.columns.url, warn))
        return ([row[0].strip()] for row in rows) if self.separator == NO_SEPARATOR else rows


def _unquoted_rows(lines: Iterable[str]) -> Iterator[Row]:
    """In GDELT's own files, a quote is text."""
    return (line.rstrip("\r\n").split("\t") for line in lines if not line.isspace())


def _width(rows: list[Row]) -> int:
    """The usual number of cells in a row."""
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


class Subject(NamedTuple):
    """What a table's rows are about, and how its columns are found."""

    noun: str
    header: str
    # Given the first rows as each separator splits them, as bare tabs split them, and the table's name.
    layout: Callable[[dict[str, list[Row]], list[Row], object], Layout]
    columns_of_record: Callable[[Row], Columns | None]
    is_named_in: Callable[[Row], bool]


def layout_of_lines(lines: list[str], name: object, subject: Subject) -> Layout:
    readings = {separator: list(DelimitedRows(lines, separator)) for separator in _SEPARATORS}
    return subject.layout(readings, list(_unquoted_rows(lines)), name)


def layout_of_cells(rows: Sequence[Row], name: object, subject: Subject) -> Layout:
    width = max(map(len, rows))
    if width in _MENTIONS_WITHOUT_EMPTY_END and all(cell.isdigit() for row in rows for cell in row[:4]):
        width = _MENTIONS
    padded: list[Row] = [[*row, *[""] * (width - len(row))] for row in rows]
    return subject.layout({"\t": padded}, [], name)


def _layout(readings: dict[str, list[Row]], raw: list[Row], name: object) -> Layout:
    layout = _by_header(readings) or _by_width(raw, readings)
    if layout:
        return layout
    separator = max(readings, key=lambda separator: _width(readings[separator]))
    return _by_content(readings[separator], separator, name)


def _by_header(readings: dict[str, list[Row]]) -> Layout | None:
    layouts = []
    for separator, rows in readings.items():
        for index, row in enumerate(rows):
            if any(map(is_url, row)):
                break
            if (url := columns.named_url_column(row)) is None:
                continue
            # R's write.table leaves the column of row names out of the header.
            below = rows[index + 1 :]
            shifted = _width(below) == len(row) + 1 and all(r[0].isdigit() for r in below if r)
            shifted = shifted and any(is_url(cell) for r in below for cell in r[url + 1 : url + 2])
            header = ["", *row] if shifted else row
            found = columns.from_header(header, url + shifted)
            layouts.append(Layout(found, separator if len(header) > 1 else NO_SEPARATOR, header, index + 1))
    return max(layouts, key=lambda layout: len(layout.header), default=None)


def _by_width(raw: list[Row], readings: dict[str, list[Row]]) -> Layout | None:
    if _width(raw) == _EVENTS_WITHOUT_URLS and not any(is_url(cell) for row in raw for cell in row):
        return Layout(columns.RAW_LAYOUTS[58], "\t", quoted=False, known_names=raw_headers.BY_WIDTH[58])
    for separator, rows in (("\t", raw), *readings.items()):
        # pandas and R add a column of row numbers, and number the columns in a header.
        for (width, bare), offset in product(columns.RAW_LAYOUTS.items(), (0, 1)):
            known = bare.shifted(offset)
            fitting = (row for row in rows if _has_width(row, width + offset) and is_url(row[known.url]))
            if any(row[known.date[0]].strip()[:1].isdigit() for row in fitting):
                is_numbered = all(_COLUMN_NUMBER.fullmatch(cell) for cell in rows[0][offset:])
                names = [""] * offset + raw_headers.BY_WIDTH[width]
                return Layout(known, separator, first_row=int(is_numbered), quoted=rows is not raw, known_names=names)
    return None


def _has_width(row: Row, width: int) -> bool:
    return len(row) == width or (len(row) == width + 1 and not row[-1].strip())


def _by_content(rows: list[Row], separator: str, name: object) -> Layout:
    """For a table whose header names no URL column that we know, or that has no header."""
    width = _width(rows)
    first = next((index for index, row in enumerate(rows) if any(map(is_url, row))), None)
    if first is not None and (width <= 1 or all(map(_is_one_url, rows[first:]))):
        return Layout(Columns(url=0), NO_SEPARATOR, first_row=first, known_names=["url"])
    headers = [index for index, row in enumerate(rows[:first]) if _could_be_header(row, width)]
    header = rows[headers[0]] if headers else [""] * width
    start = headers[0] + 1 if headers else first or 0
    found = columns.columns_with_urls(header, rows[start:])
    if len(found) == 1:
        return Layout(columns.from_header(header, found[0]), separator, header, start)
    if not width:
        raise UserError(f"{name} is empty. Give a table with a column of URLs.")
    problem = "several columns of URLs" if found else "no URL column"
    seen = ", ".join(" ".join(cell.split())[:40] for cell in (header if headers else rows[start])[:70])
    raise UserError(f"{name} has {problem}. Name the articles' column 'url'. Columns seen: {seen}")


def _is_one_url(row: Row) -> bool:
    """Some sites put commas in their URLs, as in /news/7,114,123.html."""
    return len(row) == 1 or (is_url(row[0]) and not is_url(row[-1]) and bool(_END_OF_URL.fullmatch(row[-1])))


def _could_be_header(row: Row, width: int) -> bool:
    return len(row) == width and 2 * sum(bool(cell.strip()) for cell in row) > width - (width == 2)


def _columns_of_record(header: Row) -> Columns | None:
    url = columns.named_url_column(header)
    return None if url is None else columns.from_header(header, url)


URLS = Subject("URL", "url", _layout, _columns_of_record, lambda header: columns.named_url_column(header) is not None)
