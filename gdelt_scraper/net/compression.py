"""Unpacks a body. libcurl and Scrapy would both take a stream that stops early for a whole one."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import brotli
from isal import isal_zlib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP_START, _ZSTD_START = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
MOST_CODINGS, MOST_STREAMS = 3, 10_000
# A stream's end copies all that was fed after it, so a body is fed in pieces.
_PIECE_BYTES = 32 * 1024
_GZIP, _ZLIB, _BARE_DEFLATE = 31, 15, -15


class Unpacked(NamedTuple):
    # Longer than the limit if there was more.
    data: bytes
    is_whole: bool


def codings_in(content_encoding: str) -> list[str]:
    """Servers put character sets and words such as `none` here, which browsers pass over."""
    names = (name.strip() for name in content_encoding.lower().split(","))
    return [name for name in names if name in _UNPACKERS]


def unpack(body: bytes, codings: list[str], limit: int) -> Unpacked:
    """Raises ValueError for a body that is not packed as its header says."""
    if len(codings) > MOST_CODINGS:
        raise ValueError(f"it is packed more than {MOST_CODINGS} times")
    is_whole = True
    try:
        for coding in reversed(codings):
            body, has_ended = _UNPACKERS[coding](body, limit)
            is_whole &= has_ended
    except Exception as error:  # each codec has an error type of its own
        raise ValueError(error) from error
    return Unpacked(body, is_whole)


def _members(body: bytes, limit: int, start: bytes, new_decompressor: Callable[[], Any]) -> Unpacked:
    """A gzip or zstd body may be several streams, end to end."""
    parts, size, at = [], 0, 0
    for _ in range(MOST_STREAMS):
        decompressor = new_decompressor()
        while at < len(body) and size <= limit and not decompressor.eof:
            piece = body[at : at + _PIECE_BYTES]
            parts.append(decompressor.decompress(piece, limit + 1 - size))
            size += len(parts[-1])
            at += len(piece) - len(decompressor.unused_data)
        if size > limit or not decompressor.eof or not body.startswith(start, at):
            return Unpacked(b"".join(parts), decompressor.eof)
    raise ValueError(f"it has more than {MOST_STREAMS:,} compressed streams")


def _gzip(body: bytes, limit: int) -> Unpacked:
    return _members(body, limit, _GZIP_START, lambda: isal_zlib.decompressobj(_GZIP))


def _zstd(body: bytes, limit: int) -> Unpacked:
    return _members(body, limit, _ZSTD_START, zstd.ZstdDecompressor)


def _deflate(body: bytes, limit: int) -> Unpacked:
    has_zlib_header = len(body) > 1 and body[0] % 16 == 8 and int.from_bytes(body[:2]) % 31 == 0
    decompressor = isal_zlib.decompressobj(_ZLIB if has_zlib_header else _BARE_DEFLATE)
    return Unpacked(decompressor.decompress(body, limit + 1), decompressor.eof)


def _brotli(body: bytes, limit: int) -> Unpacked:
    decompressor = brotli.Decompressor()
    return Unpacked(decompressor.process(body, output_buffer_limit=limit + 1), decompressor.is_finished())


_UNPACKERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
