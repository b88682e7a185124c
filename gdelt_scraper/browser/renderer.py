"""Renders pages, each in a context of its own, and restarts the browser when it crashes or hangs."""

import asyncio
import itertools
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Page as BrowserPage
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.selector import Selector

from gdelt_scraper.browser.chromium import Chromium
from gdelt_scraper.browser.failures import as_visit_error
from gdelt_scraper.browser.tab import Tab
from gdelt_scraper.errors import BrowserCrashError, NoBrowserError
from gdelt_scraper.items import Page
from gdelt_scraper.net.requests import route_of, turn_of
from gdelt_scraper.outcomes import Via

logger = logging.getLogger(__name__)

RENDER_SECONDS = 30
# What is left of the limit reads the page as it stands.
_WAIT_SECONDS = 26
_CLOSE_SECONDS = 3
_HTML = "text/html; charset=utf-8"


class Renderer:
    def __init__(self, crawler: Crawler, is_article: Callable[[Page], Awaitable[bool]]) -> None:
        self.crawler = crawler
        self._is_article = is_article
        self._chromium: Chromium | None = None
        self._names = map(str, itertools.count())
        self._launching = asyncio.Lock()

    async def render(self, request: Request) -> Response:
        try:
            return await self._render(request)
        except Exception as error:
            raise as_visit_error(error) or error from None

    async def _render(self, request: Request) -> Response:
        chromium, name = await self._running_chromium(), next(self._names)
        tab = Tab(request.url, route_of(request).is_public, turn_of(request))
        try:
            async with asyncio.timeout(RENDER_SECONDS):
                response = await chromium.download_request(self._browser_request(request, tab, name))
        except Exception as error:
            is_sound = await self._close_context(chromium, name)
            if not is_sound:
                raise BrowserCrashError("the browser crashed or hung") from error
            if not tab.leaves_to:
                raise
        else:
            await self._close_context(chromium, name)
        if tab.leaves_to:
            tab.end_turn()
            return Response(request.url, status=302, headers={"Location": tab.leaves_to}, request=request)
        return self._as_served(response, request, tab)

    async def close(self) -> None:
        if self._chromium:
            await self._discard(self._chromium, _CLOSE_SECONDS)

    async def _running_chromium(self) -> Chromium:
        async with self._launching:
            if self._chromium and not self._chromium.is_alive:
                await self._discard(self._chromium)
            if not self._chromium:
                self._chromium = chromium = Chromium(self.crawler)
                try:
                    await asyncio.wait_for(chromium.started, RENDER_SECONDS)
                except Exception as error:
                    await self._discard(chromium, _CLOSE_SECONDS)
                    raise error if isinstance(error, NoBrowserError) else BrowserCrashError(repr(error)) from None
            return self._chromium

    async def _close_context(self, chromium: Chromium, name: str) -> bool:
        """Returns whether the browser is still sound."""
        with suppress(Exception):
            async with asyncio.timeout(_CLOSE_SECONDS):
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

    def _browser_request(self, request: Request, tab: Tab, name: str) -> Request:
        until = time.monotonic() + _WAIT_SECONDS

        async def is_article(page: BrowserPage) -> bool:
            content = (await page.content()).encode(errors="replace")
            draft = Page(request.url, page.url, content, _HTML, Via.BROWSER)
            return not tab.turn or await self._is_article(draft)

        context: dict[str, Any] = {"service_workers": "block", "accept_downloads": False}
        context["user_agent"] = (request.headers.get("User-Agent") or b"").decode()
        context["ignore_https_errors"] = not self.crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        if proxy := route_of(request).proxy:
            login = {"username": proxy.user, "password": proxy.password} if proxy.user else {}
            context["proxy"] = {"server": proxy.server, **login}
        meta = {
            "playwright": True,
            "playwright_include_page": True,  # it closes with its context
            "playwright_context": name,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": tab.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": _WAIT_SECONDS * 1000},
            "playwright_page_methods": [lambda page: tab.wait_for_article(page, is_article, until)],
        }
        return Request(request.url, meta=meta)

    def _as_served(self, rendered: Response, request: Request, tab: Tab) -> Response:
        if len(rendered.body) > self.crawler.settings.getint("DOWNLOAD_MAXSIZE") > 0:
            raise DownloadCancelledError("the rendered page is over the limit of size")
        if not rendered.url.startswith("http"):
            raise ConnectionError("the page went on to one that did not load")
        # Chromium shows a text file, such as robots.txt, inside an HTML page.
        text = rendered.text if tab.turn else Selector(text=rendered.text).xpath("string(//body)").get("")
        headers = {"Content-Type": _HTML, "Retry-After": rendered.headers.get("Retry-After")}
        return Response(rendered.url, tab.status or rendered.status, headers, text.encode(), request=request)
