"""Splits a table, of text or JSON, into rows."""

import csv
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import ijson

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import SeedFile, bounded_lines
from gdelt_scraper.sources.tables import columns
from gdelt_scraper.sources.tables.columns import Columns, Row
from gdelt_scraper.sources.tables.commas import UnclosedQuoteError
from gdelt_scraper.sources.tables.layout import detect_layout
from gdelt_scraper.sources.tables.loose_json import StrictJson

logger = logging.getLogger(__name__)

_SAMPLE_LINES = 60
_MOST_WARNINGS = 20
_NO_VALUE = {"", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "None", "NULL", "null", "<NA>"}


class TableRow(NamedTuple):
    columns: Columns | None  # None for a record of JSON that has no key for a URL
    names: Row
    texts: Row
    values: Sequence[Any]  # as JSON typed them
    is_comment: bool = False


def value_in(row: Row, indexes: tuple[int, ...]) -> str | None:
    for index in indexes:
        if index < len(row) and (cell := row[index].strip()) not in _NO_VALUE:
            return cell
    return None


class TableReader:
    """Gives each warning once, however often the file is read."""

    def __init__(self, file: SeedFile) -> None:
        self.file = file
        self.header: Row = ()
        self._warnings: set[str] = set()

    def rows(self) -> Iterator[TableRow]:
        with self.file.open_text(newline="") as stream:
            start = stream.read(4096).lstrip("\ufeff \t\r\n")
            stream.seek(0)
            is_json = re.match(r"\{\s*[\"}]|\[\s*[{\"\]]", start)
            try:
                yield from self._json_rows(stream, start) if is_json else self._text_rows(stream)
            except UnclosedQuoteError as error:
                raise UserError(f"{self.file} has a quote that is never closed, in {error}. Remove it.") from error
            except (csv.Error, ijson.JSONError) as error:
                cause = str(error).splitlines()[0]
                raise UserError(f"Cannot read {self.file}: {cause}. Export it again.") from error

    def _text_rows(self, stream: IO[str]) -> Iterator[TableRow]:
        lines = filter(None, bounded_lines(stream, self.file))
        sample, filled = [], 0
        while filled < _SAMPLE_LINES and (line := next(lines, None)):
            sample.append(line)
            filled += not line.isspace()
        layout = detect_layout(sample, self.file)
        self.header = layout.header or layout.known_names
        for row in islice(layout.rows(chain(sample, lines), self._warn), layout.first_row, None):
            # Files joined end to end repeat their header.
            if row != layout.header:
                yield TableRow(layout.columns, self.header, row, row, row[0].lstrip().startswith(("# ", "```")))

    def _json_rows(self, stream: IO[str], start: str) -> Iterator[TableRow]:
        prefix = "item" if start[0] == "[" else "articles.item" if re.search(r'"articles"\s*:', start) else ""
        layouts: dict[tuple[str, ...], Columns | None] = {}
        for record in ijson.items(StrictJson(stream), prefix, multiple_values=True):
            fields: dict[str, Any] = record if isinstance(record, dict) else {"url": record}
            header, values = tuple(fields), list(fields.values())
            if header not in layouts:
                url = columns.named_url_column(header)
                layouts[header] = None if url is None else columns.from_header(header, url)
            yield TableRow(layouts[header], header, ["" if value is None else str(value) for value in values], values)
        if any(layouts) and not any(layouts.values()):
            seen = ", ".join(next(iter(layouts)))
            raise UserError(f"{self.file} has no URL column. Name it 'url'. Columns seen: {seen}")

    def _warn(self, message: str) -> None:
        if message not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(message)
            more = " Further warnings of this kind are left out." * (len(self._warnings) == _MOST_WARNINGS)
            logger.warning("%s: %s.%s", self.file, message, more)
