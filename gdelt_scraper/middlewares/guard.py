"""Keeps the crawl away from link-local addresses, and keeps a public page from leading it to a private one."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.lookup import look_up_for
from gdelt_scraper.net.names import Names
from gdelt_scraper.net.requests import NameUnansweredError, VisitError, add_to_route, route_of, visit_of
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.urls import address_without_lookup, is_forbidden, locate


class GuardMiddleware:
    def __init__(self, names: Names) -> None:
        self.names = names

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Names(look_up_for(crawler.settings)))

    async def process_request(self, request: Request) -> None:
        visit = visit_of(request)
        if not visit:
            return
        place = locate(request.url)
        if not place:
            raise VisitError(Reason.INVALID_URL, "not an http or https URL of at most 8 KB", Contact.NOT_SENT)
        host = place[0]
        literal = address_without_lookup(host)
        if not literal and route_of(request).proxy:
            # The proxy resolves the name itself, and a lookup of ours would go around it.
            add_to_route(request, is_public=True)
            return
        found = (literal,) if literal else await self.names.addresses_of(host)
        if found is None:
            raise NameUnansweredError(host)
        if not found:
            raise VisitError(Reason.DEAD_HOST, f"the name {host} was not found", Contact.NO_SUCH_NAME)
        allowed = tuple(one for one in found if not is_forbidden(one, from_public_page=visit.from_public_page))
        if not allowed:
            evidence = f"{host} is at {found[0]}, which is not a public address"
            raise VisitError(Reason.PRIVATE_ADDRESS, evidence, Contact.NOT_SENT)
        is_public = visit.from_public_page or any(address.is_global for address in allowed)
        add_to_route(request, is_public=is_public, addresses=() if literal else allowed)
