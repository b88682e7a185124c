"""Gives every failure at the level of HTTP its reason."""

import logging
import re

from scrapy import Request, exceptions, signals
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from twisted.internet import error as twisted

from gdelt_scraper.errors import BrowserCrashError, NoBrowserError
from gdelt_scraper.extraction.page.sniff import is_binary, may_be_html
from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.ticket import Contact, Ticket
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.visits import NoOutcome, header, log, refuse, ticket_of

logger = logging.getLogger(__name__)

_BY_STATUS = {
    **dict.fromkeys((404, 410), Reason.NOT_FOUND),
    **dict.fromkeys((401, 403, 451), Reason.BLOCKED),
    429: Reason.RATE_LIMITED,
}
_THROUGH_A_PROXY = {407: Contact.DEAD_PROXY, **dict.fromkeys((502, 503, 504), Contact.GATEWAY_ERROR)}
_SNIFFED = "gdelt_sniffed"

# The first row that fits counts. Chromium and OpenSSL name their errors only in the message.
_BY_MESSAGE = [
    (r"ERR_PROXY_|ERR_INVALID_AUTH|ERR_TOO_MANY_RETRIES|'status': 407", Reason.DEAD_HOST, Contact.DEAD_PROXY),
    (r"'status': 403", Reason.BLOCKED, Contact.ANSWER),
    (r"'status': 5\d\d|ERR_TUNNEL_", Reason.DEAD_HOST, Contact.GATEWAY_ERROR),
    (r"^invalid hostname", Reason.INVALID_URL, Contact.NOT_SENT),
    (r"ERR_NAME_", Reason.DEAD_HOST, Contact.NO_SUCH_NAME),
    (r"ERR_(CONNECTION_REFUSED|ADDRESS_|INTERNET_)", Reason.DEAD_HOST, Contact.SILENCE),
    (r"ERR_(CERT|SSL)_|OpenSSL\.|service_identity|VerificationError", Reason.TLS_ERROR, Contact.ANSWER),
    (r"ERR_TOO_MANY_REDIRECTS", Reason.REDIRECT_LOOP, Contact.ANSWER),
    (r"ERR_\w*TIMED_OUT|Timeout \d+ms", Reason.TIMEOUT, Contact.SILENCE),
    (r"net::ERR_|Download is starting", Reason.HTTP_ERROR, Contact.SILENCE),
]
_BY_TYPE: list[tuple[tuple[type[BaseException], ...], Reason, Contact]] = [
    ((exceptions.CannotResolveHostError, twisted.DNSLookupError), Reason.DEAD_HOST, Contact.NO_SUCH_NAME),
    ((exceptions.DownloadTimeoutError, twisted.TimeoutError, TimeoutError), Reason.TIMEOUT, Contact.SILENCE),
    ((exceptions.DownloadConnectionRefusedError, twisted.ConnectError, TunnelError), Reason.DEAD_HOST, Contact.SILENCE),
    ((exceptions.DownloadCancelledError,), Reason.TOO_LARGE, Contact.ANSWER),
    ((exceptions.ResponseDataLossError,), Reason.HTTP_ERROR, Contact.ANSWER),
    ((exceptions.DownloadFailedError, twisted.ConnectionClosed, OSError), Reason.HTTP_ERROR, Contact.SILENCE),
    ((NoBrowserError,), Reason.INTERNAL_ERROR, Contact.NOT_SENT),
    ((BrowserCrashError,), Reason.INTERNAL_ERROR, Contact.SILENCE),
]


def _classify(error: Exception) -> tuple[Reason, Contact] | None:
    message = re.sub(r"https?://\S+", "", str(error))
    by_message = ((reason, contact) for pattern, reason, contact in _BY_MESSAGE if re.search(pattern, message))
    by_type = ((reason, contact) for types, reason, contact in _BY_TYPE if isinstance(error, types))
    return next(by_message, None) or next(by_type, None)


def _never_reached_proxy(ticket: Ticket, request: Request, error: Exception) -> bool:
    """A tunnel counts as connected only once the site is, so there a timeout proves nothing."""
    if not ticket.proxy or ticket.via is Via.BROWSER or ticket.is_connected or isinstance(error, TunnelError):
        return False
    return request.url.startswith("http:") or not isinstance(error, exceptions.DownloadTimeoutError)


class FailureMiddleware(CrawlComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._stop_at_headers, signals.headers_received)
        crawler.signals.connect(self._stop_at_binary, signals.bytes_received)

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        ticket = ticket_of(request)
        if not ticket or isinstance(exception, NoOutcome):
            return None
        kind = _classify(exception)
        if not kind:
            log(logger, logging.ERROR, ticket.url, "unexpected error in the download", exception)
        reason, contact = kind or (Reason.INTERNAL_ERROR, Contact.SILENCE)
        if kind and contact is not Contact.NOT_SENT and _never_reached_proxy(ticket, request, exception):
            contact = Contact.DEAD_PROXY
        if ticket.contact is not Contact.ANSWER or contact is Contact.DEAD_PROXY:
            ticket.contact = contact
        ticket.error = exception.with_traceback(None) if reason is Reason.INTERNAL_ERROR else None
        return refuse(ticket, reason, _describe(exception))

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = ticket_of(request)
        if not ticket or ticket.verdict:
            return response
        status, content_type = response.status, header(response, "Content-Type")
        ticket.contact = _THROUGH_A_PROXY.get(status, Contact.ANSWER) if ticket.proxy else Contact.ANSWER
        if header(response, "cf-mitigated") == "challenge":
            return refuse(ticket, Reason.BLOCKED, f"HTTP {status}, with a robot check", response)
        if status not in (200, 202, 203) and not (300 <= status < 400 and "Location" in response.headers):
            return refuse(ticket, _BY_STATUS.get(status, Reason.HTTP_ERROR), f"HTTP {status}", response)
        if status < 300 and self._wants_html(ticket) and not may_be_html(content_type):
            return refuse(ticket, Reason.NOT_HTML, f"the content type is {content_type}", response)
        return response

    def _wants_html(self, ticket: Ticket) -> bool:
        return ticket.is_visit and not wayback.is_index(self.crawl.config.archive_url, ticket.target)

    def _stop_at_headers(self, headers: Headers, request: Request) -> None:
        if ticket := ticket_of(request):
            ticket.contact = Contact.ANSWER
            content_type = (headers.get("Content-Type") or b"").decode("latin-1")
            request.meta[_SNIFFED] = "Content-Encoding" in headers or not self._wants_html(ticket)
            if self._wants_html(ticket) and not may_be_html(content_type):
                raise exceptions.StopDownload(fail=False)

    def _stop_at_binary(self, data: bytes, request: Request) -> None:
        """For files and streams that come with no content type, or a wrong one."""
        if not request.meta.get(_SNIFFED, True):
            request.meta[_SNIFFED] = True
            if is_binary(data):
                raise exceptions.StopDownload(fail=False)


def _describe(error: Exception) -> str:
    if isinstance(error, exceptions.ResponseDataLossError):
        return "the body was cut short"
    if isinstance(error, exceptions.DownloadCancelledError):
        return "the page is over the limit of size"
    return str(error).partition("\n")[0].replace("twisted.python.failure.Failure ", "") or type(error).__name__
