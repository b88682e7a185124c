"""One site's queue and pace."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gdelt_scraper.frontier.ticket import Ticket

MOST_REFUSALS = 5
LONGEST_WAIT_SECONDS = 600
# Requests take uneven times to arrive, so a gap of exactly the delay could look early to the site.
_MARGIN = 1.02
# A name that has failed to resolve this often is no machine that we could hammer.
_MOST_UNRESOLVED = 3
# A site that is under way goes before a slightly longer one, so that few sites are open at a time.
_HEAD_START_URLS = 32


@dataclass(frozen=True)
class Delays:
    default: float
    by_site: Mapping[str, float]

    def of(self, site: str) -> float:
        return self.by_site.get(site, self.default)

    def least_time(self, urls_by_site: Mapping[str, int]) -> tuple[str, float]:
        """The site whose queue takes longest, and its seconds."""
        seconds, _, site = max(((urls - 1) * self.of(site), urls, site) for site, urls in urls_by_site.items())
        return site, seconds


@dataclass(eq=False, slots=True)
class Site:
    name: str
    delay: float
    last_start: float
    # URLs still in the database, and tickets that came back for another visit.
    backlog: int = 0
    returned: list[Ticket] = field(default_factory=list)
    renders: list[Ticket] = field(default_factory=list)

    paused_until: float = 0.0
    refusals: int = 0
    unresolved: int = 0
    is_started: bool = False
    is_busy: bool = False
    is_queued: bool = False
    # Why its other URLs are left for a later run.
    left_because: str | None = None

    @property
    def due_at(self) -> float:
        delay = 0 if self.unresolved >= _MOST_UNRESOLVED else self.delay * _MARGIN
        return max(self.last_start + delay, self.paused_until)

    @property
    def waiting(self) -> int:
        return self.backlog + len(self.returned) + len(self.renders)

    @property
    def urgency(self) -> float:
        """The time that its queue needs. The busiest site decides how long a run lasts."""
        return (self.waiting + _HEAD_START_URLS * self.is_started) * max(self.delay, 0.01)

    def slow_down(self, now: float, asked_seconds: float | None, is_refusal: bool) -> None:
        """After a 429 or a `Retry-After`. With no time named, the pause doubles at each refusal."""
        self.refusals += is_refusal
        backoff = min(max(self.delay, 1) * 2 ** max(self.refusals - 1, 0), LONGEST_WAIT_SECONDS)
        seconds = backoff if asked_seconds is None else asked_seconds
        self.paused_until = max(self.paused_until, now + seconds)
        if seconds > LONGEST_WAIT_SECONDS:
            self.left_because = f"it asked us to wait {seconds / 60:,.0f} minutes"
        elif self.refusals >= MOST_REFUSALS:
            self.left_because = f"it turned us away {MOST_REFUSALS} times in a row"

    def obey_crawl_delay(self, seconds: float) -> None:
        if seconds > max(self.delay, LONGEST_WAIT_SECONDS):
            self.left_because = f"its robots.txt asks for {seconds:,.0f} s between visits"
        else:
            self.delay = max(self.delay, seconds)
