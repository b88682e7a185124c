"""A site's turn, which one URL holds while it visits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from gdelt_scraper.clock import awake
from gdelt_scraper.frontier.crowding import Crowding, Download
from gdelt_scraper.frontier.shared_limits import SharedLimits
from gdelt_scraper.frontier.site import Site
from gdelt_scraper.frontier.visits import Contact, History, Result, Visit
from gdelt_scraper.outcomes import Reason, Via

# After so many, a URL's failures count even in a crowd, since it may really hang.
MOST_CROWDED_TRIES = 3


@dataclass(eq=False, slots=True)
class Turn:
    site: Site
    history: History
    # Whether one of the browser's pages is reserved for it.
    may_render: bool
    clock: Callable[[], float]
    on_end: Callable[[Site], None]
    download: Download
    crowding: Crowding
    shared_limits: SharedLimits
    # How often the network had proved itself when the visit went out.
    network_proofs: int = 0
    has_started: bool = False
    is_over: bool = False
    _suspensions: int = field(default_factory=lambda: awake().suspensions())

    @property
    def was_interrupted(self) -> bool:
        """Whether our process was suspended meanwhile, so that a failure says nothing of the site."""
        return awake().suspensions() != self._suspensions

    def covers(self, visit: Visit) -> bool:
        """Whether the visit may go out now, without waiting for another turn."""
        return not self.is_over and visit.site == self.site.name and (self.may_render or visit.via is not Via.BROWSER)

    @property
    def is_too_early(self) -> bool:
        """Since the turn began, robots.txt may have named a longer delay."""
        must_wait = self.site.record.left_because is not None or self.site.due_at > self.clock()
        return must_wait and not self.has_started

    def note_start(self, seconds_ago: float = 0) -> None:
        """The visit has reached the site, whose delay counts from that moment."""
        if not self.has_started:
            self.has_started = True
            self.site.last_start = max(self.site.last_start, self.clock() - seconds_ago)

    def excuses(self, result: Result) -> bool:
        """Whether our own crowding of the connection spoilt the visit, which then counts against no URL and no site."""
        if result.fault == Reason.TIMEOUT and result.contact is not Contact.DEAD_PROXY and not self.is_over:
            self.crowding.note_timeout(self.download)
        # A server gives up on a slow client, and a page whose scripts starved stays empty.
        may_have_starved = result.fault in (Reason.TIMEOUT, "shell" if result.visit.via is Via.BROWSER else None)
        may_have_starved |= result.contact is Contact.HUNG_UP or result.was_cut
        has_excuses_left = self.history.crowded_tries < MOST_CROWDED_TRIES
        if not (may_have_starved and has_excuses_left and self.crowding.was_crowded(self.download)):
            return False
        self.history = replace(self.history, crowded_tries=self.history.crowded_tries + 1)
        return True

    def note_result(self, result: Result) -> None:
        if result.contact not in (Contact.NOT_SENT, Contact.DEAD_PROXY):
            self.note_start()
            self.site.record = self.site.record.after_contact(result, self.network_proofs)
        self.site.heed(result, self.clock())
        self.shared_limits.note(self.site.name, result, self.download.began_at, self.clock())

    def book_another(self) -> float:
        """For a rendered page that goes on to another of its site's. Returns how long that must wait."""
        now = self.clock()
        self.site.last_start = max(self.site.due_at, now)
        return self.site.last_start - now

    def end(self) -> None:
        if not self.is_over:
            self.is_over = True
            self.crowding.end(self.download)
            if self.has_started:
                self.site.note_visit_length(self.clock() - self.download.began_at)
            self.on_end(self.site)
