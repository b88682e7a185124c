"""The comparison of losses, in words."""

import shlex
from collections.abc import Iterator

from gdelt_scraper.advice import count_of, listed, percent
from gdelt_scraper.corpus.report.account import Account
from gdelt_scraper.corpus.report.exact import KeptAndLost
from gdelt_scraper.corpus.report.findings import LEVEL, Comparison, Finding
from gdelt_scraper.corpus.report.groups import GROUPINGS
from gdelt_scraper.store.reading import FILTERS_OF_SEEDS
from gdelt_scraper.store.samples import UNKNOWN


def share_lost(urls: KeptAndLost) -> str:
    return f"{urls.lost:,} of {urls.total:,} ({percent(urls.loss)})"


def _points(share: float) -> str:
    return f"{'−' if share < 0 else '+'}{percent(abs(share)).removesuffix('%')}"


def finding_in_words(finding: Finding) -> str:
    return " ".join(sentences_of(finding)).strip()


def sentences_of(finding: Finding) -> tuple[str, str, str]:
    """What was found, how exact that is, and the one outlet behind it, if there is one."""
    (group, others), difference, (low, high) = finding.contrast, finding.contrast.difference, finding.interval
    return (
        f"{finding.grouping.urls_of(finding.name)} were lost {'more' if difference > 0 else 'less'} often: "
        f"{share_lost(group)}, against {percent(others.loss)} of the others.",
        f"That is {_points(difference)} points (95% interval {_points(low)} to {_points(high)}).",
        _outlet_behind(finding),
    )


def _outlet_behind(finding: Finding) -> str:
    if not finding.owed_to:
        return ""
    site, without = finding.owed_to
    if not (without.group.total and without.others.total):
        return f"All of {'the others' if without.group.total else 'these URLs'} are from one outlet, {site}."
    most = "the difference comes" if finding.is_halved_in(without) else "these URLs are"
    return (
        f"Most of {most} from one outlet, {site}. "
        f"Without it, the loss is {share_lost(without.group)}, against {percent(without.others.loss)}."
    )


def verdict(account: Account) -> str:
    overall = account.losses.overall
    if not overall.total:
        return "No URL was kept or lost, so there is nothing to compare."
    if not (overall.kept and overall.lost):
        return f"No URL was {'lost' if overall.kept else 'kept'}, so there is nothing to compare."
    if not account.comparisons:
        return "The URLs do not differ in anything that we can compare them by."
    if account.findings:
        return f"For {count_of(len(account.findings), 'group')}, the loss differed by more than chance explains."
    if not any(comparison.largest for comparison in account.comparisons):
        return "There were too few URLs or losses to tell: no group could have been named for losing more than others."
    return "No group's loss differed by more than chance explains. That does not show that there is no bias."


def rule(comparisons: list[Comparison]) -> str:
    by = listed(comparison.grouping.title for comparison in comparisons)
    shared = f", shared equally among the {len(comparisons)} ways of grouping" * (len(comparisons) > 1)
    return (
        f"We grouped the kept and the lost URLs by {by}, and compared each of the "
        f"{sum(comparison.groups for comparison in comparisons):,} groups with all other URLs by Fisher's exact test "
        f"(two-sided). We held the chance of any false finding to {LEVEL:.0%}{shared}, by Bonferroni's correction "
        "over the groups that were large enough to reach the threshold (Tarone, 1990)."
    )


def blind_spots(comparison: Comparison) -> str:
    """What these tests could not have shown."""
    grouping, small = comparison.grouping, comparison.too_small
    if not comparison.largest:
        return f"No {grouping.noun} could have been named for losing more, whichever URLs had been lost."
    size, needed = comparison.largest
    least = f"{grouping.noun} had to lose at least {share_lost(KeptAndLost(size - needed, needed))} to be named."
    if not small:
        return f"The largest {least}"
    return (
        f"For {len(small):,} of the {comparison.known_groups:,} {grouping.plural}, even the heaviest loss could not "
        f"have been told from chance; none of these has more than {count_of(max(small), 'URL')}. "
        f"The largest other {least}"
    )


def not_compared(account: Account) -> Iterator[str]:
    compared = {comparison.grouping for comparison in account.comparisons}
    left = [grouping for grouping in GROUPINGS if compared and grouping not in compared]
    lacking = [grouping for grouping in left if set(account.losses.groups[grouping]) == {UNKNOWN}]
    if lacking:
        yield f"We could not compare by {listed((each.title for each in lacking), 'or')}, which the seeds did not give."
    if alike := [grouping.title for grouping in left if grouping not in lacking]:
        yield f"The URLs do not differ in {listed(alike, 'or')}."


def filters_in_words(account: Account, *, of_seeds: bool) -> str:
    """As they are typed: those that a URL without a text can be put to, or else the others."""
    chosen = (words for field, words in account.options.items() if (field in FILTERS_OF_SEEDS) == of_seeds)
    return shlex.join(word for words in chosen for word in words)


def scope(account: Account) -> Iterator[str]:
    """Which URLs the counts of losses are of, and how they count."""
    if of_seeds := filters_in_words(account, of_seeds=True):
        by_date = ", going by the seeds' dates" * bool(account.options.keys() & {"since", "until"})
        urls = count_of(account.losses.standings.total(), "URL")
        yield f"Losses are counted among the {urls} of {account.all_urls:,} selected by {of_seeds}{by_date}."
    if of_texts := filters_in_words(account, of_seeds=False):
        yield f"A lost URL has no text, so losses are counted before {of_texts}."
    if account.designs and account.losses.overall.total:
        weighted = account.losses.weighted_loss
        yield "The counts, shares and tests are not weighted."
        if weighted is not None:
            yield f"With the sample's weights, the share lost among the drawn URLs is {percent(weighted)}."
