"""The comparison of losses, in words."""

from collections.abc import Iterator

from gdelt_scraper.advice import count_of, listed, percent
from gdelt_scraper.corpus.report.account import Account
from gdelt_scraper.corpus.report.exact import KeptAndLost
from gdelt_scraper.corpus.report.findings import LEVEL, Comparison, Finding
from gdelt_scraper.corpus.report.groups import GROUPINGS
from gdelt_scraper.corpus.report.sites_behind import is_halved
from gdelt_scraper.store.reading import FILTERS_OF_SEEDS
from gdelt_scraper.store.samples import UNKNOWN


def share_lost(urls: KeptAndLost) -> str:
    return f"{urls.lost:,} of {urls.total:,} ({percent(urls.loss)})"


def _points(share: float) -> str:
    return f"{'−' if share < 0 else '+'}{percent(abs(share)).removesuffix('%')}"


def finding_in_words(finding: Finding) -> str:
    return " ".join(sentences_of(finding)).strip()


def sentences_of(finding: Finding) -> tuple[str, str, str]:
    """What was found, how exact that is, and whether one site or a few may be behind it."""
    (group, others), difference, (low, high) = finding.contrast, finding.contrast.difference, finding.contrast.interval
    return (
        f"{finding.grouping.urls_of(finding.name)} were lost {'more' if difference > 0 else 'less'} often: "
        f"{share_lost(group)}, against {percent(others.loss)} of the others.",
        f"That is {_points(difference)} points (95% interval {_points(low)} to {_points(high)}).",
        _sites_behind(finding),
    )


def _sites_behind(finding: Finding) -> str:
    if not finding.owed_to:
        by_chance = "It may be chance, once we allow for a site's URLs being lost together."
        return by_chance if finding.holds_across_sites is False else ""
    name, is_one_outlet, without = finding.owed_to
    one = f"one {'outlet' if is_one_outlet else 'site'}, {name}"
    if not (without.group.total and without.others.total):
        return f"All of {'the others' if without.group.total else 'these URLs'} are from {one}."
    most = "the difference comes" if is_halved(finding.contrast, without) else "these URLs are"
    rest = f"{share_lost(without.group)}, against {percent(without.others.loss)}"
    return f"Most of {most} from {one}. Without it, the loss is {rest}."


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
    if not any(comparison.least_losses for comparison in account.comparisons):
        return "There were too few URLs to tell: no group would have been named even if it had lost all of its own."
    return "No group's loss differed by more than chance explains. That does not show that there is no bias."


def rule(comparisons: list[Comparison]) -> str:
    by = listed(comparison.grouping.title for comparison in comparisons)
    shared = f", shared equally among the {len(comparisons)} ways of grouping" * (len(comparisons) > 1)
    return (
        f"We grouped the kept and the lost URLs by {by}, and compared each of the "
        f"{sum(comparison.groups for comparison in comparisons):,} groups with all other URLs by Fisher's exact test "
        f"(two-sided). If URLs were lost at random, one by one, the chance of any finding was at most {LEVEL:.0%}"
        f"{shared}, by Bonferroni's correction over the groups that were large enough to reach the threshold "
        "(Tarone, 1990)."
    )


def caveats(findings: list[Finding]) -> Iterator[str]:
    if findings:
        yield (
            "Intervals are Newcombe's, for one difference alone. They do not allow for its having been picked from "
            "many, so the true difference tends to be smaller."
        )
    if checked := [finding for finding in findings if finding.holds_across_sites is not None]:
        firm = sum(bool(finding.holds_across_sites and not finding.owed_to) for finding in checked)
        yield (
            "A site often loses all of its URLs at once. So we tested each finding that is not for a site again, with "
            f"its counts divided by the design effect: {firm:,} of {len(checked):,} held and did not rest on one site."
        )


def blind_spots(comparison: Comparison) -> str:
    """What these tests could not have shown, had the other URLs fared as they did."""
    grouping, hidden = comparison.grouping, comparison.hidden
    if not comparison.least_losses:
        return f"No {grouping.noun} would have been named even if it had lost every URL."
    *smallest, largest = map(share_lost, comparison.least_losses)
    noun = f"other {grouping.noun}" if hidden else grouping.noun
    needed = (
        f"To be named, the smallest {noun} had to lose about {smallest[0]}, and the largest about {largest}."
        if smallest
        else f"To be named, {'any' if hidden else 'a'} {noun} had to lose about {largest}."
    )
    groups = count_of(hidden, grouping.noun, grouping.plural)
    return (
        f"For {groups}, even the loss of every URL could not have been told from chance. {needed}" if hidden else needed
    )


def not_compared(account: Account) -> Iterator[str]:
    compared = {comparison.grouping for comparison in account.comparisons}
    left = [grouping for grouping in GROUPINGS if compared and grouping not in compared]
    lacking = [grouping for grouping in left if set(account.losses.groups[grouping]) == {UNKNOWN}]
    if lacking:
        titles = listed((each.title for each in lacking), "or")
        yield f"We could not compare by {titles}, which we did not know for the URLs."
    if alike := [grouping.title for grouping in left if grouping not in lacking]:
        yield f"The URLs do not differ in {listed(alike, 'or')}."


def scope(account: Account) -> Iterator[str]:
    """Which URLs the counts of losses are of, and how they count."""
    if of_seeds := account.filters_as_typed(FILTERS_OF_SEEDS):
        by_date = ", going by the seeds' dates" * bool(account.options.keys() & {"since", "until"})
        share = f"{account.losses.standings.total():,} of {account.all_urls:,}"
        yield f"Losses are counted among the URLs that pass {of_seeds}{by_date}, which are {share}."
    if undated := account.undated_urls:
        yield f"That leaves out the {count_of(undated, 'URL')} with no date in the seeds, whether kept or lost."
    if of_texts := account.filters_as_typed(account.options.keys() - FILTERS_OF_SEEDS):
        yield f"A lost URL has no text, so losses are counted before {of_texts}."
    if account.designs and account.losses.overall.total:
        weighted = account.losses.weighted_loss
        yield "The counts, shares and tests are not weighted."
        if weighted is not None:
            yield f"With the sample's weights, the share lost among the drawn URLs is {percent(weighted)}."
