"""The search for the concurrency that a line bears, in a simulation with a clock of its own."""

import math
import random
from collections import Counter, deque
from dataclasses import dataclass

import pytest

from gdelt_scraper.frontier.crowding import Crowding
from gdelt_scraper.frontier.turn import MOST_CROWDED_TRIES

MBIT = 125_000
TRIES = 3
# Two handshakes and a robots.txt come before the page, which TLS hands over in whole records.
OVERHEAD, RECORD = 12_000, 16_384


@dataclass(eq=False)
class Page:
    size: float
    latency: float = 0.5
    site_speed: float = 2_000_000
    tries: int = 0
    excused: int = 0
    received: float = 0

    def size_seen(self):
        body = max(self.received - OVERHEAD, 0)
        return int(self.size if body >= self.size else body // RECORD * RECORD)


class Simulation:
    """The downloads share the line equally, as far as their sites keep up."""

    def __init__(self, pages, mbit, timeout=15, most=100):
        self.now, self.step, self.timeout = 0.0, timeout / 150, timeout
        self.mbit = mbit if callable(mbit) else lambda _: mbit
        self.crowding = Crowding(most, timeout, lambda: self.now)
        self.waiting, self.active, self.endings, self.limits = deque(pages), {}, Counter(), []
        while self.waiting or self.active:
            self.start()
            assert len(self.active) <= most
            self.limits.append(self.crowding.limit)
            self.now += self.step
            self.carry()
            self.finish()

    def start(self):
        while self.waiting and len(self.active) < self.crowding.visits_allowed():
            page = self.waiting.popleft()
            page.received = 0
            self.active[page] = self.crowding.begin(is_evidence=not page.tries)
            self.active[page].size = page.size_seen

    def carry(self):
        room = self.mbit(self.now) * MBIT * self.step
        ready = [page for page, download in self.active.items() if download.seconds(self.now) > page.latency]
        wants = {page: min(page.site_speed * self.step, page.size + OVERHEAD + 1 - page.received) for page in ready}
        for served, page in enumerate(sorted(ready, key=wants.get)):
            share = min(wants[page], room / (len(ready) - served))
            page.received, room = page.received + share, room - share

    def finish(self):
        for page, download in list(self.active.items()):
            if page.received >= page.size + OVERHEAD:
                self.endings["stored"] += 1
            elif download.seconds(self.now) >= self.timeout:
                self.time_out(page, download)
            else:
                continue
            self.crowding.end(self.active.pop(page))

    def time_out(self, page, download):
        self.crowding.note_timeout(download)
        if self.crowding.was_crowded(download) and page.excused < MOST_CROWDED_TRIES:
            page.excused += 1
            self.waiting.appendleft(page)
            return
        page.tries += 1
        if page.tries < TRIES:
            self.waiting.append(page)
        else:
            self.endings["timeout"] += 1

    def limit_at(self, seconds):
        return self.limits[int(seconds / self.step)]


def pages_around(size, count, seed=0, spread=0.5):
    draw = random.Random(seed)
    return [Page(size * draw.lognormvariate(0, spread), draw.uniform(0.1, 1)) for _ in range(count)]


def shuffled(pages):
    return random.Random(1).sample(pages, len(pages))


def least_seconds(pages, mbit):
    return sum(page.size + OVERHEAD for page in pages) / (mbit * MBIT)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("mbit", "size", "timeout", "most"),
    [
        (2, 80_000, 15, 100),
        (0.5, 80_000, 15, 100),
        (0.25, 40_000, 15, 100),
        (10, 80_000, 15, 100),
        (10, 600_000, 15, 100),
        (2, 400_000, 15, 100),
        (2, 80_000, 5, 100),
        (0.5, 80_000, 60, 100),
        (0.5, 80_000, 15, 16),
        (2, 80_000, 15, 1000),
        (0.5, 40_000, 15, 1000),
    ],
)
def test_a_slow_line_loses_no_page_and_little_time(mbit, size, timeout, most, seed):
    pages = pages_around(size, 300, seed)
    run = Simulation(pages, mbit, timeout, most)
    assert run.endings == {"stored": 300}
    assert run.now <= 1.5 * least_seconds(pages, mbit)
    assert sum(page.tries for page in pages) <= 3


def test_the_limit_follows_a_line_that_changes_down_and_up_again():
    pages = pages_around(80_000, 5000)
    run = Simulation(pages, lambda now: 1 if 20 < now < 200 else 50)
    assert run.endings == {"stored": 5000}
    assert sum(page.tries for page in pages) <= 3
    assert run.limit_at(19) == 100
    assert run.limit_at(190) <= 12
    assert run.limit_at(250) == 100


@pytest.mark.parametrize("share", [0.03, 0.3, 0.6])
@pytest.mark.parametrize("fault", [{"latency": math.inf}, {"site_speed": 100}, {"site_speed": 4000}])
def test_sites_that_hang_or_trickle_on_a_good_line_slow_nothing(fault, share):
    bad = [Page(200_000, **fault) for _ in range(round(400 * share))]
    run = Simulation(shuffled(bad + pages_around(80_000, 400 - len(bad))), 100)
    assert run.endings == {"stored": 400 - len(bad), "timeout": len(bad)}
    assert set(run.limits) == {100}
    assert not any(page.excused for page in bad)


@pytest.mark.parametrize("fault", [{"latency": math.inf}, {"site_speed": 4000}])
def test_where_every_site_is_at_fault_one_trial_shows_that(fault):
    run = Simulation([Page(200_000, **fault) for _ in range(300)], 100)
    assert run.endings == {"timeout": 300}
    assert run.crowding.lowest is None
    assert run.now <= (3 * TRIES + 2.5) * 15


def test_on_a_slow_line_urls_that_hang_still_end_and_leave_it_busy():
    good = pages_around(80_000, 300)
    run = Simulation(shuffled(good + [Page(1, math.inf) for _ in range(30)]), 2)
    assert run.endings == {"stored": 300, "timeout": 30}
    assert run.now <= 1.5 * least_seconds(good, 2) + TRIES * 15


def test_a_large_page_among_small_ones_gets_the_room_that_it_needs():
    pages = pages_around(50_000, 600)
    pages[300].size = 900_000
    assert Simulation(pages, 2).endings == {"stored": 600}
