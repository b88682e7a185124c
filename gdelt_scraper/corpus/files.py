"""Writes the files that commands make."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gdelt_scraper.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to. It takes the file's place only when it is whole."""
    partial = path.with_name(f".{path.name}.part")
    try:
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}. Check the folder and the disk.") from error
