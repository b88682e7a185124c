"""A short mark of a text, which shows whether another is nearly the same, and from which no text can be recovered.

It is a MinHash of the text's pairs of words that keeps one bit of each minimum. Two texts that share the part J of
their pairs agree in (1 + J) / 2 of the bits. Manifests are published, so any change needs a new `_VERSION`. That is
why nothing here is shared with `stories`, whose rules may be tuned.
"""

import hashlib
import re
import unicodedata
from itertools import pairwise
from zlib import crc32

# It also keeps a spreadsheet from taking the cell for a number.
_VERSION = "v1"
_BITS = 256
PATTERN = rf"{_VERSION}-[0-9]{{1,12}}-[0-9a-f]{{{_BITS // 4}}}"
# Of all the pairs in either text, and of the longer text's words.
_LEAST_SHARED, _LEAST_LENGTH = 0.75, 0.8

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Tibetan and Ethiopic have marks of their own in place of spaces.
_PUNCTUATION = "!-/:-@\\[-`{-~«»\u0f0b-\u0f14\u1361-\u1368\u2010-\u205e\u3000-\u303f"
# Where a script has no spaces, each letter begins a word of three, since pairs of letters would recur in any text.
_WORD = re.compile(rf"([^\s{_PUNCTUATION}{_UNSPACED}]+)|(?=([{_UNSPACED}]{{1,3}})).")
# Each hash function multiplies by 32 of these bits. A library's functions could change with its release.
_FACTORS = hashlib.shake_128(b"gdelt-scraper text fingerprint").digest(_BITS * 4)
_PAIRS_AT_ONCE = 2048


def fingerprint_of(text: str) -> str:
    import numpy  # it would slow the start of every other export

    words = list(map("".join, _WORD.findall(unicodedata.normalize("NFKC", text).casefold())))
    pairs = map(" ".join, pairwise(["", *(words or text.split()), ""]))
    hashes = numpy.fromiter(map(crc32, map(str.encode, pairs)), numpy.uint32)
    factors = numpy.frombuffer(_FACTORS, "<u4") | 1
    parts = numpy.array_split(hashes, len(hashes) // _PAIRS_AT_ONCE + 1)
    least = numpy.min([numpy.outer(part, factors).min(axis=0) for part in parts], axis=0)
    # The high bits of a minimum are mostly 0, and the low bits of a product are poorly mixed.
    bits = numpy.packbits(least & 2**12 > 0)
    return f"{_VERSION}-{len(words)}-{bits.tobytes().hex()}"


def is_fingerprint(cell: str) -> bool:
    return bool(re.fullmatch(PATTERN, cell))


def are_nearly_same(one: str, other: str) -> bool:
    """The lengths tell half of a text from the whole even where it repeats itself."""
    (_, length, bits), (_, other_length, other_bits) = one.split("-"), other.split("-")
    shorter, longer = sorted((int(length), int(other_length)))
    shared = 1 - 2 * (int(bits, 16) ^ int(other_bits, 16)).bit_count() / _BITS
    return shared >= _LEAST_SHARED and shorter >= _LEAST_LENGTH * longer
