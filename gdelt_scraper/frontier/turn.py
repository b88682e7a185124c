"""A site's turn, which one URL holds while it visits."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gdelt_scraper.clock import awake
from gdelt_scraper.frontier.site import Site
from gdelt_scraper.frontier.visits import Contact, History, Result, Visit
from gdelt_scraper.outcomes import Via


@dataclass(eq=False, slots=True)
class Turn:
    site: Site
    history: History
    # Whether one of the browser's pages is reserved for it.
    may_render: bool
    clock: Callable[[], float]
    on_end: Callable[[Site], None]
    began_at: float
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

    def note_result(self, result: Result) -> None:
        if result.contact not in (Contact.NOT_SENT, Contact.DEAD_PROXY):
            self.note_start()
            self.site.record = self.site.record.after_contact(result, self.network_proofs)
        self.site.heed(result, self.clock())

    def book_another(self) -> float:
        """For a rendered page that goes on to another of its site's. Returns how long that must wait."""
        now = self.clock()
        self.site.last_start = max(self.site.due_at, now)
        return self.site.last_start - now

    def end(self) -> None:
        if not self.is_over:
            self.is_over = True
            if self.has_started:
                self.site.note_visit_length(self.clock() - self.began_at)
            self.on_end(self.site)
