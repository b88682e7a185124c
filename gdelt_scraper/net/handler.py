"""Downloads a page, over plain HTTP or in the browser."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.web.client import HTTPConnectionPool

from gdelt_scraper.middlewares.base import crawl_of
from gdelt_scraper.outcomes import Via
from gdelt_scraper.visits import RENDER, ticket_of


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
    async def download_request(self, request: Request) -> Response:
        ticket = ticket_of(request)
        if not ticket:
            return await self._download(request, lambda: None)
        crawl = crawl_of(self._crawler)
        if ticket.via is Via.BROWSER:
            return await crawl.unless_stopping(request.meta[RENDER](request, ticket))

        def on_connect() -> None:
            ticket.is_connected = True
            # A proxy may take its time to pass the request on, so there the answer marks the start.
            if not ticket.proxy:
                crawl.frontier.note_start(ticket)

        ticket.is_connected = False
        return await crawl.unless_stopping(self._download(request, on_connect))

    async def _download(self, request: Request, on_connect: Callable[[], None]) -> Response:
        # The parent reads the pool before it first awaits, so each request gets its own.
        self._pool = _SingleUsePool(self._pool, on_connect)
        return await super().download_request(request)
