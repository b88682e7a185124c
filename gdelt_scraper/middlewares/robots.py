"""Obeys robots.txt, and treats its errors as RFC 9309 says."""

import asyncio
import zlib
from dataclasses import replace
from typing import Self

from cachetools import LRUCache, TTLCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from gdelt_scraper.config.options import own_user_agent
from gdelt_scraper.frontier.visits import AT_ROBOTS_TXT, Contact, Result, Visit
from gdelt_scraper.net.requests import VisitError, route_of, turn_of, visit_of
from gdelt_scraper.net.robots_rules import Permission, Rules
from gdelt_scraper.net.robots_txt import fetch_robots_txt
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.run.portal.watch import PortalWatch
from gdelt_scraper.run.run import run_started
from gdelt_scraper.urls import robots_url

_KEPT_BYTES = 32 * 2**20
_KEPT_SECONDS = 24 * 3600
_ENTRY_OVERHEAD_BYTES = 400
# Parsed rules take some twenty times the memory of their text, so only those of this much recent text are kept.
_PARSED_BYTES = 2**20
# A longer file is parsed and matched off the event loop.
_QUICK_BYTES = 16 * 1024
_MEANS_NO_RULES = (Reason.TOO_LARGE, Reason.REDIRECT_LOOP, Reason.INVALID_URL, Reason.PRIVATE_ADDRESS)


def _is_unreachable(result: Result) -> bool:
    """Then nothing may be fetched. Any other failure means that there are no rules."""
    if not result.failure or result.failure.reason in _MEANS_NO_RULES:
        return False
    return result.contact is Contact.DEAD_PROXY or not result.status or result.status == 429 or result.status >= 500


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.crawler = crawler
        self._stale: set[str] = set()
        crawler.signals.connect(self._open, run_started)
        self.agent = settings["ROBOTSTXT_USER_AGENT"] or own_user_agent(settings) or "gdelt-scraper"
        self._files: TTLCache[str, bytes] = TTLCache(
            _KEPT_BYTES, _KEPT_SECONDS, getsizeof=lambda packed: len(packed) + _ENTRY_OVERHEAD_BYTES
        )
        self._rules: LRUCache[bytes, Rules] = LRUCache(
            _PARSED_BYTES, getsizeof=lambda rules: rules.size + _ENTRY_OVERHEAD_BYTES
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        visit, turn = visit_of(request), turn_of(request)
        if not visit or not turn or visit.via is Via.ARCHIVE:
            return
        url = robots_url(request.url)
        if url in self._stale:
            self._stale.remove(url)
            self._files.pop(url, None)
        packed = self._files.get(url)
        if packed is None:
            packed = self._files[url] = await self._fetch(visit, request)
        is_allowed, delay = await self._permission(packed, request.url)
        turn.site.obey_crawl_delay(delay)
        if not is_allowed:
            raise VisitError(Reason.ROBOTS, f"{url} forbids it", Contact.NOT_SENT)

    async def _permission(self, packed: bytes, url: str) -> Permission:
        if not (rules := self._rules.get(packed)):
            text = zlib.decompress(packed).decode("utf-8-sig", errors="replace")
            is_quick = len(text) <= _QUICK_BYTES
            rules = Rules(text, self.agent) if is_quick else await asyncio.to_thread(Rules, text, self.agent)
            self._rules[packed] = rules
        return rules.permission(url) if rules.size <= _QUICK_BYTES else await asyncio.to_thread(rules.permission, url)

    def _open(self, portal: PortalWatch) -> None:
        self._stale = portal.stale_robots_urls

    async def _fetch(self, visit: Visit, request: Request) -> bytes:
        route = route_of(request)
        like = replace(visit, target=request.url, proxy=route.proxy, from_public_page=route.is_public)
        result, text = await fetch_robots_txt(self.crawler.engine, like)
        if result.failure and _is_unreachable(result):
            # The URL gets the site's own reason, and with it the retries and fallbacks.
            evidence = AT_ROBOTS_TXT + result.failure.evidence
            raise VisitError(result.failure.reason, evidence, result.contact, result.status, result.wait)
        return zlib.compress(text)
