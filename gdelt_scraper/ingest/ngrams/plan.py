"""Which lost URLs to look for, and in which quarter of an hour to look next."""

import heapq
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from gdelt_scraper.items import Seed
from gdelt_scraper.sources.ngrams.quarters import Unplaced, quarters_for
from gdelt_scraper.store import ngrams
from gdelt_scraper.store.lost import LostUrls

_CHECKS_PER_QUARTER = 5


class Errand(NamedTuple):
    """What to look for in one quarter's files."""

    quarter: datetime
    lost: list[Seed]
    # Pages that we fetched ourselves. Their rebuilt texts are only compared with ours.
    checks: list[str]
    # The URLs of both kinds for which this is the likeliest quarter.
    expected: set[str]


def stamp_of(quarter: datetime) -> str:
    return f"{quarter:%Y-%m-%dT%H:%M:%SZ}"


class Plan:
    def __init__(
        self, db: sqlite3.Connection, lost: LostUrls, in_shard: Callable[[str], bool], limit: int | None
    ) -> None:
        self.unplaced = Counter[Unplaced]()
        # The URLs that have not been found yet.
        self._open: dict[str, Seed] = {}
        self._wanting: dict[datetime, list[str]] = defaultdict(list)
        self._expected: dict[datetime, set[str]] = defaultdict(set)
        self._checks: dict[datetime, list[str]] = defaultdict(list)
        now = datetime.now(UTC)
        for row in ngrams.lost_urls(db, lost):
            if in_shard(row["site"]) and not (limit and len(self._open) == limit):
                self._add(row, quarters_for(row["publish_date"], now))
        self.urls, self.likely_quarters, self.quarters = len(self._open), len(self._expected), len(self._wanting)
        for url, seen_at in ngrams.fetched_urls(db) if self._open else ():
            quarters = quarters_for(seen_at, now)
            if isinstance(quarters, list) and quarters and quarters[0] in self._wanting:
                checks = self._checks[quarters[0]]
                checks += [url] * (len(checks) < _CHECKS_PER_QUARTER)

    def _add(self, row: sqlite3.Row, quarters: list[datetime] | Unplaced) -> None:
        if isinstance(quarters, Unplaced):
            self.unplaced[quarters] += 1
            return
        url = row["url"]
        for quarter in quarters:
            if stamp_of(quarter) not in (row["absent_from"] or ""):
                self._open[url] = Seed(url, publish_date=row["publish_date"], title=row["title"])
                self._wanting[quarter].append(url)
                if quarter == quarters[0]:
                    self._expected[quarter].add(url)

    def settle(self, url: str) -> None:
        """No other quarter is read for its sake."""
        self._open.pop(url, None)

    def errands(self) -> Iterator[Errand]:
        """Each quarter once, the most wanted first. One that nobody expects to be in comes last, if at all."""
        waiting = [(self._rank(quarter), quarter) for quarter in self._wanting]
        heapq.heapify(waiting)
        while waiting:
            rank, quarter = heapq.heappop(waiting)
            if rank != self._rank(quarter):
                heapq.heappush(waiting, (self._rank(quarter), quarter))
            elif lost := [self._open[url] for url in self._wanting[quarter] if url in self._open]:
                checks = self._checks[quarter]
                yield Errand(quarter, lost, checks, {*filter(self._open.get, self._expected[quarter]), *checks})

    def _rank(self, quarter: datetime) -> tuple[int, ...]:
        return tuple(-sum(url in self._open for url in urls[quarter]) for urls in (self._expected, self._wanting))
