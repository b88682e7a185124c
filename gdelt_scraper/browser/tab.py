"""Watches one page in the browser: what it may load, and when its article is there."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import CDPSession, Error, Page, Request, Response, Route

from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.urls import address_without_lookup, is_forbidden, locate, site_of

_UNWANTED = {"image", "media", "font"}
_MOST_NAVIGATIONS = 10
_POLL_SECONDS = 0.1
# Text often comes in parts, so on a page that stays busy it must first hold still.
_STILL_SECONDS = 1.0
_LONGEST_UNJUDGED_SECONDS = 3.0
_FINAL_STATUSES = (404, 410, 429)

# Counts what could still change the page, so that we need not wait on one that is simply short.
_COUNT_PENDING_WORK = """(() => {
  const pending = new Set();
  Object.defineProperty(window, "__pendingWork", {get: () => pending.size});
  const kinds = [["setTimeout", "clearTimeout", true], ["setInterval", "clearInterval", false],
    ["requestAnimationFrame", "cancelAnimationFrame", true], ["requestIdleCallback", "cancelIdleCallback", true]];
  for (const [set, clear, once] of kinds) {
    const start = window[set], stop = window[clear], kind = set.startsWith("set") ? "timer" : set;
    window[set] = (work, ...rest) => {
      const run = (...args) => { if (once) pending.delete(kind + id); return work(...args); };
      const id = start.call(window, typeof work == "function" ? run : work, ...rest);
      pending.add(kind + id);
      return id;
    };
    window[clear] = id => { pending.delete(kind + id); stop.call(window, id); };
  }
  for (const name of ["WebSocket", "Worker"]) {
    window[name] = new Proxy(window[name], {construct: (...a) => (pending.add(name), Reflect.construct(...a))});
  }
})()"""
_READ_STATE = """() => [document.readyState, window.__pendingWork + window.frames.length,
  document.body ? document.body.textContent.length + ":" + document.body.innerText.length : ""]"""


class Tab:
    def __init__(self, url: str, is_public: bool, turn: Turn | None) -> None:
        """There is no turn for robots.txt."""
        self.site, self.is_public, self.turn = site_of(url), is_public, turn
        self.status: int | None = None
        # Where the page tried to go on another site. That is a visit, and must wait its turn.
        self.leaves_to: str | None = None
        self._navigations = 0
        self._loading: set[Request] = set()

    async def attach(self, page: Page, _request: object) -> None:
        self._page = page
        page.on("request", lambda request: self._loading.add(request))
        page.on("requestfinished", lambda request: self._loading.discard(request))
        page.on("requestfailed", lambda request: self._loading.discard(request))
        page.on("response", self._on_response)
        await page.route("**", self._route)
        await page.context.route("**", lambda route: route.abort())  # pop-ups
        await page.context.route_web_socket(self._is_forbidden, lambda socket: socket.close())
        await page.add_init_script(_COUNT_PENDING_WORK)
        # Playwright's routes never see a redirect's next hop, so ask Chromium itself.
        session = await page.context.new_cdp_session(page)
        self._frame_id = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", lambda event: self._check_redirect(session, event))
        await session.send("Fetch.enable", {"patterns": [{"requestStage": "Response"}]})

    async def wait_for_article(self, page: Page, is_article: Callable[[Page], Awaitable[bool]], until: float) -> None:
        """Returns when the article is there, when nothing more can come, or at the limit."""
        text = judged = stage = None
        changed_at = judged_at = time.monotonic()
        was_idle = False
        while (now := time.monotonic()) < until and not self.leaves_to and self.status not in _FINAL_STATUSES:
            try:
                stage, pending, current = await page.evaluate(_READ_STATE)
                is_idle = stage == "complete" and not pending and not self._loading
                if current != text:
                    text, changed_at = current, now
                elif is_idle and was_idle:
                    return
                was_idle = is_idle
                is_settled = now - changed_at >= _STILL_SECONDS or now - judged_at >= _LONGEST_UNJUDGED_SECONDS
                if stage != "loading" and self.status == 200 and text != judged and is_settled:
                    judged, judged_at = text, now
                    if await is_article(page):
                        return
            except Error as error:
                if "navigat" not in error.message:
                    raise
            await asyncio.sleep(_POLL_SECONDS)
        if stage == "loading" and not self.leaves_to and self.status not in _FINAL_STATUSES:
            raise TimeoutError("the page was still loading")

    def end_turn(self) -> None:
        """The page's scripts are no visit, so the site's other URLs need not wait for them."""
        if self.turn:
            self.turn.note_start()
            self.turn.end()

    def _is_top_navigation(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _on_response(self, response: Response) -> None:
        if self._is_top_navigation(response.request) and not 300 <= response.status < 400:
            self.status = response.status
            self.end_turn()

    def _is_forbidden(self, url: str) -> bool:
        place = locate("http" + url.removeprefix("ws") if url.startswith("ws") else url)
        address = address_without_lookup(place[0]) if place else None
        return address is not None and is_forbidden(address, from_public_page=self.is_public)

    def _allows(self, url: str, is_top_navigation: bool) -> bool:
        if is_top_navigation and site_of(url) != self.site:
            self.leaves_to = url
            return False
        self._navigations += is_top_navigation
        return not self._is_forbidden(url) and not (is_top_navigation and self._navigations > _MOST_NAVIGATIONS + 1)

    async def _route(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the page may have closed meanwhile
            if request.resource_type not in _UNWANTED and self._allows(request.url, self._is_top_navigation(request)):
                if self.turn and self.status and self._is_top_navigation(request):
                    await asyncio.sleep(self.turn.book_another())  # here, since a robot check needs its cookies kept
                await route.fallback()
            else:
                await route.abort("aborted")

    async def _check_redirect(self, session: CDPSession, event: dict[str, Any]) -> None:
        headers = {entry["name"].lower(): entry["value"] for entry in event.get("responseHeaders", [])}
        is_top = event["resourceType"] == "Document" and event["frameId"] == self._frame_id
        location = headers.get("location") if 300 <= event.get("responseStatusCode", 0) < 400 else None
        with suppress(Error, ValueError):
            if location and not self._allows(urljoin(event["request"]["url"], location), is_top):
                await session.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Failed"})
            else:
                await session.send("Fetch.continueRequest", {"requestId": event["requestId"]})
