"""Gets each page its verdict from the worker processes, and keeps the page."""

import asyncio
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from gdelt_scraper.errors import UnusableStoreError
from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.items import Page, Refresh
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.middlewares.redirects import RedirectMiddleware
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.visits import header, visit_of


class ExtractionMiddleware(CrawlComponent):
    async def process_response(self, request: Request, response: Response) -> Request | Response:
        ticket = visit_of(request)
        if not ticket or ticket.verdict or not (page := _page_in(response, ticket)):
            return response
        self.crawl.frontier.end_turn(ticket)
        verdict = await self.crawl.extract(page)
        if isinstance(verdict, Refresh):
            return RedirectMiddleware(self.crawler).follow(ticket, request, response, verdict.url.encode())
        ticket.verdict = verdict
        if not (isinstance(verdict, Failure) and verdict.reason is Reason.NOT_HTML):
            await self._keep(page, ticket)
        return response

    async def _keep(self, page: Page, ticket: Ticket) -> None:
        if keeper := self.crawl.job.keeper:
            try:
                ticket.kept.append(await asyncio.to_thread(keeper.keep, page))
            except OSError as error:
                mend = "Free some space, or set GDELT_WARC_DIR or GDELT_KEEP_PAGES=false, then run the command again"
                self.crawl.abort(UnusableStoreError(f"Cannot keep pages in {keeper.folder}: {error}. {mend}."))
                self.crawl.leave(ticket)


def _page_in(response: Response, ticket: Ticket) -> Page | None:
    """None for an answer of the archive that is no capture."""
    final_url, content_type = response.url, header(response, "Content-Type")
    page = Page(ticket.url, final_url, response.body, content_type, ticket.via, http_status=response.status)
    if ticket.via is not Via.ARCHIVE:
        return page
    capture, time = wayback.split_capture(response.url), header(response, wayback.CAPTURE_HEADER)
    if not capture or not time:
        return None
    return replace(page, final_url=capture[1], captured_at=wayback.captured_at(time, capture[0]))
