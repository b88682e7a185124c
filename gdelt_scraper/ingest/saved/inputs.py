"""Sorts what the user named into WARC files, tables and pages, and reads their captures."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from gdelt_scraper.advice import count_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.saved import saved_files
from gdelt_scraper.ingest.saved.records import WarcFile, is_warc
from gdelt_scraper.ingest.saved.responses import Revisit, captures_in
from gdelt_scraper.ingest.saved.revisits import add_captures
from gdelt_scraper.ingest.saved.spool import Capture, Spool
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.files import SeedFile, naming_errors
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table

_TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson")


class Inputs:
    def __init__(self, paths: Sequence[Path], limit: int) -> None:
        self.paths = list(dict.fromkeys(match for path in paths for match in _matches(path)))
        self.limit = limit
        self.folders = [path for path in self.paths if path.is_dir()]
        self.tables = [path for path in self.paths if path.is_file() and _is_table(path)]
        # One line for each thing that could not be read.
        self.problems: list[str] = []
        # The files that a table named, as hashes, which take less room.
        self._listed: set[int] = set()
        for path in set(self.paths) - {*self.folders, *self.tables}:
            with naming_errors(path):
                if not saved_files.is_page_file(path) and not is_warc(path):
                    raise UserError(f"{path} is no WARC file, HTML page or text table. Unpack it, or save it as CSV.")

    def seeds(self) -> Iterator[Seed]:
        for table in self.tables:
            yield from read_table(SeedFile(table), SeedFilter())

    def read_into(self, spool: Spool) -> None:
        if lacking := add_captures(spool, tqdm(self.captures(), "Reading", unit="page", disable=None, leave=False)):
            which = f"{count_of(len(lacking), 'URL')}, such as {lacking[0]}"
            self.problems.append(f"Found only a revisit record for {which}. Name the earlier WARC files too.")

    def captures(self) -> Iterator[Capture | Revisit]:
        for table in self.tables:
            yield from self._in_table(table)
        nameless, example = 0, None
        for path in self._files():
            with self._noting_errors(path):
                if not saved_files.is_page_file(path):
                    yield from self._in_warc(path) if is_warc(path) else ()
                elif capture := saved_files.unlisted_capture(path, self.limit):
                    yield capture
                else:
                    nameless, example = nameless + 1, example or path
        if nameless:
            fix = "Name a table with the columns url and path too"
            self.problems.append(f"Found no URL for {count_of(nameless, 'page')}, such as {example}. {fix}.")

    def _files(self) -> Iterator[Path]:
        for path in self.paths:
            for file in _files_under(path) if path.is_dir() else [path]:
                if file not in self.tables and hash(file.resolve()) not in self._listed:
                    yield file

    def _in_table(self, table: Path) -> Iterator[Capture]:
        missing, example = 0, None
        for url, facts in saved_files.rows_of(table):
            with self._noting_errors(table.parent / facts.get("file", "")):
                path = saved_files.find_file(facts["file"], table, self.folders) if "file" in facts else None
                if path:
                    self._listed.add(hash(path.resolve()))
                capture = saved_files.listed_capture(url, facts, path, self.limit)
                if "file" in facts and not path and capture.answer is None:
                    missing, example = missing + 1, example or facts["file"]
                yield capture
        if missing:
            files = count_of(missing, "file")
            self.problems.append(f"Cannot find {files} of {table}, such as {example}. Name the pages' folder too.")

    def _in_warc(self, path: Path) -> Iterator[Capture | Revisit]:
        warc = WarcFile(path, self.limit)
        yield from captures_in(warc.records(), self.limit)
        if warc.first_damage is not None:
            whole = count_of(warc.whole_records, "whole record")
            self.problems.append(f"{path} is cut short or damaged after byte {warc.first_damage:,}. It gave {whole}.")

    @contextmanager
    def _noting_errors(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.problems.append(f"Cannot read {path}: {error.strerror or error}.")


def _matches(path: Path) -> list[Path]:
    """Windows' shells leave patterns to the program."""
    found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))
    if not found:
        raise UserError(f"There is no file or folder at {path}.")
    return found


def _is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(_TABLE_ENDINGS)


def _files_under(folder: Path) -> Iterator[Path]:
    """Less hidden files, and the frames that a browser saves beside a page."""
    for path in sorted(folder.iterdir()):
        is_for_a_page = path.name.endswith("_files") and any(
            path.with_name(path.name.removesuffix("_files") + ending).exists() for ending in (".html", ".htm")
        )
        if path.name.startswith(".") or is_for_a_page:
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files_under(path)
