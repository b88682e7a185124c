"""Asks again, rendered, for a page that was short or failed."""

import logging
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from gdelt_scraper.errors import BrowserCrashError, NoBrowserError
from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Failure, Reason, Remedy, Via
from gdelt_scraper.visits import RENDER, log, ticket_of, visit_of

if TYPE_CHECKING:
    from gdelt_scraper.browser.renderer import Renderer

logger = logging.getLogger(__name__)

_MOST_CRASHES = 2
# These are often reached by a redirect that a browser would not have been given.
_FROM_THE_START = (Reason.BLOCKED, Reason.CONSENT_WALL, Reason.REDIRECT_LOOP)


class BrowserMiddleware(CrawlComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._renderer: Renderer | None = None
        self._is_missing = False
        crawler.signals.connect(self._close, signals.engine_stopped)

    def process_request(self, request: Request) -> None:
        ticket = ticket_of(request)
        if ticket and ticket.via is Via.BROWSER:
            if self._is_missing:
                raise NoBrowserError
            # A crawl that needs no browser never loads Playwright.
            from gdelt_scraper.browser.renderer import Renderer

            self._renderer = self._renderer or Renderer(self.crawler)
            request.meta[RENDER] = self._renderer.render

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = visit_of(request)
        if not ticket or not (failure := ticket.failure):
            return response
        if ticket.via is Via.BROWSER:
            self._settle(ticket, failure)
        elif ticket.via is Via.HTTP and failure.reason.allows(Remedy.BROWSER) and self._can_render(ticket):
            log(logger, logging.DEBUG, ticket.url, f"{failure.reason} ({failure.evidence}); will render it")
            ticket.via, ticket.site_said, ticket.redirects = Via.BROWSER, failure, 0
            if failure.reason in _FROM_THE_START:
                ticket.restart()
            self.crawl.visit_again(ticket)
        return response

    def _can_render(self, ticket: Ticket) -> bool:
        is_left = self.crawl.frontier.site_for(ticket).left_because
        return self.crawl.config.browser_enabled and not self._is_missing and not is_left

    def _settle(self, ticket: Ticket, failure: Failure) -> None:
        if isinstance(ticket.error, BrowserCrashError):
            ticket.crashes += 1
            if ticket.crashes < _MOST_CRASHES:
                self.crawl.visit_again(ticket)
        if isinstance(ticket.error, NoBrowserError):
            ticket.attempts -= 1
            self._go_on_without(ticket.error)
        log(logger, logging.DEBUG, ticket.url, f"in the browser: {failure.reason} ({failure.evidence})")
        if ticket.site_said and not failure.says_more_than(ticket.site_said):
            ticket.verdict = ticket.site_said

    def _go_on_without(self, error: NoBrowserError) -> None:
        if not self._is_missing:
            self._is_missing = True
            logger.warning(
                "No browser could be started, so the crawl goes on without one (%s). Run `playwright install "
                "chromium` or put Chromium on PATH, then crawl with -a retry=too_short,blocked,consent_wall.",
                error,
            )

    async def _close(self) -> None:
        if self._renderer:
            await self._renderer.close()
