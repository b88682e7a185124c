"""Builds the parts of one run, and takes them down again."""

from collections.abc import AsyncIterator

from gdelt_scraper.clock import awake
from gdelt_scraper.config.arguments import Arguments
from gdelt_scraper.config.options import Config
from gdelt_scraper.errors import NoNetworkError, TooLittleMemoryError, UserError
from gdelt_scraper.extraction.pool import ExtractionPool
from gdelt_scraper.frontier.frontier import Capacity, Frontier
from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.ingest import last_reading
from gdelt_scraper.items import Outcome
from gdelt_scraper.run import loop
from gdelt_scraper.run.backlog import Backlog
from gdelt_scraper.run.dispatcher import Dispatcher
from gdelt_scraper.run.job import Job
from gdelt_scraper.run.judge import Judge
from gdelt_scraper.run.ledger import Ledger, RunCounts
from gdelt_scraper.run.loading import Loader
from gdelt_scraper.run.name_waits import NameWaits
from gdelt_scraper.run.open_files import visits_allowed
from gdelt_scraper.run.outage import MOST_WITNESSES, OutageWatch, Probe
from gdelt_scraper.run.portal.questions import Ask
from gdelt_scraper.run.portal.watch import PortalWatch
from gdelt_scraper.run.stop import Stop
from gdelt_scraper.store import reading, runs
from gdelt_scraper.store.lost import LostUrls
from gdelt_scraper.store.queue import Queue

# A Scrapy signal, sent before the first visit. A component's handler names the parts that it needs as its arguments.
run_started = object()

_MOST_PROBES = 50


class Run:
    def __init__(self, arguments: Arguments, config: Config, loader: Loader, job: Job, stop: Stop) -> None:
        self.arguments, self.config, self.loader, self.job, self.stop = arguments, config, loader, job, stop
        self.last_older_id = reading.last_article_id(job.reader)
        self.tally = RunCounts()
        self.reading_warning: list[str] = []

        shard = arguments.wanted.shard
        for_archive = LostUrls(arguments.archive, config.policy.paywalled)
        self._queue = Queue(job.reader, shard.holds if shard else None, for_archive)
        capacity = Capacity(visits_allowed(config.concurrency), limit=arguments.limit, timeout=config.timeout)
        since_last_visit = runs.seconds_since_last_visit(job.reader)
        self.frontier = Frontier(self._queue, config.delays, capacity, since_last_visit, stop.wake)
        self.backlog = Backlog(arguments, loader, job.writer, self.frontier, self.tally)
        self.judge = Judge(ExtractionPool(config.extraction), stop.wake)
        self.outage = OutageWatch(self._queue.answered_sites(MOST_WITNESSES), self._urls_to_probe, awake())
        self.portal = PortalWatch(self.frontier, self._queue.untried_urls)
        self.name_waits = NameWaits(self.frontier, self._queue.was_left_for_its_name)
        self.dispatcher = Dispatcher(
            self.frontier, self.judge, self.outage, self.portal, self.name_waits, stop, config.policy
        )
        self.ledger = Ledger(job, self.frontier, self.tally, stop, for_archive=for_archive)
        self.ngrams = None
        if arguments.ngrams:
            from gdelt_scraper.run.ngrams import NgramsStep  # its libraries would slow every start

            self.ngrams = NgramsStep(arguments, config, loader, job, stop)

    async def begin(self, settings_for_record: dict[str, object]) -> None:
        self.reading_warning = last_reading.warning(self.job.reader, settings_for_record)
        await self.job.begin(self.arguments.given, settings_for_record, self.config.keep_pages)
        self.judge.keeper = self.job.keeper

    def turns(self, probe: Probe, ask: Ask) -> AsyncIterator[Turn | Outcome]:
        follows_feed = self.loader.follows and self.arguments.limit != 0
        if follows_feed:
            self.stop.supervise(self.backlog.follow())
        if self.arguments.limit != 0:
            self.judge.warm_up(self.tally.planned)
        self.portal.earlier_urls = list(self.outage.witnesses.values())
        self.name_waits.may_leave = not follows_feed and not self.outage.is_strict
        return loop.turns(self.dispatcher, probe, ask, follows_feed=follows_feed)

    async def rebuilt_articles(self) -> AsyncIterator[Outcome]:
        """Comes after the last turn, so that the sites and the archive are asked first."""
        if self.ngrams and self.stop.is_finished and self.arguments.limit != 0:
            self.stop.is_finished = False
            async for outcome in self.ngrams.articles():
                yield outcome
            self.stop.is_finished = True

    def hurry(self) -> None:
        """No more turns are taken, and what is under way gets only a moment to end."""
        self.loader.stop()
        self.job.writer.hurry()
        self.stop.cancel_tasks()
        self.judge.work.stop()

    async def end(self) -> None:
        self.hurry()
        self.judge.pool.close()
        is_in_doubt = self.outage.is_strict or isinstance(self.stop.error, NoNetworkError)
        wrongly_failed = [*self.outage.urls] if is_in_doubt else []
        if isinstance(self.stop.error, TooLittleMemoryError):
            wrongly_failed += self.judge.starved_urls
        try:
            await self.job.end(self.stop.ending, wrongly_failed, self.name_waits.left_urls)
        except UserError as error:
            self.stop.fail(error)

    def _urls_to_probe(self, has_witnesses: bool) -> list[str]:
        untried = [] if has_witnesses else self._queue.untried_urls(_MOST_PROBES)
        return [*untried, self.config.policy.archive_url] if self.arguments.archive else untried
