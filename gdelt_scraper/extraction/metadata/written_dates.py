"""Dates as machines and people write them."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from gdelt_scraper.extraction.metadata.language import LikelyLanguages
from gdelt_scraper.extraction.metadata.months import month_number

_EARLIEST = date(1980, 1, 1)
_LARGEST_OFFSET = timedelta(hours=14)
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "BST": 1}
# Thai sites count their years ahead by this much.
_BUDDHIST_ERA = 543

_YEAR = r"(?P<year>(?:19|20|25)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°|-?го)?"
_WORD = r"[^\s\d,،/|-]{2,15}"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR}\s?[-./年년]\s?(?P<month>\d\d?)\s?[-./月월]\s?{_DAY}(?!\d(?!\d?:))",  # 2024-03-05
        rf"(?<!\d){_DAY}\s?(?P<mark>[-./|])\s?(?P<month>\d\d?)\s?(?P=mark)\s?{_YEAR}",  # 5.3.2024, 3/5/2024
        rf"(?<!\d){_DAY} tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}",  # Vietnamese
        # 5 March 2024
        rf"(?<![\d:]){_DAY}[-./,]?\s?(?P<name>{_WORD}(?: {_WORD})??)[-/,،]?\s?(?:del? |พ\.ศ\. ?)?{_YEAR}",
        rf"(?P<name>{_WORD})\s?{_DAY}(?:\s?[,،]\s?|\.? ){_YEAR}",  # March 5, 2024
        rf"(?<!\d){_YEAR}(?:\. gada| m\.|\.|,)? {_DAY}\.? (?P<name>{_WORD})",  # Latvian
        rf"(?<!\d){_YEAR}(?: m\.|\.|,)? (?P<name>{_WORD}) {_DAY}(?![\d:])",  # Hungarian, Lithuanian
        r"(?<![\d.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>[0-3]\d)(?![\d.])",  # 05.03.24
    )
]
_HAS_YEAR = re.compile(r"\d(?:\d{3}|\.\d\d\.\d)")
_DIGIT = re.compile(r"[^\D0-9]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u061c]")
# Markup often joins a date to the word before it: "Ada KingMarch 5, 2024".
_JOINED_WORD = re.compile(r".*(?:[a-z](?=[A-Z])|[:•·(])")
_EITHER_ORDER = re.compile(r"(?<!\d)\d\d?[./-]\s?\d\d?[./-]\s?\d{4}")


@dataclass(frozen=True)
class DateReader:
    """Gives dates as ISO 8601, and only those on which a story could have been published."""

    languages: LikelyLanguages
    # Whether 5/3/2024 is in March. None if nothing tells.
    is_day_first: Callable[[], bool | None]
    latest: date

    def moment(self, text: str) -> str | None:
        """From a value meant for machines: with the time of day, if it has one."""
        text = re.sub(r"\b25[3-9]\d\b", lambda year: str(int(year[0]) - _BUDDHIST_ERA), text[:200])
        text = _EITHER_ORDER.sub(lambda figures: self.day(figures[0]) or "", text)
        if not (parsed := _parse(text)):
            return self.day(text)
        moment, has_time = parsed
        if not _EARLIEST <= moment.date() <= self.latest:
            return None
        is_exact = has_time and _has_real_offset(moment)
        return moment.isoformat(timespec="seconds") if is_exact else moment.date().isoformat()

    def day(self, line: str) -> str | None:
        """The first date in a line meant for readers."""
        return min(self._days(line), default=(0, None))[1]

    def _days(self, line: str) -> Iterator[tuple[int, str]]:
        if not may_hold_date(line):
            return
        line = _DIGIT.sub(lambda digit: str(int(digit[0])), _DIRECTION_MARKS.sub("", line))
        for form in _FORMS:
            for match in form.finditer(line):
                if day := self._day_of(match.groupdict()):
                    yield match.start(), day

    def _day_of(self, parts: dict[str, str]) -> str | None:
        year, day = int(parts["year"]), int(parts["day"])
        year += 2000 if year < 100 else -_BUDDHIST_ERA if year > 2500 else 0
        if "name" in parts:
            month = month_number(_JOINED_WORD.sub("", parts["name"]), self.languages) or 0
        else:
            month = int(parts["month"])
        if "mark" in parts and day <= 12 and day != month:
            is_day_first = month <= 12 and (parts["mark"] == "." or self.is_day_first())
            if is_day_first is None:
                return None
            day, month = (day, month) if is_day_first else (month, day)
        with suppress(ValueError):
            if _EARLIEST <= (found := date(year, month, day)) <= self.latest:
                return found.isoformat()
        return None


def may_hold_date(line: str) -> bool:
    """A quick check that most lines fail."""
    return bool(_HAS_YEAR.search(line))


def before_date(line: str) -> str:
    """The line up to the first thing that has the form of a date."""
    matches = [match for form in _FORMS if (match := form.search(line))] if may_hold_date(line) else []
    starts = [match.start() + _joined_length(match) for match in matches]
    return line[: min(starts, default=len(line))]


def _joined_length(match: re.Match[str]) -> int:
    joined = _JOINED_WORD.match(match["name"]) if match.re.groupindex.get("name") == 1 else None
    return joined.end() if joined else 0


def _parse(text: str) -> tuple[datetime, bool] | None:
    """The moment, and whether the text gave a time of day."""
    if re.fullmatch(r"1\d{9}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC), True
    with suppress(ValueError):
        return datetime.fromisoformat(text), len(text) > len("YYYY-MM-DD")
    if not _HAS_YEAR.search(text):
        return None
    from dateutil import parser

    with suppress(ValueError, OverflowError, TypeError), warnings.catch_warnings(action="ignore"):
        zones = {name: hours * 3600 for name, hours in _ZONES.items()}
        # What differs between two readings came from the defaults, not from the text.
        one, other = (
            parser.parse(text[:80], default=default, tzinfos=zones)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
        if one.date() == other.date():
            return one, one.hour == other.hour
    return None


def _has_real_offset(moment: datetime) -> bool:
    """True with no offset at all. One that no clock has spoils the time of day, but not the day."""
    try:
        return abs(moment.utcoffset() or timedelta()) <= _LARGEST_OFFSET
    except ValueError:  # dateutil reads offsets of a day or more, which datetime then refuses
        return False
