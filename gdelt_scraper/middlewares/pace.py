"""Ends a site's turn, and slows down when the site asks."""

import logging
import time
from email.utils import parsedate_to_datetime

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from gdelt_scraper.frontier.site import Site
from gdelt_scraper.frontier.ticket import Contact, Ticket
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Via
from gdelt_scraper.visits import header, log, ticket_of, visit_of

logger = logging.getLogger(__name__)


def retry_after(response: Response) -> float | None:
    value = header(response, "Retry-After").strip()
    try:
        if value.replace(".", "", 1).isdigit():
            return float(value)
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


class PaceMiddleware(CrawlComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._on_answer, signals.headers_received)

    def process_request(self, request: Request) -> None:
        ticket = visit_of(request)
        if ticket and ticket.turn and not ticket.has_started:
            frontier = self.crawl.frontier
            site = frontier.site(ticket.turn)
            # Since the turn began, robots.txt may have named a longer delay.
            if site.left_because or site.due_at > frontier.clock():
                self.crawl.visit_again(ticket)
            log(logger, logging.DEBUG, ticket.url, f"visit by {ticket.via}")

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = visit_of(request)
        if not ticket:
            return response
        frontier = self.crawl.frontier
        site = frontier.site_for(ticket)
        ticket.attempts += ticket.contact is not Contact.DEAD_PROXY
        if ticket.contact in (Contact.NO_SUCH_NAME, Contact.SILENCE, Contact.GATEWAY_ERROR):
            self.crawl.outage.note_silence(site.name, ticket.url)
        elif ticket.contact is Contact.ANSWER:
            self.crawl.outage.note_answer(site.name, request.url)
        if ticket.contact not in (Contact.NOT_SENT, Contact.DEAD_PROXY):
            frontier.note_start(ticket)
            is_gone = ticket.contact is Contact.NO_SUCH_NAME and site.name not in self.crawl.outage.witnesses
            site.unresolved = site.unresolved + 1 if is_gone else 0
        if ticket.via is not Via.ARCHIVE:
            self._heed(site, ticket, response)
            frontier.end_turn(ticket)
        return response

    def _heed(self, site: Site, ticket: Ticket, response: Response) -> None:
        is_refusal, seconds = response.status == 429, retry_after(response)
        if is_refusal or (seconds is not None and response.status >= 400):
            site.slow_down(self.crawl.frontier.clock(), seconds, is_refusal)
        if ticket.contact is Contact.ANSWER and not is_refusal:
            site.refusals = 0

    def _on_answer(self, request: Request) -> None:
        if ticket := ticket_of(request):
            self.crawl.frontier.note_start(ticket)
