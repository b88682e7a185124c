"""Writes a file so that nobody ever finds half of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".part"


@contextmanager
def written_whole(path: Path, writer: str = "") -> Iterator[Path]:
    """A path to write to, which takes the file's place if the block ends well.

    Processes that may write the same file at once each give another name as `writer`.
    """
    partial = path.with_name(f".{path.name}{writer}{PARTIAL}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
