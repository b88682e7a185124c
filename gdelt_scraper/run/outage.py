"""Tells dead sites from a network of our own that is down."""

import time
from dataclasses import dataclass, field

SITES_IN_A_ROW = 20
# With fewer sites left to crawl, this many that answered before must all have fallen silent.
FEWEST_WITNESSES = 3
MOST_WITNESSES = 5
# A list full of dead sites must not have us asking the live ones over and over.
_TRUST_SECONDS = 30


@dataclass
class OutageWatch:
    """Follows the visits that reached nobody since the last one that got an answer."""

    # A URL for each of the sites that answered last.
    witnesses: dict[str, str]
    urls: set[str] = field(default_factory=set)
    sites: set[str] = field(default_factory=set)
    _trusted_until: float = 0.0

    @property
    def is_suspected(self) -> bool:
        in_long_tail = len(self.urls) >= SITES_IN_A_ROW and len(self.witnesses) >= FEWEST_WITNESSES
        return len(self.sites) >= SITES_IN_A_ROW or in_long_tail

    @property
    def needs_check(self) -> bool:
        return self.is_suspected and time.monotonic() >= self._trusted_until

    def note_silence(self, site: str, url: str) -> None:
        self.sites.add(site)
        self.urls.add(url)

    def note_answer(self, site: str, url: str) -> None:
        self._clear()
        self.witnesses.pop(site, None)
        self.witnesses[site] = url
        if len(self.witnesses) > MOST_WITNESSES:
            del self.witnesses[next(iter(self.witnesses))]

    def note_passed_check(self) -> None:
        self._clear()
        self._trusted_until = time.monotonic() + _TRUST_SECONDS

    def _clear(self) -> None:
        self.sites.clear()
        self.urls.clear()
