"""Finds the groups that lost more or fewer URLs than chance explains."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from sqlite3 import Row
from typing import NamedTuple

from gdelt_scraper.corpus.report.exact import FisherTest, KeptAndLost, difference_interval, tarone_threshold
from gdelt_scraper.corpus.report.groups import SITE, Grouping
from gdelt_scraper.corpus.report.losses import COMPARED, Losses
from gdelt_scraper.store.coverage import Standing
from gdelt_scraper.store.samples import UNKNOWN

# The most that a whole report may give a finding by chance. The groupings share it equally.
LEVEL = 0.05
_ODDEST_SITES = 20


class Contrast(NamedTuple):
    group: KeptAndLost
    others: KeptAndLost

    @property
    def difference(self) -> float:
        """Zero if either side has no URLs."""
        return self.group.loss - self.others.loss if self.group.total and self.others.total else 0.0


@dataclass(frozen=True)
class Finding:
    grouping: Grouping
    name: str
    contrast: Contrast
    p: float
    # The one site that it rests on, and what is left of it without that site's URLs.
    owed_to: tuple[str, Contrast] | None = None

    @property
    def interval(self) -> tuple[float, float]:
        return difference_interval(*self.contrast)

    def share_left_in(self, without: Contrast) -> float:
        return without.difference / self.contrast.difference

    def is_halved_in(self, without: Contrast) -> bool:
        return self.share_left_in(without) < 1 / 2


@dataclass(frozen=True)
class Comparison:
    """All the tests of one grouping, and what they could have shown."""

    grouping: Grouping
    groups: int
    # Without the group of URLs that lack the value, which the last two fields leave out as well.
    known_groups: int
    # The highest p that makes a finding.
    threshold: float
    findings: list[Finding]
    # The sizes of the groups that would not have been named even if they had lost all that they could.
    too_small: list[int]
    # The size of the largest of the other groups, and how many of its URLs had to be lost for it to be named.
    largest: tuple[int, int] | None


def compare(losses: Losses) -> list[Comparison]:
    """One for each grouping that has anything to compare."""
    overall = losses.overall
    if not (overall.kept and overall.lost):
        return []
    # A theme that every URL has leaves no others.
    comparable = {
        grouping: partial
        for grouping, groups in losses.groups.items()
        if (partial := {name: group for name, group in groups.items() if group.total < overall.total})
    }
    return [_compare(grouping, groups, overall, LEVEL / len(comparable)) for grouping, groups in comparable.items()]


def _compare(grouping: Grouping, groups: Mapping[str, KeptAndLost], overall: KeptAndLost, level: float) -> Comparison:
    names_by_size = defaultdict(list)
    for name, group in groups.items():
        names_by_size[group.total].append(name)
    ps: dict[str, float] = {}
    least_ps, p_of_heaviest_loss = [], {}
    for size, names in names_by_size.items():
        test = FisherTest(size, overall)
        ps |= {name: test.p(groups[name].lost) for name in names}
        least_ps += [test.least_p] * len(names)
        p_of_heaviest_loss[size] = test.p(min(size, overall.lost))
    threshold = tarone_threshold(least_ps, level)
    found = [
        Finding(grouping, name, Contrast(groups[name], overall - groups[name]), p)
        for name, p in ps.items()
        if p <= threshold
    ]
    sizes = [group.total for name, group in groups.items() if name != UNKNOWN]
    too_small = [size for size in sizes if p_of_heaviest_loss[size] > threshold]
    size = max((size for size in sizes if p_of_heaviest_loss[size] <= threshold), default=0)
    needed = FisherTest(size, overall).fewest_that_show(threshold)
    return Comparison(
        grouping, len(groups), len(sizes), threshold, found, too_small, (size, needed) if needed else None
    )


def findings_of(comparisons: list[Comparison], losses: Losses, read_urls: Callable[[], Iterable[Row]]) -> list[Finding]:
    """The largest differences first. The URLs are read again only if a group's sites have to be looked at."""
    found = [finding for comparison in comparisons for finding in comparison.findings]
    of_many_sites = [finding for finding in found if finding.grouping is not SITE]
    if of_many_sites and len(losses.groups[SITE]) > 1:
        found = [finding for finding in found if finding.grouping is SITE]
        found += _with_sites_behind(of_many_sites, losses, read_urls())
    return sorted(found, key=lambda f: (-abs(f.contrast.difference), f.p, f.grouping is not SITE, f.name))


def _with_sites_behind(found: list[Finding], losses: Losses, urls: Iterable[Row]) -> Iterator[Finding]:
    sites, overall = losses.groups[SITE], losses.overall
    # A site can also make a group look good, by losing URLs among the others.
    oddest = set(heapq.nlargest(_ODDEST_SITES, sites, key=lambda s: abs(sites[s].lost - sites[s].total * overall.loss)))
    counts = _count_by_site(found, losses, urls, oddest)
    for finding in found:
        kept, lost = (counts[finding.grouping, finding.name, standing] for standing in COMPARED)
        (group, others), suspects = finding.contrast, []
        for site in oddest.union(kept, lost):
            inside = KeptAndLost(kept[site], lost[site])
            without = Contrast(group - inside, others - (sites[site] - inside))
            if _rests_on_the_site(finding, without):
                suspects.append((finding.share_left_in(without), without.group.total, site, without))
        # Of two sites that explain it alike, as when the corpus has no more, the one in the group is named.
        yield replace(finding, owed_to=min(suspects)[2:]) if suspects else finding


def _count_by_site(
    found: list[Finding], losses: Losses, urls: Iterable[Row], oddest: set[str]
) -> Mapping[tuple[Grouping, str, Standing], Counter[str]]:
    """A site with too few URLs to halve a group's difference is passed over, or a large corpus would fill memory."""
    fewest: defaultdict[Grouping, dict[str, float]] = defaultdict(dict)
    for finding in found:
        smaller_side = min(side.total for side in finding.contrast)
        fewest[finding.grouping][finding.name] = abs(finding.contrast.difference) * smaller_side / 4
    counts: defaultdict[tuple[Grouping, str, Standing], Counter[str]] = defaultdict(Counter)
    for url in urls:
        if (standing := url["standing"]) in COMPARED:
            (site,) = SITE.groups_of(url)
            size = math.inf if site in oddest else losses.groups[SITE][site].total
            for grouping, needed in fewest.items():
                for name in needed.keys() & losses.groups_of(grouping, url):
                    if size >= needed[name]:
                        counts[grouping, name, standing][site] += 1
    return counts


def _rests_on_the_site(finding: Finding, without: Contrast) -> bool:
    """It gives over half of the difference. Or it has most of the group's URLs, and the rest show no difference."""
    if finding.is_halved_in(without):
        return True
    group, others = without
    has_most = group.total < finding.contrast.group.total / 2
    return has_most and FisherTest(group.total, group + others).p(group.lost) > LEVEL
