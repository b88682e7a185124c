"""Renders pages, each in a context of its own, and restarts the browser when it crashes or hangs."""

import asyncio
import itertools
import logging
import sys
import time
from contextlib import suppress

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.selector import Selector

from gdelt_scraper.browser.chromium import Chromium
from gdelt_scraper.browser.failures import as_visit_error, crash, was_not_shown
from gdelt_scraper.browser.gate import Gate
from gdelt_scraper.browser.identity import identity_for
from gdelt_scraper.browser.proxying import way_through
from gdelt_scraper.browser.tab import Tab
from gdelt_scraper.errors import NoBrowserError
from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.requests import VisitError, route_of, turn_of
from gdelt_scraper.outcomes import Reason

logger = logging.getLogger(__name__)

RENDER_SECONDS = 30
# What is left of the limit reads the page as it stands.
_WAIT_SECONDS = 26
_CLOSE_SECONDS = 3
# A busy machine may need this long to close a page. Taking that for a hang would cost every other render a try.
_HANG_SECONDS = 12
# The browser has acted on these.
_SPENT_HEADERS = ("content-", "transfer-encoding", "set-cookie", "refresh")
_HTML = "text/html; charset=utf-8"


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._chromium: Chromium | None = None
        self._names = map(str, itertools.count())
        self._launching = asyncio.Lock()

    async def render(self, request: Request) -> Response:
        """Raises only VisitError and NoBrowserError."""
        route, turn = route_of(request), turn_of(request)
        tab = Tab(Gate(request.url, route.is_public), turn, identity_for(request))
        async with way_through(route.proxy) as proxy:
            try:
                response = await self._load(request, tab, proxy)
            except NoBrowserError:
                raise
            except Exception as error:
                raise as_visit_error(error) from None
        # The limit may have passed meanwhile, or the page's own requests have failed. The visit is made again.
        if turn and turn.was_interrupted:
            raise VisitError(Reason.TIMEOUT, "the crawl was suspended during the render", Contact.ANSWER)
        return response

    async def _load(self, request: Request, tab: Tab, proxy: dict[str, str] | None) -> Response:
        chromium, name, gate = await self._running_chromium(), next(self._names), tab.gate
        try:
            async with asyncio.timeout(RENDER_SECONDS):
                response = await chromium.download_request(self._browser_request(request, tab, name, proxy))
        except Exception as error:
            is_sound = await self._close_context(chromium, name)
            if not is_sound:
                raise crash("the browser crashed or hung") from error
            if not gate.leaves_to and not gate.is_looping:
                if tab.answer and was_not_shown(tab.answer, error):
                    tab.end_turn()
                    return tab.answer.replace(request=request)
                raise
        else:
            await self._close_context(chromium, name)
        if gate.leaves_to:
            tab.end_turn()
            return Response(request.url, status=302, headers={"Location": gate.leaves_to}, request=request)
        if gate.is_looping:
            raise VisitError(Reason.REDIRECT_LOOP, "the page keeps reloading or redirecting", Contact.ANSWER)
        return self._as_served(response, request, tab)

    async def close(self) -> None:
        if self._chromium:
            await self._discard(self._chromium, _CLOSE_SECONDS)

    async def _running_chromium(self) -> Chromium:
        if sys.platform == "win32":  # its driver needs an event loop of another kind than Scrapy's
            raise NoBrowserError("on Windows the browser needs WSL")
        async with self._launching:
            if self._chromium and not self._chromium.is_alive:
                await self._discard(self._chromium)
            if not self._chromium:
                self._chromium = chromium = Chromium(self.crawler)
                try:
                    await asyncio.wait_for(chromium.started, RENDER_SECONDS)
                except Exception as error:
                    await self._discard(chromium, _CLOSE_SECONDS)
                    raise error if isinstance(error, NoBrowserError) else crash(repr(error)) from None
            return self._chromium

    async def _close_context(self, chromium: Chromium, name: str) -> bool:
        """Returns whether the browser is still sound."""
        with suppress(Exception):
            async with asyncio.timeout(_HANG_SECONDS):
                await chromium.close_context(name)
                await (await chromium.browser.new_browser_cdp_session()).detach()
                return True
        if chromium is self._chromium:
            logger.warning("The browser crashed or hung, and will be started again")
            await self._discard(chromium)
        return False

    async def _discard(self, chromium: Chromium, patience_seconds: float = 0.5) -> None:
        if chromium is self._chromium:
            self._chromium = None
        await chromium.shut_down(patience_seconds)

    def _browser_request(self, request: Request, tab: Tab, name: str, proxy: dict[str, str] | None) -> Request:
        until = time.monotonic() + _WAIT_SECONDS
        context: dict[str, object] = {
            "service_workers": "block",
            "accept_downloads": False,
            "ignore_https_errors": not self.crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            "proxy": proxy,
        }
        if language := request.headers.get("Accept-Language"):
            context["extra_http_headers"] = {"Accept-Language": language.decode("latin-1")}
        meta = {
            "playwright": True,
            "playwright_include_page": True,  # it closes with its context
            "playwright_context": name,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": tab.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": _WAIT_SECONDS * 1000},
            "playwright_page_methods": [lambda _page: tab.wait_for_text(until)],
        }
        return Request(request.url, meta=meta)

    def _as_served(self, rendered: Response, request: Request, tab: Tab) -> Response:
        if len(rendered.body) > self.crawler.settings.getint("DOWNLOAD_MAXSIZE") > 0:
            raise VisitError(Reason.TOO_LARGE, "the page is over the limit of size", Contact.ANSWER)
        if not rendered.url.startswith("http"):
            raise ConnectionError("the page went on to one that did not load")
        # Chromium shows a text file, such as robots.txt, inside an HTML page.
        text = rendered.text if tab.turn else Selector(text=rendered.text).xpath("string(//body)").get("")
        assert tab.document
        headers = {name: value for name, value in tab.document.headers.items() if not name.startswith(_SPENT_HEADERS)}
        headers["content-type"] = _HTML
        return Response(rendered.url, tab.document.status, headers, text.encode(), request=request)
