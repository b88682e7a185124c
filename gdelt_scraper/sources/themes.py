"""Finds GDELT's themes by a word, since few can guess a name such as ENV_CLIMATECHANGE."""

import difflib
import re
from collections import Counter

_MOST_SUGGESTED = 5
_LEAST_LIKENESS = 0.75


def names_in(themes: str | None) -> list[str]:
    """From a seed's list of themes."""
    return themes.upper().split(";") if themes else []


def is_listed(theme: str, themes: str) -> bool:
    """A closing `*` stands for any ending."""
    return (f";{theme[:-1]}" if theme.endswith("*") else f";{theme};") in f";{themes.upper()};"


def containing(words: str, counts: Counter[str]) -> list[str]:
    """The themes whose names hold all the words, commonest first."""
    parts = _parts_of(words)
    found = [name for name in counts if all(part in name.replace("_", "") for part in parts)]
    return sorted(found, key=lambda name: (-counts[name], name))


def nearest(words: str, counts: Counter[str]) -> list[str]:
    """Those that hold the words or, failing that, those of which the name or a part is spelt much like them."""
    if found := containing(words, counts):
        return found[:_MOST_SUGGESTED]
    asked = "_".join(_parts_of(words))
    likeness = {name: _likeness(asked, name) for name in counts}
    alike = [name for name in counts if likeness[name] >= _LEAST_LIKENESS]
    return sorted(alike, key=lambda name: (-likeness[name], -counts[name], name))[:_MOST_SUGGESTED]


def suggestion(words: str, counts: Counter[str]) -> str:
    near = ", ".join(f"{name} ({counts[name]:,})" for name in nearest(words, counts))
    return f"The nearest: {near}." if near else "None of the themes that were read has a similar name."


def _parts_of(words: str) -> list[str]:
    return re.findall(r"[^\W_]+", words.upper())


def _likeness(asked: str, name: str) -> float:
    parts = name.split("_")
    # Names run words together, so the start of a part counts too.
    spellings = {name, *parts, *(part[: len(asked)] for part in parts)}
    return max(difflib.SequenceMatcher(None, asked, spelling).ratio() for spelling in spellings)
