"""Finds seed files, and opens them whether they are plain, gzipped or zipped."""

import glob
import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from bs4.dammit import UnicodeDammit

from gdelt_scraper.errors import UserError

logger = logging.getLogger(__name__)

MAX_ROW_CHARS = 16 * 2**20
_SAMPLE_BYTES = 2**18
_NOT_ASCII = bytes(range(128, 256))
_DATA_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".gz", ".zip"}
_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".feather", ".rds", ".db"}


@dataclass(frozen=True)
class SeedFile:
    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    def declared_size(self) -> int:
        """Bytes when unzipped; for gzip, which does not say, bytes as stored."""
        if not self.member:
            return self.path.stat().st_size
        with zipfile.ZipFile(self.path) as archive:
            return archive.getinfo(self.member).file_size

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with naming_errors(self):
            if self.member:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as stream:
                    yield stream
            elif self.path.suffix.lower() == ".gz":
                with gzip.open(self.path) as unzipped:
                    yield cast("IO[bytes]", unzipped)
            else:
                with self.path.open("rb", buffering=2**18) as stream:  # one GKG row outgrows the default
                    yield stream

    @contextmanager
    def open_text(self, newline: str | None = None) -> Iterator[IO[str]]:
        with self.open() as stream:
            sample = stream.read(_SAMPLE_BYTES)
            stream.seek(0)
            if len(sample) == _SAMPLE_BYTES:
                sample = sample[: len(sample.rstrip(_NOT_ASCII)) & ~1]  # whole characters only
            encoding = UnicodeDammit(sample or b" ", user_encodings=["utf-8", "windows-1252"]).original_encoding
            yield io.TextIOWrapper(stream, encoding or "utf-8", errors="replace", newline=newline)


@contextmanager
def naming_errors(file: object) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise UserError(f"Cannot read {file}: {error}. Check the file, or fetch it again.") from error


def bounded_lines(stream: IO[str], name: object) -> Iterator[str]:
    """The lines of a file. One past the limit is never held in memory, and comes as an empty line."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_CHARS + 1), ""), 1):
        if len(line) <= MAX_ROW_CHARS:
            yield line.lstrip("\ufeff") if number == 1 else line
            continue
        logger.warning("%s, line %d: refused, as it is over the limit of 16 MB for a row", name, number)
        while line and not line.endswith(("\n", "\r")):
            line = stream.readline(2**20)
        yield "\n"


def find_files(pattern: str) -> list[SeedFile]:
    """The files that a path, glob or folder names. Each member of a zip is a file."""
    path = Path(pattern).expanduser()
    if path.is_dir():
        paths = [child for child in path.iterdir() if _is_data(child.name) and child.is_file()]
    elif path.exists():
        paths = [path]
    else:
        paths = [match for match in map(Path, glob.glob(str(path), recursive=True)) if match.is_file()]
    if not paths:
        raise UserError(f"No seed file found at {path.absolute()}. Check the path.")
    return [file for match in sorted(paths) for file in files_in(match)]


def files_in(path: Path) -> list[SeedFile]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise UserError(f"{path} is not a text table. Save it as CSV.")
    if suffix != ".zip":
        return [SeedFile(path)]
    with naming_errors(path), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.flag_bits & 1 for member in members):
        raise UserError(f"{path} needs a password. Unzip it first.")
    return [SeedFile(path, m.filename) for m in members if len(members) == 1 or _is_data(m.filename)]


def _is_data(name: str) -> bool:
    path = Path(name)
    is_read_me = path.stem.lower() == "readme"
    return path.suffix.lower() in _DATA_SUFFIXES and not path.name.startswith((".", "~$")) and not is_read_me
