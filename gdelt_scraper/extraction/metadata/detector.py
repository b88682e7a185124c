"""Guesses a text's language from its letters.

CLD3 starts at once, but has no wheels past Python 3.14. There py3langid stands in, which is pure Python but costs each
worker about 0.6 s and 75 MB.
"""

import sys
from functools import cache
from typing import NamedTuple

SAMPLE_LENGTH = 1000
# Under this many bytes a detector only guesses, though it may claim to be sure.
_FEWEST_BYTES = 50


class Guess(NamedTuple):
    tag: str
    is_sure: bool


if sys.version_info < (3, 15):
    import gcld3

    _CLD3 = gcld3.NNetLanguageIdentifier(min_num_bytes=_FEWEST_BYTES, max_num_bytes=SAMPLE_LENGTH)
    # It shares its probability between close varieties, so that none alone would be sure.
    _HAS_A_TWIN = frozenset({"hr", "bs", "id", "ms"})
    _IS_OFTEN_TORN = _HAS_A_TWIN | {"no", "da", "sv", "hi", "mr", "ne", "fa", "ur", "ar", "ps", "cs", "sk"}

    def _guess(sample: str) -> Guess | None:
        (best,) = _CLD3.FindTopNMostFreqLangs(sample, 1)
        # Lists of names and figures pass for Russian or Hindi in Latin letters.
        if not (best.is_reliable or best.language in _IS_OFTEN_TORN) or best.language.endswith("-Latn"):
            return None
        is_likely = best.probability >= 0.99 or best.language in _HAS_A_TWIN
        return Guess(best.language, best.is_reliable and is_likely and best.proportion >= 0.8)
else:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    # It shares its probability among close varieties, so that none alone would be sure.
    _VARIETIES = ({"zh", "wuu", "yue"}, {"ar", "ary", "arz"}, {"sr", "hr", "bs"}, {"id", "ms"}, {"no", "nn"})

    @cache
    def _langid() -> LanguageIdentifier:
        """Loading it writes a temporary file, which a command that only reads must not need."""
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

    def _guess(sample: str) -> Guess | None:
        ranked = _langid().rank(sample)
        tag = ranked[0][0]
        varieties = next((group for group in _VARIETIES if tag in group), {tag})
        probability = sum(share for variety, share in ranked if variety in varieties)
        return Guess(tag, probability >= 0.8) if probability >= 0.3 else None


def guess_language(text: str) -> Guess | None:
    sample = text[:SAMPLE_LENGTH].encode(errors="ignore")  # a lone surrogate would be refused
    return _guess(sample.decode()) if len(sample) >= _FEWEST_BYTES else None
