"""Downloads a range of slots a few files ahead of their loading."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from gdelt_scraper.advice import duration
from gdelt_scraper.clock import awake
from gdelt_scraper.run.background import started
from gdelt_scraper.sources.feed.listing import Listing
from gdelt_scraper.sources.feed.slots import Slot

if TYPE_CHECKING:
    from gdelt_scraper.sources.feed.client import Feed

AT_ONCE = 4


def downloads(feed: "Feed", slots: list[Slot]) -> Generator[tuple[Slot, Future[None]], None, None]:
    """Each slot in order, with its download. The cache holds its file until the next slot is asked for."""
    waiting: deque[tuple[Slot, Future[None], ExitStack]] = deque()
    unstarted = deque(slots)
    try:
        while waiting or unstarted:
            while unstarted and len(waiting) < AT_ONCE:
                slot, hold = unstarted.popleft(), ExitStack()
                hold.enter_context(feed.cache.holding(slot.file_name))
                waiting.append((slot, started(partial(feed.fetch_ahead, Listing(slot))), hold))
            slot, download, hold = waiting.popleft()
            with hold:
                yield slot, download
    finally:
        for _, _, hold in waiting:
            hold.close()


class RangeProgress:
    def __init__(self, total: int) -> None:
        self._total, self._done = total, 0
        self._start = awake().seconds()

    def advance(self) -> str:
        """Counts one more file, and says how far that is."""
        self._done += 1
        words = f"{self._done:,} of {self._total:,} files done"
        # The first few arrive together, so they show no rate.
        if AT_ONCE <= self._done < self._total:
            seconds_each = (awake().seconds() - self._start) / self._done
            words += f", about {duration(seconds_each * (self._total - self._done))} left"
        return words
