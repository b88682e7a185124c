"""The methods paragraph: this corpus's own steps, counts, dates, versions and settings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gdelt_scraper.advice import count_of, some_of
from gdelt_scraper.corpus.audit.error_rate import Audit
from gdelt_scraper.corpus.report.bias import Comparison
from gdelt_scraper.corpus.report.history import History, how_fetched, span, what_was_done, where_from
from gdelt_scraper.ingest.ngrams.tally import Tally
from gdelt_scraper.outcomes import Via

CITATION = (
    "Leetaru, K., & Schrodt, P. A. (2013). GDELT: Global data on events, location, and tone, 1979–2012. "
    "International Studies Association Annual Convention. The GDELT Project, https://www.gdeltproject.org/"
)
UNKNOWN = "unknown"
_OTHER_WAYS = {
    Via.BROWSER: "Rendering in Chromium",
    Via.ARCHIVE: "The Internet Archive's Wayback Machine",
    Via.IMPORT: "Imported pages",
}


@dataclass(frozen=True)
class Counts:
    comparison: Comparison
    reasons: Counter[str]
    vias: Counter[str]
    pending: int
    # By the user's own words for why.
    exclusions: Counter[str]


def methods(history: History, counts: Counts, audits: list[Audit]) -> str:
    return " ".join(
        [*_steps(history, counts), *_results(counts), *rebuilt_texts(history, counts.vias), *map(_audited, audits)]
    )


def _steps(history: History, counts: Counts) -> Iterator[str]:
    yield (
        f"We built the corpus from {count_of(counts.comparison.overall.total + counts.pending, 'news URL')}, with "
        "a crawler for the data of the GDELT Project (Leetaru & Schrodt, 2013; https://www.gdeltproject.org/)."
    )
    yield from where_from(history)
    if counts.comparison.days:
        yield f"The URLs that we tried are dated {span(counts.comparison.days).removeprefix('on ')}."
    if visiting := [run for run in history.runs if run["last_visit"]]:
        yield from how_fetched(visiting, counts.comparison.sites)
    yield from what_was_done(visiting, history.steps)
    if history.unrecorded_runs:
        yield "Any re-extraction, merge or grouping by an earlier release went unrecorded."
    if adopted := counts.vias[UNKNOWN]:
        yield f"For {count_of(adopted, 'article')} there is no record of how the page was fetched or read."


def _results(counts: Counts) -> Iterator[str]:
    overall = counts.comparison.overall
    if overall.total:
        kept_sites = sum(bool(tally.kept) for tally in counts.comparison.sites.values())
        yield (
            f"Of {count_of(overall.total, 'URL')} tried, {overall.kept:,} ({1 - overall.loss:.1%}) gave an article "
            f"that we kept, from {count_of(kept_sites, 'site')}."
        )
    for via, how in _OTHER_WAYS.items():
        if counts.vias[via]:
            yield f"{how} gave {counts.vias[via]:,} of these."
    if overall.lost:
        losses = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.reasons.most_common())
        yield f"The other {overall.lost:,} ({overall.loss:.1%}) were lost: {losses}."
    if counts.exclusions:
        grounds = some_of(f"“{why}” ({count:,})" for why, count in counts.exclusions.most_common())
        yield f"Our grounds for exclusion were {grounds}."
    if counts.pending:
        yield f"Not tried: {count_of(counts.pending, 'URL')}."


def rebuilt_texts(history: History, vias: Counter[str]) -> Iterator[str]:
    if rebuilt := vias[Via.NGRAMS]:
        yield (
            f"For {count_of(rebuilt, 'article')} we had no page, and rebuilt the text word for word from GDELT's Web "
            "NGrams 3.0. Such a text is GDELT's extraction, not ours, and has no paragraphs."
        )
        yield Tally.of_all(history.steps).check_in_words


def _audited(audit: Audit) -> str:
    what = f"the marks for a random sample ({audit.sample})" if audit.sample else "marks for texts of our own choosing"
    found = f"{audit.tally}. That is an error rate of {audit.rate}."
    return " ".join([f"On {audit.marked_at[:10]} we recorded {what}: {found}", *audit.caveats])
