"""How a ticket rides on Scrapy's requests and responses."""

import logging
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.urls import correlation_id, without_credentials, without_login

_TICKET = "gdelt_ticket"
# On a request for the browser: the coroutine function that renders it.
RENDER = "gdelt_render"


class NoOutcome(IgnoreRequest):
    """The request ends without an item: its URL waits for another turn, or for another run."""


def request_for(ticket: Ticket, like: Request) -> Request:
    """A fresh request for the ticket's target, with no header of an earlier hop."""
    return new_request(ticket, like.callback, like.errback)


def new_request(ticket: Ticket, callback: Any = None, errback: Any = None) -> Request:
    return Request(without_login(ticket.target), callback, errback=errback, meta={_TICKET: ticket}, dont_filter=True)


def ticket_of(request: Request) -> Ticket | None:
    """None for a request that is not ours, such as a later pipeline's."""
    return request.meta.get(_TICKET)


def visit_of(request: Request) -> Ticket | None:
    ticket = ticket_of(request)
    return ticket if ticket and ticket.is_visit else None


def refuse(ticket: Ticket, reason: Reason, evidence: str, response: Response | None = None) -> Response:
    """Gives the ticket its verdict. The response carries it up through the other middlewares."""
    final_url = without_login(response.url if response else ticket.target)
    evidence = " ".join(without_credentials(evidence).split())[:500]
    ticket.verdict = Failure(reason, evidence, response.status if response else None, final_url)
    return response or Response(ticket.target, status=0)


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def log(logger: logging.Logger, level: int, url: str, message: str, error: BaseException | None = None) -> None:
    """Every line about a URL starts with its correlation id."""
    if logger.isEnabledFor(level):
        logger.log(level, "[%s] %s: %s", correlation_id(url), url, message, exc_info=error)
