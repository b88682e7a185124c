"""Reads a table's rows with all their cells, for work that needs more than the seeds in them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from gdelt_scraper.sources.decoding import decode_line
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.gkg import records as gkg
from gdelt_scraper.sources.tables import raw_headers
from gdelt_scraper.sources.tables.rows import TableReader, TableRow, value_in


class WholeRow(NamedTuple):
    url: str | None
    cells: dict[str, Any]


class WholeRows:
    """The rows of these files, one after the other. They can be read more than once."""

    def __init__(self, files: list[SeedFile]) -> None:
        self.files = files
        self._readers = [TableReader(file) for file in self.files]

    def __iter__(self) -> Iterator[WholeRow]:
        for reader in self._readers:
            yield from _gkg_rows(reader.file) if gkg.is_gkg_file(reader.file) else _table_rows(reader)

    def names(self) -> list[str]:
        """It takes a whole reading, since any record of JSON may bring a new key."""
        names: dict[str, Any] = {}
        for row in self:
            names |= row.cells
        return list(names) or [name for reader in self._readers for name in _distinct(tuple(reader.header), 0)]


def _table_rows(reader: TableReader) -> Iterator[WholeRow]:
    for row in reader.rows():
        if any(map(str.strip, row.texts)) and not _is_remark(row):
            url = value_in(row.texts, (row.columns.url,)) if row.columns else None
            yield WholeRow(url, _named(row.names, row.values))


def _is_remark(row: TableRow) -> bool:
    return row.is_comment and (len(row.texts) == 1 or len(row.texts) != len(row.names))


def _gkg_rows(file: SeedFile) -> Iterator[WholeRow]:
    """A row of GKG 1.0 lists several URLs, and comes once for each."""
    for number, line in enumerate(gkg.lines_of(file), 1):
        cells = decode_line(line, number, file).rstrip("\r\n").split("\t")
        if line.isspace() or cells[0] == "DATE":
            continue
        is_old = len(cells) == len(raw_headers.GKG_1)
        named = _named(raw_headers.GKG_1 if is_old else raw_headers.GKG, cells)
        for url in named["SOURCEURLS"].split("<UDIV>") if is_old else [named["DocumentIdentifier"] or ""]:
            yield WholeRow(url.strip() or None, named)


def _named(names: Sequence[str], cells: Sequence[Any]) -> dict[str, Any]:
    cells = list(cells)
    while len(cells) > len(names) and cells[-1] == "":
        cells.pop()
    keys = _distinct(tuple(names), len(cells))
    return dict.fromkeys(keys) | dict(zip(keys, cells, strict=False))


@lru_cache(maxsize=64)
def _distinct(names: tuple[str, ...], width: int) -> list[str]:
    """A column with no name is named by its place, and a repeated name gets that as a suffix."""
    distinct: list[str] = []
    for place, name in enumerate([*names, *[""] * (width - len(names))], 1):
        key = name or f"column_{place}"
        while key in distinct or (key != name and key in names):
            key += f"_{place}"
        distinct.append(key)
    return distinct
