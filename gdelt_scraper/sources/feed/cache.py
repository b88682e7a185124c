"""The folder of downloaded GKG files."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

from gdelt_scraper.whole_files import PARTIAL, written_whole

logger = logging.getLogger(__name__)

MAX_FILES = 10
MAX_AGE_SECONDS = 6 * 3600
MIN_FREE_BYTES = 2**30
_HOLD = ".hold"
# How old each kind of file must be before we take it that a killed process left it.
_ABANDONED_AFTER_SECONDS = {PARTIAL: 600, _HOLD: MAX_AGE_SECONDS}


class FileCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def free_bytes(self) -> int:
        return shutil.disk_usage(next(p for p in (self.folder, *self.folder.parents) if p.exists())).free

    def files(self, pattern: str = "*.gkg.csv.zip") -> dict[Path, float]:
        """Each file and its age in seconds, oldest first."""
        ages = {}
        for path in self.folder.glob(pattern):
            with suppress(FileNotFoundError):  # another process may trim the same folder
                ages[path] = time.time() - path.stat().st_mtime
        return dict(sorted(ages.items(), key=lambda entry: (-entry[1], entry[0])))

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """The file takes its name only if the block ends well."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with written_whole(self.folder / name, writer=uuid4().hex) as partial, partial.open("w+b") as stream:
            yield stream
        self._trim(keep=self.folder / name)

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """Keeps trimming away from a file. The mark is a file too, since other processes trim the same folder."""
        mark = self.folder / f"{name}.{uuid4().hex}{_HOLD}"
        with suppress(OSError):  # the download names what is wrong with the folder
            self.folder.mkdir(parents=True, exist_ok=True)
            mark.touch()
        try:
            yield
        finally:
            with suppress(OSError):
                mark.unlink()

    def clear(self) -> int:
        files = self.files()
        for path in files:
            self._remove(path, "the cache was cleared")
        return len(files)

    def _trim(self, keep: Path) -> None:
        for suffix, most_seconds in _ABANDONED_AFTER_SECONDS.items():
            for path, age in self.files("*" + suffix).items():
                if age > most_seconds:
                    self._remove(path, "a killed download left it")
        others = {path: age for path, age in self.files().items() if path != keep}
        for index, (path, age) in enumerate(others.items()):
            if self.files(f"{path.name}.*{_HOLD}"):
                continue
            if len(others) - index >= MAX_FILES:
                self._remove(path, f"over {MAX_FILES} files")
            elif age > MAX_AGE_SECONDS:
                self._remove(path, "over 6 hours old")
            elif self.free_bytes() < MIN_FREE_BYTES:
                self._remove(path, "under 1 GB is free")

    def _remove(self, path: Path, why: str) -> None:
        path.unlink(missing_ok=True)
        logger.info("Removed %s from the cache: %s", path.name, why)
