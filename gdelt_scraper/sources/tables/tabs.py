"""Splits tab-separated lines. Spreadsheets quote such cells, but most programs do not, so a quote may be plain text."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from gdelt_scraper.sources.tables.columns import Row, is_url


def unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') and cell.endswith('"') else cell


def tab_rows(lines: Iterable[str], url_column: int | None) -> Iterator[Row]:
    """Quotes count only where they are well formed and hide no URL. With no column given, any may hold one."""
    source = iter(lines)
    ahead: deque[str] = deque()
    while (line := ahead.popleft() if ahead else next(source, None)) is not None:
        if line.isspace():
            continue
        if '"' not in line:
            yield line.rstrip("\r\n").split("\t")
            continue
        taken = [line]
        row = _quoted_row(taken, ahead, source)
        if row is None or _hides_a_url(row, taken, url_column):
            ahead.extendleft(reversed(taken[1:]))
            row = _cells(line)
        yield row


def _cells(line: str) -> Row:
    return [unquote(cell) for cell in line.rstrip("\r\n").split("\t")]


def _quoted_row(taken: list[str], ahead: deque[str], source: Iterator[str]) -> Row | None:
    """The row that starts with the one line in `taken`, which gains its other lines. None if it is ill formed."""

    def lines() -> Iterator[str]:
        yield taken[0]
        while (line := ahead.popleft() if ahead else next(source, None)) is not None:
            taken.append(line)
            yield line

    try:
        return next(csv.reader(lines(), delimiter="\t", strict=True))
    except csv.Error:
        return None


def _hides_a_url(row: Row, lines: list[str], url_column: int | None) -> bool:
    if not any("\t" in cell for cell in row):
        return False
    place = slice(None) if url_column is None else slice(url_column, url_column + 1)
    cells = (cell for line in lines if "\t" in line for cell in _cells(line)[place])
    # A URL that ends with a quote is the end of a quoted text.
    return any(is_url(cell) and not cell.endswith('"') and cell not in row[place] for cell in cells)
