"""Makes Scrapy's CLOSESPIDER_ settings pause a crawl as Ctrl-C does."""

import asyncio
import logging

from scrapy.crawler import Crawler
from scrapy.extensions.closespider import CloseSpider

from gdelt_scraper.net.stopping import crawl_stopping

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.05


class PromptClose(CloseSpider):
    """Scrapy's own waits for every download, and leaves the spider's `start` running. Stopping the crawler ends both.

    `_close_spider` is private to Scrapy, so tests/crawls/test_long_jobs.py fails if it changes.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._is_ending = False
        self._pausing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._note_ending, crawl_stopping)

    def _note_ending(self) -> None:
        self._is_ending = True

    def _close_spider(self, reason: str) -> None:
        self._pausing = self._pausing or asyncio.create_task(self._pause(reason))

    async def _pause(self, reason: str) -> None:
        # A very short limit can be up before the engine runs, and Scrapy would ignore the stop.
        while not (self.crawler.engine.running or self._is_ending):
            await asyncio.sleep(_POLL_SECONDS)
        if not self._is_ending:
            logger.info("Pausing, as the limit of %s is reached", reason.upper())
            await self.crawler.stop_async()
