"""Makes Scrapy close promptly: at a CLOSESPIDER_ limit as at Ctrl-C, and after the last item."""

import asyncio
import logging
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.closespider import CloseSpider

from gdelt_scraper.net.stopping import crawl_stopping

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.05
_LAST_ITEM_POLL_SECONDS = 0.25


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


class CloseAfterLastItem:
    """Scrapy waits for the items in its pipelines, but never notices the end of one that came from `start`.

    Outcomes that were held back and rebuilt texts come that way, so a pause during one would hang for ever.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(self._check, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _check(self) -> None:
        slot = self._crawler.engine.scraper.slot
        if not slot or not slot.closing or not slot.is_idle():
            asyncio.get_running_loop().call_later(_LAST_ITEM_POLL_SECONDS, self._check)
        elif not slot.closing.called and self._crawler.spider:
            slot.closing.callback(self._crawler.spider)
