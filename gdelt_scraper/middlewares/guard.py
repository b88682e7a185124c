"""Keeps the crawl away from link-local addresses, and keeps a public page from leading it to a private one."""

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future

from gdelt_scraper.frontier.ticket import Ticket
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.urls import Address, address_without_lookup, is_forbidden, literal_address, locate
from gdelt_scraper.visits import refuse, ticket_of


class GuardMiddleware(CrawlComponent):
    async def process_request(self, request: Request) -> Response | None:
        ticket = ticket_of(request)
        if not ticket:
            return None
        place = locate(request.url)
        if not place:
            return refuse(ticket, Reason.INVALID_URL, "not an http or https URL of at most 8 KB")
        host = place[0]
        address = address_without_lookup(host) or await self._look_up(host, ticket)
        if address and is_forbidden(address, from_public_page=ticket.was_public):
            return refuse(ticket, Reason.PRIVATE_ADDRESS, f"{host} is at {address}, which is not a public address")
        ticket.was_public |= address is None or address.is_global
        return None

    async def _look_up(self, host: str, ticket: Ticket) -> Address | None:
        """Scrapy caches the answer, so the download goes to the address that was checked."""
        from twisted.internet import reactor

        if ticket.proxy:  # the proxy resolves the name, and a lookup of ours would go around it
            return None
        lookup = maybe_deferred_to_future(reactor.resolve(host))  # type: ignore[arg-type]
        return literal_address(await self.crawl.unless_stopping(lookup))
