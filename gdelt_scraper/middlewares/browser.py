"""Sends the visits that are renders to the browser, which it starts on first need."""

from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler

from gdelt_scraper.net.requests import RENDER, visit_of
from gdelt_scraper.outcomes import Via

if TYPE_CHECKING:
    from gdelt_scraper.browser.renderer import Renderer


class BrowserMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._renderer: Renderer | None = None
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        visit = visit_of(request)
        if visit and visit.via is Via.BROWSER:
            # A crawl that needs no browser never loads Playwright.
            from gdelt_scraper.browser.renderer import Renderer

            self._renderer = self._renderer or Renderer(self.crawler)
            request.meta[RENDER] = self._renderer.render

    async def _close(self) -> None:
        if self._renderer:
            await self._renderer.close()
