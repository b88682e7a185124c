"""Puts days together into as many periods as a chart can show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from gdelt_scraper.store.samples import UNKNOWN

_MOST_PERIODS = 62
# How much of an ISO date names a day, a month and a year.
_WIDTHS = (10, 7, 4)
# At either end, this share of the URLs may be pooled, so that a few stray dates do not make all periods longer.
_STRAY_SHARE = 0.02


def periods_of(urls_by_day: Mapping[str, int]) -> dict[str, str]:
    """Each day's period, in the order of time. Only periods that have URLs count towards the limit."""
    days = sorted(urls_by_day.keys() - {UNKNOWN})
    periods: dict[str, str] = {}
    without_day = sum(urls_by_day[day] for day in days if len(day) < _WIDTHS[0])
    has_days = without_day <= _STRAY_SHARE * sum(map(urls_by_day.__getitem__, days))
    for width in _WIDTHS if has_days else _WIDTHS[1:]:
        periods = {day: day[:width] if len(day) >= width else f"{day}, day unknown" for day in days}
        if len(set(periods.values())) > _MOST_PERIODS:
            periods = _with_ends_pooled(periods, urls_by_day)
        if len(set(periods.values())) <= _MOST_PERIODS:
            break
    return periods | ({UNKNOWN: UNKNOWN} if UNKNOWN in urls_by_day else {})


def _with_ends_pooled(periods: dict[str, str], urls_by_day: Mapping[str, int]) -> dict[str, str]:
    sizes: defaultdict[str, int] = defaultdict(int)
    for day, period in periods.items():
        sizes[period] += urls_by_day[day]
    first, last = _first_past_strays(sizes, sizes), _first_past_strays(reversed(sizes), sizes)
    return {
        day: f"before {first}" if period < first else f"after {last}" if period > last else period
        for day, period in periods.items()
    }


def _first_past_strays(periods: Iterable[str], sizes: Mapping[str, int]) -> str:
    room = _STRAY_SHARE * sum(sizes.values())
    for period in periods:
        if (room := room - sizes[period]) < 0:
            break
    return period


def gap_between(period: str, following: str) -> str | None:
    """The periods that lie between two of the same length, if any do."""
    if len(period) != len(following) or any(letter.isalpha() for letter in period + following):
        return None
    width = len(period)
    start, next_start = (date.fromisoformat(f"{each}-01-01"[:10]) for each in (period, following))
    first = (start + timedelta({10: 1, 7: 31, 4: 366}[width])).isoformat()[:width]
    last = (next_start - timedelta(1)).isoformat()[:width]
    return None if first == following else first if first == last else f"{first} to {last}"
