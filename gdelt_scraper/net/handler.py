"""Downloads a page, over plain HTTP or in the browser."""

from collections.abc import Callable
from typing import Any

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, TunnelError
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError, StopDownload
from scrapy.http import Headers, Response
from twisted.internet.defer import Deferred
from twisted.web.client import HTTPConnectionPool

from gdelt_scraper.errors import NoBrowserError
from gdelt_scraper.extraction.page.sniff import is_binary, may_be_html
from gdelt_scraper.frontier.visits import Contact, Wanted
from gdelt_scraper.net.failures import classify, describe
from gdelt_scraper.net.requests import RENDER, VisitError, route_of, turn_of, visit_of
from gdelt_scraper.outcomes import Via

_CONNECTED, _ANSWERED, _SNIFFED = "gdelt_connected", "gdelt_answered", "gdelt_sniffed"


class _SingleUsePool(HTTPConnectionPool):
    """Keeps no socket open, since one for each host would use up the file descriptors."""

    def __init__(self, like: HTTPConnectionPool, on_connect: Callable[[], None]) -> None:
        super().__init__(like._reactor, persistent=False)
        self._factory = like._factory
        self._on_connect = on_connect

    def getConnection(self, key: Any, endpoint: Any) -> Deferred[Any]:
        def connected(protocol: object) -> object:
            self._on_connect()
            return protocol

        connection: Deferred[Any] = super().getConnection(key, endpoint)
        return connection.addCallback(connected)


class VisitHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(_stop_at_headers, signals.headers_received)
        crawler.signals.connect(_stop_at_binary, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        visit = visit_of(request)
        if not visit:
            return await self._download(request)
        if visit.via is Via.BROWSER and RENDER not in request.meta:
            raise NoBrowserError
        try:
            return await (request.meta[RENDER](request) if visit.via is Via.BROWSER else self._download(request))
        except Exception as error:
            if not (kind := classify(error)):
                raise
            reason, contact = kind
            if request.meta.get(_ANSWERED):
                contact = Contact.ANSWER
            elif visit.via is not Via.BROWSER and _never_reached_proxy(request, error):
                contact = Contact.DEAD_PROXY
            raise VisitError(reason, describe(error), contact) from None

    async def _download(self, request: Request) -> Response:
        def on_connect() -> None:
            request.meta[_CONNECTED] = True
            # A proxy may take its time to pass the request on, so there the answer marks the start.
            if not route_of(request).proxy and (turn := turn_of(request)):
                turn.note_start()

        # The parent reads the pool before it first awaits, so each request gets its own.
        self._pool = _SingleUsePool(self._pool, on_connect)
        return await super().download_request(request)


def _never_reached_proxy(request: Request, error: Exception) -> bool:
    """A tunnel counts as connected only once the site is, so there a timeout proves nothing."""
    if not route_of(request).proxy or request.meta.get(_CONNECTED) or isinstance(error, TunnelError):
        return False
    return request.url.startswith("http:") or not isinstance(error, DownloadTimeoutError)


def _stop_at_headers(headers: Headers, request: Request) -> None:
    if visit := visit_of(request):
        if turn := turn_of(request):
            turn.note_start()
        request.meta[_ANSWERED] = True
        request.meta[_SNIFFED] = "Content-Encoding" in headers or visit.wanted is not Wanted.PAGE
        if visit.wanted is Wanted.PAGE and not may_be_html((headers.get("Content-Type") or b"").decode("latin-1")):
            raise StopDownload(fail=False)


def _stop_at_binary(data: bytes, request: Request) -> None:
    """For files and streams that come with no content type, or a wrong one."""
    if not request.meta.get(_SNIFFED, True):
        request.meta[_SNIFFED] = True
        if is_binary(data):
            raise StopDownload(fail=False)
