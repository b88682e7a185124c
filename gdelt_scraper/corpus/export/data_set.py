"""Streams the selected articles into a file, alone or beside the rows of the user's own table."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from gdelt_scraper.corpus.export import workbook
from gdelt_scraper.corpus.export.formats import Header, writer_for
from gdelt_scraper.corpus.files import files_at, replacing
from gdelt_scraper.errors import OverLimitError, UserError
from gdelt_scraper.outcomes import Status
from gdelt_scraper.sources.tables.whole_rows import WholeRows
from gdelt_scraper.store import database, reading
from gdelt_scraper.urls import is_at

Cells = dict[str, Any]

COLUMNS = """article_id url source site headline authors publish_date date_source full_text word_count language
    story_id tone gdelt_tone gdelt_themes seen_at final_url fetched_via captured_at extraction_ts text_hash run_id
    publish_day flags""".split()
SUFFIX = "_article"
# The status of a row of the user's that the database has never seen.
ABSENT = "absent"


@dataclass
class ExportCounts:
    stored: int = 0
    after_filter: dict[str, int] = field(default_factory=dict)
    # The commonest languages, where the language filter left nothing.
    languages: list[str] = field(default_factory=list)
    # The rest count rows.
    with_article: int = 0
    lost: int = 0
    lost_left_out: int = 0
    unselected: int = 0
    absent: int = 0
    # What the format could not hold.
    notes: list[str] = field(default_factory=list)


def export(
    path: Path,
    output: Path,
    selection: reading.Selection,
    *,
    join: Sequence[str] = (),
    encoding: str | None = None,
    include_lost: bool = False,
    with_text: bool = True,
) -> ExportCounts:
    write = writer_for(output)
    files = [file for pattern in join for file in files_at(pattern, "table to join", encoding)]
    table = WholeRows(files) if join else None
    if output.resolve() in (file.path.resolve() for file in files):
        raise UserError(f"{output} is the table to join, and would be overwritten. Give the export another name.")
    # The user's table may be an earlier export, whose texts a manifest must not pass on either.
    theirs = [name for name in table.names() if with_text or not is_column(name, "full_text")] if table else []
    columns = [name for name in COLUMNS if with_text or name != "full_text"]
    ours = [*columns, "status", "reason"] if include_lost else columns
    with database.read_only(path) as db:
        if output.suffix.lower() == ".xlsx":
            _check_row_limit(_Rows(db, selection, ["authors", "publish_date"], include_lost).pairs(table))
        rows = _Rows(db, selection, [name for name in columns if name != "publish_day"], include_lost)
        with replacing(output) as partial:
            cells = ([*map(own.get, theirs), *map(article.get, ours)] for own, article in rows.pairs(table))
            rows.tally.notes = write(_header(theirs, ours), cells, partial) or []
    return rows.tally


def _check_row_limit(rows: Iterator[object]) -> None:
    """Counting is far quicker than writing a workbook."""
    if any(islice(rows, workbook.MAX_ROWS, None)):
        problem = f"The export has more than the {workbook.MAX_ROWS:,} rows that an Excel sheet holds"
        raise OverLimitError(f"{problem}. Export to .csv or .parquet, or select fewer articles.")


def selected_articles(path: Path, selection: reading.Selection) -> list[Cells]:
    """The rows that `export` would write."""
    with database.read_only(path) as db:
        stored = [name for name in COLUMNS if name != "publish_day"]
        return [_article(row) for row in reading.select_articles(db, stored, selection)]


def is_column(name: str, ours: str) -> bool:
    """Whether a header names this column of ours, as an export or a spreadsheet may have spelt it."""
    return bool(re.fullmatch(rf"{ours.replace('_', '[ _.-]?')}(?:{SUFFIX})*", name.strip(), re.IGNORECASE))


def _header(theirs: list[str], ours: list[str]) -> Header:
    """Letter case does not tell names apart, since it does not in SQL or in a spreadsheet's table."""
    header: Header = dict.fromkeys(theirs)
    taken = {name.strip().casefold() for name in theirs}
    for column in ours:
        name = column
        while name in taken:
            name += SUFFIX
        header[name] = column
    return header


class _Rows:
    """Each row as the user's cells and ours, counted on the way."""

    def __init__(
        self, db: sqlite3.Connection, selection: reading.Selection, columns: list[str], include_lost: bool
    ) -> None:
        self._db = db
        self._sites = frozenset(selection.sites)
        self._selected = reading.Selected(db, selection)
        self._columns = columns
        self._include_lost = include_lost
        self.tally = ExportCounts(reading.count_articles(db), self._selected.counts())
        if self.tally.after_filter.get("languages") == 0:
            self.tally.languages = reading.commonest_languages(db, 10)

    def pairs(self, table: WholeRows | None) -> Iterator[tuple[Cells, Cells]]:
        return self._joined(table) if table else self._alone()

    def _alone(self) -> Iterator[tuple[Cells, Cells]]:
        for row in self._selected.rows(self._columns):
            self.tally.with_article += 1
            yield {}, _article(row)
        for row in self._selected.lost() if self._include_lost else ():
            self.tally.lost += 1
            yield {}, dict(row)

    def _joined(self, table: WholeRows) -> Iterator[tuple[Cells, Cells]]:
        ids = {row[0] for row in self._selected.rows(["article_id"])}
        for url, own in table:
            article = reading.article_at(self._db, url) if url else None
            if article and article["article_id"] in ids:
                self.tally.with_article += 1
                yield own, _article(article)
            elif article or not (lost := self._lost(url)):
                self.tally.unselected += 1
            elif self._include_lost:
                self.tally.lost += 1
                yield own, lost
            else:
                self.tally.lost_left_out += 1

    def _lost(self, url: str | None) -> Cells | None:
        """None if a filter rules the URL out."""
        if url and reading.is_loaded(self._db, url):
            return next(map(dict, self._selected.lost(url)), None)
        if self._sites and not is_at(url or "", self._sites):
            return None
        self.tally.absent += bool(url)
        return {"url": url, "status": ABSENT, "reason": "not_loaded" if url else "no_url"}


def _article(row: sqlite3.Row) -> Cells:
    made = {"authors": _authors(row["authors"]), "publish_day": _day(row["publish_date"])}
    return {**row, **made, "status": Status.SUCCESS.value}


def _authors(cell: str | None) -> list[str]:
    """An adopted database may hold plain text here."""
    with suppress(ValueError):
        if isinstance(names := json.loads(cell or "[]"), list):
            return [str(name) for name in names]
    return [str(cell)]


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(text)[:10])
    return None
