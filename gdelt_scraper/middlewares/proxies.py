"""Chooses each request's proxy, and lets those rest that do not work."""

import logging
import random
from collections import Counter
from typing import Self

from rotating_proxies.middlewares import RotatingProxyMiddleware
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from gdelt_scraper.clock import awake
from gdelt_scraper.config.proxies import Proxy, configured_proxies
from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.frontier.visits import Contact, Visit
from gdelt_scraper.net.answers import contact_of
from gdelt_scraper.net.requests import TooEarlyError, VisitError, add_to_route, route_of, turn_of, visit_of
from gdelt_scraper.outcomes import Via

logger = logging.getLogger(__name__)

# When every proxy is dead, all are tried again after each of these waits before the crawl gives up.
_LAST_CHANCES_SECONDS = (1, 2, 4)
# A proxy that has never answered is dead after silence on this many URLs.
_MOST_SILENCES = 5


class ProxyMiddleware(RotatingProxyMiddleware):
    """The parent keeps track of which proxies rest. It knows each by a label, so it can log no password."""

    def __init__(self, crawler: Crawler, proxies: list[Proxy]) -> None:
        settings = crawler.settings
        self.labels = {proxy: f"{proxy.server}/{number}" for number, proxy in enumerate(proxies, 1)}
        super().__init__(
            proxy_list=self.labels.values(),
            logstats_interval=settings.getfloat("ROTATING_PROXY_LOGSTATS_INTERVAL", 300),
            stop_if_no_proxies=True,
            max_proxies_to_try=settings.getint("ROTATING_PROXY_PAGE_RETRY_TIMES"),
            backoff_base=settings.getfloat("ROTATING_PROXY_BACKOFF_BASE", 300),
            backoff_cap=settings.getfloat("ROTATING_PROXY_BACKOFF_CAP", 3600),
            crawler=crawler,
        )
        self._silences: Counter[Proxy] = Counter()
        self._last_chances = list(_LAST_CHANCES_SECONDS)
        self._revive_at: float | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        proxies = configured_proxies(crawler.settings)
        if not proxies:
            raise NotConfigured
        middleware = cls(crawler, proxies)
        crawler.signals.connect(middleware.engine_started, signals.engine_started)
        crawler.signals.connect(middleware.engine_stopped, signals.engine_stopped)
        return middleware

    def engine_stopped(self) -> None:
        if hasattr(self, "log_task"):
            super().engine_stopped()

    def process_request(self, request: Request) -> None:
        proxy = self._choose(request)
        add_to_route(request, proxy=proxy)
        request.meta["proxy"] = proxy.server

    def process_response(self, request: Request, response: Response) -> Response:
        self._learn(request, contact_of(request, response))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, VisitError) and self._learn(request, exception.contact) is Contact.DEAD_PROXY:
            raise VisitError(exception.reason, exception.evidence, Contact.DEAD_PROXY)

    def _choose(self, request: Request) -> Proxy:
        visit = visit_of(request)
        if visit and visit.proxy and self._is_alive(visit.proxy):
            return visit.proxy
        choices = (self._untried(visit) if visit else []) or self._alive()
        if not choices and turn_of(request):
            choices = self._last_chance()
        return random.choice(choices or list(self.labels))

    def _learn(self, request: Request, contact: Contact) -> Contact:
        """Notes what a visit showed of its proxy. Returns DEAD_PROXY if that is now known to be the fault."""
        visit, turn, proxy = visit_of(request), turn_of(request), route_of(request).proxy
        if not visit or not turn or not proxy:
            return contact
        if contact is Contact.ANSWER:
            self._note_answer(proxy, visit)
        elif not turn.was_interrupted:
            if contact.reached_nobody and visit.via is not Via.BROWSER and proxy not in visit.silent_proxies:
                self._silences[proxy] += 1
                is_mute = contact is not Contact.GATEWAY_ERROR and self._silences[proxy] >= _MOST_SILENCES
                if is_mute and not self.proxies.good:
                    contact = Contact.DEAD_PROXY
            if contact is Contact.DEAD_PROXY:
                self._rest(proxy)
        has_spare = any(other != proxy for other in self._untried(visit))
        add_to_route(request, proxy_has_answered=self.labels[proxy] in self.proxies.good, has_spare_proxy=has_spare)
        return contact

    def _note_answer(self, proxy: Proxy, visit: Visit) -> None:
        """The site is alive, so the proxies through which it was silent were at fault."""
        self.proxies.mark_good(self.labels[proxy])
        self._silences[proxy], self._last_chances = 0, list(_LAST_CHANCES_SECONDS)
        for silent in visit.silent_proxies - {proxy}:
            if self.labels[silent] not in self.proxies.good or self._silences[silent] > 1:
                self._rest(silent)

    def _is_alive(self, proxy: Proxy) -> bool:
        return self.labels[proxy] not in self.proxies.dead

    def _alive(self) -> list[Proxy]:
        return [proxy for proxy in self.labels if self._is_alive(proxy)]

    def _untried(self, visit: Visit) -> list[Proxy]:
        tried = visit.refused_proxies | visit.silent_proxies
        return [proxy for proxy in self._alive() if proxy not in tried]

    def _rest(self, proxy: Proxy) -> None:
        if self._is_alive(proxy):
            logger.info("Proxy %s does not work, so it is not used for a while", proxy.server)
            self.proxies.mark_dead(self.labels[proxy])

    def _last_chance(self) -> list[Proxy]:
        now = awake().seconds()
        if self._revive_at is None and not self._last_chances:
            problem = f"No proxy is alive: all {len(self.labels)} failed to connect, or refused the login"
            raise NoNetworkError(f"{problem}. Check the list, then run the same command again.")
        self._revive_at = self._revive_at or now + self._last_chances.pop(0)
        if now < self._revive_at:
            raise TooEarlyError(self._revive_at - now)
        self._revive_at = None
        self.proxies.reset()
        return self._alive()
