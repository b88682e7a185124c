"""The methods section: one account of the corpus as it stands, and of a selection from it."""

from collections.abc import Iterator
from dataclasses import dataclass

from gdelt_scraper.advice import count_of, listed, percent, some_of
from gdelt_scraper.corpus.audit.error_rate import Audit
from gdelt_scraper.corpus.report import wording
from gdelt_scraper.corpus.report.account import Account
from gdelt_scraper.corpus.report.groups import DATE, SITE
from gdelt_scraper.corpus.report.history import how_fetched, how_put_together, sources, span
from gdelt_scraper.ingest.ngrams.tally import Tally
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store.coverage import Standing
from gdelt_scraper.store.samples import UNKNOWN, Design

_GDELT = (
    "Leetaru, K., & Schrodt, P. A. (2013). GDELT: Global data on events, location, and tone, 1979–2012. "
    "International Studies Association Annual Convention. The GDELT Project, https://www.gdeltproject.org/"
)
_TARONE = "Tarone, R. E. (1990). A modified Bonferroni method for discrete data. Biometrics, 46(2), 515–522."
_OTHER_WAYS = {
    Via.BROWSER: "Rendering in Chromium",
    Via.ARCHIVE: "The Internet Archive's Wayback Machine",
    Via.IMPORT: "Importing",
}
_NOT_TRIED = {
    Standing.PENDING: "still pending",
    Standing.NOT_SAMPLED: "not drawn for the sample",
    Standing.EXCLUDED_UNTRIED: "excluded before any request",
    Standing.INVALID: "with no valid web address",
}


@dataclass(frozen=True)
class Methods:
    paragraphs: list[str]
    # How many articles there are in all, and after each filter.
    filters: list[tuple[str, int]]
    references: list[str]


def methods_from(account: Account) -> Methods:
    parts = (
        [*_origin(account), *_sampling(account)],
        [*_fetching(account), *wording.scope(account), *_outcomes(account), *how_far_tried(account)],
        _bias(account),
        [*_selection(account), *how_texts_came(account), *_stories(account), *map(_audited, account.audits)],
    )
    paragraphs = [paragraph for part in parts if (paragraph := " ".join(part))]
    references = [_GDELT] * account.has_gdelt_data + [_TARONE] * bool(account.comparisons)
    return Methods(paragraphs, [("all articles", account.all_articles), *_after_filters(account)], references)


def _origin(account: Account) -> Iterator[str]:
    named = list(sources(account.history))
    read_from = f", read from {'; and from '.join(named)}" if named else ""
    yield f"We began with {count_of(account.all_urls, 'distinct URL')}{read_from}."
    yield from how_put_together(account.history)
    if account.has_gdelt_data:
        yield "The corpus uses data of the GDELT Project (Leetaru & Schrodt, 2013; https://www.gdeltproject.org/)."


def _sampling(account: Account) -> Iterator[str]:
    if designs := account.designs:
        yield f"We drew{', in separate databases,' * (len(designs) > 1)} {listed(map(_sample, designs))}."
    if later := account.loaded_after_sample:
        yield f"The sample was not drawn from the {count_of(later, 'URL')} that we loaded after it."


def _sample(design: Design) -> str:
    each = f", at most {design.size:,} of each {' and '.join(design.by)}" if design.by else ""
    groups = f" in {design.groups:,} groups" if design.groups > 1 else ""
    return f"a random sample of {design.drawn:,} from {count_of(design.urls, 'URL')}{groups}{each} (seed {design.seed})"


def _fetching(account: Account) -> Iterator[str]:
    if visiting := account.history.visiting_runs:
        yield from how_fetched(visiting, account.losses.groups[SITE])


def _tried(account: Account) -> str:
    if not account.history.details_of("import"):
        return "tried"
    return "tried or imported" if account.history.visiting_runs else "imported"


def _outcomes(account: Account) -> Iterator[str]:
    losses, overall = account.losses, account.losses.overall
    if excluded := losses.standings[Standing.EXCLUDED_AFTER_TRY]:
        yield f"We {_tried(account)} {count_of(losses.tried, 'URL')}, and then excluded {excluded:,} of them."
    if overall.total:
        of = (
            f"the other {count_of(overall.total, 'URL')}"
            if excluded
            else f"{count_of(overall.total, 'URL')} {_tried(account)}"
        )
        sites = count_of(sum(bool(site.kept) for site in losses.groups[SITE].values()), "site")
        kept = f"{overall.kept:,} ({percent(1 - overall.loss)}) gave an article that we kept, from {sites}"
        yield f"Of {of}, {kept if overall.kept else 'none gave an article'}."
    if overall.lost:
        reasons = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in losses.reasons.most_common())
        yield f"We lost {overall.lost:,} ({percent(overall.loss)}): {reasons}."
    counts = {why: losses.standings[standing] for standing, why in _NOT_TRIED.items()}
    if untried := [f"{count_of(count, 'URL')} {why}" for why, count in counts.items() if count]:
        yield f"Not tried: {listed(untried)}."
    if losses.days:
        undated = losses.groups[DATE].get(UNKNOWN)
        but = f", except for {undated.total:,} with no date" if undated else ""
        yield f"The seeds of the kept and lost URLs are dated {span(losses.days).removeprefix('on ')}{but}."
    if account.exclusions:
        grounds = some_of(f"“{why}” ({count:,})" for why, count in account.exclusions.most_common())
        yield f"Our grounds for exclusion were {grounds}."


def how_far_tried(account: Account) -> Iterator[str]:
    """Whether the URLs that were tried stand for those that were not."""
    losses, pending = account.losses, account.losses.standings[Standing.PENDING]
    if not losses.overall.total:
        return
    if account.is_pilot:
        # Those steps may have come after the pilot, and changed what it was drawn from.
        is_plain = not (account.designs or losses.standings[Standing.EXCLUDED_UNTRIED])
        sizes = f" of {losses.tried:,} from {losses.tried + pending:,}" if is_plain else ""
        yield f"This is a pilot: the URLs that we tried are a random sample{sizes}."
    elif pending:
        yield "The corpus is unfinished, and its URLs so far are not known to be a random sample."
    if account.designs and losses.outside_sample:
        yield f"The kept and lost URLs include {losses.outside_sample:,} that the sample did not draw."


def _bias(account: Account) -> Iterator[str]:
    if account.comparisons:
        yield wording.rule(account.comparisons)
        yield from wording.not_compared(account)
        yield wording.verdict(account)
    if findings := account.findings:
        yield f"{'The largest difference: ' * (len(findings) > 1)}{wording.finding_in_words(findings[0])}"
        yield from wording.caveats(findings)


def _after_filters(account: Account) -> Iterator[tuple[str, int]]:
    return ((account.filters_as_typed([field]), count) for field, count in account.after_filter.items())


def _selection(account: Account) -> Iterator[str]:
    if left := [f"{count:,} after {option}" for option, count in _after_filters(account)]:
        yield f"Of the corpus's {count_of(account.all_articles, 'article')}, there remained {listed(left)}."
        sites = f", from {count_of(len(account.texts.sites), 'site')}" * bool(account.texts.total)
        yield f"The selection thus has {count_of(account.texts.total, 'article')}{sites}."


def how_texts_came(account: Account) -> Iterator[str]:
    texts = account.texts
    articles = count_of(texts.total, "selected article" if account.options else "article")
    for via, how in _OTHER_WAYS.items():
        if count := texts.vias[via]:
            is_dated = via != Via.BROWSER and texts.captured[via]
            saved = f", from pages saved {span(texts.captured[via])}" if is_dated else ""
            yield f"{how} gave {count:,} of the {articles} ({percent(count / texts.total)}){saved}."
    yield from texts.readings.sentences()
    if rebuilt := texts.vias[Via.NGRAMS]:
        yield (
            f"For {count_of(rebuilt, 'article')} ({percent(rebuilt / texts.total)}) we had no page, and rebuilt the "
            "text word for word from GDELT's Web NGrams 3.0. Such a text is GDELT's extraction, not ours, and has no "
            "paragraphs."
        )
        yield Tally.of_all(account.history.steps).check_in_words


def _stories(account: Account) -> Iterator[str]:
    stories, ungrouped = account.texts.stories.keys() - {None}, account.texts.stories[None]
    if stories:
        articles = count_of(account.texts.total - ungrouped, "selected article" if account.options else "article")
        grouped = f"{articles} fell into {count_of(len(stories), 'story', 'stories')}"
        later = f"; {ungrouped:,} more came or changed after that" if ungrouped else ""
        yield f"When we grouped the corpus by the overlap of its texts, {grouped}{later}."


def _audited(audit: Audit) -> str:
    what = f"the marks for a random sample ({audit.sample})" if audit.sample else "marks for texts of our own choosing"
    found = f"{audit.tally}. That is an error rate of {audit.rate}."
    return " ".join([f"On {audit.marked_at[:10]} we recorded {what}: {found}", *audit.caveats])
