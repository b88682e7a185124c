"""The calendars that news sites date their stories in. A library is loaded only when a page needs it."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from gdelt_scraper.extraction.metadata.language import LikelyLanguages

# Gives the days that a year, month and day may mean, the likeliest first. It raises if there is no such day.
Calendar = Callable[[int, int, int], list[date]]

# The year before each era's first: Taiwan's and Japan's.
ERAS = {"民國": 1911, "民国": 1911, "平成": 1988, "令和": 2018}
_BUDDHIST_YEARS_AHEAD = 543
# Hijri years on the web start about here, and Jalali years get here in 2036.
_FIRST_HIJRI_YEAR = 1415
_FIRST_NEPALI_YEAR = 2050
_ETHIOPIC = re.compile("[\u1200-\u137f]{3}")


def gregorian(year: int, month: int, day: int) -> list[date]:
    """Thai and Lao sites count the same years from the Buddha."""
    return [date(year - _BUDDHIST_YEARS_AHEAD if year > 2500 else year, month, day)]


def jalali(year: int, month: int, day: int) -> list[date]:
    from persiantools.jdatetime import JalaliDate

    return [JalaliDate(year, month, day).to_gregorian()]


def hijri(year: int, month: int, day: int) -> list[date]:
    """By Saudi Arabia's tables. Where the moon is sighted, a month may start a day or two apart."""
    from hijridate import Hijri

    by_tables = date(*Hijri(year, month, day).to_gregorian().datetuple())
    return [by_tables + timedelta(days=days) for days in (0, 1, -1, 2)]


def bikram_sambat(year: int, month: int, day: int) -> list[date]:
    import nepali_datetime

    return [nepali_datetime.date(year, month, day).to_datetime_date()]


def calendar_of_figures(year: int, languages: LikelyLanguages) -> Calendar:
    """For a date with no month's name to tell."""
    if 1300 < year < 1500 and languages.include("fa", "ps", "ar", "ur", "ku"):
        return jalali if year < _FIRST_HIJRI_YEAR else hijri
    return bikram_sambat if year >= _FIRST_NEPALI_YEAR and languages.include("ne") else gregorian


def may_be_ethiopian(year: int, latest: date, languages: LikelyLanguages) -> bool:
    """Those years run seven or eight behind, so nothing tells them from Gregorian ones."""
    if year > latest.year - 7:
        return False
    return languages.declared in ("am", "ti", "om") or bool(_ETHIOPIC.search(languages.sample))
