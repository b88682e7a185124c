"""Tells the frontier what the database holds for this run, at the start and whenever the feed brings more."""

import logging

from gdelt_scraper.advice import program
from gdelt_scraper.config.arguments import Arguments
from gdelt_scraper.config.delays import ARCHIVE
from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.run.ledger import RunCounts
from gdelt_scraper.run.loading import Loader
from gdelt_scraper.store import queue
from gdelt_scraper.store.writer import Writer

logger = logging.getLogger(__name__)


class Backlog:
    def __init__(
        self, arguments: Arguments, loader: Loader, writer: Writer, frontier: Frontier, tally: RunCounts
    ) -> None:
        self.arguments, self.loader, self.writer, self.frontier, self.tally = arguments, loader, writer, frontier, tally
        self.queued_again = 0

    async def load(self) -> dict[str, int]:
        """Loads the seeds, and returns how many URLs each site has in this run."""
        await self.loader.load(self.writer)
        if self.arguments.retry:
            names, may_retry = self.arguments.retry, self.arguments.may_retry
            if Reason.EXCLUDED in names:
                logger.warning("retry= leaves excluded URLs out. Put one back with: %s exclude URL --undo", program())
            if Reason.NOT_SAMPLED in names:
                logger.warning("retry= keeps to the sample. Draw a larger one, or run: %s sample --undo", program())
            self.queued_again = await self.writer.write_alone(lambda db: queue.requeue(db, names, may_retry))
        return self._refill()

    async def follow(self) -> None:
        while True:
            if await self.loader.poll(self.writer):
                self._refill()

    def _refill(self) -> dict[str, int]:
        pending = self.frontier.queue
        if self.frontier.room:
            pending.draw(self.frontier.room)
        counts = pending.pending_by_site()
        if lost := pending.count_lost():
            counts[ARCHIVE] = lost
        if self.arguments.limit != 0:
            self.frontier.add_backlog(counts)
        self.tally.planned = self.frontier.taken + sum(counts.values())
        return counts
