"""Which sites go into the next batches. A site is in one batch at a time. It knows nothing of Dask or SQL."""

import heapq
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from gdelt_scraper.cluster.messages import Pace
from gdelt_scraper.config.delays import Delays

# With its kept pages, a batch of this size is some 200 MB, in a worker's memory and then in ours.
MOST_URLS = 3000
# A task waits one delay first, so a batch lasts at least this many.
_FEWEST_DELAYS = 3


@dataclass
class BatchPlan:
    """The sites of one batch, with how many URLs of each."""

    seconds: float
    counts: dict[str, int] = field(default_factory=dict)
    size: int = 0


class Planner:
    def __init__(
        self, pending: Mapping[str, int], delays: Delays, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._delays, self._seconds, self._clock = delays, seconds, clock
        # Each site's URLs that are in no batch.
        self._pending = dict(pending)
        self._paces: dict[str, Pace] = {}
        # When the waits end that sites asked for. Some of these sites were only redirected to.
        self._waits: dict[str, float] = {}
        self._ready = [self._rank(site) for site in pending]
        heapq.heapify(self._ready)
        # Sites that are back from a batch, by the time at which they may be in the next.
        self._waiting: list[tuple[float, str]] = []
        # Why a site's URLs are left for a later run.
        self.left: dict[str, str] = {}

    @property
    def has_work(self) -> bool:
        return bool(self._ready or self._waiting)

    def plan_batches(self, most_batches: int) -> list[BatchPlan]:
        """The sites that need longest go first, spread evenly. Very slow ones would hold others up, so go apart."""
        while self._waiting and self._waiting[0][0] <= self._clock():
            heapq.heappush(self._ready, self._rank(heapq.heappop(self._waiting)[1]))
        if not self._ready or most_batches <= 0:
            return []
        plans = [BatchPlan(self._seconds) for _ in range(most_batches)]
        are_slow = self._ready[0][0]
        while self._ready and self._ready[0][0] == are_slow:
            plan = min(plans, key=lambda plan: plan.size)
            if plan.size >= MOST_URLS:
                break
            self._add(plan, heapq.heappop(self._ready)[-1])
        return [plan for plan in plans if plan.counts]

    def paces_for(self, plan: BatchPlan) -> dict[str, Pace]:
        """Of its own sites, and of all that asked for a wait, since a URL may redirect to any of those."""
        now = self._clock()
        self._waits = {site: end for site, end in self._waits.items() if end > now}
        waiting = {site: Pace(self._delay(site), end - now) for site, end in self._waits.items()}
        return waiting | {
            site: replace(self._paces.get(site) or Pace(self._delay(site)), wait=self._waits.get(site, now) - now)
            for site in plan.counts
        }

    def note_waits(self, paces: Mapping[str, Pace]) -> None:
        for site, pace in paces.items():
            if pace.wait:
                self._waits[site] = max(self._waits.get(site, 0), self._clock() + pace.wait)

    def take_back(self, site: str, still_pending: int, pace: Pace | None) -> None:
        """For each site of a batch, when its task has ended."""
        self._pending[site] += still_pending
        if pace:
            self._paces[site] = pace
        if not self._pending[site]:
            del self._pending[site]
            self._paces.pop(site, None)
        elif pace and pace.record.left_because:
            self.left[site] = pace.record.left_because
        else:
            heapq.heappush(self._waiting, (self._waits.get(site, 0), site))

    def _add(self, plan: BatchPlan, site: str) -> None:
        delay = self._delay(site)
        plan.seconds = max(plan.seconds, _FEWEST_DELAYS * delay)
        has_time_for = int(plan.seconds / delay) if delay else MOST_URLS
        count = plan.counts[site] = min(self._pending[site], has_time_for, MOST_URLS - plan.size)
        plan.size += count
        self._pending[site] -= count

    def _delay(self, site: str) -> float:
        return self._paces[site].delay if site in self._paces else self._delays.of(site)

    def _rank(self, site: str) -> tuple[bool, float, str]:
        delay = self._delay(site)
        return _FEWEST_DELAYS * delay > self._seconds, -self._pending[site] * max(delay, 0.01), site
