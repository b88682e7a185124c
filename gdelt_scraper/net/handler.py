"""Scrapy's download handler: libcurl, or the browser for a render."""

import asyncio
from contextlib import nullcontext, suppress

from curl_cffi import AsyncCurl, Curl, CurlECode, CurlError, CurlInfo
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from gdelt_scraper.errors import NoBrowserError
from gdelt_scraper.frontier.visits import Contact, Wanted
from gdelt_scraper.net import failures
from gdelt_scraper.net.curl_options import CurlOptions
from gdelt_scraper.net.one_request import one_request
from gdelt_scraper.net.requests import RENDER, VisitError, route_of, turn_of, visit_of
from gdelt_scraper.net.transfer import Transfer
from gdelt_scraper.outcomes import Reason, Via

_STALL_SECONDS = 2


class VisitHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._options = CurlOptions(crawler.settings)
        self._limit = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._multi = AsyncCurl()

    async def download_request(self, request: Request) -> Response:
        visit = visit_of(request)
        if visit and visit.via is Via.BROWSER:
            if RENDER not in request.meta:
                raise NoBrowserError
            rendered: Response = await request.meta[RENDER](request)
            return rendered
        transfer = Transfer(visit.wanted if visit else None, request.meta.get("download_maxsize", self._limit))
        if turn := turn_of(request):
            turn.download.size = lambda: transfer.size
        curl = self._options.curl_for(request)
        try:
            body = await self._download(request, curl, transfer)
        except VisitError as error:
            error.headers = transfer.headers
            raise
        finally:
            curl.close()
        transfer.headers.pop("Content-Encoding", None)
        # Only extraction reads our own pages as text, and it does so in its own process.
        kind = Response if visit else responsetypes.from_args(transfer.headers, request.url, body=body)
        return kind(request.url, transfer.status, transfer.headers, body, protocol=transfer.protocol)

    async def close(self) -> None:
        await self._multi.close()

    async def _download(self, request: Request, curl: Curl, transfer: Transfer) -> bytes:
        has_proxy = route_of(request).proxy is not None
        try:
            with one_request(curl) if visit_of(request) else nullcontext():
                has_ended = await self._perform(curl, transfer)
        except CurlError as error:
            if not transfer.has_answer:
                raise failures.as_error(error, curl, has_proxy=has_proxy) from None
            return _what_arrived(transfer, error)
        finally:
            _note_start(request, curl, has_proxy)
        return transfer.body(broke_off=not has_ended)

    async def _perform(self, curl: Curl, transfer: Transfer) -> bool:
        """Returns False if we ended it, since the server only keeps us waiting for bytes that it does not have."""
        transfer.attach(curl)
        ended = self._multi.add_handle(curl)
        try:
            size = 0
            while not (await asyncio.wait([ended], timeout=_STALL_SECONDS))[0]:
                if transfer.size == size and transfer.lacks_only_padding:
                    return False
                size = transfer.size
            ended.result()
            return True
        finally:
            if not ended.done():
                self._multi.remove_handle(curl)


def _what_arrived(transfer: Transfer, error: CurlError) -> bytes:
    if error.code != CurlECode.OPERATION_TIMEDOUT:
        return transfer.body(broke_off=True)
    # Only a page can show by its own end that it is whole.
    if transfer.wanted is Wanted.PAGE or transfer.status >= 300:
        with suppress(VisitError):
            return transfer.body(broke_off=True)
    raise VisitError(Reason.TIMEOUT, failures.describe(error), Contact.ANSWER)


def _note_start(request: Request, curl: Curl, has_proxy: bool) -> None:
    """The site's delay counts from when our request left. A proxy may pass it on late, so there from the answer."""
    moment = curl.getinfo(CurlInfo.STARTTRANSFER_TIME if has_proxy else CurlInfo.PRETRANSFER_TIME)
    end = curl.getinfo(CurlInfo.TOTAL_TIME)
    if (turn := turn_of(request)) and isinstance(moment, float) and isinstance(end, float) and 0 < moment <= end:
        turn.note_start(seconds_ago=end - moment)
