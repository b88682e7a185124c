"""Gives all spellings of a word the same letters, in a text and in a query alike. No script is turned into another.

A folded text holds only letters, digits and marks such as vowel signs. Everything else has become a space.
"""

import re
import unicodedata
from collections.abc import Callable

import anyascii

# A saved search index is rebuilt when this differs. Raise the first number with any change to what is indexed.
VERSION = f"3, Unicode {unicodedata.unidata_version}, anyascii {anyascii.__version__}"

# Unicode counts these as letters, but they stand where others type an apostrophe.
_APOSTROPHES = "ʹʻʼʽʾʿ"
_TATWEEL = "\u0640"  # only stretches an Arabic word
# The marks that writers may leave out, by their names in Unicode. All others, such as Hindi's vowel signs, are letters.
_OPTIONAL_MARK = re.compile("COMBINING (?!KATAKANA)|ARABIC|HEBREW|SYRIAC|(DEVANAGARI|GURMUKHI|GUJARATI) SIGN NUKTA")
# Letters that writers or keyboards exchange, though Unicode does not relate them.
_VARIANTS = str.maketrans(
    dict(zip("ёѐѝ", "ееи", strict=True))
    | dict(zip("ךםןףץ", "כמנפצ", strict=True))  # Hebrew's forms at the end of a word
    | {"\u0671": "\u0627"}  # alef
    | dict.fromkeys("\u0649\u06cc", "\u064a")  # yeh
    | {"\u06a9": "\u0643"}  # kaf
    | dict.fromkeys("\u0629\u06c1\u06c3\u06d5", "\u0647")  # heh and teh marbuta
    | {"\u0901": "\u0902"}  # Hindi's two signs for a nasal vowel
)
# Zero-width spaces, the non-joiner (Persian's half-space) and the marks of direction, where they touch no space.
_INVISIBLE_GAP = re.compile(r"[\u200b\u2060\ufeff\u200c\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069](?<=\S.)(?=\S)")
_NOT_ASCII = re.compile(r"([^\0-\x7f][^a-zA-Z]*)")


class _Table(dict[int, str]):
    """A rule for one character as a table for `str.translate`, filled as it is needed."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule
        self._ascii = bytes(ord(self[code]) if code < 128 else code for code in range(256))

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]

    def apply(self, text: str) -> str:
        # Bytes are translated many times faster than characters, so only what is not ASCII is looked up one by one.
        if not text.isascii():
            pieces = _NOT_ASCII.split(unicodedata.normalize("NFC", text))
            pieces[1::2] = [piece.translate(self) for piece in pieces[1::2]]
            text = unicodedata.normalize("NFC", "".join(pieces))  # half-width kana only now join their voicing marks
        return text.encode().translate(self._ascii).decode()


def _is_in_words(char: str) -> bool:
    return unicodedata.category(char)[0] in "LNM" and char not in _APOSTROPHES


def _in_usual_form(char: str) -> str:
    """Without what only serves the layout: full width, ligatures, soft hyphens and other invisible characters."""
    name = unicodedata.name(char, "")
    if unicodedata.category(char) == "Cf" or "VARIATION SELECTOR" in name:
        return ""
    if not _is_in_words(char):  # before normalising, which would make letters of ™
        return " "
    usual = unicodedata.normalize("NFKC", f" {char}" if "FRACTION" in name else char)  # 5½ is not 51/2
    return "".join(part if _is_in_words(part) else " " for part in usual.replace(_TATWEEL, ""))


def _without_case_and_accents(char: str) -> str:
    return "".join(map(_base_of, _in_usual_form(char)))


def _base_of(char: str) -> str:
    name = unicodedata.name(char, "")
    if char.isdecimal():
        return str(int(char))
    if name.startswith("LATIN") and (plain := anyascii.anyascii(char)).isalpha():
        return plain.lower()
    if not name.startswith("CYRILLIC"):  # й and ї are letters of their own
        parts = unicodedata.normalize("NFD", char)
        char = unicodedata.normalize("NFC", "".join(part for part in parts if not _is_optional_mark(part)))
    return char.casefold().translate(_VARIANTS)


def _is_optional_mark(char: str) -> bool:
    return unicodedata.category(char)[0] == "M" and bool(_OPTIONAL_MARK.match(unicodedata.name(char, "")))


_FOLDED, _EXACT = _Table(_without_case_and_accents), _Table(_in_usual_form)


def readings_of(text: str) -> list[str]:
    """An invisible gap may stand inside a word or between two, so a text is read both ways. Both have its length."""
    apart = text if text.isascii() else _INVISIBLE_GAP.sub(" ", text)
    return [text] if apart == text else [text, apart]


def fold(text: str) -> str:
    return _FOLDED.apply(text)


def fold_keeping_case_and_accents(text: str) -> str:
    return _EXACT.apply(text)
