"""Shows each answer, robots.txt included, to the watch for a network's login page."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from gdelt_scraper.net.likeness import BAD_CERTIFICATE, Likeness, Roots, likeness_of, stays_on_site
from gdelt_scraper.net.requests import VisitError, visit_of
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.run.portal.watch import PortalWatch
from gdelt_scraper.run.run import run_started

_SENT_AT = "gdelt_sent_at"


class PortalMiddleware:
    def __init__(self, roots: Roots) -> None:
        self._roots = roots

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("GDELT_LOGIN_PAGE_CHECK"):
            raise NotConfigured
        middleware = cls(Roots.of(crawler.settings))
        crawler.signals.connect(middleware._open, run_started)
        return middleware

    def process_request(self, request: Request) -> None:
        request.meta[_SENT_AT] = time.monotonic()

    def process_response(self, request: Request, response: Response) -> Response:
        if not stays_on_site(response):
            self._note(request, likeness_of(response, self._roots))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, VisitError) and exception.reason is Reason.TLS_ERROR:
            self._note(request, BAD_CERTIFICATE)

    def _note(self, request: Request, likeness: Likeness | None) -> None:
        if (visit := visit_of(request)) and _SENT_AT in request.meta:
            self._portal.note(visit, likeness, request.meta[_SENT_AT])

    def _open(self, portal: PortalWatch) -> None:
        self._portal = portal
