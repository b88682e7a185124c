"""Checks a rebuilt text against the tenths in which its records say that their words stand.

All that lies between two copies of a passage can be lost with no hole, but a tenth is then shorter than the others.
GDELT does not say whether it counts words or characters, so each way is tried.
"""

from itertools import accumulate, pairwise
from statistics import median

# In words of the mean size. A loss that leaves no hole is of eight words or more, and may straddle two tenths.
_LEAST_SHORTFALL = 3
# How much whole tenths may differ, for each way of counting: by a word, or in characters by a long one at each end.
_MOST_SPREADS = (1.5, 1.5, 3)
# In tenths. This holds however GDELT counts.
_MOST_DRIFT = 1.5


def fault_in(text: str, words: list[str], deciles: list[int]) -> str | None:
    ways = _sizes_of(words, text)
    if any(_fits_exactly(deciles, sizes) for sizes in ways):
        return None
    lacks_a_tenth = len(words) >= 10 * _LEAST_SHORTFALL and len(set(deciles)) < 10
    countings = (_tenths(deciles, sizes) for sizes in ways)
    if lacks_a_tenth or any(map(_has_a_short_one, countings, _MOST_SPREADS)):
        return "one tenth of it is shorter than the others, so a passage may be missing"
    if all(_drift(deciles, sizes) > _MOST_DRIFT for sizes in ways):
        return "its words do not stand where their records say"
    return None


def _sizes_of(words: list[str], text: str) -> list[list[int]]:
    """In each way of counting: a word as one, a word and a space as one each, and characters."""
    with_space, characters, place = [], [], 0
    for word in words:
        space = int(text.startswith(" ", place + len(word)))
        with_space.append(1 + space)
        characters.append(len(word) + space)
        place += len(word) + space
    return [[1] * len(words), with_space, characters]


def _tenths(deciles: list[int], sizes: list[int]) -> list[float]:
    """The size of each, in words of the mean size."""
    totals = [0] * 10
    for decile, size in zip(deciles, sizes, strict=True):
        totals[decile] += size
    return [total * len(sizes) / sum(totals) for total in totals]


def _fits_exactly(deciles: list[int], sizes: list[int]) -> bool:
    """Whether a word's place is that of its start or of its end."""
    places = list(accumulate(sizes, initial=0))
    total = places[-1]
    return all(
        10 * start // (total + 1) <= decile <= 10 * end // total  # a space after the last word may be counted
        for (start, end), decile in zip(pairwise(places), deciles, strict=True)
    )


def _has_a_short_one(tenths: list[float], most_spread: float) -> bool:
    """A loss leaves most tenths as long as the longest. Where they are not, GDELT counts in some other way."""
    full = [size for size in tenths if max(tenths) - size <= most_spread]
    return len(full) > 5 and median(tenths) - min(tenths) >= _LEAST_SHORTFALL


def _drift(deciles: list[int], sizes: list[int]) -> float:
    *starts, total = accumulate(sizes, initial=0)
    return max(abs(10 * start / total - (decile + 0.5)) for start, decile in zip(starts, deciles, strict=True))
