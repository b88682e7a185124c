"""Tries again after a failure that may pass. Each retry waits for its site's turn."""

import logging

from scrapy import Request
from scrapy.http import Response

from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Remedy, Via
from gdelt_scraper.visits import log, visit_of

logger = logging.getLogger(__name__)


class RetryMiddleware(CrawlComponent):
    def process_response(self, request: Request, response: Response) -> Response:
        ticket = visit_of(request)
        if not ticket or ticket.via is not Via.HTTP or not (failure := ticket.failure):
            return response
        may_retry = failure.reason.allows(Remedy.RETRY) and ticket.retries < self.crawl.config.retries
        if may_retry and not self.crawl.frontier.site_for(ticket).left_because:
            ticket.retries += 1
            log(logger, logging.DEBUG, ticket.url, f"{failure.reason} ({failure.evidence}); will try again")
            self.crawl.visit_again(ticket)
        return response
