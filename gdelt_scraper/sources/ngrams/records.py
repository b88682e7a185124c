"""Reads a file of records as a stream, and keeps those of the wanted URLs."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from isal import igzip, isal_zlib

from gdelt_scraper.sources.feed.listing import BadAnswerError
from gdelt_scraper.urls import page_key

# For one text. A record is a word, or a character in scripts without spaces.
MOST_RECORDS = 100_000
_BLOCK_BYTES = _LONGEST_LINE = 2**18
_MOST_BYTES = 8 * 2**30
_MOST_SPELLINGS, _LONGEST_SPELLING = 20_000, 2000
_MOST_SPECIMENS = 5
_VALUE = re.compile(rb'\s*:\s*("(?:[^"\\]++|\\.)*+")')
_DECILES = {str(10 * decile): decile for decile in range(10)}
_IS_SPACED = {"1": True, "2": False}


class Record(NamedTuple):
    before: str
    word: str
    after: str
    # The tenth of the text in which the word stands, from 0 to 9. None if GDELT's `pos` is bad.
    decile: int | None
    is_spaced: bool


class Sighting(NamedTuple):
    """GDELT may read a URL twice, and get two texts."""

    url: str
    date: str


@dataclass
class Haul:
    """What some files held."""

    files: int = 0
    first_line: str = ""
    # Those of the wanted URLs, and of the specimens.
    records: dict[Sighting, set[Record]] = field(default_factory=lambda: defaultdict(set))
    # The first few URLs of a file, wanted or not. They show whether its records are as we expect.
    specimens: set[str] = field(default_factory=set)

    def add(self, other: "Haul") -> None:
        self.files += other.files
        self.first_line = self.first_line or other.first_line
        self.specimens |= other.specimens
        for sighting, records in other.records.items():
            self.records[sighting] |= records


def read_file(chunks: Iterable[bytes], urls: Iterable[str]) -> Haul:
    """`chunks` are those of a gzip file. Only the lines of wanted URLs are parsed, which saves most of the time."""
    haul, wanted = Haul(files=1), _Wanted(urls)
    for block in _blocks(chunks):
        if not haul.first_line:
            haul.first_line = block.lstrip().partition(b"\n")[0][:200].decode(errors="replace")
            haul.specimens = _first_urls(block)
            wanted = _Wanted([*wanted.urls, *haul.specimens])
        for fields in map(_fields, [line for line in io.BytesIO(block) if wanted[line.rpartition(b'"url"')[2]]]):
            if record := _record(fields):
                records = haul.records[Sighting(fields["url"], str(fields.get("date") or ""))]
                if len(records) <= MOST_RECORDS:
                    records.add(record)
    return haul


class _Wanted(dict[bytes, bool]):
    """Whether a line may be wanted, by what follows its `"url"`. As the last field, it is alike in a text's lines."""

    def __init__(self, urls: Iterable[str]) -> None:
        self.urls = list(urls)
        self._keys = set(map(page_key, self.urls))
        self._has = lru_cache(_MOST_SPELLINGS)(self._has_url)

    def __missing__(self, rest: bytes) -> bool:
        value = _VALUE.match(rest)
        is_wanted = not value or self._has(value[1])  # if that "url" was a word, only the whole line can tell
        if len(self) > _MOST_SPELLINGS:
            self.clear()
        if len(rest) <= _LONGEST_SPELLING:
            self[rest] = is_wanted
        return is_wanted

    def _has_url(self, written: bytes) -> bool:
        try:
            return page_key(json.loads(written)) in self._keys
        except ValueError:
            return False


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Each is some whole lines."""
    size = 0
    try:
        with igzip.open(_Stream(chunks)) as file:
            while block := file.read(_BLOCK_BYTES):
                yield b"".join([block, file.readline(_LONGEST_LINE), b"\n"])
                size += len(block)
                if size > _MOST_BYTES:
                    raise BadAnswerError("the file is over the limit of 8 GB when it is unzipped")
            if not size:
                raise BadAnswerError("the file is empty")
    except (EOFError, igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
        raise BadAnswerError(f"the file is not a whole gzip file ({error})") from error


def _first_urls(block: bytes) -> set[str]:
    urls: set[str] = set()
    for line in block.splitlines():
        if len(urls) < _MOST_SPECIMENS and isinstance(url := _fields(line).get("url"), str) and url:
            urls.add(url)
    return urls


def _fields(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(line), dict):
            return fields
    return {}


def _record(fields: dict[str, Any]) -> Record | None:
    """A line that cannot be read leaves a hole, for which its text is refused."""
    texts = before, word, after = fields.get("pre") or "", fields.get("ngram", 0), fields.get("post") or ""
    is_spaced = _IS_SPACED.get(str(fields.get("type")))
    if is_spaced is None or not all(isinstance(text, str) for text in (*texts, fields.get("url"))):
        return None
    return Record(before, word, after, _DECILES.get(str(fields.get("pos"))), is_spaced)
