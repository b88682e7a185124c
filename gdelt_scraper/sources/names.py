"""GDELT's lists of themes, persons, organisations and places, as distinct names split by `;`."""

import re
from collections.abc import Iterable

_PLACE_NAME = re.compile(r"; ?\d#([^#;]*)#")
_OFFSET = re.compile(r",\d+(?![^;\s])")


def names_in_list(cell: str) -> str | None:
    """From either of GKG's spellings: with offsets, or without."""
    if not cell:
        return None
    # Where each name has an offset and no comma, this takes half the time of the pattern.
    parts = cell.rstrip(";").replace(",", ";").split(";")
    if len(parts) == 2 * cell.count(",") and "".join(parts[1::2]).isdecimal():
        return distinct(parts[::2])
    return distinct(_OFFSET.sub("", cell).split(";"))


def place_names(cell: str) -> str | None:
    """From GKG's list of places, or from plain names."""
    if "#" not in cell:
        return distinct(cell.split(";"))
    return distinct(_PLACE_NAME.findall(f";{cell}"))


def names_in_either(one: str, other: str) -> str | None:
    """Sorted, so that it does not matter which came first."""
    return distinct(sorted(f"{one};{other}".split(";")))


def distinct(names: Iterable[str]) -> str | None:
    return ";".join(dict.fromkeys(filter(None, map(str.strip, names)))) or None
