"""A Scrapy extension in a task's crawl. It applies the batch's instructions at the start, and reports at the end."""

import logging
import pickle
from dataclasses import replace
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from gdelt_scraper.cluster.heartbeat import pause_when_beats_stop
from gdelt_scraper.cluster.messages import Instructions, Pace, Report
from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.frontier.site import Site
from gdelt_scraper.run.outage import OutageWatch
from gdelt_scraper.run.run import run_started
from gdelt_scraper.run.stop import Stop
from gdelt_scraper.urls import without_credentials

# An internal setting: the task's folder, which holds the two files.
FOLDER = "BATCH_FOLDER"
INSTRUCTIONS_FILE, REPORT_FILE = "instructions.pickle", "report.pickle"
_MOST_WARNINGS = 20


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.messages) < _MOST_WARNINGS:
            self.messages[without_credentials(record.getMessage())] = None


class BatchExtension:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._folder = Path(crawler.settings[FOLDER])
        self._warnings = _Warnings()
        logging.root.addHandler(self._warnings)
        crawler.signals.connect(self._start, run_started)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self, frontier: Frontier, outage: OutageWatch, stop: Stop) -> None:
        self._frontier, self._outage, self._stop = frontier, outage, stop
        try:
            instructions = pickle.loads((self._folder / INSTRUCTIONS_FILE).read_bytes())
            _apply(instructions, frontier, outage)
            stop.supervise(pause_when_beats_stop(self._folder, instructions.heartbeat_timeout))
        except Exception as error:  # Scrapy would only log it, and the crawl would go on at the wrong pace
            stop.fail(error)
        self._crawler.signals.connect(self._write_report, signals.engine_stopped)

    def _write_report(self) -> None:
        now, error = self._frontier.clock(), self._stop.error
        report = Report(
            paces={name: _pace_of(site, now) for name, site in self._frontier.sites.items()},
            witnesses=self._outage.witnesses,
            unfinished=frozenset(self._frontier.unfinished | self._outage.urls),
            warnings=tuple(self._warnings.messages),
            error=without_credentials(str(error)) if error else None,
            has_no_network=isinstance(error, NoNetworkError),
            fewest_visits=self._frontier.crowding.lowest,
        )
        (self._folder / REPORT_FILE).write_bytes(pickle.dumps(report))


def _apply(instructions: Instructions, frontier: Frontier, outage: OutageWatch) -> None:
    now = frontier.clock()
    for name, pace in instructions.paces.items():
        site = frontier.site(name)
        # Dask may be running this batch again, after a worker that visited the site a moment ago was lost.
        site.last_start = now
        site.delay, site.paused_until = max(site.delay, pace.delay), now + pace.wait
        site.refusals, site.record = pace.refusals, pace.record
        if silence := pace.record.silence:  # proofs of the network are counted anew in each crawl
            site.record = replace(pace.record, silence=replace(silence, proofs_at_middle=0))
    frontier.last_call = now + instructions.seconds
    outage.witnesses.update(instructions.witnesses)
    outage.is_strict = True


def _pace_of(site: Site, now: float) -> Pace:
    return Pace(site.delay, max(site.paused_until - now, 0), site.refusals, site.record)
