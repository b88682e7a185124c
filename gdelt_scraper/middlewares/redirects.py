"""Follows redirects. One within the site is part of the visit; one to another site waits for that site's turn."""

import logging
from urllib.parse import urljoin

from scrapy import Request
from scrapy.http import Response
from w3lib.url import safe_url_string

from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.urls import locate
from gdelt_scraper.visits import log, refuse, request_for, ticket_of

logger = logging.getLogger(__name__)


class RedirectMiddleware(CrawlComponent):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        ticket = ticket_of(request)
        if not ticket or ticket.verdict or not 300 <= response.status < 400:
            return response
        return self.follow(ticket, request, response, response.headers.get("Location") or b"")

    def follow(self, ticket: Ticket, request: Request, response: Response, location: bytes) -> Request | Response:
        target = self._resolve(ticket, response.url, location)
        if not target:
            return refuse(ticket, Reason.INVALID_URL, f"redirects to {location[:200].decode('latin-1')}", response)
        if ticket.redirects >= self.settings.getint("REDIRECT_MAX_TIMES"):
            return refuse(ticket, Reason.REDIRECT_LOOP, f"still redirecting after {ticket.redirects} hops", response)
        log(logger, logging.DEBUG, ticket.url, f"redirected to {target}")
        ticket.target, ticket.redirects = target, ticket.redirects + 1
        if ticket.is_visit and ticket.turn != self.crawl.frontier.site_for(ticket).name:
            self.crawl.visit_again(ticket)
        return request_for(ticket, like=request)

    def _resolve(self, ticket: Ticket, current: str, location: bytes) -> str | None:
        try:
            reference = safe_url_string(location)
            target = urljoin(current, reference)
            if ticket.via is Via.ARCHIVE:
                target = wayback.redirect_inside(self.crawl.config.archive_url, current, reference)
        except ValueError:
            return None
        return target if target.startswith(("http://", "https://")) and locate(target) else None
