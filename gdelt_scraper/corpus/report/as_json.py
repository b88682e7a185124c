"""What `report --json` prints. Its keys are public."""

from typing import Any

from gdelt_scraper.corpus.report import wording
from gdelt_scraper.corpus.report.account import Account
from gdelt_scraper.corpus.report.findings import Comparison, Finding
from gdelt_scraper.corpus.report.methods import methods_from
from gdelt_scraper.store.coverage import Standing


def as_json(account: Account) -> dict[str, Any]:
    losses = account.losses
    return {
        "selection": account.filters_as_typed(),
        "urls": losses.standings.total(),
        "tried": losses.tried,
        "standings": {standing.value: losses.standings[standing] for standing in Standing},
        "reasons": dict(losses.reasons.most_common()),
        "weighted": False,
        "weighted_loss": losses.weighted_loss,
        "findings": [_finding(finding) for finding in account.findings],
        "comparisons": [_comparison(comparison) for comparison in account.comparisons],
        "articles": account.texts.total,
        "fetched_via": dict(account.texts.vias.most_common()),
        "settings_differ": account.texts.readings.differ,
        "methods": "\n\n".join(methods_from(account).paragraphs),
    }


def _finding(finding: Finding) -> dict[str, Any]:
    group, others = finding.contrast
    return {
        "by": finding.grouping.name,
        "group": finding.name,
        "urls": group.total,
        "lost": group.lost,
        "other_urls": others.total,
        "other_lost": others.lost,
        "difference": finding.contrast.difference,
        "interval": finding.contrast.interval,
        "p": finding.p,
        "owed_to": finding.owed_to and finding.owed_to.name,
        "holds_across_sites": finding.holds_across_sites,
        "sentence": wording.finding_in_words(finding),
    }


def _comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        "by": comparison.grouping.name,
        "groups": comparison.groups,
        "threshold": comparison.threshold,
        "blind_spots": wording.blind_spots(comparison),
    }
