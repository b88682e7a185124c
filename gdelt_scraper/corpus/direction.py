"""Which way a text runs, by most of its words. Pages often declare it wrongly, and a first word may be a brand."""

import re
import unicodedata

from gdelt_scraper.text import tokens

_ADDRESS = re.compile(r"https?://\S+|www\.\S+|pic\.twitter\.com\S+|[@#][A-Za-z]\w*")
# A text runs right to left if over this share of its words do, by the direction of the text around it.
# Arabic sentences hold Latin names far more often than English ones hold Arabic words.
_LEAST_SHARE = {None: 0.4, "ltr": 0.5, "rtl": 0.15}


def direction_of(text: str, around: str | None = None) -> str:
    """Gives `ltr` or `rtl`. A text without letters runs as the text around it does."""
    kinds = [unicodedata.bidirectional(word[0]) for word in tokens(_ADDRESS.sub(" ", text))]
    leftward, rightward = kinds.count("R") + kinds.count("AL"), kinds.count("L")
    if not leftward + rightward:
        return around or "ltr"
    return "rtl" if leftward / (leftward + rightward) > _LEAST_SHARE[around] else "ltr"
