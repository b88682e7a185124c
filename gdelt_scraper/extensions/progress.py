"""A progress bar on a terminal; elsewhere, a log line now and then."""

import asyncio
import logging
import sys
import time
from typing import NoReturn, Self

from scrapy import signals
from scrapy.crawler import Crawler
from tqdm import tqdm

from gdelt_scraper.run.ledger import Tally
from gdelt_scraper.run.run import run_started
from gdelt_scraper.run.stop import Stop

logger = logging.getLogger(__name__)

_REDRAW_SECONDS = 0.25
_LOG_SECONDS = 30


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._has_terminal = sys.stderr.isatty() and not crawler.settings.getbool("GDELT_LOG_JSON")
        self._bar: tqdm[NoReturn] | None = None
        crawler.signals.connect(self._start, run_started)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self, tally: Tally, stop: Stop) -> None:
        stop.supervise(self._draw(tally) if self._has_terminal else self._log(tally))

    async def _draw(self, tally: Tally) -> None:
        self._bar = bar = tqdm(total=tally.planned, unit="URL", smoothing=0.02, dynamic_ncols=True, leave=False)
        while True:
            bar.total = tally.total
            bar.set_postfix_str(f"{tally.articles:,} articles", refresh=False)
            bar.update(tally.done - bar.n)
            bar.refresh()
            await asyncio.sleep(_REDRAW_SECONDS)

    async def _log(self, tally: Tally) -> None:
        started = time.monotonic()
        while True:
            await asyncio.sleep(_LOG_SECONDS)
            rate = tally.done / (time.monotonic() - started)
            counts = f"{tally.done:,} of {tally.total:,} URLs done, {tally.articles:,} articles"
            logger.info("%s, %.1f URLs a second", counts, rate)

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
