"""Rotates proxies, and tells a dead proxy from a site's refusal and from a dead link."""

import logging
import random
import time
from collections import Counter
from pathlib import Path
from typing import Self

from rotating_proxies.middlewares import RotatingProxyMiddleware
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.settings import BaseSettings

from gdelt_scraper.config.proxies import Proxy, read_proxies
from gdelt_scraper.errors import UserError
from gdelt_scraper.frontier.ticket import Contact, Ticket
from gdelt_scraper.middlewares.base import crawl_of
from gdelt_scraper.outcomes import Remedy, Via
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.visits import log, ticket_of, visit_of

logger = logging.getLogger(__name__)

# When every proxy is dead, all are tried again after each of these waits before the crawl gives up.
_LAST_CHANCES_SECONDS = (1, 2, 4)
# A proxy that has never answered is dead after silence on this many URLs.
_MOST_SILENCES = 5


def _configured(settings: BaseSettings) -> list[Proxy]:
    if path := settings["ROTATING_PROXY_LIST_PATH"]:
        with SeedFile(Path(path).expanduser()).open_text() as file:
            return read_proxies(file.read().lstrip("\ufeff").splitlines(), path)
    lines = settings.getlist("ROTATING_PROXY_LIST")
    return read_proxies(lines, "ROTATING_PROXY_LIST") if any(lines) else []


class ProxyMiddleware(RotatingProxyMiddleware):
    """The parent keeps track of which proxies rest. It knows each by a label, so it can log no password."""

    def __init__(self, crawler: Crawler, proxies: list[Proxy]) -> None:
        self.crawler, settings = crawler, crawler.settings
        self.labels = {proxy: f"{proxy.server}/{number}" for number, proxy in enumerate(proxies, 1)}
        super().__init__(
            proxy_list=self.labels.values(),
            logstats_interval=settings.getfloat("ROTATING_PROXY_LOGSTATS_INTERVAL", 300),
            stop_if_no_proxies=True,
            max_proxies_to_try=settings.getint("ROTATING_PROXY_PAGE_RETRY_TIMES", 5),
            backoff_base=settings.getfloat("ROTATING_PROXY_BACKOFF_BASE", 300),
            backoff_cap=settings.getfloat("ROTATING_PROXY_BACKOFF_CAP", 3600),
            crawler=crawler,
        )
        self._silences: Counter[Proxy] = Counter()
        self._last_chances = list(_LAST_CHANCES_SECONDS)
        self._revive_at: float | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        proxies = _configured(crawler.settings)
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
        ticket = ticket_of(request)
        proxy = ticket.proxy if ticket else None
        if not proxy:
            choices = (self._untried(ticket) if ticket else []) or self._alive()
            if not choices and ticket and ticket.is_visit:
                choices = self._last_chance(ticket)
            proxy = random.choice(choices or list(self.labels))
        if ticket:
            ticket.proxy = proxy
        request.meta["proxy"] = proxy.server
        if proxy.authorization:
            request.headers["Proxy-Authorization"] = proxy.authorization

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Errors reach us as responses, with their reason on the ticket."""

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = visit_of(request)
        if not ticket or not (proxy := ticket.proxy):
            return response
        if ticket.contact is Contact.DEAD_PROXY:
            self._rest(proxy)
            self._try_another(ticket, "its proxy is dead")
        elif ticket.contact in (Contact.SILENCE, Contact.GATEWAY_ERROR):
            self._after_silence(ticket, proxy)
        elif ticket.contact is Contact.ANSWER:
            self._after_answer(ticket, proxy)
        return response

    def _after_silence(self, ticket: Ticket, proxy: Proxy) -> None:
        """Either the proxy or the site is at fault. Another proxy shows which."""
        if ticket.via is Via.BROWSER or proxy in ticket.silent_proxies:
            return
        ticket.silent_proxies += (proxy,)
        self._silences[proxy] += 1
        if self.labels[proxy] in self.proxies.good:
            return
        if ticket.contact is Contact.SILENCE and self._silences[proxy] >= _MOST_SILENCES and not self.proxies.good:
            self._rest(proxy)
            ticket.silent_proxies = ticket.silent_proxies[:-1]
            self._try_another(ticket, "its proxy never answers")
        if self._untried(ticket) and len(ticket.silent_proxies) <= self.max_proxies_to_try:
            self._try_another(ticket, "no answer through an unproven proxy")

    def _after_answer(self, ticket: Ticket, proxy: Proxy) -> None:
        self.proxies.mark_good(self.labels[proxy])
        self._silences[proxy], self._last_chances = 0, list(_LAST_CHANCES_SECONDS)
        for silent in set(ticket.silent_proxies) - {proxy}:
            if self.labels[silent] not in self.proxies.good or self._silences[silent] > 1:
                self._rest(silent)
        ticket.silent_proxies = ()
        if ticket.via is Via.HTTP and ticket.failure and ticket.failure.reason.allows(Remedy.PROXY):
            ticket.refused_proxies += (proxy,)
            if self._untried(ticket) and len(ticket.refused_proxies) <= self.max_proxies_to_try:
                ticket.restart()
                self._try_another(ticket, "the site refused")

    def _alive(self) -> list[Proxy]:
        return [proxy for proxy, label in self.labels.items() if label not in self.proxies.dead]

    def _untried(self, ticket: Ticket) -> list[Proxy]:
        return [proxy for proxy in self._alive() if proxy not in (*ticket.refused_proxies, *ticket.silent_proxies)]

    def _rest(self, proxy: Proxy) -> None:
        if self.labels[proxy] not in self.proxies.dead:
            logger.info("Proxy %s does not work, and rests", proxy.server)
            self.proxies.mark_dead(self.labels[proxy])

    def _try_another(self, ticket: Ticket, why: str) -> None:
        log(logger, logging.DEBUG, ticket.url, f"{why}; will try another proxy")
        crawl_of(self.crawler).visit_again(ticket)

    def _last_chance(self, ticket: Ticket) -> list[Proxy]:
        crawl, now = crawl_of(self.crawler), time.monotonic()
        if self._revive_at is None and not self._last_chances:
            problem = f"No proxy is alive: all {len(self.labels)} failed to connect, or refused the login"
            crawl.abort(UserError(f"{problem}. Check the list, then run the same command again."), absolve=True)
            crawl.leave(ticket)
        self._revive_at = self._revive_at or now + self._last_chances.pop(0)
        if now < self._revive_at:
            crawl.frontier.site_for(ticket).slow_down(now, self._revive_at - now, is_refusal=False)
            crawl.visit_again(ticket)
        self._revive_at = None
        self.proxies.reset()
        return self._alive()
