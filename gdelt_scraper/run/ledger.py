"""Writes down that a URL is in hand and how it ended, and keeps this run's count."""

import asyncio
import logging
from dataclasses import dataclass
from functools import partial

from gdelt_scraper.config.delays import ARCHIVE
from gdelt_scraper.errors import UserError
from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.ingest import door
from gdelt_scraper.items import Article, Outcome, Verdict
from gdelt_scraper.run.job import Job
from gdelt_scraper.run.stop import Stop
from gdelt_scraper.store.lost import LostUrls
from gdelt_scraper.urls import log_about

logger = logging.getLogger(__name__)


@dataclass
class RunCounts:
    planned: int = 0
    done: int = 0
    articles: int = 0

    @property
    def total(self) -> int:
        return max(self.planned, self.done)


class Ledger:
    def __init__(self, job: Job, frontier: Frontier, tally: RunCounts, stop: Stop, *, for_archive: LostUrls) -> None:
        self.job, self.frontier, self.tally, self.stop = job, frontier, tally, stop
        self.for_archive = for_archive

    def note_turn(self, url: str) -> None:
        self.job.note_turn(url).add_done_callback(partial(self._check_write, url))

    async def store(self, outcome: Outcome) -> Verdict | None:
        """Returns what was recorded; None if the database cannot be written, which ends the run."""
        try:
            verdict, _ = await self.job.writer.write(partial(door.record, outcome=outcome, run_id=self.job.run.run_id))
        except UserError as error:
            self.stop.fail(error)
            return None
        outcome.is_stored = True
        self.frontier.close(outcome.url)
        self.tally.done += 1
        if isinstance(verdict, Article):
            self.tally.articles += 1
        elif not outcome.archive_lacks_it and self.for_archive.includes(outcome.url, verdict, outcome.visits):
            self.tally.planned += 1
            self.frontier.add_backlog({ARCHIVE: 1})
        return verdict

    def give_up(self, outcome: Outcome) -> None:
        """An outcome that never reached the store must not keep the crawl waiting. Its URL stays pending."""
        if not outcome.is_stored:
            outcome.is_given_up = True
            self.frontier.close(outcome.url, pass_over=True)

    def _check_write(self, url: str, write: "asyncio.Future[None]") -> None:
        if isinstance(error := write.exception(), UserError):
            self.stop.fail(error)
        elif error:
            log_about(url, logger, logging.ERROR, "could not be marked as processing", error)
