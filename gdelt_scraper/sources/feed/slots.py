"""The feed's 15-minute slots, and the names of their files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from gdelt_scraper.advice import count_of
from gdelt_scraper.errors import UserError

STEP = timedelta(minutes=15)
FIRST_SLOT = datetime(2015, 2, 18, 23, tzinfo=UTC)
# The feed's listings of 2015, 2019 and 2026 name files of 7 to 11 MB.
_TYPICAL_FILE_MB = 9

_MOMENT = r"\d{4}-\d\d-\d\d(?:[T ][\d:]+(?:Z|[+-][\d:]+)?)?"
_PERIOD = re.compile(rf"({_MOMENT})(?:\s*\.\.\s*({_MOMENT}))?")
# As in the names of GDELT's files.
_STAMP = re.compile(r"(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(?:00)?)?\b")
_MEANT_AS_SLOTS = re.compile(r"\d(?:[\d\s.,:/TZ+–-]|to)*")
_HOW_TO_WRITE = "Write slots as 2024-03-01T00:00..2024-03-01T00:45"


@dataclass(frozen=True, order=True)
class Slot:
    time: datetime
    translated: bool = False

    @classmethod
    def at(cls, stamp: str, translated: bool = False) -> "Slot":
        return cls(datetime.strptime(stamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC), translated)

    @property
    def stamp(self) -> str:
        return self.time.strftime("%Y%m%d%H%M%S")

    @property
    def file_name(self) -> str:
        return f"{self.stamp}{'.translation' if self.translated else ''}.gkg.csv.zip"

    def __str__(self) -> str:
        return self.time.strftime("%Y-%m-%dT%H:%M") + (" (translated)" if self.translated else "")


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    def slots(self, translated: bool) -> Iterator[Slot]:
        start = max(self.start, FIRST_SLOT)
        time = start + (FIRST_SLOT - start) % STEP
        while time <= self.end:
            yield Slot(time, translated)
            time += STEP


def parse_period(text: str) -> Period | None:
    """None if the text is not written as slots. A bare date means its whole day."""
    match = _PERIOD.fullmatch(text)
    if not match and (os.path.exists(text) or not _MEANT_AS_SLOTS.fullmatch(text)):
        return None
    if not (match := match or _PERIOD.fullmatch(_STAMP.sub(_as_iso, text))):
        raise UserError(f"gkg={text} names neither a file nor slots. {_HOW_TO_WRITE}, or as 2024-03-01..2024-03-31.")
    first, last = match[1], match[2] or match[1]
    try:
        start, end = _utc(first), _utc(last + "T23:59" if len(last) == len("YYYY-MM-DD") else last)
    except ValueError as error:
        raise UserError(f"gkg={text}: {error}. {_HOW_TO_WRITE}.") from error
    period = Period(start, min(end, datetime.now(UTC)))
    if not any(period.slots(False)):
        raise UserError(
            f"gkg={text} holds no slot. They come every 15 minutes, from 2015-02-18T23:00 UTC until now; "
            "give the earlier end first."
        )
    return period


def size_in_words(files: int) -> str:
    megabytes = files * _TYPICAL_FILE_MB
    size = f"{megabytes / 1000:,.1f} GB" if megabytes >= 100 else f"{megabytes} MB"
    return f"{count_of(files, 'file')}, roughly {size}"


def _as_iso(stamp: re.Match[str]) -> str:
    return stamp.expand(r"\1-\2-\3T\4:\5" if stamp[4] else r"\1-\2-\3")


def _utc(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
