"""Records an audit sheet's marks, from the file as the sheet or a spreadsheet saved it."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path

from gdelt_scraper.corpus.audit.error_rate import MARKS, Audit, audits_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import SeedFile, files_in
from gdelt_scraper.sources.tables.rows import TableReader
from gdelt_scraper.store import database, marks, reading
from gdelt_scraper.store.marks import Mark

_HASH_DIGITS = 16
# The letter keeps a spreadsheet from taking it for a number.
_TEXT_ID = re.compile(rf"t([0-9a-f]{{{_HASH_DIGITS}}})")
_NO_MARK = ("", "na", "nan", "null", "none")


def text_id(text_hash: str) -> str:
    return f"t{text_hash[:_HASH_DIGITS]}"


def record_marks(path: Path, *marks_files: Path, encoding: str | None = None) -> list[Audit]:
    """All of the files or nothing. Returns the audits that they belong to."""
    found: dict[tuple[str, str], Mark] = {}
    with database.read_only(path) as db:
        for file in chain.from_iterable(files_in(marks_file, encoding) for marks_file in marks_files):
            for mark in _marks_in(db, file):
                if found.setdefault((mark.sheet, mark.url), mark) != mark:
                    raise UserError(f"{file} has two different marks for {mark.url}. Keep one.")
    if not found:
        raise UserError(
            f"{' or '.join(map(str, marks_files))} holds no marks. Mark some texts on the sheet, and save again."
        )
    with database.opened(path) as db, database.transaction(db):
        marks.add_marks(db, found.values())
        sheets = {sheet for sheet, _ in found}
        return [audit for audit in audits_of(db) if audit.sheet in sheets]


def _marks_in(db: sqlite3.Connection, file: SeedFile) -> Iterator[Mark]:
    names = {_key(mark): mark for mark in MARKS}
    for row in _rows(file):
        url, given = row["url"], row["mark"]
        if _key(given) in _NO_MARK:
            continue
        if _key(given) not in names:
            raise UserError(f"{file}: {given[:40]!r} is not a mark, at {url}. Use one of: {', '.join(MARKS)}.")
        if not reading.is_loaded(db, url):
            raise UserError(f"{file}: {url!r} is not in this database. Name the one that was sampled, with --db.")
        sheet = " ".join(row.get("sheet", "").split())
        yield Mark(sheet, url, _hash_seen(db, row, file), names[_key(given)])


def _hash_seen(db: sqlite3.Connection, row: dict[str, str], file: SeedFile) -> str:
    """A table of the user's own has no `text_id`, and speaks of today's texts."""
    if "textid" in row:
        if match := _TEXT_ID.fullmatch(row["textid"].lower()):
            return match[1]
        raise UserError(f"{file}: the text_id of {row['url']} is damaged. Save the marks from the sheet again.")
    if article := reading.article_at(db, row["url"]):
        return str(article["text_hash"])[:_HASH_DIGITS]
    raise UserError(
        f"{file}: {row['url']} has no article, and no text_id says which text was seen. Use the sheet's file."
    )


def _rows(file: SeedFile) -> Iterator[dict[str, str]]:
    for row in TableReader(file).rows():
        if row.columns and not row.is_comment:
            names = [_key(name) for name in row.names]
            if "mark" not in names:
                raise UserError(f"{file} has no column named 'mark'. Give the file that the audit sheet saved.")
            names[row.columns.url] = "url"
            cells = (cell.strip().removeprefix("'") for cell in row.texts)
            yield dict(zip(names, chain(cells, repeat("")), strict=False))


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).lower()
