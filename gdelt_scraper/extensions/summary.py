"""The plan that a crawl prints first, and the summary that it prints last."""

from gdelt_scraper.advice import advice, count_of, duration
from gdelt_scraper.crawl import Crawl
from gdelt_scraper.outcomes import RULES, Reason, Status, Via
from gdelt_scraper.store import coverage
from gdelt_scraper.store.pages import TYPICAL_PAGE_BYTES

_MOST_LISTED = 12


def plan(crawl: Crawl, counts: dict[str, int]) -> list[str]:
    arguments, delays, total = crawl.arguments, crawl.config.delays, sum(counts.values())
    lines = [f"Database: {arguments.db}"]
    if arguments.countries:
        lines.append(f"Countries: {', '.join(map(str, arguments.countries))}")
    if arguments.csv or arguments.gkg:
        lines.append(f"Seeds: {count_of(crawl.loader.seeds_read, 'row')} taken")
    lines.append(f"Plan: {count_of(total, 'URL')} on {count_of(len(counts), 'site')}")
    if counts:
        busiest, seconds = delays.least_time(counts)
        lines.append(f"  Busiest site: {busiest}, {count_of(counts[busiest], 'URL')}, {delays.of(busiest):g} s apart")
        lines.append(f"  Least possible time: {duration(seconds)}")
        if crawl.config.keep_pages:
            megabytes = max(1, round(total * TYPICAL_PAGE_BYTES / 1e6))
            lines.append(f"  Kept pages: about {megabytes:,} MB of disk space, in {crawl.job.pages_folder}")
    return lines


def summary(crawl: Crawl) -> list[str]:
    db = crawl.job.reader
    statuses, reasons = coverage.count_by_status(db), coverage.count_by_reason(db)
    by_via = coverage.count_newer_by_via(db, crawl.last_older_id)
    stored, pending = by_via.total(), statuses[Status.PENDING]
    helped = [f"{by_via[via]:,} by the {via}" for via in (Via.BROWSER, Via.ARCHIVE) if by_via[via]]
    verb = "Finished" if crawl.is_finished else "Stopped" if crawl.error else "Paused"
    lines = [f"{verb}: this run stored {count_of(stored, 'article')}" + (f" ({', '.join(helped)})" if helped else "")]
    lines.append(f"{crawl.arguments.db} has {count_of(statuses.total(), 'URL')}:")
    lines.append(f"{statuses[Status.SUCCESS]:>9,}  articles")
    for name, count in reasons.most_common():
        meaning = RULES[Reason(name)].meaning if name in RULES else ""
        lines.append(f"{count:>9,}  {name:<16} {meaning}")
    if pending:
        lines.append(f"{pending:>9,}  pending")
    left = [site for site in crawl.frontier.sites.values() if site.left_because]
    lines += [f"Left for a later run: {site.name}, since {site.left_because}" for site in left[:_MOST_LISTED]]
    if len(left) > _MOST_LISTED:
        lines.append(f"Left for a later run: {len(left) - _MOST_LISTED:,} more sites")
    steps = advice(reasons, pending, coverage.count_unasked_of_archive(db))
    if steps:
        lines += ["To try next, run the same command:", *(f"  {what}: {how}" for what, how in steps)]
    return lines + gaps(crawl)


def gaps(crawl: Crawl) -> list[str]:
    return [
        f"{kind.capitalize()} slots ({len(slots):,}): {', '.join(map(str, slots))}"
        for kind, slots in crawl.loader.gaps_by_kind().items()
    ]
