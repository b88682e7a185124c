"""Scrapy's downloader, without its slots."""

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from gdelt_scraper.net.requests import TooEarlyError, turn_of
from gdelt_scraper.net.stopping import Interruptible, crawl_stopping


class VisitDownloader(Downloader):
    """The frontier applies DOWNLOAD_DELAY and CONCURRENT_REQUESTS, to visits alone.

    Scrapy's slots would also delay robots.txt and redirects, and go by host name where we go by site.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._work = Interruptible()
        crawler.signals.connect(self._work.stop, crawl_stopping)

    def needs_backout(self) -> bool:
        return False

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        self.active.add(request)
        return deferred_from_coro(self._fetch(request))

    async def _fetch(self, request: Request) -> Response | Request:
        try:
            return await self._work.run(self.middleware.download_async(self._send, request))
        finally:
            self.active.remove(request)

    async def _send(self, request: Request) -> Response:
        turn, spider = turn_of(request), self.crawler.spider
        if turn and turn.is_too_early:
            raise TooEarlyError
        self.signals.send_catch_log(signals.request_reached_downloader, request=request, spider=spider)
        try:
            response = await self.handlers.download_request_async(request)
            self.signals.send_catch_log(signals.response_downloaded, response=response, request=request, spider=spider)
            return response
        finally:
            self.signals.send_catch_log(signals.request_left_downloader, request=request, spider=spider)
