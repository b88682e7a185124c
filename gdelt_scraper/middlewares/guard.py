"""Keeps the crawl away from link-local addresses, and keeps a public page from leading it to a private one."""

from scrapy import Request

from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.names import Names
from gdelt_scraper.net.requests import VisitError, add_to_route, route_of, visit_of
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.urls import address_without_lookup, is_forbidden, locate


class GuardMiddleware:
    def __init__(self, names: Names | None = None) -> None:
        self.names = names or Names()

    async def process_request(self, request: Request) -> None:
        visit = visit_of(request)
        if not visit:
            return
        place = locate(request.url)
        if not place:
            raise VisitError(Reason.INVALID_URL, "not an http or https URL of at most 8 KB", Contact.NOT_SENT)
        host = place[0]
        address = address_without_lookup(host)
        # A proxy resolves the name itself, and a lookup of ours would go around it.
        if not address and not route_of(request).proxy:
            address = await self.names.address_of(host)
            if not address:
                raise VisitError(Reason.DEAD_HOST, f"the name {host} was not found", Contact.NO_SUCH_NAME)
        if address and is_forbidden(address, from_public_page=visit.from_public_page):
            evidence = f"{host} is at {address}, which is not a public address"
            raise VisitError(Reason.PRIVATE_ADDRESS, evidence, Contact.NOT_SENT)
        if address is None or address.is_global:
            add_to_route(request, is_public=True)
