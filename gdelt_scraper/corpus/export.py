"""Streams the articles into a CSV, JSON Lines or Parquet file."""

import csv
import json
import logging
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from gdelt_scraper.corpus.files import replacing
from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database, reading

logger = logging.getLogger(__name__)
Rows = Iterator[dict[str, Any]]

COLUMNS = """article_id url source site headline authors publish_date date_source full_text word_count language
    story_id tone gdelt_tone gdelt_themes seen_at final_url fetched_via captured_at extraction_ts text_hash run_id
    """.split()
_ROWS_PER_GROUP = 2000
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = r" *[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)? *"
# GDELT's tone is a list of numbers. With no operator, name or bracket, there is nothing for a spreadsheet to run.
_NUMBERS = re.compile(rf"{_NUMBER}(?:[,;]{_NUMBER})*")


def export(path: Path, output: Path, selection: reading.Selection) -> int:
    """Returns how many articles were written."""
    write = _WRITERS.get(output.suffix.lower())
    if not write:
        raise UserError(f"Cannot tell the format of {output}. End its name with {', '.join(_WRITERS)}.")
    count = 0

    def rows(db: sqlite3.Connection) -> Rows:
        nonlocal count
        for row in reading.select_articles(db, COLUMNS, selection):
            count += 1
            yield {**row, "authors": _authors(row["authors"])}

    with database.read_only(path) as db:
        if selection.one_per_story and (unknown := reading.count_without_story(db)):
            if unknown == reading.count_articles(db):
                raise UserError("No article has a story_id yet. Run `scrapy stories` first.")
            logger.warning("%d articles have no story_id, and are all kept. Run `scrapy stories` again.", unknown)
        with replacing(output) as partial:
            write(rows(db), partial)
    return count


def _authors(cell: str | None) -> list[str]:
    """An adopted database may hold plain text here."""
    with suppress(ValueError):
        if isinstance(names := json.loads(cell or "[]"), list):
            return [str(name) for name in names]
    return [str(cell)]


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBERS.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def _write_csv(rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        # With all text quoted, a spreadsheet that splits at semicolons finds no formula inside a cell.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(COLUMNS)
        for row in rows:
            row["authors"] = json.dumps(row["authors"], ensure_ascii=False)
            writer.writerow(map(_inert, row.values()))


def _write_json_lines(rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(text)[:10])
    return None


def _utc_time(text: str | None) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _write_parquet(rows: Rows, path: Path) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise UserError("Parquet needs pyarrow. Install it: pip install pyarrow") from error
    times = ("captured_at", "extraction_ts")
    # publish_date stays text, since one column of times cannot hold each row's own offset.
    types = {
        **dict.fromkeys(COLUMNS, pyarrow.string()),
        **dict.fromkeys(("article_id", "word_count", "story_id", "run_id"), pyarrow.int64()),
        **dict.fromkeys(times, pyarrow.timestamp("ms", "UTC")),
        "authors": pyarrow.list_(pyarrow.string()),
        "tone": pyarrow.float64(),
        "publish_day": pyarrow.date32(),
    }
    with pyarrow.parquet.ParquetWriter(path, pyarrow.schema(types), compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            for row in group:
                row.update({name: _utc_time(row[name]) for name in times}, publish_day=_day(row["publish_date"]))
            writer.write_table(pyarrow.Table.from_pylist(group, writer.schema))


_WRITERS: dict[str, Callable[[Rows, Path], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
