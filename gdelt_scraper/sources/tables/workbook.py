"""Reads the sheets of an Excel workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import chain, pairwise
from typing import Any, NamedTuple

import openpyxl
from openpyxl.styles.numbers import is_datetime

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import SeedFile

_SIGN_OF_LINKS = re.compile(rb"hyperlink |HYPERLINK\(")
_LINK_FORMULA = re.compile(r'=\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
# How a workbook spells a control character, and an underscore that would look like the start of one.
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")

# Where each cell leads, by sheet and row, and then by column.
Links = dict[tuple[str, int], dict[int, str]]


class SheetRow(NamedTuple):
    values: list[Any]
    links: dict[int, str]


def visible_sheets(file: SeedFile) -> dict[str, Iterator[SheetRow]]:
    with file.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which hold no data
            links = _links_in(content) if _has_links(content) else {}
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise _unreadable(file, error) from error
    return {sheet.title: _rows(sheet, links, file) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _unreadable(file: SeedFile, error: Exception) -> UserError:
    return UserError(f"Cannot read {file} as a workbook: {error}. Save it again as .xlsx, with no password.")


def _rows(sheet: Any, links: Links, file: SeedFile) -> Iterator[SheetRow]:
    sheet.reset_dimensions()  # some programs state too small a size
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            row = SheetRow(list(map(_value, cells)), links.get((sheet.title, number), {}))
            while len(row.values) > max(row.links, default=-1) + 1 and row.values[-1] == "":
                row.values.pop()
            if row.values:
                yield row
    except Exception as error:
        raise _unreadable(file, error) from error


def _value(cell: Any) -> object:
    value = cell.value
    if value is None or isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value or "")
    if isinstance(value, datetime) and value.time() == time() and is_datetime(cell.number_format.lower()) == "date":
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    is_padded = type(value) is int and re.fullmatch("00+", cell.number_format)  # a code, such as 010
    return str(value).zfill(len(cell.number_format)) if is_padded else value


def _has_links(content: io.BytesIO) -> bool:
    """Finding where links lead takes the whole workbook in memory, so it is done only where there are some."""
    with zipfile.ZipFile(content) as archive:
        for name in archive.namelist():
            if "worksheets/" in name:
                with archive.open(name) as sheet:
                    pieces = pairwise(chain([b""], iter(lambda: sheet.read(2**20), b"")))
                    if any(_SIGN_OF_LINKS.search(before[-20:] + piece) for before, piece in pieces):
                        return True
    return False


def _links_in(content: io.BytesIO) -> Links:
    links: Links = {}
    for sheet in openpyxl.load_workbook(content).worksheets:
        # iter_rows would make a cell of every empty place, down to the last one that has a colour.
        for cell in sheet._cells.values():
            if (link := cell.hyperlink) and link.target:
                target = f"{link.target}#{link.location}" if link.location else link.target
            elif formula := _LINK_FORMULA.match(str(cell.value)):
                target = formula[1]
            else:
                continue
            links.setdefault((sheet.title, cell.row), {})[cell.column - 1] = target
    return links
