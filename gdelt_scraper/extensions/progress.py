"""A progress bar on a terminal; elsewhere, a log line now and then."""

import asyncio
import logging
import sys
import time
from typing import NoReturn

from scrapy import signals
from scrapy.crawler import Crawler
from tqdm import tqdm

from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Via

logger = logging.getLogger(__name__)

_REDRAW_SECONDS = 0.25
_LOG_SECONDS = 30


class Progress(CrawlComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._task: asyncio.Task[None] | None = None
        self._bar: tqdm[NoReturn] | None = None
        crawler.signals.connect(self._start, signals.request_scheduled)
        crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        self.crawler.signals.disconnect(self._start, signals.request_scheduled)
        if getattr(self.crawler.spider, "crawl", None):
            has_terminal = sys.stderr.isatty() and not self.settings.getbool("GDELT_LOG_JSON")
            self._task = asyncio.create_task(self._draw() if has_terminal else self._log())

    def _counts(self) -> tuple[int, int, int]:
        tally = self.crawl.tally
        return tally.total(), max(self.crawl.planned, tally.total()), sum(tally[via] for via in Via)

    async def _draw(self) -> None:
        self._bar = bar = tqdm(total=self.crawl.planned, unit="URL", smoothing=0.02, dynamic_ncols=True, leave=False)
        while True:
            done, bar.total, stored = self._counts()
            bar.set_postfix_str(f"{stored:,} articles", refresh=False)
            bar.update(done - bar.n)
            bar.refresh()
            await asyncio.sleep(_REDRAW_SECONDS)

    async def _log(self) -> None:
        started = time.monotonic()
        while True:
            await asyncio.sleep(_LOG_SECONDS)
            done, total, stored = self._counts()
            rate = done / (time.monotonic() - started)
            logger.info(
                "%s of %s URLs done, %s articles, %.1f URLs a second", *map("{:,}".format, (done, total, stored)), rate
            )

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
        if self._bar is not None:
            self._bar.close()
