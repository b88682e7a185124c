"""GDELT's lists of themes, persons, organisations and places, as distinct names split by `;`."""

import re
from collections.abc import Iterable

_OFFSET = re.compile(r",\d+(?![^;\s])")


def names_in_list(cell: str) -> str | None:
    """From either of GKG's spellings: with offsets, or without."""
    return distinct(_OFFSET.sub("", cell).split(";")) if cell else None


def place_names(cell: str) -> str | None:
    """From GKG's list of places, or from plain names."""
    if "#" not in cell:
        return distinct(cell.split(";"))
    return distinct([place.split("#", 2)[1] for place in cell.split(";") if "#" in place])


def distinct(names: Iterable[str]) -> str | None:
    return ";".join(dict.fromkeys(filter(None, map(str.strip, names)))) or None
