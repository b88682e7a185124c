"""What the feed says of a slot's file, and the ways in which asking for it can fail."""

import hashlib
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import IO

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.feed.slots import FIRST_SLOT, STEP, Slot

# A file can be listed before it exists, and its 404 can stay cached for an hour.
_SLOTS_TO_LOOK_BACK = 5
# A slot may be listed a little early, and this machine's clock may be in the wrong time zone.
_MOST_AHEAD = timedelta(days=1)
_GKG_LINE = re.compile(
    r"^(\d{1,20}) ([0-9a-fA-F]{32}) \S*?(\d{14})(?:\.translation)?\.gkg\.csv\.zip\s*$", re.MULTILINE | re.ASCII
)


class FeedDownError(UserError):
    pass


class BadDownloadError(UserError):
    """The feed works, but one slot's file keeps arriving damaged."""


class MissingSlotError(Exception):
    """A gap in the feed, which is no outage."""


class BadAnswerError(Exception):
    pass


@dataclass(frozen=True)
class Listing:
    """A slot, with its file's size and MD5 if the feed gave them."""

    slot: Slot
    size: int | None = None
    md5: str | None = None

    def and_earlier(self) -> Iterator["Listing"]:
        yield self
        for steps in range(1, _SLOTS_TO_LOOK_BACK + 1):
            yield Listing(Slot(self.slot.time - steps * STEP, self.slot.translated))

    def check(self, stream: IO[bytes]) -> None:
        size = stream.seek(0, 2)
        stream.seek(0)
        if self.md5 and (size, hashlib.file_digest(stream, "md5").hexdigest()) != (self.size, self.md5):  # type: ignore[call-overload]
            raise BadAnswerError(f"{self.slot.file_name} does not have the size and MD5 that the feed lists")
        if size and not zipfile.is_zipfile(stream):
            raise BadAnswerError(f"{self.slot.file_name} is not a whole zip file")


def parse_listing(name: str, content: bytes, translated: bool) -> Listing:
    """The newest slot, from the feed's lastupdate file of this name."""
    line = _GKG_LINE.search(content.decode("utf-8-sig", errors="replace"))
    if not line:
        raise BadAnswerError(f"{name} lists no GKG file")
    size, md5, stamp = line.groups()
    try:
        slot = Slot.at(stamp, translated)
    except ValueError:
        raise BadAnswerError(f"{name} lists an impossible date, {stamp}") from None
    if slot.time < FIRST_SLOT:
        raise BadAnswerError(f"{name} lists an impossible date, {stamp}, from before the feed began")
    # Following would otherwise ask for every slot from now until then.
    if slot.time > datetime.now(UTC) + _MOST_AHEAD:
        raise BadAnswerError(f"{name} lists an impossible date, {stamp}, far ahead of this machine's clock")
    return Listing(slot, int(size), md5.lower())
