"""Records an audit sheet's marks, from the file as the sheet or a spreadsheet saved it."""

import logging
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

from gdelt_scraper.advice import count_of, some_of
from gdelt_scraper.corpus.audit.error_rate import MARKS, Audit, audits_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import SeedFile, files_in
from gdelt_scraper.sources.tables.rows import TableReader
from gdelt_scraper.store import database, marks, reading
from gdelt_scraper.store.marks import Mark
from gdelt_scraper.text import hash_text

logger = logging.getLogger(__name__)

_HASH_DIGITS = 16
# The letter keeps a spreadsheet from taking it for a number.
_TEXT_ID = re.compile(rf"t([0-9a-f]{{{_HASH_DIGITS}}})")
_NO_MARK = ("", "na", "nan", "null", "none")
# A sheet and a URL.
_Place = tuple[str, str]


def text_id(text_hash: str) -> str:
    return f"t{text_hash[:_HASH_DIGITS]}"


def record_marks(path: Path, *marks_files: Path, encoding: str | None = None) -> list[Audit]:
    """All of the files or nothing. Returns the audits that they belong to, if those have any marks left.

    A row with a blank mark removes the recorded one, unless another row marks that article. So people may share a
    sheet between them. An article without a row keeps its mark.
    """
    with database.read_only(path) as db:
        files = chain.from_iterable(files_in(marks_file, encoding) for marks_file in marks_files)
        given, blank = _read_marks(db, files)
        recorded = marks.marked_places(db)
    removed = blank & recorded
    if not given and not removed:
        raise UserError(
            f"{' or '.join(map(str, marks_files))} holds no marks, and blanks none that was recorded for its sheet. "
            "Mark some texts on the sheet, and save again."
        )
    sheets = {sheet for sheet, _ in chain(given, removed)}
    with database.opened(path) as db, database.transaction(db):
        marks.remove_marks(db, removed)
        marks.add_marks(db, given.values())
        audits = [audit for audit in audits_of(db) if audit.sheet in sheets]
    blank_without_sheet = {url for sheet, url in blank - removed if not sheet}
    unmentioned = recorded - blank - given.keys()
    _warn_of(
        removed, kept={(sheet, url) for sheet, url in unmentioned if sheet in sheets or url in blank_without_sheet}
    )
    return audits


def _read_marks(db: sqlite3.Connection, files: Iterable[SeedFile]) -> tuple[dict[_Place, Mark], set[_Place]]:
    """The marks that are given, and the articles whose rows are all blank."""
    given: dict[_Place, Mark] = {}
    blank: set[_Place] = set()
    for file in files:
        for row in _rows(file):
            place = (" ".join(row.get("sheet", "").split()), row["url"])
            if _key(row["mark"]) in _NO_MARK:
                blank.add(place)
            elif given.setdefault(place, mark := _mark_in(db, row, file, sheet=place[0])) != mark:
                raise UserError(f"{file} has two different marks for {mark.url}. Keep one.")
    return given, blank - given.keys()


def _mark_in(db: sqlite3.Connection, row: dict[str, str], file: SeedFile, sheet: str) -> Mark:
    url, typed = row["url"], row["mark"]
    name = next((mark for mark in MARKS if _key(mark) == _key(typed)), None)
    if not name:
        raise UserError(f"{file}: {typed[:40]!r} is not a mark, at {url}. Use one of: {', '.join(MARKS)}.")
    if not reading.is_loaded(db, url):
        raise UserError(f"{file}: {url!r} is not in this database. Name the one that was sampled, with --db.")
    return Mark(sheet, url, _hash_seen(db, row, file), name)


def _warn_of(removed: set[_Place], kept: set[_Place]) -> None:
    def named(places: set[_Place]) -> str:
        return f"{count_of(len(places), 'earlier mark')} ({some_of(sorted(url for _, url in places))})"

    if removed:
        logger.warning(
            f"Removed {named(removed)}, now blank. "
            "If several files share one sheet's marks, record them in one command, with --marks for each."
        )
    if kept:
        logger.warning(
            f"Kept {named(kept)}, for which there is no row with the same URL and sheet. "
            "To remove a mark, keep its row and blank only the mark."
        )


def _hash_seen(db: sqlite3.Connection, row: dict[str, str], file: SeedFile) -> str:
    """A table of the user's own has no `text_id`, and speaks of today's texts."""
    if "textid" in row:
        if match := _TEXT_ID.fullmatch(row["textid"].lower()):
            return match[1]
        raise UserError(f"{file}: the text_id of {row['url']} is damaged. Save the marks from the sheet again.")
    if article := reading.article_at(db, row["url"]):
        return hash_text(article["full_text"])[:_HASH_DIGITS]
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
