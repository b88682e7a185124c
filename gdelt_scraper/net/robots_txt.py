"""Fetches a robots.txt. That is no visit: it needs no turn, and gets no retry or fallback of its own."""

from dataclasses import replace

from scrapy.core.engine import ExecutionEngine

from gdelt_scraper.config.options import Policy
from gdelt_scraper.frontier.visits import Cause, Redirect, Result, Visit, Wanted
from gdelt_scraper.net.answers import read_error, read_response
from gdelt_scraper.net.requests import VisitError, new_request
from gdelt_scraper.urls import robots_url


async def fetch_robots_txt(engine: ExecutionEngine, like: Visit) -> tuple[Result, bytes]:
    """The start of the robots.txt that rules a visit's target, asked for by the same means."""
    errand = replace(like, target=robots_url(like.target), wanted=Wanted.ROBOTS_TXT, redirects=0)
    while True:
        request = new_request(errand)
        try:
            response = await engine.download_async(request)
        except VisitError as error:
            return read_error(errand, request, error), b""
        result = read_response(errand, request, response, Policy())
        if not isinstance(result.verdict, Redirect):
            return result, b"" if result.verdict else response.body
        hop = {"target": result.verdict.target, "redirects": errand.redirects + 1, "proxy": result.route.proxy}
        errand = result.then(Cause.REDIRECT, **hop)
