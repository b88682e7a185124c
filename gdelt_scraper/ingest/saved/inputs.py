"""Sorts what the user named into WARC files, tables and pages, and reads their captures."""

import glob
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from gdelt_scraper.advice import count_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.saved import file_report, page_tables
from gdelt_scraper.ingest.saved.captures import Capture, CaptureIndex
from gdelt_scraper.ingest.saved.own_urls import OwnUrl, own_url, settle_urls
from gdelt_scraper.ingest.saved.page_files import is_page_file, read_page_file
from gdelt_scraper.ingest.saved.responses import Revisit, captures_in
from gdelt_scraper.ingest.saved.revisits import add_captures
from gdelt_scraper.ingest.saved.warc_files import is_wacz, is_warc, warcs_in
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.files import BINARY_TABLES, SeedFile, naming_errors
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table

_TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", *BINARY_TABLES)
_WORDS_FOR_FILES = ("files", "dateien", "fichiers", "archivos", "arquivos", "ficheiros", "bestanden", "file", "pliki")


class Inputs:
    def __init__(self, paths: Sequence[Path], limit: int, encoding: str | None = None) -> None:
        self.paths = list(dict.fromkeys(match for path in paths for match in _matches(path)))
        self.limit = limit
        self.folders = [path for path in self.paths if path.is_dir()]
        self.tables = [path for path in self.paths if path.is_file() and _is_table(path)]
        self._table_files = {table: SeedFile(table, encoding=encoding) for table in self.tables}
        self.report = file_report.FileReport()
        for path in set(self.paths) - {*self.folders, *self.tables}:
            with naming_errors(path):
                if not is_page_file(path) and not is_wacz(path) and not is_warc(path):
                    raise UserError(f"{path} is no WARC file, HTML page or table. Unpack it, or save it as CSV.")

    def seeds(self) -> Iterator[Seed]:
        for file in self._table_files.values():
            yield from read_table(file, SeedFilter())

    def read_into(self, index: CaptureIndex) -> None:
        if lacking := add_captures(index, tqdm(self.captures(), "Reading", unit="page", disable=None, leave=False)):
            which = f"{count_of(len(lacking), 'URL')}, such as {lacking[0]}"
            self.report.faults.append(f"Found only a revisit record for {which}. Name the earlier WARC files too.")

    def captures(self) -> Iterator[Capture | Revisit]:
        for table in filter(self.report.is_new, self.tables):
            yield from self._in_table(table)
        uncertain: dict[Path, OwnUrl] = {}
        for path in filter(self.report.is_new, self._files()):
            with self._skipping_if_unreadable(path):
                if not path.is_file():
                    self.report.skip(path, file_report.NO_FILE)
                elif is_page_file(path):
                    yield from self._in_page_file(path, uncertain)
                elif is_wacz(path) or is_warc(path):
                    yield from self._in_archive(path)
                else:
                    self.report.skip(path, file_report.UNKNOWN_KIND)
        for path, url in settle_urls(uncertain):
            with self._skipping_if_unreadable(path):
                if url:
                    answer = read_page_file(path, self.limit).answer(url, self.limit)
                    is_later = uncertain[path].number > 1
                    yield Capture(url, answer, is_further_page=is_later, file=path, is_url_certain=False)
                else:
                    self.report.skip(path, file_report.LATER_PAGE)

    def _in_page_file(self, path: Path, uncertain: dict[Path, OwnUrl]) -> Iterator[Capture]:
        """A page with only its own word for its URL must wait until all others have given theirs."""
        page = read_page_file(path, self.limit)
        if not (own := own_url(page)):
            self.report.skip(path, file_report.NO_URL)
        elif own.is_certain:
            yield Capture(own.url, page.answer(own.url, self.limit), file=path)
        else:
            uncertain[path] = own

    def _in_table(self, table: Path) -> Iterator[Capture]:
        missing = []
        for url, facts in page_tables.rows_of(self._table_files[table]):
            path = page_tables.find_file(facts["file"], table, self.folders) if "file" in facts else None
            is_new = path is not None and self.report.is_new(path)
            with self._skipping_if_unreadable(path if is_new else None):
                capture = page_tables.listed_capture(url, facts, path, self.limit)
                if "file" in facts and not path and capture.answer is None:
                    missing.append(f"\n  {facts['file']}")
                yield capture
        if missing:
            files = count_of(len(missing), "file")
            self.report.faults.append(f"Cannot find {files} of {table}. Name the pages' folder too:{''.join(missing)}")

    def _in_archive(self, path: Path) -> Iterator[Capture | Revisit]:
        has_pages = False
        for warc in warcs_in(path, self.limit):
            for capture in captures_in(warc.records(), self.limit):
                has_pages = True
                yield capture
            if warc.first_damage is not None:
                whole = count_of(warc.whole_records, "whole record")
                damage = f"{warc.name} is cut short or damaged after byte {warc.first_damage:,}. It gave {whole}."
                self.report.faults.append(damage)
        if not has_pages:
            self.report.skip(path, file_report.NO_PAGES)

    def _files(self) -> Iterator[Path]:
        for path in self.paths:
            yield from self._files_under(path) if path.is_dir() else [path]

    def _files_under(self, folder: Path) -> Iterator[Path]:
        paths = []
        with self._skipping_if_unreadable(folder):
            paths = sorted(folder.iterdir())
        for path in paths:
            if (path.name.startswith(".") or _is_beside_a_page(path)) and path not in self.paths:
                within = path.rglob("*") if path.is_dir() else [path]
                self.report.ignored += sum(self.report.is_new(file) for file in within if file.is_file())
            elif path.is_dir() and not path.is_symlink():
                yield from self._files_under(path)
            else:
                yield path

    @contextmanager
    def _skipping_if_unreadable(self, path: Path | None) -> Iterator[None]:
        try:
            yield
        except (OSError, zipfile.BadZipFile) as error:
            if path:
                self.report.is_new(path)
                self.report.skip(f"{path} ({getattr(error, 'strerror', None) or error})", file_report.UNREADABLE)


def _matches(path: Path) -> list[Path]:
    """Windows' shells leave patterns to the program."""
    found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))
    if not found:
        raise UserError(f"There is no file or folder at {path}.")
    return found


def _is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(_TABLE_ENDINGS)


def _is_beside_a_page(path: Path) -> bool:
    """A browser saves the images and frames of `news.html` in `news_files`, or `news-Dateien` in German."""
    stem = path.name[: max(path.name.rfind("_"), path.name.rfind("-"), 0)]
    is_so_named = path.name[len(stem) + 1 :].lower() in _WORDS_FOR_FILES
    return is_so_named and any(path.with_name(stem + ending).exists() for ending in (".html", ".htm"))
