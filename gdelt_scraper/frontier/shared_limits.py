"""Paces together the sites that answer 429 from one address, as those of one publisher or hosting firm do."""

import math
from dataclasses import dataclass, field

from gdelt_scraper.frontier.visits import Contact, Result
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.urls import Address

# Fewer sites than this, or further apart, may be chance: a large network has thousands at one address.
FEWEST_SITES = 5
_TOGETHER_SECONDS = 10
# So may a few refusals among many good answers.
_MOST_ANSWERS_PER_SITE = 5
_FIRST_GAP_SECONDS = 0.25
_SHORTEST_GAP_SECONDS = 0.01
_LONGEST_GAP_SECONDS = 16
_GAP_AFTER_ANSWER = 0.96
# A longer wait holds only for the site that asked for it.
_LONGEST_PAUSE_SECONDS = 60
_APART_SECONDS = 600


@dataclass(eq=False, slots=True)
class SharedLimit:
    """One address. Its gap is kept between the visits to all its sites that have refused us."""

    # For each site that refused lately: when, and how many other answers the address had given by then.
    refusals: dict[str, tuple[float, int]] = field(default_factory=dict)
    answers: int = 0
    # Zero while the sites are not paced together.
    gap: float = 0.0
    due_at: float = -math.inf
    slowed_at: float = -math.inf
    apart_until: float = -math.inf

    def book(self, now: float) -> None:
        self.due_at = now + self.gap

    def note_answer(self) -> None:
        self.gap *= _GAP_AFTER_ANSWER
        if 0 < self.gap < _SHORTEST_GAP_SECONDS:
            self.gap = 0

    def note_refusal(self, site: str, wait: float | None, began_at: float, now: float) -> None:
        if not self.gap:
            self.refusals = {name: one for name, one in self.refusals.items() if one[0] >= now - _TOGETHER_SECONDS}
            self.refusals.setdefault(site, (now, self.answers))
            sites, answers_between = len(self.refusals), self.answers - min(self.refusals.values())[1]
            if sites >= FEWEST_SITES and answers_between <= sites * _MOST_ANSWERS_PER_SITE and now >= self.apart_until:
                self._slow_to(_FIRST_GAP_SECONDS, wait, now)
        elif began_at <= self.slowed_at:
            return  # it left before we last slowed down
        elif self.gap < _LONGEST_GAP_SECONDS:
            self._slow_to(self.gap * 2, wait, now)
        else:
            # No pace helps, so each site refuses for a reason of its own.
            self.gap, self.due_at, self.apart_until = 0, now, now + _APART_SECONDS

    def _slow_to(self, gap: float, wait: float | None, now: float) -> None:
        self.gap, self.slowed_at = gap, now
        self.due_at = now + max(gap, wait if wait and wait <= _LONGEST_PAUSE_SECONDS else 0)


class SharedLimits:
    def __init__(self) -> None:
        self._by_address: dict[Address, SharedLimit] = {}
        # Only sites that have refused us, so the others at their address are never slowed.
        self._by_site: dict[str, SharedLimit] = {}

    def due_at(self, site: str) -> float:
        return self._by_site[site].due_at if site in self._by_site else -math.inf

    def book(self, site: str, now: float) -> None:
        if site in self._by_site:
            self._by_site[site].book(now)

    def note(self, site: str, result: Result, began_at: float, now: float) -> None:
        """Through a proxy no address is known, so each site keeps its own pace."""
        if not result.route.addresses or result.contact is not Contact.ANSWER or result.visit.via is Via.ARCHIVE:
            return
        # A name server gives a name's addresses in any order.
        address = min(result.route.addresses, key=int)
        if result.fault == Reason.RATE_LIMITED:
            limit = self._by_site[site] = self._by_address.setdefault(address, SharedLimit())
            limit.note_refusal(site, result.wait, began_at, now)
        elif address in self._by_address:
            self._by_address[address].answers += 1
            if site in self._by_site:
                self._by_site[site].note_answer()
