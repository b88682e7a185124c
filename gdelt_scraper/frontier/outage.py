"""Tells dead sites from a network of our own that is down."""

from dataclasses import dataclass, field

SITES_IN_A_ROW = 20
# With fewer sites left to crawl, this many that answered before must all have fallen silent.
FEWEST_WITNESSES = 3
_MOST_WITNESSES = 5


@dataclass
class OutageWatch:
    """Follows the visits that reached nobody since the last one that got an answer."""

    urls: set[str] = field(default_factory=set)
    sites: set[str] = field(default_factory=set)
    # A URL for each of the sites that answered last.
    witnesses: dict[str, str] = field(default_factory=dict)

    @property
    def is_suspected(self) -> bool:
        in_long_tail = len(self.urls) >= SITES_IN_A_ROW and len(self.witnesses) >= FEWEST_WITNESSES
        return len(self.sites) >= SITES_IN_A_ROW or in_long_tail

    def note_silence(self, site: str, url: str) -> None:
        self.sites.add(site)
        self.urls.add(url)

    def clear(self) -> None:
        self.sites.clear()
        self.urls.clear()

    def note_answer(self, site: str, url: str) -> None:
        self.clear()
        self.witnesses.pop(site, None)
        self.witnesses[site] = url
        if len(self.witnesses) > _MOST_WITNESSES:
            del self.witnesses[next(iter(self.witnesses))]
