"""Tells dead sites from a network of our own that is down."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from gdelt_scraper.advice import count_of
from gdelt_scraper.clock import AwakeClock
from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.frontier.visits import Contact, Result
from gdelt_scraper.net import network_advice
from gdelt_scraper.net.likeness import BAD_CERTIFICATE
from gdelt_scraper.outcomes import Reason

Probe = Callable[[str], Awaitable[bool]]

SITES_IN_A_ROW = 20
# With fewer sites left to crawl, it takes an answer in this run, or from this many sites in earlier ones.
FEWEST_WITNESSES = 3
MOST_WITNESSES = 5
# A list full of dead sites must not have us asking the live ones over and over.
TRUST_SECONDS = 30


def proves_network(result: Result) -> bool:
    """A hotel's login page answers for every site, but with none of their certificates."""
    return result.contact in (Contact.ANSWER, Contact.BROKEN_HTTP2) and result.fault != Reason.TLS_ERROR


class OutageWatch:
    """Follows the visits that reached nobody since the last one that got an answer."""

    def __init__(self, witnesses: dict[str, str], other_urls: Callable[[bool], list[str]], clock: AwakeClock) -> None:
        """`other_urls` names what else a check may ask, given whether there is any witness."""
        # A URL for each of the sites that answered last.
        self.witnesses = witnesses
        self.urls: set[str] = set()
        self.sites: set[str] = set()
        self._uncertified: set[str] = set()
        # How often the network has shown that it works: by an answer, or a check.
        self.proofs = 0
        # Whether even one unexplained silence needs a check at the end, as on a machine that nobody watches.
        self.is_strict = False
        self._other_urls, self._clock = other_urls, clock
        self._trusted_until = 0.0
        self._is_proof_wanted = False
        self._next_proof_at = 0.0

    @property
    def is_suspected(self) -> bool:
        has_witnesses = self.proofs > 0 or len(self.witnesses) >= FEWEST_WITNESSES
        in_long_tail = len(self.urls) >= SITES_IN_A_ROW and has_witnesses
        return len(self.sites) >= SITES_IN_A_ROW or in_long_tail

    @property
    def needs_check(self) -> bool:
        return self.is_suspected and self._clock.seconds() >= self._trusted_until

    @property
    def needs_last_check(self) -> bool:
        return self.is_suspected or (self.is_strict and bool(self.urls))

    def want_proof(self) -> None:
        """A silent site may be given up only while the network is known to work."""
        self._is_proof_wanted = self._clock.seconds() >= max(self._next_proof_at, self._trusted_until)

    def proof_to_seek(self, answers: Probe) -> Coroutine[Any, Any, None] | None:
        """A check that runs beside the crawl, and ends nothing if it fails."""

        async def seek() -> None:
            if await self._reaches_a_site(answers):
                self._pass()

        if not self._is_proof_wanted:
            return None
        self._is_proof_wanted, self._next_proof_at = False, self._clock.seconds() + TRUST_SECONDS
        return seek()

    def note(self, result: Result) -> None:
        site = result.visit.site
        if result.contact.reached_nobody or result.fault == Reason.TLS_ERROR:
            self.sites.add(site)
            self.urls.add(result.visit.url)
            if result.fault == Reason.TLS_ERROR:
                self._uncertified.add(site)
        elif proves_network(result):
            self._note_proof()
            self.witnesses.pop(site, None)
            self.witnesses[site] = result.visit.target
            if len(self.witnesses) > MOST_WITNESSES:
                del self.witnesses[next(iter(self.witnesses))]

    async def check(self, answers: Probe) -> None:
        """Raises NoNetworkError if no site can be reached. It asks the crawl's own sites, and no third party."""
        suspensions = self._clock.suspensions()
        if await self._reaches_a_site(answers):
            self._pass()
        elif self._clock.suspensions() == suspensions:
            raise NoNetworkError(self._advice())

    def _advice(self) -> str:
        if len(self._uncertified) > len(self.sites) / 2:
            return network_advice.one_answer(BAD_CERTIFICATE, len(self._uncertified))
        return network_advice.no_answer(f"{count_of(len(self.sites), 'site')} in a row could not be reached")

    async def _reaches_a_site(self, answers: Probe) -> bool:
        urls = [*reversed(self.witnesses.values()), *self._other_urls(bool(self.witnesses))]
        return bool(urls) and (await answers(urls[0]) or any(await asyncio.gather(*map(answers, urls[1:]))))

    def _pass(self) -> None:
        self._note_proof()
        self._trusted_until = self._clock.seconds() + TRUST_SECONDS

    def _note_proof(self) -> None:
        self.proofs += 1
        self.sites.clear()
        self._uncertified.clear()
        self.urls.clear()
