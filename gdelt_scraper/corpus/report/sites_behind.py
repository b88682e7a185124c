"""Asks of each finding whether one site is behind it, and whether a few sites could be, by chance.

The exact test takes URLs to be lost one by one. But a site that is down or blocks us loses all of its URLs at once.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from sqlite3 import Row

from gdelt_scraper.corpus.report.exact import Contrast, KeptAndLost
from gdelt_scraper.corpus.report.findings import Comparison, Finding, OneSite
from gdelt_scraper.corpus.report.groups import SITE, Grouping
from gdelt_scraper.corpus.report.losses import COMPARED, Losses
from gdelt_scraper.store.coverage import Standing

# Gives the rows of `coverage.standings` for these sites.
ReadUrls = Callable[[list[str]], Iterable[Row]]

_ODDEST_SITES = 20
# The counts of every theme at every site would fill memory, so a large corpus is read in parts.
_FEWEST_URLS_IN_PART, _MOST_PARTS = 50_000, 10


@dataclass(slots=True)
class _Spread:
    """How one finding's URLs lie among the sites."""

    # Over the sites: the sum of the squares of their URLs in the group, and of those URLs times all of the site's.
    squares: int = 0
    products: int = 0
    # The site with most URLs in the group, and the one that adds most to its difference: a measure, its name, its URLs.
    largest: tuple[float, str, KeptAndLost] = (0, "", KeptAndLost())
    heaviest: tuple[float, str, KeptAndLost] = (0, "", KeptAndLost())
    at_oddest: dict[str, KeptAndLost] = field(default_factory=dict)


def findings_of(comparisons: list[Comparison], losses: Losses, read_urls: ReadUrls) -> list[Finding]:
    """All of them, with the largest differences first."""
    found = [finding for comparison in comparisons for finding in comparison.findings]
    of_many_sites = [finding for finding in found if finding.grouping is not SITE]
    if of_many_sites and len(losses.groups[SITE]) > 1:
        found = [finding for finding in found if finding.grouping is SITE]
        found += _Sites(losses).explain(of_many_sites, read_urls)
    return sorted(found, key=lambda f: (-abs(f.contrast.difference), f.p, f.grouping is not SITE, f.name))


class _Sites:
    def __init__(self, losses: Losses) -> None:
        self._losses, self._overall, self._sites = losses, losses.overall, losses.groups[SITE]
        # A site can also make a group look good, by losing URLs among the others.
        excess = {name: abs(site.lost - site.total * self._overall.loss) for name, site in self._sites.items()}
        self._oddest = set(heapq.nlargest(_ODDEST_SITES, excess, key=excess.__getitem__))
        self._squares = sum(site.total**2 for site in self._sites.values())
        self._variation_within = sum(map(_variation, self._sites.values()))
        self._outlets: defaultdict[str, set[str]] = defaultdict(set)

    def explain(self, found: list[Finding], read_urls: ReadUrls) -> Iterator[Finding]:
        spreads = [_Spread() for _ in found]
        places: defaultdict[Grouping, dict[str, int]] = defaultdict(dict)
        for place, finding in enumerate(found):
            places[finding.grouping][finding.name] = place
        for part in self._parts():
            for site, (kept, lost) in self._count(read_urls(part), places).items():
                for place in kept.keys() | lost.keys():
                    self._add(spreads[place], found[place].contrast, site, kept[place], lost[place])
        for finding, spread in zip(found, spreads, strict=True):
            holds = self._allowing_for_sites(finding.contrast, spread).p <= finding.threshold
            yield replace(finding, owed_to=self._one_site(finding, spread), holds_across_sites=holds)

    def _parts(self) -> Iterator[list[str]]:
        count = min(self._overall.total // _FEWEST_URLS_IN_PART + 1, _MOST_PARTS)
        return (list(self._sites)[start::count] for start in range(count))

    def _count(
        self, urls: Iterable[Row], places: Mapping[Grouping, dict[str, int]]
    ) -> Mapping[str, tuple[Counter[int], Counter[int]]]:
        """For each site: its kept and its lost URLs in each finding's group."""
        counts: defaultdict[str, tuple[Counter[int], Counter[int]]] = defaultdict(lambda: (Counter(), Counter()))
        for url in urls:
            if url["standing"] in COMPARED:
                (site,) = SITE.groups_of(url)
                self._outlets[site].add(url["outlet"])
                counts[site][url["standing"] == Standing.LOST].update(
                    of_grouping[name]
                    for grouping, of_grouping in places.items()
                    for name in self._losses.groups_of(grouping, url)
                    if name in of_grouping
                )
        return counts

    def _add(self, spread: _Spread, contrast: Contrast, site: str, kept: int, lost: int) -> None:
        size = kept + lost
        spread.squares += size**2
        spread.products += size * self._sites[site].total
        if size > spread.largest[0]:
            spread.largest = (size, site, KeptAndLost(kept, lost))
        if (pull := (lost - size * contrast.others.loss) * contrast.difference) > spread.heaviest[0]:
            spread.heaviest = (pull, site, KeptAndLost(kept, lost))
        if site in self._oddest:
            spread.at_oddest[site] = KeptAndLost(kept, lost)

    def _allowing_for_sites(self, contrast: Contrast, spread: _Spread) -> Contrast:
        """The counts, divided by the design effect: how much more the difference varies as sites' URLs go together."""
        urls, share = self._overall.total, contrast.group.total / self._overall.total
        # How alike two URLs of one site fare, from 0 to 1 (Fleiss and Cuzick's estimate, within the two sides).
        if_unrelated = sum(map(_variation, contrast)) * (urls - len(self._sites)) / urls
        likeness = max(1 - self._variation_within / if_unrelated, 0) if if_unrelated else 1
        variance_by_site = spread.squares - 2 * share * spread.products + share**2 * self._squares
        variance_by_url = urls * share * (1 - share)
        effect = max(1 + likeness * (variance_by_site / variance_by_url - 1), 1)
        return Contrast(*(KeptAndLost(round(side.kept / effect), round(side.lost / effect)) for side in contrast))

    def _one_site(self, finding: Finding, spread: _Spread) -> OneSite | None:
        suspects = dict.fromkeys(self._oddest, KeptAndLost()) | spread.at_oddest
        suspects |= {site: inside for _, site, inside in (spread.largest, spread.heaviest) if site}
        group, others = whole = finding.contrast
        named = []
        for site, inside in sorted(suspects.items()):
            outside = self._sites[site] - inside
            without = Contrast(group - inside, others - outside)
            if is_halved(whole, without) or _is_mostly_the_sites(finding, inside, outside, without):
                named.append(OneSite(site, len(self._outlets[site]) == 1, without))
        # Of two that explain it alike, as when the corpus has no more sites, the one in the group is named.
        return min(named, key=lambda one: (_share_left(whole, one.without), one.without.group.total), default=None)


def _variation(urls: KeptAndLost) -> float:
    return urls.kept * urls.lost / urls.total


def _share_left(whole: Contrast, without: Contrast) -> float:
    return without.difference / whole.difference


def is_halved(whole: Contrast, without: Contrast) -> bool:
    return _share_left(whole, without) < 1 / 2


def _is_mostly_the_sites(finding: Finding, inside: KeptAndLost, outside: KeptAndLost, without: Contrast) -> bool:
    """The site has most of the group's URLs, any others of its URLs fared like them, and the rest give no finding."""
    whole = finding.contrast
    fares_otherwise = outside.total and is_halved(whole, Contrast(outside, without.others))
    return inside.total > whole.group.total / 2 and not fares_otherwise and without.p > finding.threshold
