"""Writes a list of URLs or a data frame as a table, which the crawl then reads like any other."""

import csv
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import BINARY_TABLES

# Its byte order mark outranks an encoding= that is meant for other files.
_ENCODING = "utf-8-sig"


def write_table(seeds: Any, folder: Path) -> Path:
    """The file's name is what the corpus's history and the crawl's errors call these seeds."""
    if hasattr(seeds, "columns") and hasattr(seeds, "to_csv"):
        return _write_pandas(seeds, folder / "data-frame.csv")
    if hasattr(seeds, "read"):
        suffix = Path(str(getattr(seeds, "name", ""))).suffix.lower()
        return _copy(seeds.read(), folder / f"open-file{suffix if suffix in BINARY_TABLES else '.csv'}")
    if hasattr(seeds, "to_pandas"):
        raise UserError("Only pandas's data frames are read. Call .to_pandas() on this one, or give a list of URLs.")
    if isinstance(seeds, Mapping | bytes) or not isinstance(seeds, Iterable):
        raise UserError(f"The seeds are a {type(seeds).__name__}. Give a path, a list of URLs or a data frame.")
    return _write_urls(seeds, folder / "list-of-urls.csv")


def _copy(content: str | bytes, path: Path) -> Path:
    path.write_bytes(content.encode(_ENCODING, errors="replace") if isinstance(content, str) else content)
    return path


def _write_pandas(frame: Any, path: Path) -> Path:
    if frame.empty:
        raise UserError("The data frame has no rows, so there is nothing to crawl.")
    frame = frame.apply(lambda column: column.map(_joined) if column.dtype == object else column)
    # A named index may be where the URLs are.
    has_index = any(name is not None and name not in frame.columns for name in frame.index.names)
    frame.to_csv(path, index=has_index, encoding=_ENCODING, errors="replace", quoting=csv.QUOTE_ALL)
    return path


def _joined(cell: object) -> object:
    """GDELT splits its lists, such as themes, by semicolons."""
    is_list = isinstance(cell, Iterable) and not isinstance(cell, str | bytes)
    return ";".join(map(str, cell)) if is_list else cell  # type: ignore[call-overload]


def _write_urls(entries: Iterable[object], path: Path) -> Path:
    urls = [entry for entry in entries if not _is_missing(entry)]
    if not urls:
        raise UserError("The list holds no URL, so there is nothing to crawl.")
    fix = "For several files, give a folder or a glob; for several columns, a data frame"
    for url in urls:
        if not isinstance(url, str):
            raise UserError(f"The list of URLs holds a {type(url).__name__}, which is not text. {fix}.")
        if "://" not in url and os.path.isfile(url):  # a name such as a.csv would pass for a host's
            raise UserError(f"The list of URLs holds the file {url}. {fix}.")
    with path.open("w", encoding=_ENCODING, errors="replace", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([cell] for cell in ["url", *urls])
    return path


def _is_missing(entry: object) -> bool:
    """pandas has values of its own for this, and may not be installed."""
    return not isinstance(entry, str) and str(entry) in ("None", "nan", "<NA>", "NaT")
