"""Finds the groups that lost more or fewer URLs than chance explains, and says what could not have been found."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from gdelt_scraper.corpus.report.exact import Contrast, FisherTest, KeptAndLost, tarone_threshold
from gdelt_scraper.corpus.report.groups import Grouping
from gdelt_scraper.corpus.report.losses import Losses
from gdelt_scraper.store.samples import UNKNOWN

# The most that a whole report may give a finding by chance. The groupings share it equally.
LEVEL = 0.05


class OneSite(NamedTuple):
    name: str
    # Several outlets can share a site.
    is_one_outlet: bool
    # What is left of a finding without this site's URLs.
    without: Contrast


@dataclass(frozen=True)
class Finding:
    grouping: Grouping
    name: str
    contrast: Contrast
    p: float
    threshold: float
    # These two are filled in by `sites_behind.py`, for any group but a site.
    owed_to: OneSite | None = None
    holds_across_sites: bool | None = None


@dataclass(frozen=True)
class Comparison:
    """All the tests of one grouping, and what they could have shown."""

    grouping: Grouping
    groups: int
    # The highest p that makes a finding.
    threshold: float
    findings: list[Finding]
    # Of the groups but `unknown`: how many would not have been named even if they had lost every URL,
    hidden: int
    # and the least loss that would have named the smallest and the largest of the rest.
    least_losses: list[KeptAndLost]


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
    contrasts = {name: Contrast(group, overall - group) for name, group in groups.items()}
    names_by_size = defaultdict(list)
    for name, group in groups.items():
        names_by_size[group.total].append(name)
    ps: dict[str, float] = {}
    least_ps = []
    for size, names in names_by_size.items():
        test = FisherTest(size, overall)
        ps |= {name: test.p(groups[name].lost) for name in names}
        least_ps += [test.least_p] * len(names)
    threshold = tarone_threshold(least_ps, level)
    found = [Finding(grouping, name, contrasts[name], p, threshold) for name, p in ps.items() if p <= threshold]

    known = [contrast for name, contrast in contrasts.items() if name != UNKNOWN]
    could_show = {contrast for contrast in set(known) if _would_show(contrast, contrast.group.total, threshold)}
    by_size = sorted(could_show, key=lambda contrast: (contrast.group.total, contrast.group.lost))
    ends = {contrast.group.total: contrast for contrast in by_size[:1] + by_size[-1:]}
    hidden = sum(contrast not in could_show for contrast in known)
    return Comparison(
        grouping, len(groups), threshold, found, hidden, [_least_loss(c, threshold) for c in ends.values()]
    )


def _would_show(contrast: Contrast, lost: int, threshold: float) -> bool:
    """Whether the group would be named for losing more if it had lost this many, and the others what they did."""
    supposed = Contrast(KeptAndLost(contrast.group.total - lost, lost), contrast.others)
    return supposed.difference > 0 and supposed.p <= threshold


def _least_loss(contrast: Contrast, threshold: float) -> KeptAndLost:
    size = contrast.group.total
    lost = bisect_left(range(size + 1), True, key=lambda lost: _would_show(contrast, lost, threshold))
    return KeptAndLost(size - lost, lost)
