"""Finds how many visits at once our own connection bears.

Nothing changes until a download times out. If the others show that all were crowded, the limit is cut. Slow sites can
look the same, so a cut is a trial: it stands only if the downloads after it are faster.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# The limit rises until a typical page takes this share of the timeout, which leaves time for larger ones.
_TARGET = 1 / 4
# Where hardly a page arrived, the limit falls to a twelfth, or at most to this many. With no byte at all, to half that.
_DEEPEST_CUT = 12
_FEW_VISITS = 8
# It takes this many downloads that crawl, or this many that got no byte at all, to suspect the connection.
_FEWEST_SLOW = 3
_FEWEST_STARVED = 8
# So many in a row with no quick page among them show a change in the connection, and not a few bad sites.
_FEWEST_IN_A_ROW = 12
# A smaller answer is quick on any connection.
_SMALLEST_PAGE_BYTES = 4096
# Servers that together send less than 64 kbit/s are stalling, on any connection.
_LEAST_BYTES_A_SECOND = 8_000
_SPEED_UP_THAT_PROVES = 1.3
# In timeouts: how long a failed trial is not repeated, and how long the limit rests before a higher one is tried.
_ACQUITTAL = 40
_REST = 4


@dataclass(eq=False, slots=True)
class Download:
    began_at: float
    # False where slowness would say nothing of our connection, as for a URL that has timed out before.
    is_evidence: bool = True
    # The bytes of the page so far.
    size: Callable[[], int] = lambda: 0
    ended_at: float | None = None
    has_timed_out: bool = False

    def seconds(self, now: float) -> float:
        return max((now if self.ended_at is None else self.ended_at) - self.began_at, 0.001)

    def ended_before(self, moment: float) -> bool:
        return self.ended_at is not None and self.ended_at < moment

    def speed(self, now: float) -> float:
        return self.size() / self.seconds(now)


@dataclass(frozen=True, slots=True)
class _Trial:
    earlier_limit: int
    earlier_speed: float


class Crowding:
    def __init__(self, most: int, timeout: float, clock: Callable[[], float]) -> None:
        self.most, self.timeout, self.clock = most, timeout, clock
        self.limit = most
        # The lowest limit that proved to be of use. None on a connection that bears all that we ask of it.
        self.lowest: int | None = None
        self._under_way: set[Download] = set()
        self._ended: deque[Download] = deque()
        self._trial: _Trial | None = None
        self._cut_at = self._changed_at = self._reviewed_at = -math.inf
        # When the first download began after the last cut.
        self._resumed_at = -math.inf
        self._acquitted_until, self._acquitted_speed = -math.inf, 0.0
        self._hanging = 0

    def visits_allowed(self) -> int:
        now = self.clock()
        if (self.limit < self.most or self._trial) and now - self._reviewed_at >= self.timeout / 30:
            self._review(now)
        return min(self.limit + self._hanging, self.most)

    def begin(self, *, is_evidence: bool = True) -> Download:
        download = Download(self.clock(), is_evidence)
        self._resumed_at = min(self._resumed_at, download.began_at)
        self._under_way.add(download)
        return download

    def end(self, download: Download) -> None:
        size, download.ended_at = download.size(), self.clock()
        download.size = lambda: size  # lets go of the page
        self._under_way.discard(download)
        self._ended.append(download)
        while self._ended[0].ended_before(download.ended_at - self.timeout * (1 + _TARGET)):
            self._ended.popleft()

    def note_timeout(self, download: Download) -> None:
        """Call it before `end`. It cuts the limit if the download seems to have lacked room."""
        now, download.has_timed_out = self.clock(), True
        if self.was_crowded(download):
            return
        if self._trial:
            self._end_trial(self._trial, now, is_due=True)
        others = self._evidence(since=download.began_at - self.timeout * _TARGET)
        last_quick = max((one.began_at for one in self._quick_pages(others, now)), default=-math.inf)
        if len(since_then := [one for one in others if one.began_at > last_quick]) >= _FEWEST_IN_A_ROW:
            others = since_then
        typical = _typical(others, now)
        speed = typical.speed(now) if typical else 0
        if now < self._acquitted_until and self._acquitted_speed / 2 <= speed <= self._acquitted_speed * 2:
            return
        if self._shared_a_full_line(download, others, now) or self._most_starved(others, now):
            self._cut(others, speed, now)

    def was_crowded(self, download: Download) -> bool:
        """Whether it was under way when the limit was cut."""
        return download.began_at < self._cut_at

    def _evidence(self, since: float) -> list[Download]:
        since = max(since, self._resumed_at)
        return [one for one in (*self._ended, *self._under_way) if one.is_evidence and one.began_at >= since]

    def _shared_a_full_line(self, download: Download, others: list[Download], now: float) -> bool:
        """On a full line all downloads are about equally slow. On a good one, most bytes arrive in quick ones."""
        receiving = [one for one in others if one.size()]
        typical, is_known_slow = _typical(receiving, now), self.lowest is not None and self.limit < self.most
        if not typical or len(self._under_way) < 2 or len(receiving) < (2 if is_known_slow else _FEWEST_SLOW):
            return False
        if sum(one.size() for one in receiving) < _LEAST_BYTES_A_SECOND * self.timeout:
            return False
        share_of_timeout = typical.seconds(now) / self.timeout
        was_only_larger = download.speed(now) >= typical.speed(now) / 2 and (is_known_slow or share_of_timeout >= 1 / 5)
        return share_of_timeout >= 1 / 2 or was_only_larger

    def _most_starved(self, others: list[Download], now: float) -> bool:
        """Handshakes and robots.txt can fill a line, and TLS gives no byte until a whole record of 16 KB has come."""
        stuck = [one for one in others if one.has_timed_out or one.ended_at is None]
        starved = sum(not one.size() and one.seconds(now) >= self.timeout / 2 for one in stuck)
        return starved >= _FEWEST_STARVED and starved > len(others) / 2 and not self._quick_pages(others, now)

    def _quick_pages(self, downloads: list[Download], now: float) -> list[Download]:
        pages = (one for one in _pages(downloads) if one.size() > _SMALLEST_PAGE_BYTES)
        return [one for one in pages if one.seconds(now) < self.timeout / 5]

    def _cut(self, others: list[Download], speed: float, now: float) -> None:
        """To as many as arrived in the target time, and at least by half."""
        crowd = min(len(self._under_way), self.limit)
        arrived = sum(not one.ended_before(now - self.timeout) for one in _pages(others))
        fewest = min(crowd / _DEEPEST_CUT, _FEW_VISITS if speed else _FEW_VISITS / 2)
        self._trial = _Trial(self.limit, speed)
        self.limit = max(1, round(min(max(arrived * _TARGET, fewest), crowd / 2)))
        self._cut_at = self._changed_at = now
        self._resumed_at, self._hanging = math.inf, 0

    def _review(self, now: float) -> None:
        self._reviewed_at = now
        if self._trial:
            self._end_trial(self._trial, now, is_due=now > self._resumed_at + self.timeout)
        latest = self._evidence(since=max(self._changed_at, now - self.timeout))
        typical = _typical(latest, now)
        # A visit that waits for a silent site takes up no room.
        silent = sum(not one.size() and one.seconds(now) > self.timeout / 2 for one in self._under_way)
        self._hanging = min(silent, self.limit) if now > self._resumed_at else 0
        # The URLs that were spoilt get their next try before the crowd grows again.
        if self._trial or now < self._resumed_at + self.timeout or now < self._changed_at + self.timeout / 3:
            return
        is_in_use = len(self._under_way) > self.limit / 2 or len(latest) > self.limit
        typical_page = _typical(_pages(latest), now)
        seconds = max(typical.seconds(now), typical_page.seconds(now)) if typical and typical_page else math.inf
        growth = min(self.timeout * _TARGET / seconds, 2)
        if is_in_use and growth >= 1.25:
            self._raise(growth, now)
        elif is_in_use and now > self._changed_at + _REST * self.timeout:
            self._raise(1.25, now)

    def _raise(self, factor: float, now: float) -> None:
        self.limit, self._changed_at = min(math.ceil(self.limit * factor), self.most), now

    def _end_trial(self, trial: _Trial, now: float, *, is_due: bool) -> None:
        typical = _typical(self._evidence(since=self._resumed_at), now)
        if typical and typical.speed(now) > trial.earlier_speed * _SPEED_UP_THAT_PROVES:
            self._trial, self.lowest = None, min(self.lowest or self.most, self.limit)
            self._acquitted_until = -math.inf
        elif is_due:
            self._trial, self.limit, self._changed_at = None, trial.earlier_limit, now
            self._acquitted_until, self._acquitted_speed = now + _ACQUITTAL * self.timeout, trial.earlier_speed


def _pages(downloads: Iterable[Download]) -> list[Download]:
    """Those that have arrived."""
    return [one for one in downloads if one.ended_at is not None and one.size() and not one.has_timed_out]


def _typical(downloads: list[Download], now: float) -> Download | None:
    """The one of median speed, counted by bytes, so that error pages and silent sites weigh nothing."""
    bytes_left = sum(one.size() for one in downloads) / 2
    for one in sorted(downloads, key=lambda one: one.speed(now)):
        bytes_left -= one.size()
        if bytes_left < 0:
            return one
    return None
