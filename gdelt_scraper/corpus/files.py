"""The files that commands are given, and those that they make."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import SeedFile, find_files
from gdelt_scraper.sources.tables.whole_rows import WholeRows
from gdelt_scraper.whole_files import written_whole


def table_at(pattern: str, what: str, encoding: str | None = None) -> WholeRows:
    return WholeRows(files_at(pattern, what, encoding))


def files_at(pattern: str, what: str, encoding: str | None) -> list[SeedFile]:
    """An empty name, as an unset shell variable leaves, would otherwise mean every table in this folder."""
    if not pattern.strip():
        raise UserError(f"The name of the {what} is empty. Give its path.")
    if not (path := Path(pattern).expanduser()).exists() and not glob.glob(str(path), recursive=True):
        raise UserError(f"There is no {what} at {path.absolute()}. Check the path.")
    return find_files(pattern, encoding)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to. It takes the file's place only when it is whole."""
    try:
        with written_whole(path) as partial:
            yield partial
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}. Check the folder and the disk.") from error
