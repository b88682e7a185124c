"""Which files may hold a seed's URL. GDELT writes them in the first minutes of each quarter of an hour."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum

QUARTER = timedelta(minutes=15)
# GDELT's files come to about 3.4 GB a day, lately as two for each quarter of an hour.
TYPICAL_BYTES, TYPICAL_FILES = 35e6, 2
FIRST = datetime(2020, 1, 1, tzinfo=UTC)
_MINUTES = range(5)
# A file can appear late, and its 404 can stay cached for an hour.
_SETTLED_AFTER = timedelta(hours=2)


class Unplaced(StrEnum):
    """Why no file can be named for a seed."""

    NO_TIME = "the seed has no time of day"
    TOO_OLD = "the seed is from before 2020, when the files begin"
    TOO_RECENT = "the seed is under two hours old, so a later run will look"


def quarters_for(seen_at: object, now: datetime) -> list[datetime] | Unplaced:
    """The likeliest first. GDELT dates a URL by the end of the quarter in which it read the page."""
    try:
        seen = datetime.fromisoformat(str(seen_at))
        seen = seen.astimezone(UTC) if seen.tzinfo else seen.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return Unplaced.NO_TIME
    if seen < FIRST:
        return Unplaced.TOO_OLD
    if ":" not in str(seen_at):
        return Unplaced.NO_TIME
    if seen > now - _SETTLED_AFTER:
        return Unplaced.TOO_RECENT
    own = seen - (seen - FIRST) % QUARTER
    likeliest = [own - QUARTER, own] if seen == own else [own, own - QUARTER]
    return [quarter for quarter in (*likeliest, own - 2 * QUARTER) if quarter >= FIRST]


def file_names(quarter: datetime) -> list[str]:
    """Most of them do not exist."""
    return [f"{quarter + timedelta(minutes=minute):%Y%m%d%H%M}00.webngrams.json.gz" for minute in _MINUTES]
