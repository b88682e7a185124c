"""The whole records of WARC files, loose or in a WACZ.

warcio's own reader passes a cut record as whole, and stops at any damage.
"""

import base64
import hashlib
import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from gdelt_scraper.store.kept.pages import GZIP_WINDOW

GZIP_START, _WARC_START = b"\x1f\x8b\x08", b"WARC/"
_ENDINGS = (".warc", ".warc.gz")
_CHUNK_BYTES = 2**16
_VERSION = re.compile(rb"WARC/[01]\.\d\d?\r?\n")
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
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


class _Digests:
    """Of a record's block, and of its HTTP body alone, which Webrecorder gave as the block's."""

    def __init__(self) -> None:
        self._block, self._body = hashlib.sha1(usedforsecurity=False), hashlib.sha1(usedforsecurity=False)
        self._is_in_body = False

    def update(self, chunk: bytes) -> None:
        self._block.update(chunk)
        self._body.update(chunk if self._is_in_body else _END_OF_HEADERS.split(chunk, 1)[-1])
        self._is_in_body = True

    def include(self, digest: bytes) -> bool:
        return digest in (self._block.digest(), self._body.digest())


def is_warc(path: Path) -> bool:
    """By its name, or else by its first bytes."""
    if path.name.lower().endswith(_ENDINGS):
        return True
    with path.open("rb") as file:
        start = file.read(_CHUNK_BYTES)
    try:
        return zlib.decompressobj(GZIP_WINDOW).decompress(start, len(_WARC_START)) == _WARC_START
    except zlib.error:
        return start.startswith(_WARC_START)


def is_wacz(path: Path) -> bool:
    return path.name.lower().endswith((".wacz", ".wacz.zip"))


def warcs_in(path: Path, limit: int) -> Iterator["WarcFile"]:
    """The file itself, or those in a WACZ. Each is open until the next is asked for."""
    if not is_wacz(path):
        with path.open("rb") as file:
            yield WarcFile(str(path), file, limit)
        return
    with zipfile.ZipFile(path) as wacz:
        for name in sorted(name for name in wacz.namelist() if name.lower().endswith(_ENDINGS)):
            # Going back in a zip's member would read it again from its start.
            with tempfile.TemporaryFile() as copy:
                warc = WarcFile(f"{path}/{name}", copy, limit)
                try:
                    with wacz.open(name) as member:
                        shutil.copyfileobj(member, copy, _CHUNK_BYTES)
                except (zipfile.BadZipFile, RuntimeError, *_DAMAGE):  # the records' own sums show which are whole
                    warc.first_damage = 0
                copy.seek(0)
                yield warc


class WarcFile:
    def __init__(self, name: str, file: "io.BufferedReader[Any] | io.BufferedRandom", limit: int) -> None:
        self.name, self.file, self.limit = name, file, limit
        self.whole_records = 0
        self.first_damage: int | None = None

    def records(self) -> Iterator[Record]:
        """Looks past any damage, since whole records may follow it."""
        file, first = self.file, self.file.peek()
        is_packed = first.startswith(GZIP_START) or (self.name.endswith(".gz") and not first.startswith(_WARC_START))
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

    def _record(self, stream: "io.BufferedReader[Any] | io.BufferedRandom") -> Record:
        version = stream.readline(len(b"WARC/0.17\r\n"))
        if not _VERSION.fullmatch(version):
            raise ValueError("no record starts here")
        headers = StatusAndHeadersParser([], verify=False).parse(stream, version)
        left, digests = int(headers.get_header("Content-Length") or ""), _Digests()
        chunks: list[bytes] = []
        while left > 0:
            if not (chunk := stream.read(min(left, _CHUNK_BYTES))):
                raise EOFError
            left -= len(chunk)
            digests.update(chunk)
            if (len(chunks) - 2) * _CHUNK_BYTES <= self.limit:  # the HTTP headers take room too
                chunks.append(chunk)
        if stream.read(4).strip(b"\r\n"):
            raise ValueError("it does not end where it says")
        while stream.peek(1)[:1] in (b"\r", b"\n"):  # looking ahead also makes gzip check its sum
            stream.read(1)
        declared = _SHA_1.fullmatch(headers.get_header("WARC-Block-Digest") or "")
        if declared and headers["WARC-Type"] == "response" and not digests.include(base64.b32decode(declared[1])):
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
