"""What a crawl has before it: its busiest sites, its least time, and what a sample would change."""

import shlex
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from gdelt_scraper.advice import count_of, duration, program
from gdelt_scraper.config.arguments import db_option
from gdelt_scraper.config.delays import ARCHIVE, Delays
from gdelt_scraper.store import samples

_BUSIEST = 5
# A shorter crawl is not worth a sample.
_LONG_SECONDS = 600
_SMALLEST_SUGGESTED = 50


def plan_lines(db: sqlite3.Connection, path: Path, counts: Mapping[str, int], delays: Delays) -> Iterator[str]:
    """`counts` has the URLs that wait at each site."""
    yield f"Plan: {count_of(sum(counts.values()), 'URL')} on {count_of(len(counts), 'site')}"
    for place, site in enumerate(delays.slowest(counts, _BUSIEST)):
        label = {0: "Busiest site:", 1: "Next busiest:"}.get(place, "")
        yield f"  {label:<13} {site}, {count_of(counts[site], 'URL')}, {delays.of(site):g} s apart"
    if counts:
        yield f"  Least possible time: {duration(delays.least_time(counts)[1])}"
    if not samples.exists(db):
        yield from _suggested_sample(path, counts, delays)
    elif later := samples.count_loaded_later(db, "status = 'pending'"):
        yield f"  Loaded after the sample was drawn: {count_of(later, 'pending URL')}, with no weight."
        yield f"  A crawl fetches all of these. To draw from them first: {command_to_repeat(db, path)}"


def _suggested_sample(path: Path, counts: Mapping[str, int], delays: Delays) -> Iterator[str]:
    """If the busiest sites, cut down to the size of the next one, would leave less than half of the time."""
    slowest = delays.slowest(counts, _BUSIEST + 1)
    if len(slowest) < 2 or slowest[0] == ARCHIVE:
        return
    size = max(_SMALLEST_SUGGESTED, counts[slowest[-1]])
    site, seconds = delays.least_time(counts)
    _, sampled_seconds = delays.least_time({name: min(count, size) for name, count in counts.items()})
    if seconds >= _LONG_SECONDS and sampled_seconds < seconds / 2:
        yield f"  Most of that time is spent waiting for {site}."
        yield (
            f"  With at most {size:,} URLs of each site, the least time is {duration(sampled_seconds)}. To draw them, "
            f"stop any crawl and run: {sample_command(path, str(size), '--by', 'site')}"
        )


def sample_command(path: Path, *words: str) -> str:
    return f"{program()} {shlex.join(['sample', *words, *db_option(path)])}"


def command_to_repeat(db: sqlite3.Connection, path: Path) -> str:
    """It draws from later seeds as from the earlier ones. Different samples that were merged can only be undone."""
    designs = samples.designs(db)
    if len({(design.seed, design.by) for design in designs}) > 1:
        return f"{sample_command(path, '--undo')}, and then draw one sample of all"
    size, seed, by, *_ = max(designs)
    return sample_command(path, str(size), "--seed", str(seed), *(["--by", ",".join(by)] if by else []))
