"""One run over a cluster, from its plan to its summary."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from scrapy.settings import BaseSettings

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.cluster.connection import connected
from gdelt_scraper.cluster.coordinator import Coordinator
from gdelt_scraper.cluster.job import opened_job
from gdelt_scraper.cluster.planner import Planner
from gdelt_scraper.cluster.settings import read_time_limit, settings_for_workers
from gdelt_scraper.config.options import read_config, settings_for_record
from gdelt_scraper.errors import UserError
from gdelt_scraper.extensions import console, summary
from gdelt_scraper.extensions.bar import Bar
from gdelt_scraper.ingest import last_reading
from gdelt_scraper.run.ledger import RunCounts
from gdelt_scraper.run.plan import plan_lines
from gdelt_scraper.store.kept.pages import folder_for
from gdelt_scraper.store.runs import Ending

logger = logging.getLogger(__name__)

_LOG_SECONDS = 30


def crawl_on_cluster(address: str, path: Path, settings: BaseSettings, batch_seconds: float) -> None:
    def say(*lines: str) -> None:
        console.say(settings, list(lines))

    config, most_seconds = read_config(settings), read_time_limit(settings)
    run_settings = settings_for_workers(settings, config)
    with opened_job(path, folder_for(path, config.warc_dir)) as job, connected(address) as client:
        recorded = settings_for_record(settings, config)
        warning = last_reading.warning(job.db, recorded)
        say(*warning, f"Database: {path}", *plan_lines(job.db, path, job.pending, config.delays))
        if job.seconds_to_wait:
            say(f"Waiting {job.seconds_to_wait:.0f} s, until the workers have stopped the last run's batches.")
        planner = Planner(job.pending, config.delays, batch_seconds)
        coordinator = Coordinator(client, job, planner, run_settings, say)
        job.begin(recorded)
        ending = Ending.ERROR
        try:
            ending = _run(coordinator, job.tally, most_seconds)
        finally:
            coordinator.pause()
            job.end(ending, has_running_tasks=coordinator.has_running_tasks)
        command, paywalled = f"`{program()} crawl gdelt`", config.policy.paywalled
        say(*summary.standing(job.db, path, ending, job.added_by_via(), planner.left, command, paywalled))
        if slow := coordinator.slow_workers:
            say(summary.slow_connection(f"The connection of {count_of(len(slow), 'worker')}", min(slow.values())))
        if ending is Ending.PAUSED:
            say("To go on over the cluster, run the same command again.")
        if warning:
            say(*warning)
        if ending is Ending.ERROR:
            raise UserError(f"{job.why_urls_are_undone()} Run the same command to try them again.")


def _run(coordinator: Coordinator, tally: RunCounts, most_seconds: float) -> Ending:
    def on_signal(*_: object) -> None:
        if coordinator.is_pausing:
            raise KeyboardInterrupt
        coordinator.pause()
        logger.info("Pausing once the workers have sent their results. Press Ctrl-C again to stop without them.")

    def on_round() -> None:
        progress.show()
        if most_seconds and time.monotonic() - began > most_seconds:
            coordinator.pause()

    began = time.monotonic()
    try:
        with _handling_signals(on_signal), closing(_Progress(tally)) as progress:
            return coordinator.run(on_round)
    except KeyboardInterrupt:
        return Ending.PAUSED


@contextmanager
def _handling_signals(handler: Callable[..., None]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


class _Progress:
    """A bar on a terminal; elsewhere, a log line now and then."""

    def __init__(self, tally: RunCounts) -> None:
        self._tally = tally
        self._bar = Bar()
        self._logged_at = time.monotonic()

    def show(self) -> None:
        tally, articles = self._tally, count_of(self._tally.articles, "article")
        if sys.stderr.isatty():
            self._bar.draw(tally.done, tally.total, articles)
        elif time.monotonic() - self._logged_at > _LOG_SECONDS:
            self._logged_at = time.monotonic()
            logger.info("%s of %s URLs done, %s", f"{tally.done:,}", f"{tally.total:,}", articles)

    def close(self) -> None:
        self._bar.close()
