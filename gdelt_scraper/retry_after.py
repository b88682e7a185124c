"""Reads how long an answer asks us to wait."""

import time
from datetime import UTC
from email.utils import parsedate_to_datetime

# A very long number would be read as infinity.
_YEAR_SECONDS = 365 * 24 * 3600


def seconds_to_wait(retry_after: str, date: str) -> float | None:
    """A date is on the server's clock, which the answer's Date shows. Only without that is our own clock used."""
    value = _last_value(retry_after)
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), _YEAR_SECONDS)
    until, sent_at = _moment(value), _moment(_last_value(date))
    return None if until is None else max(0.0, until - (time.time() if sent_at is None else sent_at))


def _last_value(header: str) -> str:
    """The browser joins a repeated header's values with line breaks."""
    return header.strip().rpartition("\n")[2]


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    # HTTP's dates are in GMT, even in the old form that names no zone.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
