"""The whole records of a WARC file. warcio's own reader passes a cut record as whole, and stops at any damage."""

import base64
import hashlib
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from gdelt_scraper.store.kept.pages import GZIP_WINDOW

GZIP_START, _WARC_START = b"\x1f\x8b\x08", b"WARC/1."
_CHUNK_BYTES = 2**16
_SHA_1 = re.compile(r"sha1:([A-Z2-7]{32})")
_DAMAGE = (ValueError, EOFError, zlib.error)


class Record(NamedTuple):
    headers: StatusAndHeaders
    # Only its start, if it is over the limit.
    block: bytes


class _Member(io.RawIOBase):
    """One gzip stream of a file, unpacked. It may hold one record or all of them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._inflater = zlib.decompressobj(GZIP_WINDOW)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._file.read(_CHUNK_BYTES)
            data = self._inflater.decompress(packed, len(buffer))
            if self._inflater.eof:
                self._file.seek(-len(self._inflater.unused_data), io.SEEK_CUR)
            if data:
                buffer[: len(data)] = data
                return len(data)
            if not packed:
                raise EOFError
        return 0


def is_warc(path: Path) -> bool:
    """By its name, or else by its first bytes."""
    if path.name.lower().endswith((".warc", ".warc.gz")):
        return True
    with path.open("rb") as file:
        start = file.read(_CHUNK_BYTES)
    try:
        return zlib.decompressobj(GZIP_WINDOW).decompress(start, len(_WARC_START)) == _WARC_START
    except zlib.error:
        return start.startswith(_WARC_START)


class WarcFile:
    def __init__(self, path: Path, limit: int) -> None:
        self.path, self.limit = path, limit
        self.whole_records = 0
        self.first_damage: int | None = None

    def records(self) -> Iterator[Record]:
        """Looks past any damage, since whole records may follow it."""
        with self.path.open("rb") as file:
            first = file.peek()
            is_packed = first.startswith(GZIP_START) or (self.path.suffix == ".gz" and first[:5] != b"WARC/")
            while file.peek(1):
                start = file.tell()
                try:
                    yield from self._in_member(file) if is_packed else [self._record(file)]
                except _DAMAGE:
                    self.first_damage = start if self.first_damage is None else self.first_damage
                    _seek_next(file, GZIP_START if is_packed else _WARC_START, start + 1)

    def _in_member(self, file: IO[bytes]) -> Iterator[Record]:
        stream = io.BufferedReader(_Member(file), _CHUNK_BYTES)
        while stream.peek(1):
            yield self._record(stream)

    def _record(self, stream: "io.BufferedReader[Any]") -> Record:
        version = stream.readline(len(b"WARC/1.0\r\n"))
        if not version.startswith(_WARC_START):
            raise ValueError("no record starts here")
        headers = StatusAndHeadersParser([], verify=False).parse(stream, version)
        left, digest = int(headers.get_header("Content-Length") or ""), hashlib.sha1(usedforsecurity=False)
        chunks: list[bytes] = []
        while left > 0:
            if not (chunk := stream.read(min(left, _CHUNK_BYTES))):
                raise EOFError
            left -= len(chunk)
            digest.update(chunk)
            if (len(chunks) - 2) * _CHUNK_BYTES <= self.limit:  # the HTTP headers take room too
                chunks.append(chunk)
        if stream.read(4).strip(b"\r\n"):
            raise ValueError("it does not end where it says")
        while stream.peek(1)[:1] in (b"\r", b"\n"):  # looking ahead also makes gzip check its sum
            stream.read(1)
        declared = _SHA_1.fullmatch(headers.get_header("WARC-Block-Digest") or "")
        if declared and headers["WARC-Type"] == "response" and base64.b32decode(declared[1]) != digest.digest():
            raise ValueError("its digest is wrong")
        self.whole_records += 1
        return Record(headers, b"".join(chunks))


def _seek_next(file: IO[bytes], mark: bytes, position: int) -> None:
    """Goes to the mark's next place, or else to the end."""
    while True:
        file.seek(position)
        chunk = file.read(_CHUNK_BYTES + len(mark))
        if mark in chunk:
            file.seek(position + chunk.index(mark))
        if mark in chunk or not chunk:
            return
        position += _CHUNK_BYTES
