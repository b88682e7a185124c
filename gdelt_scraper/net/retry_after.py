"""Reads how long an answer asks us to wait."""

import time
from datetime import UTC
from email.utils import parsedate_to_datetime

from scrapy.http import Headers


def seconds_to_wait(headers: Headers) -> float | None:
    """A date is on the server's clock, which the answer's Date shows. Only without that is our own clock used."""
    value = _last_value(headers, "Retry-After")
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    until, sent_at = _moment(value), _moment(_last_value(headers, "Date"))
    return None if until is None else max(0.0, until - (time.time() if sent_at is None else sent_at))


def _last_value(headers: Headers, name: str) -> str:
    """The browser joins a repeated header's values with line breaks."""
    return (headers.get(name) or b"").decode("latin-1").strip().rpartition("\n")[2]


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    # HTTP's dates are in GMT, even in the old form that names no zone.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
