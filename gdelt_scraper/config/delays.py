"""How long each site is left alone between two visits."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass

# The archive is paced as one site. No real site has this name.
ARCHIVE = "the Wayback Machine"


@dataclass(frozen=True)
class Delays:
    default: float
    by_site: Mapping[str, float]

    def of(self, site: str) -> float:
        return self.by_site.get(site, self.default)

    def least_time(self, urls_by_site: Mapping[str, int]) -> tuple[str, float]:
        """The site whose queue takes longest, and its seconds."""
        (site,) = self.slowest(urls_by_site, 1)
        return site, (urls_by_site[site] - 1) * self.of(site)

    def slowest(self, urls_by_site: Mapping[str, int], most: int) -> list[str]:
        queues = (((urls - 1) * self.of(site), urls, site) for site, urls in urls_by_site.items())
        return [site for _, _, site in heapq.nlargest(most, queues)]
