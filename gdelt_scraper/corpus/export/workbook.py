"""Writes rows as an Excel workbook, in which text stays text."""

import json
import math
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from gdelt_scraper.errors import UserError

# Excel's limits. The rows leave room for the header, and a cell's length is counted in units of UTF-16.
MAX_ROWS = 2**20 - 1
MAX_COLUMNS = 2**14
MAX_CELL_LENGTH = 32_767
_MAX_WHOLE_NUMBER = 10**15
_FIRST_DAY = date(1900, 3, 1)

CUT_MARK = " [cut at Excel's limit]"


def write_workbook(header: dict[str, str | None], rows: Iterable[list[Any]], path: Path) -> list[str]:
    """Returns a line for each text that had to be cut."""
    import xlsxwriter  # it would slow the start of every other export

    if len(header) > MAX_COLUMNS:
        raise UserError(f"A sheet holds at most {MAX_COLUMNS:,} columns. Export to .csv or .parquet.")
    names, url_place, cut = list(header), list(header.values()).index("url"), []
    options = {"constant_memory": True, "use_zip64": True, "default_date_format": "yyyy-mm-dd"}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("articles")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(names) - 1, 16)  # in a narrow column, a day shows as ####
        for place, name in enumerate(names):
            _write_text(sheet, 0, place, name)
        for number, row in enumerate(rows, 1):
            for place, cell in enumerate(row):
                if _is_number(cell):
                    sheet.write_number(number, place, cell)
                elif type(cell) is date and cell >= _FIRST_DAY:
                    sheet.write_datetime(number, place, cell)
                elif type(cell) is bool:
                    sheet.write_boolean(number, place, cell)
                elif cell not in (None, "") and not _write_text(sheet, number, place, _text(cell)):
                    cut.append(f"  row {number + 1}, {names[place]}: {row[url_place] or 'no URL'}")
    if not cut:
        return []
    problem = f"These texts are past Excel's limit of {MAX_CELL_LENGTH:,} characters for a cell"
    return [f"{problem}, so they are cut, and end with{CUT_MARK}. The other formats hold them whole.", *cut]


def _is_number(cell: Any) -> bool:
    """Excel would round a longer one, such as an id."""
    return type(cell) in (int, float, Decimal) and abs(cell) < _MAX_WHOLE_NUMBER and math.isfinite(cell)


def _text(cell: object) -> str:
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, list | dict) else str(cell)


def _write_text(sheet: Any, row: int, column: int, text: str) -> bool:
    """Returns whether all of it fits."""
    units = text.encode("utf-16-le")
    if not (fits := len(units) <= 2 * MAX_CELL_LENGTH):
        text = units[: 2 * (MAX_CELL_LENGTH - len(CUT_MARK))].decode("utf-16-le", errors="ignore") + CUT_MARK
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would pass this on as its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
    return fits
