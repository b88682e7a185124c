"""The one reader of a user's table, whether it is text, JSON, a workbook or Parquet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import ijson

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.decoding import text_lines
from gdelt_scraper.sources.files import MAX_ROW_CHARS, WORKBOOKS, SeedFile
from gdelt_scraper.sources.tables.columns import NO_VALUE, Columns, Row
from gdelt_scraper.sources.tables.delimited import UnclosedQuoteError
from gdelt_scraper.sources.tables.layout import URLS, Layout, Subject, layout_of_cells, layout_of_lines
from gdelt_scraper.sources.tables.loose_json import StrictJson
from gdelt_scraper.sources.tables.parquet import parquet_rows
from gdelt_scraper.urls import locate

if TYPE_CHECKING:
    from gdelt_scraper.sources.tables.workbook import SheetRow

_SAMPLE_ROWS = 60
_JSON_START = re.compile(r"\{\s*[\"}]|\[\s*[{\"\]]")
_WHOLE_URL = re.compile(r"\s*https?://[^\s…]+(?<!\.\.\.)\s*", re.IGNORECASE)


class TableRow(NamedTuple):
    columns: Columns | None  # None for a record of JSON that has no key for a URL
    names: Row
    texts: Row
    values: Sequence[Any]  # as the file typed them
    is_comment: bool = False


def value_in(row: Row, indexes: tuple[int, ...]) -> str | None:
    for index in indexes:
        if index < len(row) and (cell := row[index].strip()) not in NO_VALUE:
            return cell
    return None


class TableReader:
    def __init__(self, file: SeedFile, subject: Subject = URLS) -> None:
        self.file, self.subject = file, subject
        self.header: Row = ()

    def rows(self) -> Iterator[TableRow]:
        try:
            if self.file.suffix in WORKBOOKS:
                yield from self._workbook_rows()
            elif self.file.suffix == ".parquet":
                sample, rows = _sampled(parquet_rows(self.file))
                layout = layout_of_cells(list(map(_texts, sample)), self.file, self.subject)
                yield from self._under_header(layout, ((_texts(values), values) for values in rows))
            else:
                yield from self._text_or_json_rows()
        except UnclosedQuoteError as error:
            raise UserError(f"{self.file} has a quote that is never closed, in {error}. Remove it.") from error
        except (csv.Error, ijson.JSONError) as error:
            raise UserError(f"Cannot read {self.file}: {str(error).splitlines()[0]}. Export it again.") from error

    def _under_header(self, layout: Layout, rows: Iterable[tuple[Row, Sequence[Any]]]) -> Iterator[TableRow]:
        self.header = layout.header or layout.known_names
        found = layout.columns
        for texts, values in islice(rows, layout.first_row, None):
            # Files joined end to end repeat their header.
            if texts != layout.header:
                looks_like_comment = texts[0].lstrip().startswith(("# ", "```"))
                is_comment = looks_like_comment and not locate(value_in(texts, (found.url,)) or "")
                yield TableRow(found, self.header, texts, values, is_comment)

    def _text_or_json_rows(self) -> Iterator[TableRow]:
        lines, first, start = text_lines(self.file), [], ""
        while len(start) < 4096 and (line := next(lines, None)) is not None:
            first.append(line)
            start = (start + line).lstrip()[:4096]
        lines = chain(first, lines)
        return self._json_rows(lines, start) if _JSON_START.match(start) else self._text_rows(self._bounded(lines))

    def _bounded(self, lines: Iterator[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_ROW_CHARS:
                self.file.warn(f"line {number}: refused, as it is over the limit of 16 MB for a row")
                while line and not line.endswith(("\n", "\r")):
                    line = next(lines, "")
            elif line:
                yield line

    def _text_rows(self, lines: Iterator[str]) -> Iterator[TableRow]:
        sample, filled = [], 0
        while filled < _SAMPLE_ROWS and (line := next(lines, None)):
            sample.append(line)
            filled += not line.isspace()
        layout = layout_of_lines(sample, self.file, self.subject)
        return self._under_header(layout, ((row, row) for row in layout.rows(chain(sample, lines), self.file.warn)))

    def _json_rows(self, lines: Iterator[str], start: str) -> Iterator[TableRow]:
        prefix = "item" if start[0] == "[" else "articles.item" if re.search(r'"articles"\s*:', start) else ""
        layouts: dict[tuple[str, ...], Columns | None] = {}
        for record in ijson.items(StrictJson(lines), prefix, multiple_values=True):
            fields: dict[str, Any] = record if isinstance(record, dict) else {"url": record}
            header, values = tuple(fields), list(fields.values())
            if header not in layouts:
                layouts[header] = self.subject.columns_of_record(header)
            yield TableRow(layouts[header], header, _texts(values), values)
        if any(layouts) and not any(layouts.values()):
            seen = ", ".join(next(iter(layouts)))
            problem = f"{self.file} has no {self.subject.noun} column"
            raise UserError(f"{problem}. Name it {self.subject.header!r}. Columns seen: {seen}")

    def _workbook_rows(self) -> Iterator[TableRow]:
        """The sheets whose header names a column of URLs, or else all that hold URLs. A sheet of notes is neither."""
        from gdelt_scraper.sources.tables.workbook import visible_sheets  # openpyxl would slow every start

        tables, problems = {}, {}
        for name, rows in visible_sheets(self.file).items():
            try:
                if table := self._sheet_rows(rows):
                    tables[name] = table
            except UserError as problem:
                problems[name] = problem
        if not tables:
            is_empty = UserError(f"{self.file} is empty. Give a table with a column of {self.subject.noun}s.")
            raise next(iter(problems.values()), is_empty)
        named = [name for name, (header, _) in tables.items() if self.subject.is_named_in(header)]
        chosen = named or list(tables)
        if len(tables) + len(problems) > 1:
            others = ", ".join(repr(name) for name in (*tables, *problems) if name not in chosen)
            left_out = f" Left out, with no column named {self.subject.header!r}: {others}" if others else ""
            self.file.warn(f"it has several sheets. Read: {', '.join(map(repr, chosen))}.{left_out}".rstrip("."))
        for name in chosen:
            yield from tables[name][1]

    def _sheet_rows(self, rows: Iterator["SheetRow"]) -> tuple[Row, Iterator[TableRow]] | None:
        """The sheet's header and its rows. None for an empty sheet."""
        sample, rows = _sampled(rows)
        if not sample:
            return None
        try:
            layout = layout_of_cells([_texts(row.values) for row in sample], self.file, self.subject)
        except UserError:
            layout = layout_of_cells([_with_links(row, row.links) for row in sample], self.file, self.subject)
        if not layout.header and all(len(row.values) == 1 and not row.links for row in sample):
            # Excel puts a whole line of CSV in one cell when it expects another separator.
            return (), self._text_rows(",".join(_texts(row.values)) + "\n" for row in rows)
        width = len(layout.header)
        padded = (row._replace(values=row.values + [""] * (width - len(row.values))) for row in rows)
        pairs = ((_with_links(row, [layout.columns.url]), row.values) for row in padded)
        return layout.header, self._under_header(layout, pairs)


def _sampled(rows: Iterator[Any]) -> tuple[list[Any], Iterator[Any]]:
    """The first rows, and all of them."""
    sample = list(islice(rows, _SAMPLE_ROWS))
    return sample, chain(sample, rows)


def _texts(values: Iterable[Any]) -> list[str]:
    return [cell if type(cell) is str else _text(cell) for cell in values]


def _text(cell: object) -> str:
    """GDELT splits its lists, such as themes, by semicolons."""
    return "" if cell is None else ";".join(_texts(cell)) if isinstance(cell, list) else str(cell)


def _with_links(row: "SheetRow", places: Iterable[int]) -> Row:
    """In these columns, a link that shows no whole URL gives the one that it leads to."""
    texts = _texts(row.values)
    for place in places:
        if place in row.links and not _WHOLE_URL.fullmatch(texts[place]):
            texts[place] = row.links[place]
    return texts
