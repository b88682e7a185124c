"""Asks the crawl's own sites whether an answer is the network's."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import Enum, auto

from scrapy.core.engine import ExecutionEngine

from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.frontier.visits import Visit, Wanted
from gdelt_scraper.net import network_advice
from gdelt_scraper.net.likeness import BAD_CERTIFICATE, Likeness, Roots, likeness_of, redirect_in, stays_on_site
from gdelt_scraper.net.requests import TooEarlyError, VisitError, new_request, route_of
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.run.portal.doubts import Doubt, Witness
from gdelt_scraper.urls import robots_url, site_of, with_scheme


class Reply(Enum):
    NONE = auto()
    SITES_OWN = auto()


Ask = Callable[[str], Awaitable[Likeness | Reply]]

_MOST_REDIRECTS = 3
# One publisher's sites often share a refusal or a consent host.
_MORE_THAN_SISTER_SITES = 10


async def ask(engine: ExecutionEngine, frontier: Frontier, url: str) -> Likeness | Reply:
    """It never leaves the URL's site."""
    wanted, is_public = Wanted.ROBOTS_TXT if url == robots_url(url) else Wanted.PAGE, False
    site = frontier.sites.get(site_of(url))
    http1_only = site is not None and site.record.needs_http1
    for _ in range(_MOST_REDIRECTS):
        request = new_request(Visit("", url, wanted=wanted, from_public_page=is_public, http1_only=http1_only))
        try:
            response = await engine.download_async(request)
        except VisitError as error:
            return BAD_CERTIFICATE if error.reason is Reason.TLS_ERROR else Reply.NONE
        except TooEarlyError:
            return Reply.NONE
        if not stays_on_site(response):
            return likeness_of(response, Roots.of(engine.crawler.settings)) or Reply.SITES_OWN
        url, is_public = redirect_in(response) or url, route_of(request).is_public
    return Reply.SITES_OWN


async def question(witnesses: Sequence[Witness], doubts: Mapping[Likeness, Doubt], ask: Ask) -> bool:
    """Whether any of them answered. Raises NoNetworkError if the network answered for all that did."""
    changed: dict[Likeness, list[Witness]] = {}
    for asked in (witnesses[:1], witnesses[1:]):
        replies = await asyncio.gather(*(ask(robots_url(with_scheme(witness.url))) for witness in asked))
        for witness, reply in zip(asked, replies, strict=True):
            if reply is Reply.NONE:
                continue
            if isinstance(reply, Reply) or not _has_changed(witness, reply, doubts):
                return True
            changed.setdefault(reply, []).append(witness)
    for likeness, its_witnesses in changed.items():
        sites = {site_of(witness.url) for witness in its_witnesses}
        sites.update(doubts[likeness].targets if likeness in doubts else ())
        if len(sites) >= _sites_needed(likeness, its_witnesses, doubts.get(likeness)):
            raise outage(likeness, len(sites))
    return bool(changed)


def outage(likeness: Likeness, sites: int) -> NoNetworkError:
    return NoNetworkError(f"{network_advice.one_answer(likeness, sites)} {network_advice.IF_SITES_OWN}")


def _has_changed(witness: Witness, reply: Likeness, doubts: Mapping[Likeness, Doubt]) -> bool:
    return reply != witness.robots_txt if witness.is_known else reply in doubts or reply == BAD_CERTIFICATE


def _sites_needed(likeness: Likeness, witnesses: list[Witness], doubt: Doubt | None) -> int:
    """A site that we saw change says more than one that may always have been so."""
    if likeness.demands_login:
        return 1
    has_changed = any(witness.is_known for witness in witnesses)
    are_strangers = all(witness.is_stranger for witness in witnesses)
    if likeness.is_certified and likeness.status != 200 and are_strangers:
        return _MORE_THAN_SISTER_SITES
    if likeness.is_certified or likeness.is_error_page:
        return 3 if has_changed else 5
    if has_changed:
        return 1 if doubt else 2
    if doubt and doubt.repeats_a_story:
        return 1
    return 3 if likeness == BAD_CERTIFICATE else 2
