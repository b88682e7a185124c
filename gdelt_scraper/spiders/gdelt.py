"""The spider: it starts the crawl, makes a request of each ticket, and gives one item for each URL."""

import logging
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure as TwistedFailure

from gdelt_scraper import settings as defaults
from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.config.options import read_config, settings_for_record
from gdelt_scraper.crawl import Crawl
from gdelt_scraper.errors import UserError
from gdelt_scraper.extensions import console, summary
from gdelt_scraper.frontier.ticket import Contact, Ticket
from gdelt_scraper.items import Outcome, Seed
from gdelt_scraper.middlewares.robots import robots_url
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.run.loading import Loader
from gdelt_scraper.store.job import Job
from gdelt_scraper.store.pages import folder_for
from gdelt_scraper.urls import with_scheme
from gdelt_scraper.visits import NoOutcome, log, new_request, ticket_of

logger = logging.getLogger(__name__)


class GdeltSpider(Spider):
    name = "gdelt"

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        self.arguments = arguments
        self.crawl: Crawl | None = None
        self.error: UserError | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """A user who names a pipeline with `-s` adds to ours, where Scrapy would replace them."""
        super().update_settings(settings)
        for name in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS"):
            merged = {**getattr(defaults, name), **settings.getdict(name)}
            settings.set(name, merged, (settings.getpriority(name) or 0) + 1)

    async def start(self) -> AsyncIterator[Request | Outcome]:
        try:
            crawl = await self._open()
            counts = await crawl.load()
            console.say(self.settings, summary.plan(crawl, counts))
            if counts and crawl.arguments.limit != 0:
                crawl.pool.warm_up(sum(counts.values()))
            async for ticket in crawl.tickets(self._answers):
                yield self._request(crawl, ticket)
        except UserError as error:
            self.error = error
        except Exception as error:
            logger.exception("The crawl failed")
            self.error = UserError(f"The crawl failed on a fault of its own: {error!r}. Please report it.")
        finally:
            if self.crawl:
                self.crawl.stop()
        if self.error or (self.crawl and self.crawl.error):
            raise CloseSpider("error")

    async def _open(self) -> Crawl:
        arguments, config = parse_arguments(self.arguments), read_config(self.settings)
        loader = Loader(arguments, self.settings)
        has_seeds = bool(arguments.csv or arguments.gkg)
        job = Job(arguments.db, folder_for(arguments.db, config.warc_dir), may_create=has_seeds)
        self.crawl = Crawl(arguments, config, loader, job)
        await job.begin(arguments.given, settings_for_record(self.settings, config), config.keep_pages)
        return self.crawl

    def _request(self, crawl: Crawl, ticket: Ticket) -> Request | Outcome:
        try:
            return new_request(ticket, self.parse, self._failed)
        except ValueError as error:
            ticket.verdict = Failure(Reason.INVALID_URL, str(error)[:200])
            return crawl.conclude(ticket)

    def parse(self, response: Response, **_: Any) -> Iterator[Outcome]:
        if self.crawl and response.request and (ticket := ticket_of(response.request)):
            yield self.crawl.conclude(ticket)

    def _failed(self, failure: TwistedFailure) -> Iterator[Outcome]:
        ticket = ticket_of(failure.request)  # type: ignore[attr-defined]
        if self.crawl and ticket and not isinstance(failure.value, NoOutcome):
            log(logger, logging.ERROR, ticket.url, "unexpected error", failure.value)
            ticket.verdict = Failure(Reason.INTERNAL_ERROR, repr(failure.value)[:500])
            yield self.crawl.conclude(ticket)

    async def _answers(self, url: str) -> bool:
        """Whether the URL's site can be reached. Asking for robots.txt is no visit."""
        errand = Ticket(Seed(url), robots_url(with_scheme(url)), is_visit=False)
        await self.crawler.engine.download_async(new_request(errand))
        return errand.contact is Contact.ANSWER

    async def closed(self, reason: str) -> None:
        if crawl := self.crawl:
            if self.error:
                crawl.abort(self.error)
            await crawl.close()
            self.error = crawl.error
            if crawl.arguments.limit != 0 and (crawl.tally or not self.error):
                console.say(self.settings, summary.summary(crawl))
            elif crawl.loader.gaps:
                console.say(self.settings, summary.gaps(crawl))
            crawl.job.close(failed=bool(self.error))
        if self.error:
            console.complain(self.settings, self.error)
