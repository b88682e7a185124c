"""One site's queue and pace."""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.frontier.visits import Cause, Contact, History, Redirect, Result, Visit, Wanted
from gdelt_scraper.outcomes import Reason, Via

MOST_REFUSALS = 5
LONGEST_WAIT_SECONDS = 600
# Requests take uneven times to arrive, so a gap of exactly the delay could look early to the site.
_MARGIN = 1.02
# A name that has failed to resolve this often is no machine that we could hammer.
_MOST_UNRESOLVED = 3
# A site that is under way goes before a slightly longer one, so that few sites are open at a time.
_HEAD_START_URLS = 32
_WEIGHT_OF_NEWEST_VISIT = 0.2
# The archive answers 429, or refuses connections, for a minute or more.
_ARCHIVE_SECONDS_AFTER_LIMIT = 60
# 80% of the 30 index queries a minute that the archive allows.
_ARCHIVE_SECONDS_AFTER_INDEX = 2.5


class Line(Enum):
    """Where a URL waits for its next visit. A site serves them in this order, with its backlog before the retries."""

    LIKELY_RENDER = auto()
    RENDER = auto()
    ONWARD = auto()
    RETRY = auto()
    # Each may hold its site for a whole timeout.
    SILENT_RETRY = auto()

    @classmethod
    def of(cls, history: History, visit: Visit) -> "Line":
        last = history.results[-1] if history.results else None
        if visit.via is Via.BROWSER:
            plain = history.last_plain
            return cls.LIKELY_RENDER if not plain or plain.fault == "shell" else cls.RENDER
        if last and last.stayed_silent and not visit.is_check:
            return cls.SILENT_RETRY
        return cls.RETRY if visit.cause is Cause.RETRY else cls.ONWARD


@dataclass(eq=False, slots=True)
class Site:
    name: str
    delay: float
    last_start: float
    record: SiteRecord = field(default_factory=SiteRecord)
    # URLs still in the database, and URLs that came back for another visit.
    backlog: int = 0
    lines: dict[Line, deque[History]] = field(default_factory=dict)

    paused_until: float = 0.0
    refusals: int = 0
    visit_seconds: float = 0.0
    is_started: bool = False
    is_busy: bool = False
    is_queued: bool = False

    @property
    def due_at(self) -> float:
        delay = 0 if self.record.unresolved >= _MOST_UNRESOLVED else self.delay * _MARGIN
        return max(self.last_start + delay, self.paused_until)

    @property
    def waiting(self) -> int:
        return self.backlog + sum(map(len, self.lines.values()))

    @property
    def urgency(self) -> float:
        """The time that its queue needs. The busiest site decides how long a run lasts."""
        return (self.waiting + _HEAD_START_URLS * self.is_started) * max(self.delay, 0.01)

    def seconds_left(self, now: float) -> float:
        """At the pace of its recent visits."""
        return max(self.paused_until - now, 0) + self.waiting * max(self.delay, self.visit_seconds)

    def line_up(self, history: History, line: Line) -> None:
        self.lines.setdefault(line, deque()).append(history)

    def next_in(self, line: Line) -> History | None:
        """An empty line is dropped, since most sites have none."""
        if line not in self.lines:
            return None
        history = self.lines[line].popleft()
        if not self.lines[line]:
            del self.lines[line]
        return history

    def note_visit_length(self, seconds: float) -> None:
        self.visit_seconds += (seconds - self.visit_seconds) * _WEIGHT_OF_NEWEST_VISIT

    def heed(self, result: Result, now: float) -> None:
        """Slows down where an answer asks for that."""
        wait = result.wait
        if wait is None and _met_archives_limit(result):
            wait = _ARCHIVE_SECONDS_AFTER_LIMIT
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
        self.record = self.record.left(because)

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


def _met_archives_limit(result: Result) -> bool:
    was_refused = result.contact in (Contact.SILENCE, Contact.HUNG_UP) and not result.stayed_silent
    is_limit = was_refused or result.fault == Reason.RATE_LIMITED
    return result.visit.via is Via.ARCHIVE and is_limit and _is_refusal(result)


def _is_refusal(result: Result) -> bool:
    if result.visit.via is Via.ARCHIVE:
        is_proxys_fault = result.contact is Contact.DEAD_PROXY or result.may_be_the_proxys_fault
        return result.is_archive_trouble and not is_proxys_fault
    return result.failure is not None and result.failure.reason is Reason.RATE_LIMITED
