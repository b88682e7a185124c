"""Obeys robots.txt, and treats its errors as RFC 9309 says."""

import zlib
from functools import lru_cache
from urllib.parse import urlsplit

from cachetools import TTLCache
from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from gdelt_scraper.config.options import own_user_agent
from gdelt_scraper.frontier.ticket import Contact, Ticket
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.visits import new_request, refuse, visit_of

_PARSED_BYTES = 500 * 1024
_KEPT_BYTES = 32 * 2**20
_KEPT_SECONDS = 24 * 3600
_ENTRY_OVERHEAD_BYTES = 400


def robots_url(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}/robots.txt"


@lru_cache(maxsize=256)
def _parse(packed: bytes) -> Protego:
    """A parser takes some fifty times the memory of its packed text, so only recent ones are kept."""
    return Protego.parse(zlib.decompress(packed).decode("utf-8-sig", errors="replace"))


def _is_unreachable(errand: Ticket, response: Response) -> bool:
    """Then nothing may be fetched. Any other failure means that there are no rules."""
    failure = errand.failure
    if not failure or failure.reason in (Reason.TOO_LARGE, Reason.REDIRECT_LOOP, Reason.INVALID_URL):
        return False
    if errand.contact is Contact.DEAD_PROXY or response.status == 429 or response.status >= 500:
        return True
    return not response.status and failure.reason is not Reason.PRIVATE_ADDRESS


class RobotsMiddleware(CrawlComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self.agent = self.settings["ROBOTSTXT_USER_AGENT"] or own_user_agent(self.settings) or "gdelt-scraper"
        self._files: TTLCache[str, bytes] = TTLCache(
            _KEPT_BYTES, _KEPT_SECONDS, getsizeof=lambda packed: len(packed) + _ENTRY_OVERHEAD_BYTES
        )

    async def process_request(self, request: Request) -> Response | None:
        ticket = visit_of(request)
        if not ticket or ticket.via is Via.ARCHIVE:
            return None
        url = robots_url(request.url)
        packed = self._files.get(url)
        if packed is None:
            errand = Ticket(ticket.seed, url, ticket.via, False, proxy=ticket.proxy, was_public=ticket.was_public)
            response = await self.crawler.engine.download_async(new_request(errand))
            if errand.failure and _is_unreachable(errand, response):
                # The URL gets the site's own reason, and with it the retries and fallbacks.
                ticket.contact, ticket.error = errand.contact, errand.error
                answer = Response(request.url, response.status, response.headers) if response.status else None
                return refuse(ticket, errand.failure.reason, f"robots.txt: {errand.failure.evidence}", answer)
            packed = self._files[url] = zlib.compress(b"" if errand.failure else response.body[:_PARSED_BYTES])
        rules = _parse(packed)
        self.crawl.frontier.site_for(ticket).obey_crawl_delay(rules.crawl_delay(self.agent) or 0)
        return None if rules.can_fetch(request.url, self.agent) else refuse(ticket, Reason.ROBOTS, f"{url} forbids it")
