"""Writes a list of URLs or a data frame as a table, which the crawl then reads like any other."""

import csv
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gdelt_scraper.api.values import as_text
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import BINARY_TABLES

# Its byte order mark outranks an encoding= that is meant for other files.
_ENCODING = "utf-8-sig"


def is_frame(value: object) -> bool:
    """pandas may not be installed."""
    return hasattr(value, "columns") and hasattr(value, "to_csv")


@contextmanager
def as_names(given: Any) -> Iterator[list[str]]:
    """Paths, URLs or a data frame, as the names that a command would be given."""
    if given is None:
        yield []
    elif isinstance(given, str | os.PathLike):
        yield [as_text(given)]
    elif is_frame(given) or hasattr(given, "read") or hasattr(given, "to_pandas"):
        with TemporaryDirectory(prefix="gdelt-scraper-") as folder:
            try:
                yield [str(write_table(given, Path(folder)))]
            except UserError as error:
                raise UserError(str(error).replace(folder + os.sep, "")) from None
    elif isinstance(given, Iterable) and not isinstance(given, Mapping | bytes):
        names = [name for name in given if not _is_missing(name)]
        if not all(isinstance(name, str | os.PathLike) for name in names):
            raise UserError("A list may hold only paths or URLs. Join several data frames with pandas.concat.")
        yield list(map(as_text, names))
    else:
        raise UserError(f"A {type(given).__name__} is no table. Give a path, a list of paths or a data frame.")


def write_table(seeds: Any, folder: Path) -> Path:
    """The file's name is what the corpus's history and the crawl's errors call these seeds."""
    if is_frame(seeds):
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
        raise UserError("The data frame has no rows, so there is nothing to do.")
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
