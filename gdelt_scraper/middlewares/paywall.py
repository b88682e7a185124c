"""Names a known paywalled site's last refusal for what it is."""

from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.urls import is_within, locate
from gdelt_scraper.visits import visit_of

_PAYMENT_REQUIRED = 402


class PaywallMiddleware(CrawlComponent):
    """It sees a response only when the proxies and the browser are used up."""

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = visit_of(request)
        if not ticket or ticket.via is Via.ARCHIVE or not (failure := ticket.failure):
            return response
        is_refusal = failure.reason in (Reason.BLOCKED, Reason.TOO_SHORT) or failure.http_status == _PAYMENT_REQUIRED
        if is_refusal and (self._is_paywalled(ticket.url) or self._is_paywalled(ticket.target)):
            evidence = f"a known paywalled site still refused: {failure.evidence}"
            ticket.verdict = replace(failure, reason=Reason.PAYWALL, evidence=evidence)
        return response

    def _is_paywalled(self, url: str) -> bool:
        host, site = locate(url) or ("", "")
        return site in self.crawl.config.paywalled or is_within(host, self.crawl.config.paywalled)
