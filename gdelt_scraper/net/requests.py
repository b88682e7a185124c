"""How a visit rides on a Scrapy request, and the ways in which it can end without a response."""

from dataclasses import replace
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.frontier.visits import Contact, Route, Visit
from gdelt_scraper.net.imitation import Imitation, imitation_of
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.urls import without_login

_VISIT, _TURN, _ROUTE, _IMITATION = "gdelt_visit", "gdelt_turn", "gdelt_route", "gdelt_imitation"
# On a request for the browser: the coroutine function that renders it.
RENDER = "gdelt_render"


class VisitError(IgnoreRequest):
    """The visit failed with no response to read. `status` and `wait` are what little the site did say."""

    def __init__(
        self, reason: Reason, evidence: str, contact: Contact, status: int | None = None, wait: float | None = None
    ) -> None:
        super().__init__(evidence)
        self.reason, self.evidence, self.contact, self.status, self.wait = reason, evidence, contact, status, wait
        # Those that arrived before it failed.
        self.headers = Headers()


class NameUnansweredError(VisitError):
    """The name server works, but could not say whether this name exists."""

    def __init__(self, host: str) -> None:
        super().__init__(Reason.DEAD_HOST, f"the name server gave no answer for {host}", Contact.NO_SUCH_NAME)
        self.host = host


class TooEarlyError(IgnoreRequest):
    """The request was not sent, since its site or every proxy must rest first."""

    def __init__(self, seconds: float | None = None) -> None:
        super().__init__("too early")
        self.seconds = seconds


def new_request(visit: Visit, turn: Turn | None = None, callback: Any = None, errback: Any = None) -> Request:
    """Raises ValueError for a target that Scrapy takes for no URL."""
    meta = {_VISIT: visit, _TURN: turn, _ROUTE: Route(is_public=visit.from_public_page)}
    return Request(without_login(visit.target), callback, errback=errback, meta=meta, dont_filter=True)


def visit_of(request: Request) -> Visit | None:
    """None for a request that is not ours, such as a later pipeline's."""
    return request.meta.get(_VISIT)


def turn_of(request: Request) -> Turn | None:
    """None for robots.txt too, which needs no turn."""
    return request.meta.get(_TURN)


def route_of(request: Request) -> Route:
    route: Route = request.meta.get(_ROUTE, Route())
    return route


def add_to_route(request: Request, **facts: Any) -> None:
    request.meta[_ROUTE] = replace(route_of(request), **facts)


def imitate_agent(request: Request) -> None:
    """Makes the handshake and the other headers agree with the request's user agent."""
    request.meta[_IMITATION] = imitation_of((request.headers.get("User-Agent") or b"").decode("latin-1"))


def imitation_for(request: Request) -> Imitation | None:
    """None when the user has set an agent of their own."""
    return request.meta.get(_IMITATION)


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")
