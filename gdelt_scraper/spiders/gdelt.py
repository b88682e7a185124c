"""The spider: it starts the run, makes a request of each visit, and gives one item for each URL."""

from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure as TwistedFailure

from gdelt_scraper import settings as defaults
from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.config.options import read_config, settings_for_record
from gdelt_scraper.errors import UserError
from gdelt_scraper.extensions import console, summary
from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.frontier.visits import Visit
from gdelt_scraper.items import Outcome
from gdelt_scraper.net.requests import new_request, turn_of
from gdelt_scraper.net.robots_txt import fetch_robots_txt
from gdelt_scraper.net.stopping import crawl_stopping
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.run.job import Job
from gdelt_scraper.run.loading import Loader
from gdelt_scraper.run.outage import proves_network
from gdelt_scraper.run.portal.questions import ask
from gdelt_scraper.run.run import Run, run_started
from gdelt_scraper.run.stop import Stop
from gdelt_scraper.store.kept.pages import folder_for
from gdelt_scraper.urls import with_scheme

# Middlewares that earlier releases had. A user's settings may still name them.
_RETIRED = tuple(
    f"gdelt_scraper.middlewares.{module}."
    for module in ("archive", "compression", "extraction", "failures", "pace", "paywall", "redirects", "retry")
)


class GdeltSpider(Spider):
    name = "gdelt"

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        self.arguments = arguments
        self._stop = Stop()
        self._run: Run | None = None

    @property
    def error(self) -> UserError | None:
        """What ended the crawl, if it was not its own end or a pause."""
        return self._stop.error

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """A user who names a pipeline with `-s` adds to ours, where Scrapy would replace them."""
        super().update_settings(settings)
        for name in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS"):
            merged = {**getattr(defaults, name), **settings.getdict(name)}
            merged = {path: order for path, order in merged.items() if not str(path).startswith(_RETIRED)}
            settings.set(name, merged, (settings.getpriority(name) or 0) + 1)

    async def start(self) -> AsyncIterator[Request | Outcome]:
        try:
            run = await self._open()
            console.say(self.settings, summary.plan(run, await run.backlog.load()))
            if run.ngrams:
                console.say(self.settings, await run.ngrams.plan_in_words())
            parts = {"judge": run.judge, "ledger": run.ledger, "tally": run.tally, "frontier": run.frontier}
            self.crawler.signals.send_catch_log(
                run_started, stop=run.stop, outage=run.outage, portal=run.portal, **parts
            )
            async for turn in run.turns(self._answers, partial(ask, self.crawler.engine, run.frontier)):
                if isinstance(turn, Outcome):
                    yield turn
                    continue
                step = run.dispatcher.advance(turn)
                if isinstance(step, Visit):
                    run.ledger.note_turn(step.url)
                for output in self._outputs(step, turn):
                    yield output
            async for outcome in run.rebuilt_articles():
                yield outcome
        except Exception as error:
            self._stop.fail(error)
        finally:
            self.crawler.signals.send_catch_log(crawl_stopping)
            if self._run:
                self._run.hurry()
        if self.error:
            raise CloseSpider("error")

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Request | Outcome]:
        if self._run and response.request and (turn := turn_of(response.request)):
            try:
                step = await self._run.dispatcher.after_response(response.request, response)
            except Exception as error:  # Scrapy would only log it, and the run would wait for this URL for ever
                self._stop.fail(error)
                return
            for output in self._outputs(step, turn):
                yield output

    def _failed(self, failure: TwistedFailure) -> Iterator[Request | Outcome]:
        request = failure.request  # type: ignore[attr-defined]
        if self._run and failure.value and (turn := turn_of(request)):
            try:
                yield from self._outputs(self._run.dispatcher.after_error(request, failure.value), turn)
            except Exception as error:
                self._stop.fail(error)

    def _outputs(self, step: Visit | Outcome | None, turn: Turn) -> list[Request | Outcome]:
        if not isinstance(step, Visit):
            return [step] if step else []
        try:
            return [new_request(step, turn, self.parse, self._failed)]
        except ValueError as error:
            assert self._run
            self._run.frontier.release(turn)
            return [turn.history.outcome(Failure(Reason.INVALID_URL, str(error)[:200]))]

    async def _open(self) -> Run:
        arguments, config = parse_arguments(self.arguments), read_config(self.settings)
        loader = Loader(arguments, self.settings, partial(console.say, self.settings))
        has_seeds = bool(arguments.csv or arguments.gkg)
        job = Job(arguments.db, folder_for(arguments.db, config.warc_dir), may_create=has_seeds)
        self._run = Run(arguments, config, loader, job, self._stop)
        await self._run.begin(settings_for_record(self.settings, config))
        return self._run

    async def _answers(self, url: str) -> bool:
        """Whether the URL's site can be reached."""
        result, _ = await fetch_robots_txt(self.crawler.engine, Visit(url, with_scheme(url)))
        return proves_network(result)

    async def closed(self, reason: str) -> None:
        if run := self._run:
            await run.end()
            if run.arguments.limit != 0 and (run.tally.done or not self.error):
                console.say(self.settings, summary.summary(run))
            elif run.loader.gaps:
                console.say(self.settings, summary.gaps(run))
            run.job.close(failed=bool(self.error))
        if self.error:
            console.complain(self.settings, self.error)
