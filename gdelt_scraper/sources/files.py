"""Finds seed files, and opens them whether they are plain, gzipped or zipped."""

import glob
import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from gdelt_scraper.errors import UserError

logger = logging.getLogger(__name__)

MAX_ROW_CHARS = 16 * 2**20
WORKBOOKS = {".xlsx", ".xlsm"}
BINARY_TABLES = {*WORKBOOKS, ".parquet"}
_TEXT_TABLES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".gz", ".zip"}
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".feather", ".rds", ".db"}
_MOST_WARNINGS = 20


@dataclass(frozen=True)
class SeedFile:
    path: Path
    member: str | None = None
    # As the user named it.
    encoding: str | None = None
    _warned: set[str] = field(default_factory=set, compare=False, repr=False)

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), "utf-8" if self.encoding is None else self.encoding)
        except (LookupError, ValueError):
            problem = f"{self.encoding!r} is not the name of an encoding"
            raise UserError(f"{problem}. Give one such as windows-1252, gbk or shift_jis.") from None

    def __str__(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    @property
    def suffix(self) -> str:
        return Path((self.member or self.path.name).lower().removesuffix(".gz")).suffix

    def warn(self, message: str, kind: str | None = None) -> None:
        """Once for each kind, however often the file is read."""
        if (kind or message) not in self._warned and (kind or len(self._warned) < _MOST_WARNINGS):
            self._warned.add(kind or message)
            more = " Further warnings about this file are left out." * (len(self._warned) == _MOST_WARNINGS)
            logger.warning("%s: %s.%s", self, message, more)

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
def naming_errors(file: object) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError) as error:
        raise UserError(f"Cannot read {file}: {error}. Check the file, or fetch it again.") from error


def find_files(pattern: str, encoding: str | None = None) -> list[SeedFile]:
    """The files that a path, glob or folder names. Each member of a zip is a file."""
    path = Path(pattern).expanduser()
    if path.is_dir():
        paths = [
            path / name for name in _tables_among([child.name for child in path.iterdir() if child.is_file()], path)
        ]
    elif path.exists():
        paths = [path]
    else:
        paths = [match for match in map(Path, glob.glob(str(path), recursive=True)) if match.is_file()]
    if not paths:
        raise UserError(f"No seed file found at {path.absolute()}. Check the path.")
    return [file for match in sorted(paths) for file in files_in(match, encoding)]


def files_in(path: Path, encoding: str | None = None) -> list[SeedFile]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise UserError(f"{path} is in a format that cannot be read. Save it as CSV or .xlsx.")
    if suffix != ".zip":
        return [SeedFile(path, encoding=encoding)]
    with naming_errors(path), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.flag_bits & 1 for member in members):
        raise UserError(f"{path} needs a password. Unzip it first.")
    names = [member.filename for member in members]
    return [SeedFile(path, name, encoding) for name in (names if len(names) == 1 else _tables_among(names, path))]


def _tables_among(names: list[str], place: Path) -> list[str]:
    """A workbook or a Parquet file beside text tables is most often a copy of one, or a codebook."""
    text, binary = ([name for name in names if _is_data(name, kinds)] for kinds in (_TEXT_TABLES, BINARY_TABLES))
    if text and binary:
        logger.warning("%s: only its text tables are read. To read %s, name it by itself.", place, min(binary))
    return text or binary


def _is_data(name: str, suffixes: set[str]) -> bool:
    path = Path(name)
    is_read_me = path.stem.lower() == "readme"
    return path.suffix.lower() in suffixes and not path.name.startswith((".", "~$")) and not is_read_me
