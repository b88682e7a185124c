"""Writes rows as CSV, JSON Lines, Parquet or a workbook."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from gdelt_scraper.corpus.export.workbook import write_workbook
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.tables.columns import FORMULA

# Each column's name in the file, and which of our columns it is. A column of the user's has None.
Header = dict[str, str | None]
Rows = Iterable[list[Any]]
# It may return lines for the user to read.
Writer = Callable[[Header, Rows, Path], list[str] | None]

_ROWS_PER_GROUP = 2000
_NUMBER = r" *[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)? *"
# GDELT's tone is a list of numbers. With no operator, name or bracket, there is nothing for a spreadsheet to run.
_NUMBERS = re.compile(rf"{_NUMBER}(?:[,;]{_NUMBER})*")


def writer_for(output: Path) -> Writer:
    writers: dict[str, Writer] = {
        ".csv": write_csv,
        ".jsonl": _write_json_lines,
        ".parquet": _write_parquet,
        ".xlsx": write_workbook,
    }
    if output.suffix.lower() not in writers:
        raise UserError(f"Cannot tell the format of {output}. End its name with {', '.join(writers)}.")
    return writers[output.suffix.lower()]


def _json(value: object) -> str:
    return json.dumps(
        value, ensure_ascii=False, default=lambda cell: float(cell) if type(cell) is Decimal else str(cell)
    )


def cell_as_text(cell: object) -> str | None:
    if cell is None:
        return None
    return _json(cell) if isinstance(cell, list | dict | bool) else str(cell)


def _inert(cell: object) -> object:
    if isinstance(cell, list | dict | bool):
        return _json(cell)
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not _NUMBERS.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def write_csv(header: Header, rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        # With all text quoted, a spreadsheet that splits at semicolons finds no formula inside a cell.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)


def _write_json_lines(header: Header, rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(_json(dict(zip(header, row, strict=True))) + "\n" for row in rows)


def utc_time(text: str | None) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _write_parquet(header: Header, rows: Rows, path: Path) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise UserError("Parquet needs pyarrow. Install it: pip install pyarrow") from error
    times = ("captured_at", "extraction_ts")
    # publish_date stays text, since one column of times cannot hold each row's own offset.
    types: dict[str | None, Any] = {
        **dict.fromkeys(("article_id", "word_count", "story_id", "run_id"), pyarrow.int64()),
        **dict.fromkeys(times, pyarrow.timestamp("ms", "UTC")),
        **dict.fromkeys(("authors", "tags"), pyarrow.list_(pyarrow.string())),
        **dict.fromkeys(("tone", "sample_weight"), pyarrow.float64()),
        "publish_day": pyarrow.date32(),
    }
    conversions: dict[str | None, Callable[[Any], object]] = {None: cell_as_text, **dict.fromkeys(times, utc_time)}
    schema = pyarrow.schema({name: types.get(ours, pyarrow.string()) for name, ours in header.items()})
    rows = iter(rows)
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            columns = {
                name: list(map(conversions[ours], cells)) if ours in conversions else cells
                for (name, ours), cells in zip(header.items(), zip(*group, strict=True), strict=True)
            }
            writer.write_table(pyarrow.Table.from_pydict(columns, schema))
