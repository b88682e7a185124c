"""Splits lines into rows with Python's CSV reader, and keeps a lone quote from swallowing the rows after it."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from gdelt_scraper.sources.files import MAX_ROW_CHARS
from gdelt_scraper.sources.tables.columns import NO_VALUE, Row, is_url

# The separator of a list with one URL a line. No text has it.
NO_SEPARATOR = "\x1f"
_QUOTE_AFTER_SPACES = re.compile(' +"')

csv.field_size_limit(MAX_ROW_CHARS)


class UnclosedQuoteError(ValueError):
    """A quote runs over other rows to the end of the file."""


class DelimitedRows:
    """With no column given, any may hold a URL, and the lines may be only the start of a file."""

    def __init__(
        self,
        lines: Iterable[str],
        separator: str,
        url_column: int | None = None,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._source = iter(lines)
        self._ahead: deque[str] = deque()
        self._separator = separator
        self._url_place = slice(None) if url_column is None else slice(url_column, url_column + 1)
        self._warn = warn
        self._cell = re.compile(rf'[{separator}]("(?:[^"]|"")*"(?=[{separator}]|$)|[^{separator}]*)')
        self._width = 0
        self._must_close_quotes = url_column is not None
        self._has_run_out = False

    def __iter__(self) -> Iterator[Row]:
        while line := self._ahead.popleft() if self._ahead else next(self._source, None):
            if not line.isspace():
                row = self._quoted_row(line) if '"' in line else line.rstrip("\r\n").split(self._separator)
                self._width = len(row)
                yield row

    def _quoted_row(self, first: str) -> Row:
        row, lines = self._read(first, strict=True)
        if self._separator in ("\t", NO_SEPARATOR):
            # Most programs that write such files quote nothing.
            if not row or (len(lines) == 1 and self._separator == NO_SEPARATOR):
                return self._alone(first)
        elif not row or (' "' in "".join(lines) and any(map(_QUOTE_AFTER_SPACES.match, row))):
            row, lines = self._read(first, strict=True, skipinitialspace=True)
        is_valid = bool(row)
        if not is_valid:
            row, lines = self._read(first, skipinitialspace=True)
        if (len(lines) > 1 or len(row) < self._width) and self._swallows_rows(row, lines, is_valid):
            return self._alone(first)
        for _ in lines[1:]:
            self._ahead.popleft()
        return row

    def _read(self, first: str, *, strict: bool = False, skipinitialspace: bool = False) -> tuple[Row, list[str]]:
        """The row that starts at this line, empty if it is not valid CSV, and its lines. They stay to be read again."""
        lines = self._looking_ahead(first)
        reader = csv.reader(lines, delimiter=self._separator, strict=strict, skipinitialspace=skipinitialspace)
        try:
            return next(reader), [first, *islice(self._ahead, reader.line_num - 1)]
        except csv.Error:
            if strict:
                return [], []
            raise

    def _looking_ahead(self, first: str) -> Iterator[str]:
        self._has_run_out = False
        yield first
        yield from self._ahead
        for line in self._source:
            self._ahead.append(line)
            yield line
        self._has_run_out = True

    def _swallows_rows(self, row: Row, lines: list[str], is_valid: bool) -> bool:
        """Valid CSV is read as such, unless its quotes hide a URL and each line between them is a whole row."""
        alone = [self._alone(line) for line in lines if line.strip(' "\r\n')]
        kept = [cell.strip() for cell in row[self._url_place]]
        urls = (
            cell.strip(' "') for cells in alone if len(cells) >= min(self._width, 2) for cell in cells[self._url_place]
        )
        hidden = next((url for url in urls if is_url(url) and " " not in url and url not in kept), None)
        if not hidden:
            return False
        if self._has_run_out and self._must_close_quotes:
            raise UnclosedQuoteError(lines[0].strip()[:60])
        width = self._width or len(alone[0])
        if all(self._is_whole(cells, width) for cells in alone) or (len(lines) > 1 and not is_valid):
            self._warn(f"a lone quote is read as text, since it would hide the row of {hidden}")
            self._must_close_quotes = False
            return True
        self._warn(f"{hidden} is inside a quoted cell, so it is not read as a row. If it is one, remove the quotes")
        return False

    def _is_whole(self, cells: Row, width: int) -> bool:
        urls = (cell.strip(' "') for cell in cells[self._url_place])
        return len(cells) == width and any(is_url(url) or url in NO_VALUE for url in urls)

    def _alone(self, line: str) -> Row:
        """The line as a row of its own. Its well-formed quotes count, unless they hide its URL."""
        line = line.rstrip("\r\n")
        if self._separator == NO_SEPARATOR:
            return [line.strip().strip('"') if line.count('"') % 2 else _unquote(line.strip())]
        cells = [_unquote(cell) for cell in self._cell.findall(self._separator + line)]
        plain = [_unquote(cell) for cell in line.split(self._separator)]
        return plain if len(plain) == self._width and not any(map(is_url, cells[self._url_place])) else cells


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') and cell.endswith('"') else cell
