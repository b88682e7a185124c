"""Splits lines at commas, semicolons or bars, so that a lone quote does not swallow the rows after it."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from gdelt_scraper.sources.tables.columns import Row, is_url
from gdelt_scraper.sources.tables.tabs import unquote


class UnclosedQuoteError(ValueError):
    """A quote runs over other rows to the end of the file."""


class CommaRows:
    """With no column given, any may hold a URL, and the lines may be only the start of a file."""

    def __init__(
        self, lines: Iterable[str], separator: str, url_column: int | None, warn: Callable[[str], None]
    ) -> None:
        self._source = iter(lines)
        self._ahead: deque[str] = deque()
        self._separator = separator
        self._url_place = slice(None) if url_column is None else slice(url_column, url_column + 1)
        self._is_whole_file = url_column is not None
        self._warn = warn
        self._cell = re.compile(rf'[{separator}]("(?:[^"]|"")*"(?=[{separator}]|$)|[^{separator}]*)')
        self._width = 0
        self._has_run_out = False
        self._has_lone_quotes = False

    def __iter__(self) -> Iterator[Row]:
        while (line := self._next_line()) is not None:
            if not line.isspace():
                row = self._quoted_row(line) if '"' in line else line.rstrip("\r\n").split(self._separator)
                self._width = len(row)
                yield row

    def _next_line(self) -> str | None:
        line = self._ahead.popleft() if self._ahead else next(self._source, None)
        self._has_run_out = line is None
        return line

    def _quoted_row(self, first: str) -> Row:
        taken = [first]

        def lines() -> Iterator[str]:
            yield first
            while (line := self._next_line()) is not None:
                taken.append(line)
                yield line

        row = next(csv.reader(lines(), delimiter=self._separator, skipinitialspace=True))
        if len(taken) > 1 or len(row) < self._width:
            alone = [self._alone(line) for line in taken if not line.isspace()]
            if (hidden := self._hidden_url(row, alone)) and self._is_lone_quote(taken, alone):
                self._warn(f"a lone quote is read as text, since it would hide the row of {hidden}")
                self._has_lone_quotes = True
                self._ahead.extendleft(reversed(taken[1:]))
                return alone[0]
            if hidden:
                self._warn(f"{hidden} is inside a quoted cell, so it is not read as a row. If it is one, fix the quote")
        return self._with_spaces(row, taken)

    def _is_lone_quote(self, lines: list[str], alone: list[Row]) -> bool:
        """It is if each line that it joins is a whole row, or if it is not closed as a quoted cell must be."""
        if self._has_run_out and self._is_whole_file and not self._has_lone_quotes:
            raise UnclosedQuoteError(lines[0].strip()[:60])
        are_rows = all(len(cells) == (self._width or len(alone[0])) for cells in alone)
        return are_rows or (len(lines) > 1 and not self._strict(lines))

    def _alone(self, line: str) -> Row:
        """The line as a row of its own. Its well-formed quotes count, unless they hide its URL."""
        line = line.rstrip("\r\n")
        cells = [unquote(cell) for cell in self._cell.findall(self._separator + line)]
        plain = [unquote(cell) for cell in line.split(self._separator)]
        return plain if len(plain) == self._width and not any(map(is_url, cells[self._url_place])) else cells

    def _hidden_url(self, row: Row, lines: list[Row]) -> str | None:
        kept = [cell.strip() for cell in row[self._url_place]]
        cells = (cell.strip(' "') for line in lines if len(line) > 1 for cell in line[self._url_place])
        return next((cell for cell in cells if is_url(cell) and " " not in cell and cell not in kept), None)

    def _strict(self, lines: list[str]) -> Row | None:
        try:
            return next(csv.reader(lines, delimiter=self._separator, strict=True))
        except csv.Error:
            return None

    def _with_spaces(self, row: Row, lines: list[str]) -> Row:
        """Spaces are skipped to find a quote behind them, but those that start a plain cell belong to it."""
        if not any(line[0] == " " or self._separator + " " in line for line in lines):
            return row
        exact = self._strict(lines) or []
        is_same = [cell.lstrip(" ") for cell in exact] == [cell.lstrip(" ") for cell in row]
        return exact if is_same else row
