"""A progress bar on a terminal, or in the Python that started the crawl; elsewhere, a log line now and then."""

import asyncio
import logging
import sys
from collections import deque
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from gdelt_scraper.advice import count_of, duration
from gdelt_scraper.clock import awake
from gdelt_scraper.extensions import relay
from gdelt_scraper.extensions.bar import Bar
from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.run.ledger import RunCounts
from gdelt_scraper.run.run import run_started
from gdelt_scraper.run.stop import Stop

logger = logging.getLogger(__name__)

_REDRAW_SECONDS = 0.25
_FORECAST_SECONDS = 3
_LOG_SECONDS = 30
_RECENT_SECONDS = 60


class Forecast:
    def __init__(self, tally: RunCounts, frontier: Frontier, now: float) -> None:
        self.tally, self.frontier = tally, frontier
        self._samples = deque([(now, tally.done)])

    def in_words(self, now: float) -> str:
        """The recent rate and the time left, with the site that decides it if one does."""
        rate = self._recent_rate(now)
        at_rate = (self.tally.total - self.tally.done) / rate if rate else 0
        site, site_seconds = self.frontier.slowest_site() or (None, 0)
        words = [f"{rate:.1f} URLs a second"]
        if seconds := max(at_rate, site_seconds):
            words.append(f"about {duration(seconds)} left")
        if site and site_seconds and site_seconds >= at_rate / 2:
            words.append(f"held up by {site.name} ({count_of(site.waiting, 'URL')})")
        return ", ".join(words)

    def _recent_rate(self, now: float) -> float:
        while len(self._samples) > 1 and self._samples[1][0] <= now - _RECENT_SECONDS:
            self._samples.popleft()
        then, done_then = self._samples[0]
        self._samples.append((now, self.tally.done))
        return (self.tally.done - done_then) / (now - then) if now > then else 0


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._is_relayed = crawler.settings.getbool(relay.PROGRESS)
        self._has_bar = (self._is_relayed or sys.stderr.isatty()) and not crawler.settings.getbool("GDELT_LOG_JSON")
        self._bar = Bar()
        crawler.signals.connect(self._start, run_started)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self, tally: RunCounts, frontier: Frontier, stop: Stop) -> None:
        forecast = Forecast(tally, frontier, awake().seconds())
        stop.supervise(self._draw(tally, forecast) if self._has_bar else self._log(tally, forecast))

    async def _draw(self, tally: RunCounts, forecast: Forecast) -> None:
        while True:
            outlook = forecast.in_words(awake().seconds())
            for _ in range(round(_FORECAST_SECONDS / _REDRAW_SECONDS)):
                self._show(tally.done, tally.total, f"{tally.articles:,} articles, {outlook}")
                await asyncio.sleep(_REDRAW_SECONDS)

    def _show(self, done: int, total: int, words: str) -> None:
        if self._is_relayed:
            relay.send(progress=[done, total, words])
        else:
            self._bar.draw(done, total, words)

    async def _log(self, tally: RunCounts, forecast: Forecast) -> None:
        while True:
            await asyncio.sleep(_LOG_SECONDS)
            counts = f"{tally.done:,} of {tally.total:,} URLs done, {tally.articles:,} articles"
            logger.info("%s, %s", counts, forecast.in_words(awake().seconds()))

    def _close(self) -> None:
        if self._is_relayed:
            relay.send(progress_ended=True)
        self._bar.close()
