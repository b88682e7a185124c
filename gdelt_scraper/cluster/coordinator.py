"""The main loop on the user's machine: it sends a batch to each free worker, and stores each result."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TypeVar

from distributed import Client, Future, KilledWorker

from gdelt_scraper.cluster import parcels, patience
from gdelt_scraper.cluster.heartbeat import SECONDS_TO_STOP, Heartbeat
from gdelt_scraper.cluster.job import ClusterJob
from gdelt_scraper.cluster.messages import Batch, BatchResult, Instructions, Report, RunSettings
from gdelt_scraper.cluster.planner import Planner
from gdelt_scraper.cluster.task import crawl_batch
from gdelt_scraper.cluster.workers import Workers
from gdelt_scraper.errors import UserError
from gdelt_scraper.run import background
from gdelt_scraper.store import runs

logger = logging.getLogger(__name__)
T = TypeVar("T")

_POLL_SECONDS = 0.2
# How long a pause waits for the tasks' last rows.
_PAUSE_SECONDS = 30
_MOST_WARNINGS_REMEMBERED = 10_000


@dataclass(frozen=True)
class _SentBatch:
    sites: list[str]
    site_of_url: dict[str, str]
    had_witnesses: bool
    # Dask may run it on this one alone. A replay elsewhere would ask the sites again for what a parcel is bringing.
    worker: str


def _lost_result(sent: _SentBatch) -> BatchResult:
    """Its URLs count as begun, so that a batch which kills every worker is not sent for ever."""
    why = "was lost with its worker. The workers' logs may say why they stopped."
    return BatchResult(sent.worker, Report(unfinished=frozenset(sent.site_of_url), why_unfinished=why))


class Coordinator:
    def __init__(
        self, client: Client, job: ClusterJob, planner: Planner, run_settings: RunSettings, say: Callable[[str], None]
    ) -> None:
        self._client, self._job, self._planner, self._run_settings, self._say = client, job, planner, run_settings, say
        self._address = client.scheduler.address
        self._workers = Workers(client, run_settings.versions)
        self._heartbeat = Heartbeat(client, run_settings.heartbeat_key)
        self._sent: dict[Future, _SentBatch] = {}
        # When each batch's worker was first seen to be gone.
        self._worker_gone_at: dict[Future, float] = {}
        self._numbers = count(1)
        self._warnings: set[str] = set()
        # By worker: the fewest visits at once that its slow connection bore.
        self.slow_workers: dict[str, int] = {}
        self._is_waiting = False
        self._first_batch_at = time.monotonic() + job.seconds_to_wait
        self._pause_ends_at = math.inf

    @property
    def is_pausing(self) -> bool:
        return self._pause_ends_at != math.inf

    @property
    def has_running_tasks(self) -> bool:
        return bool(self._sent)

    def pause(self) -> None:
        """A signal handler may call this."""
        self._heartbeat.stop()
        self._pause_ends_at = min(self._pause_ends_at, time.monotonic() + _PAUSE_SECONDS)

    def run(self, on_round: Callable[[], None]) -> runs.Ending:
        while self._sent or (self._planner.has_work and not self.is_pausing):
            if self._client.status != "running":
                raise ConnectionError("the connection was closed")
            done = [future for future in self._sent if future.done()]
            if not done and time.monotonic() > self._pause_ends_at:
                break
            for future in done:
                self._receive(future)
            self._workers.refresh(self._ask(self._client.nthreads))
            self._take_back_from_lost_workers()
            if not self.is_pausing and (self._planner.has_work or self._sent):
                self._check_workers()
                self._send_batches()
            on_round()
            time.sleep(0 if done else _POLL_SECONDS)
        self._workers.warn()
        if self._sent or self._planner.has_work:
            return runs.Ending.PAUSED
        return runs.Ending.ERROR if self._job.why_urls_are_undone() else runs.Ending.FINISHED

    def _ask(self, question: Callable[[], T]) -> T:
        return patience.answer_to(question, self._address, lambda: self.is_pausing)

    def _take_back_from_lost_workers(self) -> None:
        """A worker that retired sends its result as a parcel. From one that died, nothing comes."""
        for future, sent in self._sent.items():
            if sent.worker not in self._workers.present:
                self._worker_gone_at.setdefault(future, time.monotonic())
        for future, gone_at in [*self._worker_gone_at.items()]:
            waited = time.monotonic() - gone_at
            found = self._ask(partial(parcels.collect, self._client, str(future.key)))
            if isinstance(found, BatchResult):
                self._store(future, found)
            elif waited > found:
                self._store(future, _lost_result(self._sent[future]))

    def _check_workers(self) -> None:
        if (problem := self._workers.why_none_is_usable) and not self._sent:
            raise UserError(problem)
        if not problem:
            self._workers.warn()
        was_waiting, self._is_waiting = self._is_waiting, not (self._workers.usable or problem)
        if self._is_waiting and not was_waiting:
            self._say(f"Waiting for a worker. Start one with: dask worker {self._address}")

    def _send_batches(self) -> None:
        """No batch waits in Dask's queue, where it would hold its sites idle."""
        if time.monotonic() < self._first_batch_at:
            return
        busy = Counter(sent.worker for sent in self._sent.values())
        free = Counter(self._workers.usable) - busy
        for plan in self._planner.plan_batches(free.total()):
            ((worker, _),) = free.most_common(1)
            free[worker] -= 1
            rows, witnesses = self._job.take_urls(plan.counts), self._job.witnesses
            paces, heartbeat_timeout = self._planner.paces_for(plan), runs.ORPHAN_SECONDS - SECONDS_TO_STOP
            batch = Batch(self._run_settings, Instructions(plan.seconds, paces, witnesses, heartbeat_timeout), rows)
            key = f"crawl_batch-{self._run_settings.heartbeat_key[-12:]}-{next(self._numbers)}"
            future = self._client.submit(crawl_batch, batch, key=key, workers=[worker])
            site_of_url = {row["url"]: row["site"] for row in rows}
            self._sent[future] = _SentBatch([*plan.counts], site_of_url, bool(witnesses), worker)

    def _receive(self, future: Future) -> None:
        """Fetches in the background, since Dask waits for ever on a worker that is gone."""
        fetching = background.started(partial(self._result_of, future, self._sent[future]))
        while not wait([fetching], _POLL_SECONDS).done:
            # If its worker has died with the result, the task is under way again.
            if not future.done():
                return
            self._ask(self._client.nthreads)  # a large result may take long, but not a silent scheduler
        result = fetching.result()
        self._store(future, result)
        if result.is_parcel:
            self._ask(partial(parcels.discard, self._client, str(future.key)))

    def _store(self, future: Future, result: BatchResult) -> None:
        sent = self._sent.pop(future)
        self._worker_gone_at.pop(future, None)
        future.release()  # or Dask would crawl the batch again, should its worker be lost
        report = result.report
        pending = self._job.store_result(sent.site_of_url, result)
        self._planner.note_waits(report.paces)
        # A site's silence means nothing where the worker itself may be at fault.
        paces = {} if report.error else report.paces
        for site in sent.sites:
            self._planner.take_back(site, pending[site], paces.get(site))
        if report.error:
            is_in_doubt = report.has_no_network and not sent.had_witnesses
            self._workers.suspend(result.worker, report.error, is_in_doubt=is_in_doubt)
        if self._job.witnesses:
            self._workers.readmit_doubtful()
        if fewest := report.fewest_visits:
            self.slow_workers[result.worker] = min(fewest, self.slow_workers.get(result.worker, fewest))
        for warning in report.warnings:
            self._warn_once(result.worker, warning)

    def _result_of(self, future: Future, sent: _SentBatch) -> BatchResult:
        try:
            return future.result()
        except KilledWorker:
            logger.warning("A worker was lost while crawling one batch, so its URLs go back to the queue.")
            return _lost_result(sent)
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
