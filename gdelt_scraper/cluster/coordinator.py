"""The main loop on the user's machine: a batch for each free thread of the cluster, and each harvest taken in."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass
from functools import partial
from itertools import count

from distributed import Client, Future, KilledWorker

from gdelt_scraper.cluster.background import in_background
from gdelt_scraper.cluster.crew import Crew
from gdelt_scraper.cluster.home import Home
from gdelt_scraper.cluster.lease import Lease
from gdelt_scraper.cluster.messages import Batch, Brief, Harvest, Orders, Report
from gdelt_scraper.cluster.roster import Hand, Roster
from gdelt_scraper.cluster.task import crawl_batch
from gdelt_scraper.errors import UserError
from gdelt_scraper.store.runs import Ending

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.2
# How long a pause waits for the tasks' last rows.
_PAUSE_SECONDS = 30
_MOST_WARNINGS_REMEMBERED = 10_000


@dataclass(frozen=True)
class _Flight:
    hand: Hand
    site_of_url: dict[str, str]
    had_witnesses: bool
    # Dask may run it, and replay it, on these alone.
    workers: frozenset[str]


def _lost(flight: _Flight) -> Harvest:
    """Its URLs count as begun, so that a batch which kills every worker is not sent for ever."""
    return Harvest("", Report(unfinished=frozenset(flight.site_of_url)))


class Coordinator:
    def __init__(self, client: Client, home: Home, roster: Roster, orders: Orders, say: Callable[[str], None]) -> None:
        self._client, self._home, self._roster, self._orders, self._say = client, home, roster, orders, say
        self._crew = Crew(client, orders.versions)
        self._lease = Lease(client, orders.lease)
        self._flights: dict[Future, _Flight] = {}
        self._numbers = count(1)
        self._warnings: set[str] = set()
        self._is_waiting = False
        self._first_batch_at = time.monotonic() + home.seconds_to_hold_back
        self._pause_ends_at = math.inf

    @property
    def is_pausing(self) -> bool:
        return self._pause_ends_at != math.inf

    @property
    def has_tasks_out(self) -> bool:
        return bool(self._flights)

    def pause(self) -> None:
        """A signal handler may call this."""
        self._lease.end()
        self._pause_ends_at = min(self._pause_ends_at, time.monotonic() + _PAUSE_SECONDS)

    def run(self, on_round: Callable[[], None]) -> Ending:
        while self._flights or (self._roster.has_work and not self.is_pausing):
            if self._client.status != "running":
                raise ConnectionError("the connection was closed")
            done = [future for future in self._flights if future.done()]
            if not done and time.monotonic() > self._pause_ends_at:
                break
            for future in done:
                self._land(future)
            self._crew.refresh()
            self._recall_stranded()
            if not self.is_pausing and (self._roster.has_work or self._flights):
                self._look_at_crew()
                self._launch()
            on_round()
            time.sleep(0 if done else _POLL_SECONDS)
        self._crew.warn()
        return Ending.PAUSED if self._flights or self._roster.has_work else Ending.FINISHED

    def _recall_stranded(self) -> None:
        """Dask gives a task to no worker that joined after it was sent, even where other workers are allowed."""
        for future, flight in [*self._flights.items()]:
            if flight.workers.isdisjoint(self._crew.present):
                self._settle(future, _lost(flight))

    def _look_at_crew(self) -> None:
        if (problem := self._crew.why_none_is_usable) and not self._flights:
            raise UserError(problem)
        if not problem:
            self._crew.warn()
        was_waiting, self._is_waiting = self._is_waiting, not (self._crew.usable or problem)
        if self._is_waiting and not was_waiting:
            self._say(f"Waiting for a worker. Start one with: dask worker {self._client.scheduler.address}")

    def _launch(self) -> None:
        """No batch waits in Dask's queue, where it would hold its sites idle."""
        if time.monotonic() < self._first_batch_at:
            return
        workers = self._crew.usable
        for hand in self._roster.deal(sum(workers.values()) - len(self._flights)):
            rows, witnesses = self._home.hand_out(hand.counts), self._home.witnesses
            batch = Batch(self._orders, Brief(hand.seconds, self._roster.paces_for(hand), witnesses), rows)
            key = f"crawl_batch-{self._orders.lease[-12:]}-{next(self._numbers)}"
            future = self._client.submit(crawl_batch, batch, key=key, workers=list(workers))
            site_of_url = {row["url"]: row["site"] for row in rows}
            self._flights[future] = _Flight(hand, site_of_url, bool(witnesses), frozenset(workers))

    def _land(self, future: Future) -> None:
        fetching = in_background(partial(self._harvest_of, future, self._flights[future]))
        while not wait([fetching], _POLL_SECONDS).done:
            # If its worker has died with the harvest, the task is under way again.
            if not future.done():
                return
        self._settle(future, fetching.result())

    def _settle(self, future: Future, harvest: Harvest) -> None:
        flight = self._flights.pop(future)
        future.release()  # or Dask would crawl the batch again, should its worker be lost
        report = harvest.report
        pending = self._home.take_in(flight.site_of_url, harvest)
        self._roster.note_waits(report.paces)
        # A site's silence means nothing where the worker itself may be at fault.
        paces = {} if report.error else report.paces
        for site in flight.hand.counts:
            self._roster.take_back(site, pending[site], paces.get(site))
        if report.error:
            self._crew.rest(
                harvest.worker, report.error, is_in_doubt=report.has_no_network and not flight.had_witnesses
            )
        if self._home.witnesses:
            self._crew.end_doubts()
        for warning in report.warnings:
            self._warn_once(harvest.worker, warning)

    def _harvest_of(self, future: Future, flight: _Flight) -> Harvest:
        try:
            return future.result()
        except KilledWorker:
            logger.warning("A batch lost its worker too often, so its URLs go back to the queue.")
            return _lost(flight)
        except Exception as error:
            if isinstance(error, OSError) or future.cancelled():
                raise ConnectionError(str(error)) from error
            raise UserError(
                f"A task could not run: {error!r}. Check that every worker has this version of gdelt-scraper."
            ) from error

    def _warn_once(self, worker: str, warning: str) -> None:
        if warning not in self._warnings:
            logger.warning("Worker %s: %s", worker, warning)
        if len(self._warnings) < _MOST_WARNINGS_REMEMBERED:
            self._warnings.add(warning)
