"""Seeds' dates, in any spelling, as ISO 8601."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache

from dateutil import parser

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:E\+?\d{1,2})?", re.IGNORECASE)
_GROUPED_DIGITS = re.compile(r"\d\d(?:[,.'’\s]\d{3}){2,4}")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d{2})\b")
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_FIRST_YEAR, _LAST_YEAR = 1900, 2100
# dateutil's time grows faster than the text.
_LONGEST_DATE = 200


class AmbiguousDateError(ValueError):
    """The date reads differently with the day first and with the month first."""


def shows_day_first(text: str) -> bool | None:
    """Whether a date such as 13/02/2024 puts the day first; None if it does not tell."""
    match = _DAY_AND_MONTH.match(text.strip())
    if not match:
        return None
    if match[2] == "." or int(match[1]) > 12:
        return True
    return False if int(match[3]) > 12 else None


@lru_cache(maxsize=4096)
def iso_date(text: str, day_first: bool | None = None) -> str | None:
    """A UTC time, a day or a month, as exact as the text is. None if it is unreadable."""
    text = text.strip()
    if len(text) > _LONGEST_DATE:
        return None
    if _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if match := _DAY_AND_MONTH.match(text):
        own_order = shows_day_first(text)
        day_first = day_first if own_order is None else own_order
        if day_first is None and int(match[1]) != int(match[3]):
            raise AmbiguousDateError(text)
    try:
        date = _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text, bool(match and day_first))
    except (ValueError, ArithmeticError):
        return None
    return date if _FIRST_YEAR <= int(date[:4]) <= _LAST_YEAR else None


def _from_number(text: str) -> str:
    number = Decimal(text.replace(",", "."))
    digits = str(int(number))
    if len(digits) == 5:
        return _format(_EXCEL_EPOCH + (datetime.resolution * 10**6) * round(number * 86400), number % 1 > 0)
    if len(digits) in (10, 13):
        return _format(datetime.fromtimestamp(int(digits[:10]), UTC), True)
    # A spreadsheet's 2.01901E+13 has kept only the year and the month.
    if "e" in text.lower() and len(number.as_tuple().digits) < 8:
        digits = digits[:6]
    if len(digits) == 6:
        return datetime.strptime(digits, "%Y%m").strftime("%Y-%m")
    if len(digits) not in (8, 12, 14):
        raise ValueError(text)
    return _format(datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S"), len(digits) > 8)


def _from_words(text: str, day_first: bool) -> str:
    # Parsed over two defaults, the parts that the text leaves out differ.
    one, other = (
        parser.parse(text, dayfirst=day_first, default=default)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
    )
    if (one.year, one.month) != (other.year, other.month):
        raise ValueError(text)
    return _format(one, one.hour == other.hour) if one.day == other.day else f"{one.year:04}-{one.month:02}"


def _format(moment: datetime, has_time: bool) -> str:
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    return moment.isoformat()[:19] + "Z" if has_time else moment.date().isoformat()
