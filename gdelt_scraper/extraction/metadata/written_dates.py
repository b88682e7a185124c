"""Dates as machines and people write them."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from gdelt_scraper.extraction.metadata.calendars import ERAS, calendar_of_figures, may_be_ethiopian
from gdelt_scraper.extraction.metadata.language import LikelyLanguages
from gdelt_scraper.extraction.metadata.months import month_named

_EARLIEST = date(1980, 1, 1)
_LARGEST_OFFSET = timedelta(hours=14)
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "BST": 1}

_YEAR = r"(?P<year>(?:1[349]|2[05])\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°|-?го)?"
_WORD = r"[^\s\d,،/|-]{2,15}"
# A time of day may be joined to the date.
_END = r"(?!\d(?!\d?:))"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        # 2024-03-05
        rf"(?<!\d){_YEAR}\s?(?:[-./年년]|оны)\s?(?P<month>\d\d?)\s?(?:[-./月월]|сарын)\s?{_DAY}{_END}",
        rf"(?<!\d){_DAY}\s?(?P<mark>[-./|])\s?(?P<month>\d\d?)\s?(?P=mark)\s?{_YEAR}",  # 5.3.2024, 3/5/2024
        rf"(?<!\d){_DAY} (?:tháng|thg) (?P<month>\d\d?),? (?:năm )?{_YEAR}",  # Vietnamese
        # 5 March 2024
        rf"(?<![\d:]){_DAY}[-./,]?\s?(?P<name>{_WORD}(?: {_WORD})??)[-/,،]?\s?(?:del? |พ\.ศ\. ?)?{_YEAR}",
        rf"(?P<name>{_WORD})\s?{_DAY}(?:\s?[,،]\s?|\.? ){_YEAR}",  # March 5, 2024
        rf"(?<!\d){_YEAR}(?:\. gada| m\.|\.|,)? {_DAY}\.? (?P<name>{_WORD})",  # Latvian
        rf"(?<!\d){_YEAR}(?: m\.|\.|,)? (?P<name>{_WORD}) {_DAY}(?![\d:])",  # Hungarian, Lithuanian, Nepali
        rf"(?<!\d){_DAY} ?(?P<name>[ก-๎.]{{3,12}}) ?(?P<year>\d\d)(?![\d:.])",  # Thai
        rf"(?P<era>{'|'.join(ERAS)}) ?(?P<year>\d{{1,3}}|元) ?年 ?(?P<month>\d\d?) ?月 ?{_DAY}",
        rf"(?<![\d./-])(?P<year>1\d\d)[-./年](?P<month>\d\d?)[-./月]{_DAY}(?![\d.])",  # Taiwan, with no era named
        r"(?<![\d和成國国])(?P<year>\d\d)[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)",
        r"(?<![\d./-])(?P<day>\d\d)(?P<mark>[-./])(?P<month>\d\d)(?P=mark)(?P<year>\d\d)(?!\.?\d|[/-])",  # 05.03.24
    )
]
_HAS_YEAR = re.compile(r"\d(?:\d{3}|[-./]\d\d?[-./]\d|[月월]| ?[ก-ฮเ])")
_DIGIT = re.compile(r"[^\D0-9]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]")
# The Levant numbers two pairs of months, and Arabic sites often give a month's other name after the first.
_FIRST_MONTH, _SECOND_MONTH = (re.compile(rf"(تشرين|كانون) ?{number}(?!\d)") for number in "12")
_OTHER_NAME = re.compile(r"(?<=[ء-ي]) ?[/(][ء-ي ]{3,16}\)?(?=،? ?\d{4})")
# Markup often joins a date to the word before it: "Ada KingMarch 5, 2024".
_JOINED_WORD = re.compile(r".*(?:[a-z](?=[A-Z])|[:•·(])")
_FIGURES = re.compile(r"(?<![\d:])\d{1,4}[./-]\s?\d\d?[./-]\s?\d{1,4}")
_ISO_YEAR = re.compile(r"(?:19\d|20[0-4])\d")


@dataclass(frozen=True)
class DateReader:
    """Gives dates as ISO 8601, and only those on which a story could have been published."""

    languages: LikelyLanguages
    latest: date
    # Whether 5/3/2024 is in March. None if nothing tells.
    is_day_first: Callable[[], bool | None] = lambda: None
    # The days and months that the page gives beyond doubt. Without this, a date that can be read two ways is not read.
    sure_dates: Callable[[], tuple[str, ...]] | None = None

    def moment(self, text: str) -> str | None:
        """From a value meant for machines: with the time of day, if it has one."""
        text = _in_plain_figures(text[:200])
        if (figures := _FIGURES.search(text)) and not _ISO_YEAR.match(figures[0]):
            # Servers write the American order, with AM or PM, whatever the page's language.
            reader = replace(self, is_day_first=lambda: None) if text.endswith(("AM", "PM")) else self
            text = text.replace(figures[0], reader.day(figures[0]) or "")
        if not (parsed := _parse(text)) or not _EARLIEST <= parsed[0].date() <= self.latest:
            return self.day(text)
        moment, has_time = parsed
        is_exact = has_time and _has_real_offset(moment)
        return moment.isoformat(timespec="seconds") if is_exact else moment.date().isoformat()

    def day(self, line: str) -> str | None:
        """The first date in a line meant for readers."""
        return min(self._days(line), default=(0, None))[1]

    def is_a_guess(self, day: str, text: str) -> bool:
        """Whether the text has this day's figures, and only in forms that could mean another."""
        forms = {figures for figures in _FIGURES.findall(text) if _numbers(figures) == _numbers(day)}
        return bool(forms) and day not in map(self.day, forms)

    def _days(self, line: str) -> Iterator[tuple[int, str]]:
        if not may_hold_date(line):
            return
        line = _in_plain_figures(line)
        if not line.isascii():
            line = _OTHER_NAME.sub("", _SECOND_MONTH.sub(r"\1 الثاني", _FIRST_MONTH.sub(r"\1 الأول", line)))
        for form in _FORMS:
            for match in form.finditer(line):
                if day := self._day_of(match.groupdict()):
                    yield match.start(), day

    def _day_of(self, parts: dict[str, str]) -> str | None:
        """Of several readings, the one that the page confirms, or else the one that is usual in its language."""
        readings = {order: days for order, written in self._orders(parts).items() if (days := self._meant_by(written))}
        days = list(dict.fromkeys(day for days in readings.values() for day in days))
        if len(days) < 2 or not self.sure_dates:
            return days[0] if len(days) == 1 else None
        confirmed = [day for day in days if day in self.sure_dates()]
        confirmed = confirmed or [day for day in days if day[:7] in self.sure_dates()]
        if len(confirmed) == 1:
            return confirmed[0]
        if len(readings) == 1:
            return days[0]
        usual = readings.get(self._usual_order(parts))
        return usual[0] if usual else None

    def _orders(self, parts: dict[str, str]) -> dict[str, dict[str, str]]:
        """The ways in which the figures could be meant."""
        orders = {"as written": parts}
        if "mark" in parts:
            is_short = len(parts["year"]) == 2
            if parts["mark"] != "." or int(parts["month"]) > 12:
                orders["month first"] = parts | {"day": parts["month"], "month": parts["day"]}
            if is_short and self.languages.include("ko", "ja", "zh", "hu", "mn", "lt", "sv"):
                orders["year first"] = parts | {"day": parts["year"], "year": parts["day"]}
        return orders

    def _usual_order(self, parts: dict[str, str]) -> str:
        if len(parts["year"]) == 2 and self.languages.include("ko", "ja", "hu", "mn"):
            return "year first"
        if len(parts["year"]) == 2 and self.languages.include("zh", "lt", "sv"):
            return "unknown"
        return {True: "as written", False: "month first", None: "unknown"}[self.is_day_first()]

    def _meant_by(self, parts: dict[str, str]) -> list[str]:
        year = self._full_year(parts)
        if may_be_ethiopian(year, self.latest, self.languages):
            return []
        if "name" in parts:
            calendar, month = month_named(_JOINED_WORD.sub("", parts["name"]), self.languages)
        else:
            calendar, month = calendar_of_figures(year, self.languages), int(parts["month"])
        with suppress(ValueError, OverflowError):
            days = calendar(year, month, int(parts["day"]))
            return [day.isoformat() for day in days if _EARLIEST <= day <= self.latest]
        return []

    def _full_year(self, parts: dict[str, str]) -> int:
        """0 where the century cannot be told."""
        year = int(parts["year"].replace("元", "1"))
        if "era" in parts:
            return ERAS[parts["era"]] + year
        if year >= 1000:
            return year
        if year >= 100:
            return ERAS["民國"] + year if self.languages.include("zh") else 0
        if year >= 40 and self.languages.include("th", "lo"):
            return 2500 + year
        return 0 if self.languages.include("fa", "ps", "ne") else 2000 + year


def _numbers(figures: str) -> list[int]:
    return sorted(int(number) % 100 for number in re.findall(r"\d+", figures))


def _in_plain_figures(text: str) -> str:
    return text if text.isascii() else _DIGIT.sub(lambda digit: str(int(digit[0])), _DIRECTION_MARKS.sub("", text))


def may_hold_date(line: str) -> bool:
    """A quick check that most lines fail."""
    return bool(_HAS_YEAR.search(line))


def before_date(line: str) -> str:
    """The line up to the first thing that has the form of a date."""
    if not may_hold_date(line):
        return line
    line = _in_plain_figures(line)
    matches = [match for form in _FORMS if (match := form.search(line))]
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
