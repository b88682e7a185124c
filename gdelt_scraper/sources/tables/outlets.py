"""Reads a table of domains and their countries."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from gdelt_scraper.advice import count_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.outlets import outlet_of
from gdelt_scraper.sources.countries import Codes
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.columns import NO_VALUE, Columns, Row, find_named
from gdelt_scraper.sources.tables.country_codes import AmbiguousCodeError, CountryColumn, is_country
from gdelt_scraper.sources.tables.layout import Layout, Subject
from gdelt_scraper.sources.tables.rows import TableReader, TableRow
from gdelt_scraper.urls import host_of

# Headers without case, spaces or punctuation, best first.
_DOMAIN = "domain domains domainname outlet host hostname website sourcecommonname url source site"
_OUTLET_COUNTRY = "outletcountry sourcecountry"
_SPEAKS_OF_COUNTRY = re.compile(r"country|nation|^iso|fips|alpha.?[23]", re.IGNORECASE)
_SPEAKS_OF_LANGUAGE = re.compile(r"lang|639", re.IGNORECASE)
_DOMAIN_IN_A_LINE = re.compile(r"[\r\n]([\w-]+(?:\.[\w-]+)+)[,;\t|]")


class Listed(NamedTuple):
    outlet: str
    country: str
    # The row gave the outlet itself, and not its mobile host or one of its pages.
    is_plain: bool


def _address(cell: str) -> str:
    return cell.strip().lower().removeprefix("*").removeprefix(".")


def _outlet_in(cell: str) -> str | None:
    address = _address(cell)
    return outlet_of(address) if "." in address or "localhost" in address else None


def _cell(row: Row, index: int) -> str:
    return row[index] if index < len(row) else ""


def _is_mostly(rows: list[Row], index: int, fits: Callable[[str], object]) -> bool:
    cells = [cell for row in rows if (cell := _cell(row, index).strip()) not in NO_VALUE]
    return 2 * sum(bool(fits(cell)) for cell in cells) > len(cells)


def _columns(header: Row, rows: list[Row]) -> Columns | None:
    """By what the cells hold, and by the header where that leaves a choice. Names come before codes."""
    everywhere = range(max(map(len, [header, *rows])))
    domains = [index for index in everywhere if _is_mostly(rows, index, _outlet_in)]
    domain = next((index for index in (*find_named(header, _DOMAIN), *domains) if index in domains), None)
    others = [index for index in everywhere if index not in domains]
    others = [index for index in others if not _SPEAKS_OF_LANGUAGE.search(_cell(header, index))]
    named = [index for index in others if _SPEAKS_OF_COUNTRY.search(_cell(header, index))]
    found = [index for index in named or others if _is_mostly(rows, index, is_country)]
    countries = list(find_named(header, _OUTLET_COUNTRY)[:1]) or found or named
    codes = [index for index in countries if _is_mostly(rows, index, lambda cell: len(cell) <= 3)]
    names = [index for index in countries if index not in codes]
    if domain is None or not countries or len(names) > 1 or (len(codes) > 1 and not names and not named):
        return None
    return Columns(url=domain, outlet_country=(*names, *codes))


def _layout(readings: dict[str, list[Row]], raw: list[Row], name: object) -> Layout:
    for separator, rows in readings.items():
        starts = (index for index, row in enumerate(rows) if any(map(_outlet_in, row)) and len(row) > 1)
        if (first := next(starts, None)) is None:
            continue
        above = [row for row in rows[:first] if sum(bool(cell.strip()) for cell in row) > 1]
        header = next((row for row in above if find_named(row, _DOMAIN)), above[-1] if above else ())
        # R's write.table leaves the column of row names out of the header.
        is_shifted = bool(header) and len(rows[first]) == len(header) + 1 and rows[first][0].isdigit()
        start = rows.index(header) + 1 if header else first
        header = ["", *header] if is_shifted else header
        if found := _columns(header, rows[first:]):
            return Layout(found, separator, header, start)
    seen = max((rows[0] for rows in readings.values() if rows), key=len, default=())
    raise UserError(
        f"{name} needs one column of domains and one of countries. Name them 'domain' and 'outlet_country'. "
        f"Its first row: {', '.join(cell[:40] for cell in seen[:20]) or 'empty'}"
    )


def _of_record(header: Row) -> Columns | None:
    domains = find_named(header, _DOMAIN)
    named = tuple(index for index, name in enumerate(header) if _SPEAKS_OF_COUNTRY.search(name))
    countries = find_named(header, _OUTLET_COUNTRY)[:1] or named
    return Columns(url=domains[0], outlet_country=countries) if domains and countries else None


_OUTLETS = Subject("domain", "domain", _layout, _of_record, lambda header: bool(find_named(header, _DOMAIN)))


class OutletTable:
    def __init__(self, file: SeedFile, codes: Codes | None = None) -> None:
        self._file, self._codes = file, codes
        self._columns: dict[tuple[int, str], CountryColumn] = {}
        self._without_country = self._with_path = self._without_domain = 0
        self._bad_domain = ""

    def __iter__(self) -> Iterator[Listed]:
        for found, row in self._rows():
            self._check_quotes(row.texts)
            address = _address(_cell(row.texts, found.url))
            if not (outlet := _outlet_in(address)):
                self._without_domain += 1
                self._bad_domain = self._bad_domain or address[:60]
            elif country := self._country(outlet, found, row):
                has_path = "/" in address.split("://")[-1].rstrip("/")
                self._with_path += has_path
                yield Listed(outlet, country, not has_path and host_of(address) in (outlet, f"www.{outlet}"))
            else:
                self._without_country += 1

    def _rows(self) -> Iterator[tuple[Columns, TableRow]]:
        for row in TableReader(self._file, _OUTLETS).rows():
            if row.columns and not row.is_comment and any(map(str.strip, row.texts)):
                yield row.columns, row

    def _check_quotes(self, row: Row) -> None:
        if hidden := _DOMAIN_IN_A_LINE.search("\t".join(row)):
            raise UserError(f"{self._file} has a quote that runs over the row of {hidden[1]}. Remove it.")

    def _country(self, outlet: str, found: Columns, row: TableRow) -> str | None:
        for index in found.outlet_country:
            key = index, _cell(row.names, index)
            if key not in self._columns:
                self._columns[key] = CountryColumn(key[1], partial(self._cells, index), self._codes)
            try:
                if country := self._columns[key].iso_code(outlet, _cell(row.texts, index)):
                    return country
            except AmbiguousCodeError as error:
                fix = "The table does not show which it uses. Add --codes iso or --codes fips, or write names."
                raise UserError(f"{self._file}: {error}. {fix}") from error
        return None

    def _cells(self, index: int) -> Iterator[tuple[str | None, str]]:
        return ((_outlet_in(_cell(row.texts, found.url)), _cell(row.texts, index)) for found, row in self._rows())

    def notes(self) -> Iterator[str]:
        """Once it has been read."""
        for column in self._columns.values():
            yield from (f"{note[0].upper()}{note[1:]}." for note in column.notes())
        if self._without_country:
            yield f"Left out, with no country: {count_of(self._without_country, 'row')}."
        if self._without_domain:
            example = f", such as {self._bad_domain!r}" if self._bad_domain else ""
            yield f"Left out, with no domain: {count_of(self._without_domain, 'row')}{example}."
        if self._with_path:
            yield f"A page's address was taken for its whole outlet in {count_of(self._with_path, 'row')}."
