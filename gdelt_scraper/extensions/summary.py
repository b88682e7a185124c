"""The plan that a crawl prints first, and the summary that it prints last."""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from gdelt_scraper.advice import advice, count_of
from gdelt_scraper.items import MAYBE_TEASER
from gdelt_scraper.outcomes import RULES, Reason, Status, Via
from gdelt_scraper.run.plan import plan_lines
from gdelt_scraper.run.run import Run
from gdelt_scraper.sources.countries import describe_iso
from gdelt_scraper.sources.places import ALSO_TAKEN
from gdelt_scraper.sources.tables.columns import OUTLETS_COUNTRY
from gdelt_scraper.store import coverage, lost, ngrams, samples
from gdelt_scraper.store.kept.pages import TYPICAL_PAGE_BYTES
from gdelt_scraper.store.runs import Ending

_MOST_LISTED = 12


def plan(run: Run, counts: dict[str, int]) -> list[str]:
    arguments, delays, total = run.arguments, run.config.delays, sum(counts.values())
    lines = [*run.reading_warning, f"Database: {arguments.db}"]
    if arguments.countries:
        meaning = arguments.wanted.misses.meaning_of_country()
        lines.append(f"Countries: {', '.join(map(str, arguments.countries))}, taken as {meaning}")
        lines += [f"  {ALSO_TAKEN[country.code]}" for country in arguments.countries if country.code in ALSO_TAKEN]
    if codes := sorted(arguments.wanted.outlet_countries):
        lines.append(f"Countries: {', '.join(map(describe_iso, codes))}, taken as {OUTLETS_COUNTRY}")
    if arguments.csv or arguments.gkg:
        lines.append(f"Seeds: {count_of(run.loader.seeds_read, 'row')} taken")
        lines += [f"  {miss}" for miss in arguments.wanted.misses.in_words()]
    if arguments.retry:
        queued = count_of(run.backlog.queued_again, "URL")
        lines.append(f"Queued again: {queued}. Each counts as lost until it is tried.")
        if samples.exists(run.job.reader):
            lines.append("  URLs that were not drawn for the sample are not tried again.")
    lines += plan_lines(run.job.reader, arguments.db, counts, delays)
    if counts and run.config.keep_pages:
        megabytes = max(1, round(total * TYPICAL_PAGE_BYTES / 1e6))
        lines.append(f"  Kept pages: about {megabytes:,} MB of disk space, in {run.job.pages_folder}")
    return lines


def summary(run: Run) -> list[str]:
    db = run.job.reader
    by_via = coverage.count_added_by_via(db, run.job.run.run_id, run.last_older_id)
    left = {name: site.record.left_because for name, site in run.frontier.sites.items() if site.record.left_because}
    fewest_visits = run.frontier.crowding.lowest
    return (
        standing(db, run.arguments.db, run.stop.ending, by_via, left, "the same command", run.config.policy.paywalled)
        + (run.ngrams.summary() if run.ngrams else [])
        + ([slow_connection("Your connection", fewest_visits)] if fewest_visits else [])
        + gaps(run)
        + run.reading_warning
    )


def standing(
    db: sqlite3.Connection,
    path: Path,
    ending: Ending,
    by_via: Counter[str],
    left: Mapping[str, str],
    command: str,
    paywalled: frozenset[str] = frozenset(),
) -> list[str]:
    """What a run stored, what the database now holds, why sites were left, and what to try with `command`."""
    statuses, reasons = coverage.count_by_status(db), coverage.count_by_reason(db)
    stored = by_via.total()
    # With a full disk, the URLs that were in hand could not be put back.
    pending = statuses[Status.PENDING] + statuses[Status.PROCESSING]
    helped = [f"{by_via[via]:,} by the {via}" for via in (Via.BROWSER, Via.ARCHIVE) if by_via[via]]
    helped += [f"{by_via[Via.NGRAMS]:,} rebuilt from Web NGrams"] * bool(by_via[Via.NGRAMS])
    verb = {Ending.FINISHED: "Finished", Ending.PAUSED: "Paused"}.get(ending, "Stopped")
    lines = [f"{verb}: this run stored {count_of(stored, 'article')}" + (f" ({', '.join(helped)})" if helped else "")]
    lines.append(f"{path} has {count_of(statuses.total(), 'URL')}:")
    lines.append(f"{statuses[Status.SUCCESS]:>9,}  articles")
    if doubtful := coverage.count_flagged(db, MAYBE_TEASER):
        lines[-1] += f", of which {doubtful:,} may be only the start of a story (flagged {MAYBE_TEASER})"
    for name, count in reasons.most_common():
        meaning = RULES[Reason(name)].meaning if name in RULES else ""
        lines.append(f"{count:>9,}  {name:<16} {meaning}")
    if not_sampled := coverage.count_not_sampled(db):
        lines.append(f"{not_sampled:>9,}  {Reason.NOT_SAMPLED:<16} {RULES[Reason.NOT_SAMPLED].meaning}")
    if pending:
        queued = coverage.count_queued_again(db).total()
        lines.append(f"{pending:>9,}  pending" + (f", of which {queued:,} were lost before" if queued else ""))
    lines += [f"Left for a later run: {site}, since {why}" for site, why in islice(left.items(), _MOST_LISTED)]
    if len(left) > _MOST_LISTED:
        lines.append(f"Left for a later run: {len(left) - _MOST_LISTED:,} more sites")
    unasked = coverage.count_unasked_of_archive(db, lost.at_most(paywalled))
    may_rebuild = ngrams.is_worth_asking(db, lost.LostUrls(lost.GONE, paywalled))
    steps = advice(reasons, pending, unasked, command, may_rebuild=may_rebuild)
    if steps:
        lines += ["What to try next:", *(f"  {step}" for step in steps)]
    return lines


def slow_connection(whose: str, fewest_visits: int) -> str:
    return (
        f"{whose} was slow, so the crawl made as few as {count_of(fewest_visits, 'visit')} at once. "
        "Downloads that timed out for lack of room were made again."
    )


def gaps(run: Run) -> list[str]:
    return [
        f"{kind.capitalize()} slots ({len(slots):,}): {', '.join(map(str, slots))}"
        for kind, slots in run.loader.gaps_by_kind().items()
    ]
