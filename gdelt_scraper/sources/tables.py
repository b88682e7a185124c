"""Reads a table of URLs, of any kind that GDELT's users bring, as a stream of seeds."""

import csv
import logging
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any

import ijson

from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.sources import columns, gkg
from gdelt_scraper.sources.columns import Columns, Row
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date, shows_day_first
from gdelt_scraper.sources.files import SeedFile, bounded_lines
from gdelt_scraper.sources.filters import SeedFilter, countries_in, theme_names
from gdelt_scraper.sources.layout import detect_layout
from gdelt_scraper.sources.loose_json import StrictJson

logger = logging.getLogger(__name__)

_SAMPLE_ROWS = 60
_DOC_API_MOST_ARTICLES = 250
_NO_VALUE = {"", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "None", "NULL", "null", "<NA>"}
_ONE_NUMBER = re.compile(r"(?P<before>[-−(]?)(?P<digits>\d+(?:[.,]\d+)?)(?P<after>[-)]?)")


def read_table(file: SeedFile, wanted: SeedFilter) -> Iterator[Seed]:
    return gkg.read_seeds(file, wanted) if gkg.is_gkg_file(file) else _Table(file, wanted).seeds()


def read_gkg(file: SeedFile, wanted: SeedFilter) -> Iterator[Seed]:
    """A GKG file that a spreadsheet has saved again is one more kind of table."""
    gkg.check_size(file, file.declared_size())
    return read_table(file, wanted)


def _value(row: Row, indexes: tuple[int, ...]) -> str | None:
    for index in indexes:
        if index < len(row) and (cell := row[index].strip()) not in _NO_VALUE:
            return cell
    return None


def _tone(cell: str | None) -> str | None:
    """GKG's seven numbers stay as they are. One number loses a spreadsheet's decimal comma or way of writing minus."""
    match = _ONE_NUMBER.fullmatch(cell or "")
    return "-" * bool(match["before"] or match["after"]) + match["digits"].replace(",", ".") if match else cell


class _Table:
    def __init__(self, file: SeedFile, wanted: SeedFilter) -> None:
        self.file = file
        self.wanted = wanted
        self.ambiguous_date: str | None = None

    def seeds(self) -> Iterator[Seed]:
        count = 0
        for found, row in self._rows():
            url = _value(row, (found.url,))
            if not url or _value(row, found.collection) not in (None, "1", "1.0"):
                continue
            count += 1
            seed = Seed(
                url=url,
                source=_value(row, found.source),
                publish_date=self._date(row, found),
                themes=theme_names(_value(row, found.themes) or ""),
                tone_scores=_tone(_value(row, found.tone)),
            )
            places = (_value(row, (index,)) or "" for index in found.places)
            if self.wanted.accepts(seed, chain.from_iterable(map(countries_in, places))):
                yield seed
        if not count:
            logger.warning("%s holds no URL. (Events files have them only from April 2013.)", self.file)
        if count == _DOC_API_MOST_ARTICLES:
            logger.warning("%s has 250 rows. If it is from the DOC API, it was probably cut short.", self.file)

    def _rows(self) -> Iterator[tuple[Columns, Row]]:
        with self.file.open_text() as stream:
            start = stream.read(4096).lstrip("\ufeff \t\n")
            stream.seek(0)
            is_json = re.match(r"\{\s*[\"}]|\[\s*[{\"\]]", start)
            try:
                yield from self._json_rows(stream, start) if is_json else self._text_rows(stream)
            except (csv.Error, ijson.JSONError) as error:
                cause = str(error).splitlines()[0]
                raise UserError(f"Cannot read {self.file}: {cause}. Export it again.") from error

    def _text_rows(self, stream: IO[str]) -> Iterator[tuple[Columns, Row]]:
        lines = (line for line in bounded_lines(stream, self.file) if not line.isspace())
        sample = list(islice(lines, _SAMPLE_ROWS))
        layout = detect_layout(sample, self.file)
        self.wanted.check_columns(layout.columns, self.file)
        for row in islice(layout.rows(chain(sample, lines)), layout.first_row, None):
            is_comment = row and row[0].startswith(("# ", "```"))
            if any(cell.count("\n") > 1 and cell.count("://") > 1 for cell in row[-1:]):
                self._check_quotes(row, layout.header)
            # Files joined end to end repeat their header.
            if row != layout.header and not is_comment:
                yield layout.columns, row

    def _check_quotes(self, row: Row, header: Row) -> None:
        """A quote that is never closed takes all later rows into one cell, and their URLs with them."""
        separators = max(row[-1].count(mark) for mark in ",;\t|")
        if row[-1].endswith("\n") and separators >= row[-1].count("\n") * (len(header) - 1) - len(row):
            raise UserError(f"{self.file} has a quote that is never closed, at {row[-1][:40]!r}. Remove it.")

    def _json_rows(self, stream: IO[str], start: str) -> Iterator[tuple[Columns, Row]]:
        prefix = "item" if start[0] == "[" else "articles.item" if re.search(r'"articles"\s*:', start) else ""
        layouts: dict[tuple[str, ...], Columns | None] = {}
        for record in ijson.items(StrictJson(stream), prefix, multiple_values=True):
            fields: dict[str, Any] = record if isinstance(record, dict) else {"url": record}
            header = tuple(fields)
            if header not in layouts:
                url = columns.named_url_column(header)
                layouts[header] = None if url is None else columns.from_header(header, url)
                if len(layouts) == 1 and (first := layouts[header]):
                    self.wanted.check_columns(first, self.file)
            if found := layouts[header]:
                yield found, ["" if value is None else str(value) for value in fields.values()]
        if any(layouts) and not any(layouts.values()):
            seen = ", ".join(next(iter(layouts)))
            raise UserError(f"{self.file} has no URL column. Name it 'url'. Columns seen: {seen}")

    def _date(self, row: Row, found: Columns) -> str | None:
        for index in found.date:
            text = _value(row, (index,))
            try:
                date = text and iso_date(text)
            except AmbiguousDateError:
                date = self._settle(text or "")
            if date:
                return date
        return None

    def _settle(self, text: str) -> str | None:
        if self._day_first is not None:
            return iso_date(text, self._day_first)
        problem = f"{self.file}: cannot tell the day from the month in {text!r}. Save dates as YYYY-MM-DD."
        if self.wanted.since or self.wanted.until:
            raise UserError(problem)
        if not self.ambiguous_date:
            logger.warning("%s These URLs are loaded without a date.", problem)
        self.ambiguous_date = text
        return None

    @cached_property
    def _day_first(self) -> bool | None:
        """The order of day and month, from the first date in the file that shows it."""
        orders = (shows_day_first(_value(row, found.date) or "") for found, row in self._rows())
        return next((order for order in orders if order is not None), None)
