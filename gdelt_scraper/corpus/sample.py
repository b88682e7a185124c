"""Draws a sample of the loaded URLs, enlarges it, or undoes it."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.config.arguments import split_list
from gdelt_scraper.config.delays import Delays
from gdelt_scraper.corpus.status import last_delays
from gdelt_scraper.errors import UserError
from gdelt_scraper.run.plan import plan_lines, sample_command
from gdelt_scraper.store import coverage, database, endings, queue, samples, seeds
from gdelt_scraper.store.steps import record_step

DEFAULT_SEED = 1
_MOST_GROUPS_LISTED = 20
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}|[0-9]{1,3}(?:[,_][0-9]{3}){1,5}")


@dataclass(frozen=True)
class Request:
    size: int
    seed: int
    by: tuple[str, ...]


def parse_request(size: str, seed: str, by: Iterable[str]) -> Request:
    if not (number := _whole_number(size)):
        raise UserError(f"{size!r} is no size for a sample. Give the number of URLs to draw, 1 or more.")
    if (seed_number := _whole_number(seed)) is None:
        raise UserError(f"{seed!r} is no seed for a sample. Give a whole number, 0 or more.")
    names = [name for text in by for name in split_list(text.lower()) or [""]]
    names = ["country" if name in ("outlet_country", "outlet-country") else name for name in names]
    for name in names:
        if name not in samples.GROUPINGS:
            raise UserError(f"A sample cannot be drawn by {name!r}. Choose from {', '.join(samples.GROUPINGS)}.")
    return Request(number, seed_number, tuple(name for name in samples.GROUPINGS if name in names))


def _whole_number(text: str) -> int | None:
    return int(re.sub("[,_]", "", text)) if _WHOLE_NUMBER.fullmatch(text) else None


def draw(path: Path, request: Request) -> list[str]:
    """Returns what changed, in words. It is refused beside a crawl, which has planned its visits already."""
    with database.opened(path) as db, database.exclusive(path), database.transaction(db):
        earlier = samples.designs(db)
        _check_fits(db, path, request, earlier)
        endings.reconcile(db)
        queue.reset(db)
        notes = list(_lacking_values(db, request, is_first=not earlier))
        samples.draw(db, request.size, request.seed, request.by)
        (now,) = samples.designs(db)
        if [now] == earlier:
            return ["This sample is drawn already, so nothing has changed."]
        added = now.drawn - sum(design.drawn for design in earlier)
        record_step(db, "sample", {**now._asdict(), "added": added})
    if (later := now.urls - sum(design.urls for design in earlier)) > 0 and earlier:
        notes.append(f"Drawn from separately, with weights of their own: {count_of(later, 'URL')} loaded later.")
    return [f"Added to the sample: {count_of(added, 'URL')}.", *notes] if earlier else notes


def _check_fits(db: sqlite3.Connection, path: Path, request: Request, earlier: list[samples.Design]) -> None:
    """Any other change would drop URLs that may have been fetched and read, so the user must ask for that."""
    if not seeds.count_urls(db):
        raise UserError(f"{path} has no URLs to draw from. Load some by crawling with -a csv=FILE -a limit=0.")
    for design in earlier:
        if (design.seed, design.by) != (request.seed, request.by) or design.size > request.size:
            raise UserError(
                f"{path} has a sample already: {in_words(design)}. It can only be made larger, with the same seed and "
                f"groups. To draw another, first run `{sample_command(path, '--undo')}`, which removes no article."
            )


def _lacking_values(db: sqlite3.Connection, request: Request, *, is_first: bool) -> Iterator[str]:
    for name in request.by:
        fix = f"`{program()} outlets` finds the outlets' countries" if name == "country" else None
        if (lacking := samples.count_lacking(db, name)) and is_first and lacking == seeds.count_urls(db):
            raise UserError(f"No URL has a {name} to be grouped by. {fix or 'Load seeds that give it'}.")
        if lacking:
            hint = f" {fix}; then undo the sample, and draw it again." if fix else ""
            yield f"With no {name}, and so grouped as {samples.UNKNOWN}: {count_of(lacking, 'URL')}.{hint}"


def undo(path: Path) -> list[str]:
    with database.read_only(path) as db:
        if not samples.exists(db):
            return [f"{path} has no sample, so nothing has changed."]
    with database.opened(path) as db, database.exclusive(path), database.transaction(db):
        back = coverage.count_not_sampled(db)
        samples.forget(db)
        record_step(db, "undo_sample", {"urls": back})
    return [f"The sample is undone, and no URL has a weight. Pending again: {count_of(back, 'URL')}."]


def in_words(design: samples.Design) -> str:
    each = f"at most {design.size:,} of each {' and '.join(design.by)}" if design.by else f"size {design.size:,}"
    return f"{design.drawn:,} of {count_of(design.urls, 'URL')} ({each}, seed {design.seed})"


def describe(path: Path, default_delays: Callable[[], Delays]) -> Iterator[str]:
    """The groups, and the plan of the next crawl."""
    with database.read_only(path) as db:
        if designs := samples.designs(db):
            yield from (f"Sample: {in_words(design)}" for design in designs)
            yield from _groups(db, sum(design.groups for design in designs))
            if outside := samples.count_articles_left_out(db):
                yield f"Stored but not drawn: {count_of(outside, 'article')}. These stay; --in-sample leaves them out."
        yield from plan_lines(db, path, coverage.count_waiting_by_site(db), last_delays(db) or default_delays())


def _groups(db: sqlite3.Connection, count: int) -> Iterator[str]:
    yield f"{'URLs':>9}{'drawn':>9}{'weight':>11}  group"
    for group in samples.largest_groups(db, _MOST_GROUPS_LISTED):
        yield "{urls:>9,}{drawn:>9,}{weight:>11,.2f}  {label}".format(**group)
    if count > _MOST_GROUPS_LISTED:
        yield f"The table sample_groups lists all {count:,} groups."
