"""One run of the crawl: the parts that the spider, the middlewares and the pipelines share."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn, TypeVar

from gdelt_scraper.config.arguments import Arguments
from gdelt_scraper.config.options import Config
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.pool import ExtractionPool
from gdelt_scraper.frontier.frontier import ARCHIVE, Capacity, Frontier
from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.items import Article, Outcome, Page, Refresh, Verdict
from gdelt_scraper.outcomes import Remedy, Via
from gdelt_scraper.run.loading import Loader
from gdelt_scraper.run.outage import MOST_WITNESSES, OutageWatch
from gdelt_scraper.store import articles, queue, reading, runs
from gdelt_scraper.store.job import Job
from gdelt_scraper.visits import NoOutcome

T = TypeVar("T")
Probe = Callable[[str], Awaitable[bool]]

BROWSER_PAGES = 4
_PAGES_WAITING_PER_WORKER = 16
_GRACE_SECONDS = 1.5
_MOST_PROBES = 50


class Crawl:
    def __init__(self, arguments: Arguments, config: Config, loader: Loader, job: Job) -> None:
        self.arguments, self.config, self.loader, self.job = arguments, config, loader, job
        shard = arguments.wanted.shard
        self.queue = queue.Queue(job.reader, shard.holds if shard else None, with_lost=arguments.archive)
        capacity = Capacity(config.concurrency, BROWSER_PAGES, arguments.limit)
        self.frontier = Frontier(self.queue, config.delays, capacity, runs.seconds_since_last_visit(job.reader))
        self.pool = ExtractionPool(config.extraction)
        self.outage = OutageWatch(self.queue.answered_sites(MOST_WITNESSES))
        self.tally: Counter[str] = Counter()
        self.planned = 0
        self.last_older_id = reading.last_article_id(job.reader)
        self.error: UserError | None = None
        self.is_finished = False

        self._changed = asyncio.Event()
        self.frontier.on_change = self.wake
        self._follower: asyncio.Task[None] | None = None
        self._interruptible: set[asyncio.Future[Any]] = set()
        self._is_stopping = False
        self._is_absolved = False

    def wake(self) -> None:
        self._changed.set()

    async def load(self) -> dict[str, int]:
        """Loads the seeds, and returns how many URLs each site has in this run."""
        await self.loader.load(self.job.writer)
        if self.arguments.retry:
            names, in_shard = self.arguments.retry, self.arguments.in_shard
            await self.job.writer.write_alone(lambda db: queue.requeue(db, names, in_shard))
        return self._refill()

    def _refill(self) -> dict[str, int]:
        if self.frontier.room:
            self.queue.draw(self.frontier.room)
        counts = self.queue.pending_by_site()
        if lost := self.queue.count_lost():
            counts[ARCHIVE] = lost
        if self.arguments.limit != 0:
            self.frontier.add_backlog(counts)
        self.planned = self.frontier.taken + sum(counts.values())
        return counts

    async def tickets(self, probe: Probe) -> AsyncIterator[Ticket]:
        """Each ticket when its site is due, until no work is left."""
        if self.loader.follows and self.arguments.limit != 0:
            self._follower = asyncio.create_task(self._follow())
        while not self.error:
            self._changed.clear()
            is_last_chance = self.outage.is_suspected and self.frontier.is_finished and not self._follower
            if is_last_chance or (self.outage.needs_check and not self.frontier.visits):
                await self._check_network(probe)
            elif self._has_room() and (ticket := self.frontier.take()):
                self.job.note_turn(ticket.url).add_done_callback(self._check_write)
                yield ticket
            elif self.frontier.is_finished and (not self._follower or self.frontier.room == 0):
                self.is_finished = True
                return
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(self.frontier.seconds_to_next() if self._has_room() else 1, 1)):
                        await self._changed.wait()

    def _has_room(self) -> bool:
        is_swamped = self.pool.waiting >= self.pool.size * _PAGES_WAITING_PER_WORKER
        return not is_swamped and not self.outage.needs_check

    async def _follow(self) -> None:
        try:
            while True:
                if await self.loader.poll(self.job.writer):
                    self._refill()
                    self.wake()
        except UserError as error:
            self.abort(error)

    async def _check_network(self, probe: Probe) -> None:
        """Asks only the crawl's own sites: those that answered before or, if none ever has, a sample of the rest."""
        urls = [*reversed(self.outage.witnesses.values())] or self.queue.untried_urls(_MOST_PROBES)
        urls += [self.config.archive_url] if self.arguments.archive else []
        if urls and (await probe(urls[0]) or any(await asyncio.gather(*map(probe, urls[1:])))):
            self.outage.note_passed_check()
        else:
            problem = f"The network seems to be down: {len(self.outage.sites)} sites in a row could not be reached"
            self.abort(UserError(f"{problem}. Check the connection, then run the same command again."), absolve=True)

    def _check_write(self, write: "asyncio.Future[None]") -> None:
        if isinstance(error := write.exception(), UserError):
            self.abort(error)

    def visit_again(self, ticket: Ticket) -> NoReturn:
        """Ends this request. The URL comes round again when its site is due."""
        self.frontier.put_back(ticket)
        raise NoOutcome

    def leave(self, ticket: Ticket) -> NoReturn:
        """Ends this request, and leaves the URL as it is for a later run."""
        self.frontier.release(ticket)
        self.frontier.close(ticket.url, pass_over=True)
        raise NoOutcome

    async def extract(self, page: Page) -> Verdict | Refresh:
        try:
            return await self.unless_stopping(asyncio.wrap_future(self.pool.submit(page)))
        finally:
            self.wake()

    def conclude(self, ticket: Ticket) -> Outcome:
        """The site's turn ends now, but the URL stays open until its outcome is stored."""
        self.frontier.release(ticket)
        return ticket.outcome()

    async def store(self, outcome: Outcome) -> Verdict:
        record = partial(articles.record, outcome=outcome, run_id=self.job.run.run_id)
        verdict = await self.job.writer.write(record)
        outcome.is_stored = True
        self.frontier.close(outcome.url)
        if isinstance(verdict, Article):
            self.tally[verdict.fetched_via] += 1
        elif not outcome.archive_lacks_it:
            self.tally[verdict.reason] += 1
            if self.arguments.archive and verdict.reason.allows(Remedy.ARCHIVE):
                self.planned += 1
                self.frontier.add_backlog({ARCHIVE: 1})
        else:
            self.tally[f"not in {Via.ARCHIVE}"] += 1
        return verdict

    async def unless_stopping(self, work: Awaitable[T]) -> T:
        """Slow work goes through here, so that Ctrl-C need not wait for it."""
        future = asyncio.ensure_future(work)
        self._interruptible.add(future)
        if self._is_stopping:
            future.get_loop().call_later(_GRACE_SECONDS / 3, future.cancel)
        try:
            return await future
        except asyncio.CancelledError:
            raise NoOutcome from None
        finally:
            self._interruptible.discard(future)

    def abort(self, error: UserError, *, absolve: bool = False) -> None:
        """Ends the crawl. With `absolve`, the URLs that lately reached nobody are not blamed."""
        self.error = self.error or error
        self._is_absolved |= absolve
        self.wake()

    def stop(self) -> None:
        self._is_stopping = True
        self.loader.stop()
        self.job.writer.hurry()
        if self._follower:
            self._follower.cancel()
        for future in self._interruptible:
            future.get_loop().call_later(_GRACE_SECONDS, future.cancel)

    async def close(self) -> None:
        self.stop()
        self.pool.close()
        ending = runs.Ending.ERROR if self.error else runs.Ending.FINISHED if self.is_finished else runs.Ending.PAUSED
        try:
            await self.job.end(ending, absolved=self.outage.urls if self._is_absolved else ())
        except UserError as error:
            self.abort(error)
