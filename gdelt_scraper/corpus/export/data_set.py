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

from gdelt_scraper.corpus.boilerplate.finding import Trimmer
from gdelt_scraper.corpus.export import workbook
from gdelt_scraper.corpus.export.fingerprint import fingerprint_of
from gdelt_scraper.corpus.export.formats import Header, Rows, writer_for
from gdelt_scraper.corpus.files import files_at, replacing
from gdelt_scraper.errors import OverLimitError, UserError
from gdelt_scraper.outcomes import Reason, Status
from gdelt_scraper.outlets import outlet_of
from gdelt_scraper.sources.tables.whole_rows import WholeRows
from gdelt_scraper.store import database, outlets, reading
from gdelt_scraper.store.own_columns import DECLARED_COLUMNS, SEED_COLUMNS, our_cells
from gdelt_scraper.text import count_words
from gdelt_scraper.urls import is_at

Cells = dict[str, Any]

_EARLIER_COLUMNS = """article_id url source site headline authors publish_date date_source full_text word_count language
    story_id tone gdelt_tone gdelt_themes seen_at final_url fetched_via captured_at extraction_ts text_hash run_id
    publish_day flags""".split()
COLUMNS = [*_EARLIER_COLUMNS, *DECLARED_COLUMNS, *SEED_COLUMNS]
STORED_COLUMNS = [name for name in COLUMNS if name != "publish_day"]
# A description is often the story's first paragraph.
_TEXTS = ("full_text", "description")
MANIFEST_COLUMNS = [*(name for name in COLUMNS if name not in _TEXTS), "text_fingerprint"]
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
    not_sampled: int = 0
    # The texts that lost boilerplate, if that was asked for.
    trimmed: int | None = None
    # Which texts were left whole, and what the format could not hold.
    notes: list[str] = field(default_factory=list)


def counts_of(db: sqlite3.Connection, selected: reading.Selected) -> ExportCounts:
    """Before any row is read."""
    tally = ExportCounts(reading.count_articles(db), selected.counts())
    if tally.after_filter.get("languages") == 0:
        tally.languages = reading.commonest_languages(db, 10)
    return tally


def export(
    path: Path,
    output: Path,
    selection: reading.Selection,
    *,
    join: Sequence[str] = (),
    encoding: str | None = None,
    include_lost: bool = False,
    with_text: bool = True,
    with_boilerplate: bool = True,
) -> ExportCounts:
    write, table = writer_for(output), table_to_join(join, encoding)
    if table and output.resolve() in (file.path.resolve() for file in table.files):
        raise UserError(f"{output} is the table to join, and would be overwritten. Give the export another name.")
    with database.read_only(path) as db:
        if output.suffix.lower() == ".xlsx":
            _check_row_limit(_Rows(db, selection, ["authors", "publish_date", "tags"], include_lost).pairs(table))
        header, rows, tally = data_set(
            db, selection, table, include_lost=include_lost, with_text=with_text, with_boilerplate=with_boilerplate
        )
        with replacing(output) as partial:
            notes = write(header, rows, partial) or []
    tally.notes += notes
    return tally


def table_to_join(patterns: Sequence[str], encoding: str | None) -> WholeRows | None:
    files = [file for pattern in patterns for file in files_at(pattern, "table to join", encoding)]
    return WholeRows(files) if patterns else None


def data_set(
    db: sqlite3.Connection,
    selection: reading.Selection,
    table: WholeRows | None = None,
    *,
    include_lost: bool = False,
    with_text: bool = True,
    with_boilerplate: bool = True,
) -> tuple[Header, Rows, ExportCounts]:
    """For a file or a data frame. The counts are complete once the rows have been read."""
    theirs = list(table.names()) if table else []
    columns = COLUMNS
    if not with_text:
        theirs, columns = _without_texts(theirs), MANIFEST_COLUMNS
    # Each column keeps the place that it had in earlier releases.
    ours = [name for name in columns if name in _EARLIER_COLUMNS] + ["status", "reason"] * include_lost
    ours += [name for name in columns if name not in ours]
    trimmer = None if with_boilerplate else Trimmer(db)
    rows = _Rows(db, selection, STORED_COLUMNS, include_lost)

    def cells() -> Iterator[list[Any]]:
        for own, article in rows.pairs(table):
            if not with_text and "full_text" in article:
                article["text_fingerprint"] = fingerprint_of(article["full_text"])
            yield [*map(own.get, theirs), *map(_trimmed(article, trimmer).get, ours)]
        if trimmer:
            rows.tally.trimmed, rows.tally.notes = trimmer.trimmed, trimmer.notes()

    return header_of(theirs, ours), cells(), rows.tally


def _trimmed(article: Cells, trimmer: Trimmer | None) -> Cells:
    """The hash and the fingerprint stay the stored text's, which is the one that a colleague's crawl can find."""
    if not trimmer or not (stored := article.get("full_text")):
        return article
    text = trimmer.trim(stored, article["url"], article["final_url"])
    return article if text == stored else article | {"full_text": text, "word_count": count_words(text)}


def _without_texts(names: list[str]) -> list[str]:
    """The user's table may be an earlier export, whose texts a manifest must not pass on either.

    A `description` is known as ours by its place before `section`, `tags` and `canonical_url`. Any other is the user's.
    """

    def is_our_description(place: int) -> bool:
        following = names[place : place + len(DECLARED_COLUMNS)]
        is_in_place = len(following) == len(DECLARED_COLUMNS) and all(map(is_column, following, DECLARED_COLUMNS))
        return is_in_place and any(is_column(name, "text_hash") for name in names[:place])

    return [name for place, name in enumerate(names) if not (is_column(name, "full_text") or is_our_description(place))]


def _check_row_limit(rows: Iterator[object]) -> None:
    """Counting is far quicker than writing a workbook."""
    if any(islice(rows, workbook.MAX_ROWS, None)):
        problem = f"The export has more than the {workbook.MAX_ROWS:,} rows that an Excel sheet holds"
        raise OverLimitError(f"{problem}. Export to .csv or .parquet, or select fewer articles.")


def is_column(name: str, ours: str) -> bool:
    """Whether a header names this column of ours, as an export or a spreadsheet may have spelt it."""
    return bool(re.fullmatch(rf"{ours.replace('_', '[ _.-]?')}(?:{SUFFIX})*", name.strip(), re.IGNORECASE))


def header_of(theirs: list[str], ours: list[str]) -> Header:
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
        self._sites, self._in_sample = frozenset(selection.sites), selection.in_sample
        self._wanted_countries, self._countries = selection.outlet_countries, outlets.Countries(db)
        self._selected = reading.Selected(db, selection)
        self._columns = columns
        self._include_lost = include_lost
        self.tally = counts_of(db, self._selected)

    def pairs(self, table: WholeRows | None) -> Iterator[tuple[Cells, Cells]]:
        return self._joined(table) if table else self._alone()

    def _alone(self) -> Iterator[tuple[Cells, Cells]]:
        for row in self._selected.rows(self._columns):
            self.tally.with_article += 1
            yield {}, article_cells(row)
        for row in self._selected.lost() if self._include_lost else ():
            if row["reason"] == Reason.NOT_SAMPLED:
                self.tally.not_sampled += 1
            else:
                self.tally.lost += 1
                yield {}, dict(row)

    def _joined(self, table: WholeRows) -> Iterator[tuple[Cells, Cells]]:
        ids = {row[0] for row in self._selected.rows(["article_id"])}
        for url, own in table:
            article = reading.article_at(self._db, url) if url else None
            if article and article["article_id"] in ids:
                self.tally.with_article += 1
                yield own, article_cells(our_cells(article))
            elif article or not (lost := self._lost(url)):
                self.tally.unselected += 1
            elif self._include_lost:
                self.tally.lost += 1
                yield own, lost
            elif lost["reason"] == Reason.NOT_SAMPLED:
                self.tally.not_sampled += 1
            else:
                self.tally.lost_left_out += 1

    def _lost(self, url: str | None) -> Cells | None:
        """None if a filter rules the URL out."""
        if url and reading.is_loaded(self._db, url):
            return next(map(dict, self._selected.lost(url)), None)
        if self._in_sample or (self._sites and not is_at(url or "", self._sites)):
            return None
        if self._wanted_countries and self._countries.of(outlet_of(url or ""), None) not in self._wanted_countries:
            return None
        self.tally.absent += bool(url)
        return {"url": url, "status": ABSENT, "reason": "not_loaded" if url else "no_url"}


def article_cells(row: sqlite3.Row | Cells) -> Cells:
    made = {"authors": _names(row["authors"]), "tags": _names(row["tags"]), "publish_day": _day(row["publish_date"])}
    return {**row, **made, "status": Status.SUCCESS.value}


def _names(cell: str | None) -> list[str]:
    """An adopted database may hold plain text here."""
    with suppress(ValueError):
        if isinstance(names := json.loads(cell or "[]"), list):
            return [str(name) for name in names]
    return [str(cell)]


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(text)[:10])
    return None
