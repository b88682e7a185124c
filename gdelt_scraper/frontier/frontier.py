"""Hands out the next URL of a site that is due. It knows nothing of Scrapy, and never sleeps."""

import heapq
import math
import time
from collections.abc import Callable, Set
from dataclasses import dataclass
from itertools import chain

from gdelt_scraper import settings
from gdelt_scraper.config.delays import ARCHIVE, Delays
from gdelt_scraper.frontier.crowding import Crowding
from gdelt_scraper.frontier.shared_limits import SharedLimits
from gdelt_scraper.frontier.site import Line, Site
from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.frontier.visits import History, Visit
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.store.queue import Queue

BROWSER_PAGES = 6
# Retries wait in memory for their site's first tries, but no more than this many.
_MOST_WAITING_RETRIES = 500
_SOON_SECONDS = 1
# A render fetches scripts too, so on a slow connection it needs the room of several visits.
_VISITS_PER_RENDER = 4


@dataclass(frozen=True)
class Capacity:
    visits: int
    renders: int = BROWSER_PAGES
    # How many more URLs may be taken from the queue.
    limit: int | None = None
    timeout: float = settings.DOWNLOAD_TIMEOUT


class Frontier:
    def __init__(
        self,
        queue: Queue,
        delays: Delays,
        capacity: Capacity,
        seconds_since_last_visit: float,
        on_change: Callable[[], None] = lambda: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.queue, self.delays, self.capacity, self.clock = queue, delays, capacity, clock
        self.on_change = on_change
        self.sites: dict[str, Site] = {}
        self.visits = 0
        self.crowding = Crowding(capacity.visits, capacity.timeout or settings.DOWNLOAD_TIMEOUT, clock)
        self._shared_limits = SharedLimits()
        self.taken = 0
        # A crawl with a bounded time starts no URL that could not have its visits by then.
        self.last_call = math.inf
        # The last run may have asked any site just before it stopped.
        self._last_run_visit = clock() - seconds_since_last_visit
        self._open: set[str] = set()
        self._passed_over: set[str] = set()
        self._rendering: set[Turn] = set()
        # Sites wait in the first heap for their time, and then in the second, most urgent first, for a free visit.
        self._not_due: list[tuple[float, str]] = []
        self._due: list[tuple[float, str]] = []
        self._awaiting_browser: dict[str, None] = {}
        self._likely_renders: set[str] = set()

    @property
    def is_finished(self) -> bool:
        return self.is_finished_but_for(frozenset())

    def is_finished_but_for(self, urls: Set[str]) -> bool:
        queued = chain(self._due, self._not_due)
        return self._open <= urls and not any(self.sites[name].waiting for _, name in queued)

    @property
    def room(self) -> int | None:
        return None if self.capacity.limit is None else self.capacity.limit - self.taken

    @property
    def unfinished(self) -> set[str]:
        """URLs that were taken from the queue, and have no stored outcome."""
        return self._open | self._passed_over

    def site(self, name: str) -> Site:
        if name not in self.sites:
            self.sites[name] = Site(name, self.delays.of(name), self._last_run_visit)
        return self.sites[name]

    def add_backlog(self, counts: dict[str, int]) -> None:
        """A count may be too high: a site is done when its queue turns out empty."""
        for name, count in counts.items():
            site = self.site(name)
            site.backlog = max(site.backlog, count)
            self._schedule(site)
        self.on_change()

    def take(self) -> Turn | None:
        """The turn of the most urgent site that is due, with the URL that it goes to."""
        now = self.clock()
        while self._not_due and self._not_due[0][0] <= now:
            site = self.sites[heapq.heappop(self._not_due)[1]]
            heapq.heappush(self._due, (-site.urgency, site.name))
        while self._due and self.visits < self.crowding.visits_allowed():
            site = self.sites[heapq.heappop(self._due)[1]]
            site.is_queued = False
            if site.record.left_because or self._due_at(site) > now:
                self._schedule(site)
            elif turn := self._next_turn(site):
                site.is_busy = site.is_started = True
                self.visits += 1
                self._shared_limits.book(site.name, now)
                return turn
        return None

    def seconds_to_next(self) -> float:
        return max(0.0, self._not_due[0][0] - self.clock()) if self._not_due else float("inf")

    def slowest_site(self) -> tuple[Site, float] | None:
        """The site whose queue needs longest, and its seconds."""
        now = self.clock()
        site = max(self.sites.values(), key=lambda site: site.seconds_left(now) * bool(site.waiting), default=None)
        return (site, site.seconds_left(now)) if site and site.waiting else None

    def release(self, turn: Turn) -> None:
        """Ends the turn, and frees the browser's page if it held one."""
        turn.end()
        if turn in self._rendering:
            self._rendering.remove(turn)
            names, self._awaiting_browser = self._awaiting_browser, {}
            for name in names:
                self._schedule(self.sites[name])
        self.on_change()

    def put_back(self, history: History, visit: Visit) -> None:
        """The URL waits for a turn at the site of its next visit."""
        site = self.site(visit.site)
        site.line_up(history, Line.of(history, visit))
        if Line.LIKELY_RENDER in site.lines:
            self._likely_renders.add(site.name)
        self._schedule(site)
        self.on_change()

    def close(self, url: str, *, pass_over: bool = False) -> None:
        """Call it once the outcome is stored; or with `pass_over`, to leave the URL to a later run."""
        self._open.discard(url)
        if pass_over:
            self._passed_over.add(url)
        self.on_change()

    def __contains__(self, url: object) -> bool:
        return url in self._open or url in self._passed_over

    def _due_at(self, site: Site) -> float:
        return max(site.due_at, self._shared_limits.due_at(site.name))

    def _begin_turn(self, site: Site, history: History, *, may_render: bool) -> Turn:
        has_been_slow = site.record.silence or any(result.fault == Reason.TIMEOUT for result in history.results)
        download = self.crowding.begin(is_evidence=not (has_been_slow or may_render or site.name == ARCHIVE))
        return Turn(site, history, may_render, self.clock, self._end_turn, download, self.crowding, self._shared_limits)

    def _end_turn(self, site: Site) -> None:
        site.is_busy = False
        self.visits -= 1
        self._schedule(site)
        self.on_change()

    def _schedule(self, site: Site) -> None:
        if site.due_at > self.last_call:
            site.backlog = 0
        if site.record.left_because or site.paused_until > self.last_call:
            self._leave(site)
        elif site.waiting and not site.is_busy and not site.is_queued:
            site.is_queued = True
            heapq.heappush(self._not_due, (self._due_at(site), site.name))

    def _leave(self, site: Site) -> None:
        waiting = [history for line in site.lines.values() for history in line]
        site.backlog, site.lines = 0, {}
        self._likely_renders.discard(site.name)
        for history in waiting:
            self.close(history.url, pass_over=True)

    def _next_turn(self, site: Site) -> Turn | None:
        if history := self._next_render(site):
            turn = self._begin_turn(site, history, may_render=True)
            self._rendering.add(turn)
            return turn
        if history := self._next_plain(site):
            return self._begin_turn(site, history, may_render=False)
        if site.lines:
            self._awaiting_browser[site.name] = None
        return None

    def _next_render(self, site: Site) -> History | None:
        """A long shot leaves a page of the browser free for each other site whose likely render is about to be due."""
        pages = self.capacity.renders
        if self.crowding.limit < self.capacity.visits:
            pages = min(pages, max(1, self.crowding.limit // _VISITS_PER_RENDER))
        free_pages = pages - len(self._rendering)
        if free_pages <= 0:
            return None
        if history := site.next_in(Line.LIKELY_RENDER):
            if Line.LIKELY_RENDER not in site.lines:
                self._likely_renders.discard(site.name)
            return history
        if Line.RENDER not in site.lines:
            return None
        others = (self.sites[name] for name in self._likely_renders)
        soon = self.clock() + _SOON_SECONDS
        reserved = sum(not other.is_busy and other.due_at <= soon for other in others)
        return site.next_in(Line.RENDER) if free_pages > reserved or not self._rendering else None

    def _next_plain(self, site: Site) -> History | None:
        """First tries go before retries, so that a URL that hangs holds up no good one."""
        awaits_likely_render = Line.LIKELY_RENDER in site.lines
        # Such a site's next URL would only join the line for the browser.
        holds_backlog = awaits_likely_render and site.record.always_needs_browser
        holds_backlog |= site.waiting - site.backlog > _MOST_WAITING_RETRIES
        return (
            site.next_in(Line.ONWARD)
            or (None if holds_backlog else self._from_backlog(site))
            or site.next_in(Line.RETRY)
            or (None if awaits_likely_render else site.next_in(Line.SILENT_RETRY))
        )

    def _from_backlog(self, site: Site) -> History | None:
        in_hand = site.waiting - site.backlog
        if self.clock() + in_hand * max(site.delay, site.visit_seconds) > self.last_call:
            site.backlog = 0
        if not site.backlog:
            return None
        history = self._next_lost() if site.name == ARCHIVE else self._next_pending(site)
        if not history:
            site.backlog = 0
            return None
        # The archive's queue grows as URLs fail, so it is empty only once the database says so.
        least = 1 if site.name == ARCHIVE else 0
        site.backlog = max(site.backlog - 1, least)
        self._open.add(history.url)
        return history

    def _next_lost(self) -> History | None:
        lost = self.queue.next_lost(self)
        return History(lost[0], lost_as=lost[1]) if lost else None

    def _next_pending(self, site: Site) -> History | None:
        seed = self.queue.next_pending(site.name, self) if self.room != 0 else None
        if not seed:
            return None
        self.taken += 1
        return History(seed)
