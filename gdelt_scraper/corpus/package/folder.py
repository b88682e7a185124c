"""Puts a package in its place whole, and never over anything that its user made or edited."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gdelt_scraper.errors import UserError
from gdelt_scraper.whole_files import PARTIAL

DESCRIPTOR = "datapackage.json"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def id_of(folder: Path, descriptor: Mapping[str, object]) -> str:
    """It changes when a file is added, removed or edited."""
    files = {path.name: sha256_of(path) for path in sorted(folder.iterdir()) if path.name != DESCRIPTOR}
    return hashlib.sha256(json.dumps([files, {**descriptor, "id": None}], sort_keys=True).encode()).hexdigest()


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """An empty folder to write into, which takes this one's place if the block ends well."""
    folder = folder.resolve()
    try:
        _check_is_free(folder)
        with TemporaryDirectory(PARTIAL, f".{folder.name}-", folder.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            if folder.exists():
                shutil.copymode(folder, new)
            yield new
            _check_is_free(folder)
            try:
                if folder.exists():
                    folder.rename(old)
                new.rename(folder)
            finally:
                if old.exists() and not folder.exists():
                    old.rename(folder)
    except OSError as error:
        fix = f"Check that {folder.parent} exists and can be written, and that the disk has space"
        raise UserError(f"Cannot write {folder}: {error.strerror or error}. {fix}.") from error


def _check_is_free(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file, and a package is a folder. Give it another name.")
    if folder == Path.cwd().resolve():
        raise UserError("A package needs a folder of its own, and this is the one that you are in. Name a new one.")
    if folder.exists() and any(folder.iterdir()) and not _is_untouched_package(folder):
        raise UserError(f"{folder} holds files that you made or edited, and they would be lost. Name a new folder.")


def _is_untouched_package(folder: Path) -> bool:
    with suppress(OSError, ValueError, TypeError, KeyError):
        descriptor = json.loads((folder / DESCRIPTOR).read_bytes())
        return bool(descriptor["id"] == id_of(folder, descriptor))
    return False
