"""Rotates user agents between sites, and keeps one steady within a site until it refuses."""

import random

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy_fake_useragent.middleware import RandomUserAgentMiddleware

from gdelt_scraper import __version__
from gdelt_scraper.config.options import own_user_agent
from gdelt_scraper.net.imitation import known_releases
from gdelt_scraper.net.requests import imitate_agent, turn_of, visit_of
from gdelt_scraper.outcomes import Via
from gdelt_scraper.urls import site_of

_SYSTEMS = ("Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7", "X11; Linux x86_64")
_RECENT_RELEASES = 3


class DesktopAgents:
    """A provider for scrapy-fake-useragent. Chrome and Edge only, so that a render agrees with its agent."""

    def __init__(self, _settings: object) -> None:
        self.agents = [
            f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Safari/537.36{edge}"
            for system in _SYSTEMS
            for version in list(known_releases("chrome"))[-_RECENT_RELEASES:]
            for edge in ("", f" Edg/{version}.0.0.0")
        ]

    def get_random_ua(self) -> str:
        return random.choice(self.agents)


class UserAgentMiddleware(RandomUserAgentMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        if own_user_agent(crawler.settings):
            raise NotConfigured  # Scrapy's own middleware sends it
        super().__init__(crawler)
        self._archive_site = site_of(str(crawler.settings["GDELT_ARCHIVE_URL"]))
        # Each site's agent, and how often the site had blocked us when that was drawn.
        self._by_site: dict[str, tuple[str, int]] = {}

    def process_request(self, request: Request) -> None:
        site, turn = site_of(request.url), turn_of(request)
        visit = visit_of(request)  # a check of our network has none
        is_for_archive = visit.via is Via.ARCHIVE if visit else site == self._archive_site
        if is_for_archive:  # it asks programs to name themselves
            request.headers.setdefault("User-Agent", f"gdelt-scraper/{__version__}")
            return
        agent, blocks = self._by_site.get(site, ("", 0))
        blocks_now = turn.site.record.blocks if turn else blocks
        if not agent or blocks_now != blocks:
            draws = (self._ua_provider.get_random_ua() for _ in range(20))
            agent = next((drawn for drawn in draws if drawn != agent), agent)
            self._by_site[site] = agent, blocks_now
        request.headers.setdefault("User-Agent", agent)
        imitate_agent(request)
