"""Turns the bytes of a user's file into text.

A byte order mark settles the encoding, and after it the user's word. Without either, the file is UTF-8, and a cell that
is not is read as Windows-1252, with a warning.
"""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from gdelt_scraper.sources.files import MAX_ROW_CHARS, SeedFile

_CELL = re.compile(rb'[^\t,;|"\r\n]+')
_REMEDY = "as in encoding=gbk for a crawl, or --encoding gbk for other commands"


def text_of(cell: bytes) -> str:
    try:
        return cell.decode()
    except UnicodeDecodeError:
        return cell.decode("windows-1252", errors="replace")


def decode_line(line: bytes, number: int, file: SeedFile) -> str:
    """Cell by cell, so that a stray byte in a title leaves the URL beside it as it is."""

    def as_utf_8(cell: re.Match[bytes]) -> bytes:
        text = text_of(cell[0])
        if text.encode() != cell[0]:
            problem = f"line {number} is not UTF-8. It and any others like it are read as Windows-1252"
            _warn(file, problem, text)
        return text.encode()

    try:
        return line.decode()
    except UnicodeDecodeError:
        return _CELL.sub(as_utf_8, line).decode()


def byte_lines(file: SeedFile) -> Iterator[bytes]:
    """For a reader that decodes only the few cells that it needs, with `text_of` or `decode_line`."""
    if file.encoding:
        yield from (line.encode() for line in text_lines(file))
        return
    with file.open() as stream:
        yield from (line.removeprefix(BOM_UTF8) for line in iter(lambda: stream.readline(MAX_ROW_CHARS), b""))


def text_lines(file: SeedFile) -> Iterator[str]:
    """Each line with its ending. One that is over the limit for a row comes in pieces."""
    from bs4.dammit import EncodingDetector  # it would slow the start of a command that reads no table

    with file.open() as stream:
        rest, marked = EncodingDetector.strip_byte_order_mark(start := stream.read(4))
        stream.seek(len(start) - len(rest))
        named = None if marked == "utf-8" else marked or file.encoding
        with io.TextIOWrapper(stream, named or "utf-8", "replace" if named else "surrogateescape", newline="") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARS + 1), ""), 1):
                if line.isascii():
                    yield line
                    continue
                if named and (place := line.find("\ufffd")) >= 0:
                    problem = f"line {number} has a character that cannot be read as {named}"
                    _warn(file, problem, line[max(place - 60, 0) : place + 20])
                try:
                    line.encode()
                except UnicodeEncodeError:
                    line = decode_line(line.encode(errors="surrogateescape"), number, file)
                yield line.lstrip("\ufeff")  # files that were joined end to end keep their marks


def _warn(file: SeedFile, problem: str, text: str) -> None:
    """Once for a file's text, and once more for its URLs."""
    message = f"{problem}, which gives {text.strip()[:120]!r}. If that is wrong, name the file's encoding, {_REMEDY}"
    file.warn(message, kind="encoding of a URL" if "://" in text else "encoding")
