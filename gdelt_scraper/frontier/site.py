"""One site's queue and pace."""

from dataclasses import dataclass, field, replace

from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.frontier.visits import Contact, History, Redirect, Result, Wanted
from gdelt_scraper.outcomes import Reason, Via

MOST_REFUSALS = 5
LONGEST_WAIT_SECONDS = 600
# Requests take uneven times to arrive, so a gap of exactly the delay could look early to the site.
_MARGIN = 1.02
# A name that has failed to resolve this often is no machine that we could hammer.
_MOST_UNRESOLVED = 3
# A site that is under way goes before a slightly longer one, so that few sites are open at a time.
_HEAD_START_URLS = 32
_TOO_MANY_REQUESTS = 429
_ARCHIVE_SECONDS_AFTER_429 = 60
# 80% of the 30 index queries a minute that the archive allows.
_ARCHIVE_SECONDS_AFTER_INDEX = 2.5


@dataclass(eq=False, slots=True)
class Site:
    name: str
    delay: float
    last_start: float
    record: SiteRecord = field(default_factory=SiteRecord)
    # URLs still in the database, and URLs that came back for another visit.
    backlog: int = 0
    returned: list[History] = field(default_factory=list)
    renders: list[History] = field(default_factory=list)

    paused_until: float = 0.0
    refusals: int = 0
    is_started: bool = False
    is_busy: bool = False
    is_queued: bool = False

    @property
    def due_at(self) -> float:
        delay = 0 if self.record.unresolved >= _MOST_UNRESOLVED else self.delay * _MARGIN
        return max(self.last_start + delay, self.paused_until)

    @property
    def waiting(self) -> int:
        return self.backlog + len(self.returned) + len(self.renders)

    @property
    def urgency(self) -> float:
        """The time that its queue needs. The busiest site decides how long a run lasts."""
        return (self.waiting + _HEAD_START_URLS * self.is_started) * max(self.delay, 0.01)

    def heed(self, result: Result, now: float) -> None:
        """Slows down where an answer asks for that."""
        is_archive = result.visit.via is Via.ARCHIVE
        wait = result.wait
        if is_archive and wait is None and result.status == _TOO_MANY_REQUESTS:
            wait = _ARCHIVE_SECONDS_AFTER_429
        if result.visit.wanted is Wanted.INDEX:
            self._pause(now, _ARCHIVE_SECONDS_AFTER_INDEX)
        if _is_refusal(result):
            self._back_off(now, wait)
            return
        if wait is not None:
            self._pause(now, wait)
        if result.contact is Contact.ANSWER and not isinstance(result.verdict, Redirect):
            self.refusals = 0

    def obey_crawl_delay(self, seconds: float) -> None:
        if seconds > max(self.delay, LONGEST_WAIT_SECONDS):
            self.leave(f"its robots.txt asks for {seconds:,.0f} s between visits")
        else:
            self.delay = max(self.delay, seconds)

    def leave(self, because: str) -> None:
        self.record = replace(self.record, left_because=self.record.left_because or because)

    def _back_off(self, now: float, asked_seconds: float | None) -> None:
        """With no time named, the pause doubles at each refusal."""
        doubled = min(max(self.delay, 1) * 2**self.refusals, LONGEST_WAIT_SECONDS)
        self._pause(now, doubled if asked_seconds is None else asked_seconds)
        self.refusals += 1
        if self.refusals >= MOST_REFUSALS:
            self.leave(f"it turned us away {MOST_REFUSALS} times in a row")

    def _pause(self, now: float, seconds: float) -> None:
        self.paused_until = max(self.paused_until, now + seconds)
        if seconds > LONGEST_WAIT_SECONDS:
            self.leave(f"it asked us to wait {seconds / 60:,.0f} minutes")


def _is_refusal(result: Result) -> bool:
    if result.visit.via is Via.ARCHIVE:
        is_proxys_fault = result.contact is Contact.DEAD_PROXY or result.may_be_the_proxys_fault
        return result.is_archive_trouble and not is_proxys_fault
    return result.failure is not None and result.failure.reason is Reason.RATE_LIMITED
