"""Watches one page in the browser until its text has settled."""

import asyncio
import time
from base64 import b64encode
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error, Page, Request, Route
from scrapy.http import Response

from gdelt_scraper.browser.document import Document, body_in
from gdelt_scraper.browser.gate import Gate
from gdelt_scraper.browser.settling import Glance, Settling, Traffic
from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.requests import VisitError
from gdelt_scraper.net.robot_checks import is_robot_check
from gdelt_scraper.outcomes import Reason

_WATCH = files(__package__).joinpath("watch.js").read_text(encoding="utf-8")
_UNWANTED = {"image", "media", "font"}
_MAY_BRING_TEXT = {"Script", "XHR", "Fetch"}
_FINAL_STATUSES = (404, 410, 429)
# Most pages are done after two glances. One that is not is looked at less often.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 0.3
_STALL_SECONDS = 2.0
# A robots.txt counts whatever type its server gives it.
_AS_TEXT = {"responseCode": 200, "responseHeaders": [{"name": "Content-Type", "value": "text/plain; charset=utf-8"}]}


class Tab:
    def __init__(self, gate: Gate, turn: Turn | None, identity: dict[str, Any]) -> None:
        """There is no turn for robots.txt."""
        self.gate, self.turn, self._identity = gate, turn, identity
        self.document: Document | None = None
        # The head of the latest answer for the page itself, which Chromium may not have shown.
        self.answer: Response | None = None
        self._settling = Settling(is_refusal=False)
        self._whole: Document | None = None
        self._stalled: tuple[float, bytes] = (0.0, b"")
        self._replay: dict[str, Any] | None = None
        self._has_replayed = False
        # The request for the next document, while it is under way.
        self._navigation: str | None = None
        # The requests under way, and whether each may bring text.
        self._loading: dict[str, bool] = {}
        self._asked: set[str] = set()

    async def attach(self, page: Page, _request: object) -> None:
        try:
            await self._watch(page)
        except Exception:
            await page.close()  # scrapy-playwright would only log the error, and load the page unguarded
            raise

    async def _watch(self, page: Page) -> None:
        self._page = page
        self._session = session = await page.context.new_cdp_session(page)
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.loadingFinished", self._on_end)
        session.on("Network.loadingFailed", self._on_end)
        session.on("Fetch.requestPaused", self._check_answer)
        frames, *_ = await asyncio.gather(
            session.send("Page.getFrameTree"),
            session.send("Network.enable"),
            session.send("Emulation.setUserAgentOverride", self._identity),
            page.route("**", self._route),
            page.context.route("**", lambda route: route.abort()),  # pop-ups
            page.context.route_web_socket(self.gate.is_forbidden, lambda socket: socket.close()),
            page.add_init_script(_WATCH),
        )
        self._frame_id = frames["frameTree"]["frame"]["id"]  # type: ignore[index]
        # Playwright's routes never see a redirect's next hop, so ask Chromium itself.
        await session.send("Fetch.enable", {"patterns": [{"requestStage": "Response"}]})

    async def wait_for_text(self, until: float) -> None:
        """Returns when the text has settled, when the page is of no use, or at the limit."""
        pause = _FIRST_PAUSE_SECONDS
        while not (self.gate.leaves_to or self.gate.is_looping or self._is_final):
            document, is_late = self.document, time.monotonic() >= until
            try:
                if document and (is_late or not self._navigation) and await self._is_done(document, until):
                    await self._page.evaluate("window.__declareShadowRoots?.()")
                    return
            except Error as error:
                has_moved_on = self._navigation or self.document is not document or "navigat" in error.message
                if not has_moved_on:
                    raise
            if is_late:
                raise TimeoutError("the page was still loading")
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_PAUSE_SECONDS)

    def end_turn(self) -> None:
        """The page's scripts are no visit, so the site's other URLs need not wait for them."""
        if self.turn:
            self.turn.note_start()
            self.turn.end()

    @property
    def _is_final(self) -> bool:
        if not self.document or self.document.status not in _FINAL_STATUSES:
            return False
        return not is_robot_check(Response("", self.document.status, self.document.headers))

    async def _is_done(self, document: Document, until: float) -> bool:
        if not self._page.url.startswith("http"):
            raise ConnectionError("the page went on to one that did not load")
        is_refusal = document.status >= 300
        if is_refusal and document.broke_off:
            return True
        if not is_refusal and not await self._has_arrived_whole(document):
            return False
        glance, now = Glance(**await self._page.evaluate("__glance()")), time.monotonic()
        if now >= until or not self.turn:
            return glance.stage != "loading" and self.document is document
        traffic = Traffic(is_busy=bool(self._loading), is_awaited=any(self._loading.values()))
        is_current = self.document is document and not self._navigation
        return is_current and self._settling.has_settled(glance, traffic, now, until)

    async def _has_arrived_whole(self, document: Document) -> bool:
        """False while it is on its way. Raises VisitError if it was cut."""
        if document is self._whole:
            return True
        if not self.turn and not document.broke_off:  # robots.txt has no closing tags to show
            return document.has_ended
        if not document.has_ended:
            # No end is reported for a page that has stopped its own loading.
            if await self._page.evaluate("document.readyState") == "complete" and not self._navigation:
                document.has_ended = True
            else:
                await self._replay_if_stalled(document)
            return False
        source = await document.source(self._session)
        if self._navigation or self.document is not document:  # the page itself broke it off, to go on
            return False
        if not document.is_whole(source):
            raise VisitError(Reason.HTTP_ERROR, f"the body was cut short, after {len(source):,} bytes", Contact.ANSWER)
        if document.broke_off and not self._has_replayed:  # a page may stop its own loading, every time
            await self._load_again_from(document, source)
            return False
        self._whole = document
        return True

    async def _replay_if_stalled(self, document: Document) -> None:
        """A server that has declared too many bytes may keep us waiting for them."""
        looked_at, before = self._stalled
        if document.declared_size and time.monotonic() - looked_at >= _STALL_SECONDS:
            source = await document.source(self._session)
            self._stalled = time.monotonic(), source
            if source == before and not document.has_ended and document.is_whole(source):
                await self._load_again_from(document, source)

    async def _load_again_from(self, document: Document, source: bytes) -> None:
        """Chromium never finishes a page whose transfer failed, so we hand it the source. The site is not asked."""
        headers = {"content-type": document.headers.get("content-type", "text/html")}
        self._replay = {"status": document.status, "headers": headers, "body": source}
        self._has_replayed = True
        await self._page.reload(wait_until="commit")

    def _is_top(self, kind: str | None, event: dict[str, Any]) -> bool:
        return kind == "Document" and event.get("frameId") == self._frame_id

    def _on_request(self, event: dict[str, Any]) -> None:
        request_id, address = event["requestId"], event["request"]["url"].partition("?")[0]
        if self._is_top(event.get("type"), event):
            self._navigation, self.answer = request_id, None
        elif event.get("loaderId"):  # a worker's script has none, and its end is never reported here
            self._loading[request_id] = event.get("type") in _MAY_BRING_TEXT and address not in self._asked
            self._asked.add(address)

    def _on_response(self, event: dict[str, Any]) -> None:
        if self._is_top(event["type"], event):
            headers = {name.lower(): value for name, value in event["response"]["headers"].items()}
            self.document = Document(event["requestId"], event["response"]["status"], headers)
            self._settling = Settling(self.document.status >= 300, headers.get("refresh", ""))
            self._navigation, self._loading, self._asked = None, {}, set()
            self._stalled = time.monotonic(), b""
            self.end_turn()

    def _on_end(self, event: dict[str, Any]) -> None:
        self._loading.pop(event["requestId"], None)
        if event["requestId"] == self._navigation:
            self._navigation = None
        if self.document and event["requestId"] == self.document.request_id:
            self.document.has_ended, self.document.broke_off = True, "errorText" in event

    async def _route(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the page may have closed meanwhile
            is_top = request.is_navigation_request() and request.frame == self._page.main_frame
            if is_top and self._replay:
                replay, self._replay = self._replay, None
                await route.fulfill(**replay)
            elif request.resource_type in _UNWANTED or not self.gate.allows(request.url, is_top):
                await route.abort("aborted")
            else:
                self._has_replayed &= not is_top
                if is_top and self.turn and self.document:
                    await asyncio.sleep(self.turn.book_another())  # here, since a robot check needs its cookies kept
                await route.fallback()

    async def _check_answer(self, event: dict[str, Any]) -> None:
        headers = {entry["name"].lower(): entry["value"] for entry in event.get("responseHeaders", [])}
        status = event.get("responseStatusCode", 0)
        location = headers.get("location") if 300 <= status < 400 else None
        is_top, which = self._is_top(event["resourceType"], event), {"requestId": event["requestId"]}
        if is_top and status and not location:
            self.answer = Response(event["request"]["url"], status, headers)
        with suppress(Error, ValueError):
            if location and not self.gate.allows(urljoin(event["request"]["url"], location), is_top):
                await self._session.send("Fetch.failRequest", {**which, "errorReason": "Failed"})
            elif is_top and not self.turn and status == 200 and _may_be_saved_as_a_file(headers):
                body = b64encode(body_in(await self._session.send("Fetch.getResponseBody", which))).decode()
                await self._session.send("Fetch.fulfillRequest", {**which, **_AS_TEXT, "body": body})
            else:
                await self._session.send("Fetch.continueRequest", which)


def _may_be_saved_as_a_file(headers: dict[str, str]) -> bool:
    is_shown = headers.get("content-type", "").lower().startswith(("text/plain", "text/html"))
    return not is_shown or "content-disposition" in headers
