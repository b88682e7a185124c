"""Hands out the next URL of a site that is due. It knows nothing of Scrapy, and never sleeps."""

import heapq
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

from gdelt_scraper.frontier.site import Delays, Site
from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store.queue import Queue
from gdelt_scraper.urls import site_of, with_scheme

# The archive is paced as one site. No real site has this name.
ARCHIVE = "the Wayback Machine"


@dataclass(frozen=True)
class Capacity:
    visits: int
    renders: int
    # How many more URLs may be taken from the queue.
    limit: int | None = None


class Frontier:
    def __init__(
        self,
        queue: Queue,
        delays: Delays,
        capacity: Capacity,
        seconds_since_last_visit: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.queue, self.delays, self.capacity, self.clock = queue, delays, capacity, clock
        self.on_change: Callable[[], None] = lambda: None
        self.sites: dict[str, Site] = {}
        self.visits = 0
        self.taken = 0
        # The last run may have asked any site just before it stopped.
        self._last_run_visit = clock() - seconds_since_last_visit
        self._open: set[str] = set()
        self._passed_over: set[str] = set()
        self._rendering: set[Ticket] = set()
        self._not_due: list[tuple[float, str]] = []
        self._due: list[tuple[float, str]] = []
        self._awaiting_browser: dict[str, None] = {}

    @property
    def is_finished(self) -> bool:
        return not self._open and not any(self.sites[name].waiting for _, name in chain(self._due, self._not_due))

    @property
    def room(self) -> int | None:
        return None if self.capacity.limit is None else self.capacity.limit - self.taken

    def site(self, name: str) -> Site:
        if name not in self.sites:
            self.sites[name] = Site(name, self.delays.of(name), self._last_run_visit)
        return self.sites[name]

    def site_for(self, ticket: Ticket) -> Site:
        return self.site(ARCHIVE if ticket.via is Via.ARCHIVE else site_of(ticket.target))

    def add_backlog(self, counts: dict[str, int]) -> None:
        """A count may be too high: a site is done when its queue turns out empty."""
        for name, count in counts.items():
            site = self.site(name)
            site.backlog = max(site.backlog, count)
            self._schedule(site)

    def take(self) -> Ticket | None:
        """A ticket that now holds its site's turn."""
        now = self.clock()
        while self._not_due and self._not_due[0][0] <= now:
            site = self.sites[heapq.heappop(self._not_due)[1]]
            heapq.heappush(self._due, (-site.urgency, site.name))
        while self._due and self.visits < self.capacity.visits:
            site = self.sites[heapq.heappop(self._due)[1]]
            site.is_queued = False
            if site.left_because or site.due_at > now:
                self._schedule(site)
            elif ticket := self._next_of(site):
                site.is_busy = site.is_started = True
                ticket.begin_turn(site.name)
                self.visits += 1
                return ticket
        return None

    def seconds_to_next(self) -> float:
        return max(0.0, self._not_due[0][0] - self.clock()) if self._not_due else float("inf")

    def note_start(self, ticket: Ticket) -> None:
        """The visit reaches the site now, so the site's delay counts from here."""
        if ticket.turn and not ticket.has_started:
            ticket.has_started = True
            site = self.sites[ticket.turn]
            site.last_start = max(site.last_start, self.clock())

    def book_turn(self, ticket: Ticket) -> float:
        """For a rendered page that goes on to another of its site's. Returns how long that must wait."""
        site, now = self.site_for(ticket), self.clock()
        site.last_start = max(site.due_at, now)
        return site.last_start - now

    def end_turn(self, ticket: Ticket) -> None:
        if ticket.turn:
            site, ticket.turn = self.sites[ticket.turn], None
            site.is_busy = False
            self.visits -= 1
            self._schedule(site)
            self.on_change()

    def put_back(self, ticket: Ticket) -> None:
        """The ticket waits for another turn, at the site of its target."""
        self.release(ticket)
        site = self.site_for(ticket)
        (site.renders if ticket.via is Via.BROWSER else site.returned).append(ticket)
        self._schedule(site)

    def close(self, url: str, *, pass_over: bool = False) -> None:
        """Call it once the outcome is stored; or with `pass_over`, to leave the URL to a later run."""
        self._open.discard(url)
        if pass_over:
            self._passed_over.add(url)
        self.on_change()

    def __contains__(self, url: object) -> bool:
        return url in self._open or url in self._passed_over

    def release(self, ticket: Ticket) -> None:
        """Frees the turn and the browser page that the ticket holds."""
        self.end_turn(ticket)
        if ticket in self._rendering:
            self._rendering.remove(ticket)
            names, self._awaiting_browser = self._awaiting_browser, {}
            for name in names:
                self._schedule(self.sites[name])
        self.on_change()

    def _schedule(self, site: Site) -> None:
        if site.left_because:
            self._leave(site)
        elif site.waiting and not site.is_busy and not site.is_queued:
            site.is_queued = True
            heapq.heappush(self._not_due, (site.due_at, site.name))

    def _leave(self, site: Site) -> None:
        tickets = [*site.returned, *site.renders]
        site.backlog, site.returned, site.renders = 0, [], []
        for ticket in tickets:
            self.close(ticket.url, pass_over=True)

    def _next_of(self, site: Site) -> Ticket | None:
        if site.renders and len(self._rendering) < self.capacity.renders:
            self._rendering.add(site.renders[0])
            return site.renders.pop(0)
        if site.returned:
            return site.returned.pop(0)
        ticket = self._from_queue(site) if site.backlog else None
        if ticket:
            site.backlog = max(site.backlog - 1, site.name == ARCHIVE)
            self._open.add(ticket.url)
            return ticket
        site.backlog = 0
        if site.renders:
            self._awaiting_browser[site.name] = None
        return None

    def _from_queue(self, site: Site) -> Ticket | None:
        if site.name == ARCHIVE:
            lost = self.queue.next_lost(self)
            return Ticket(lost[0], with_scheme(lost[0].url), Via.ARCHIVE, site_said=lost[1]) if lost else None
        seed = self.queue.next_pending(site.name, self) if self.room != 0 else None
        self.taken += seed is not None
        return Ticket(seed, with_scheme(seed.url)) if seed else None
