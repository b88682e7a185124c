"""Asks the Wayback Machine for URLs that are gone.

The frontier takes these from the database once their failure is stored, so the archive never holds up the live crawl.
"""

import logging
from typing import NoReturn

from scrapy import Request
from scrapy.http import Response

from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.middlewares.pace import retry_after
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.urls import with_scheme, without_login
from gdelt_scraper.visits import log, request_for, visit_of

logger = logging.getLogger(__name__)

_SECONDS_AFTER_429 = 60
# 80% of the 30 index queries a minute that the archive allows.
_SECONDS_AFTER_INDEX = 2.5
_MOST_OTHER_CAPTURES = 2
# Only a capture can have led to these, though the download ended before its headers could tell us.
_CAPTURE_AT_FAULT = (Reason.TOO_LARGE, Reason.REDIRECT_LOOP, Reason.INVALID_URL)


def _original(ticket: Ticket) -> str:
    return without_login(with_scheme(ticket.url)).partition("#")[0]


class ArchiveMiddleware(CrawlComponent):
    def process_request(self, request: Request) -> Request | None:
        ticket = visit_of(request)
        if not ticket or ticket.via is not Via.ARCHIVE or ticket.wanted_stamp:
            return None
        ticket.wanted_stamp = wayback.stamp_for(ticket.seed.publish_date)
        ticket.target = wayback.capture_url(self.crawl.config.archive_url, ticket.wanted_stamp, _original(ticket))
        return request_for(ticket, like=request)

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = visit_of(request)
        if not ticket or ticket.via is not Via.ARCHIVE:
            return response
        failure = ticket.failure
        is_capture = wayback.CAPTURE_HEADER in response.headers or (failure and failure.reason in _CAPTURE_AT_FAULT)
        if wayback.is_index(self.crawl.config.archive_url, ticket.target) and response.status != 404:
            self._read_index(ticket, response)
        elif not is_capture and response.status != 404:
            self._back_off(ticket, response)
        self.crawl.frontier.site_for(ticket).refusals = 0
        if ticket.verdict and not failure:
            return response
        if is_capture and (capture := wayback.split_capture(response.url)):
            ticket.tried_captures += (capture[0],)
        if ticket.tried_captures:
            self._try_another_capture(ticket, may_ask_index=bool(is_capture))
        log(logger, logging.DEBUG, ticket.url, "the archive has no article for it")
        ticket.verdict = ticket.site_said
        return response

    def _read_index(self, ticket: Ticket, response: Response) -> None:
        frontier = self.crawl.frontier
        frontier.site_for(ticket).slow_down(frontier.clock(), _SECONDS_AFTER_INDEX, is_refusal=False)
        if ticket.failure:
            self._back_off(ticket, response)
        try:
            captures = wayback.captures_by_nearness(response.body, ticket.wanted_stamp)
        except ValueError:
            self._back_off(ticket, response)
        ticket.near_captures = [c for c in captures if c[0] not in ticket.tried_captures][:_MOST_OTHER_CAPTURES]

    def _try_another_capture(self, ticket: Ticket, may_ask_index: bool) -> None:
        archive = self.crawl.config.archive_url
        if ticket.near_captures:
            ticket.target = wayback.capture_url(archive, *ticket.near_captures.pop(0))
        elif ticket.near_captures is None and may_ask_index:
            ticket.target, ticket.near_captures = wayback.index_url(archive, _original(ticket)), []
        else:
            return
        ticket.redirects = 0
        self.crawl.visit_again(ticket)

    def _back_off(self, ticket: Ticket, response: Response) -> NoReturn:
        """The archive's own trouble is not remembered, so a later run asks again."""
        frontier, seconds = self.crawl.frontier, retry_after(response)
        if seconds is None and response.status == 429:
            seconds = _SECONDS_AFTER_429
        frontier.site_for(ticket).slow_down(frontier.clock(), seconds, is_refusal=True)
        trouble = ticket.failure.evidence if ticket.failure else "an answer that is no capture"
        log(logger, logging.DEBUG, ticket.url, f"the archive is in trouble: {trouble}")
        ticket.retries += 1
        if ticket.retries > self.crawl.config.retries:
            self.crawl.leave(ticket)
        self.crawl.visit_again(ticket)
