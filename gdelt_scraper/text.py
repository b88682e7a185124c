"""Measures of text that are fair to scripts without spaces."""

import hashlib
import re
import unicodedata

from gdelt_scraper.outcomes import Failure, Reason

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_KANA = "\u3040-\u30ff"
_HANGUL = "\uac00-\ud7af"
_THAI_AND_NEIGHBOURS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED_RANGES = _HAN + _KANA + _THAI_AND_NEIGHBOURS

UNSPACED = re.compile(f"[{_UNSPACED_RANGES}]")
_HAN_RUN, _SYLLABLE_RUN = re.compile(f"[{_HAN}]+"), re.compile(f"[{_KANA}{_HANGUL}]+")
_WIDE = re.compile("[\u3040-\ufaff]")
_IDEOGRAPH_RUN, _THAI_RUN = re.compile(f"[{_HAN}{_KANA}]+"), re.compile(f"[{_THAI_AND_NEIGHBOURS}]+")
_SPACED_WORD = re.compile(rf"[^\W_{_UNSPACED_RANGES}][^\s{_UNSPACED_RANGES}\u3000-\u303f\uff00-\uff20]*")
_TOKEN = re.compile(rf"[{_UNSPACED_RANGES}]|[^\W{_UNSPACED_RANGES}]+")

# Rough lengths of a word, in characters.
_IDEOGRAPHS_PER_WORD = 1.7
_THAI_LETTERS_PER_WORD = 4.5


def _count(run: re.Pattern[str], text: str) -> int:
    return sum(map(len, run.findall(text)))


def fair_length(text: str) -> int:
    """Length in Latin letters' worth: a Chinese character counts three, a kana or Hangul syllable two."""
    if text.isascii() or not _WIDE.search(text):
        return len(text)
    return len(text) + 2 * _count(_HAN_RUN, text) + _count(_SYLLABLE_RUN, text)


def shortness(text: str, min_length: int) -> Failure | None:
    length = fair_length(text)
    if length >= max(min_length, 1):
        return None
    return Failure(Reason.TOO_SHORT, f"{length} characters of text, and {min_length} are needed")


def count_words(text: str) -> int:
    if not UNSPACED.search(text):
        return len(text.split())
    ideographs, thai = _count(_IDEOGRAPH_RUN, text), _count(_THAI_RUN, text)
    estimate = ideographs / _IDEOGRAPHS_PER_WORD + thai / _THAI_LETTERS_PER_WORD
    return len(_SPACED_WORD.findall(text)) + round(estimate)


def tokens(text: str) -> list[str]:
    """Lower-case words; in scripts without spaces, single characters."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def hash_text(text: str) -> str:
    """Equal for texts that differ only in letter case, spacing or Unicode form."""
    normalised = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hashlib.sha256(normalised.encode()).hexdigest()
