"""What a user asks of `exclude`: which URLs that means, and what was done, in words."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.config.arguments import db_option
from gdelt_scraper.corpus.exclude import (
    Choice,
    choose_excluded,
    choose_named,
    choose_selected,
    exclude,
    twins_left,
    undo,
)
from gdelt_scraper.errors import UserError
from gdelt_scraper.store.reading import Selection

_MOST_LISTED = 20


class Request(NamedTuple):
    # URLs, and tables of URLs.
    names: Sequence[str]
    selection: Selection
    why: str
    undo: bool
    dry_run: bool
    encoding: str | None


def carry_out(path: Path, request: Request) -> list[str]:
    choice = _choose(path, request)
    lines = list(choice.notes)
    if request.dry_run:
        return [*lines, *choice.urls, f"Dry run, nothing is changed: {count_of(len(choice.urls), 'URL')} chosen."]
    if request.undo:
        return [*lines, *_listed(undo(path, choice.urls), "Put back", "Was not excluded")]
    lines += _listed(exclude(path, choice.urls, request.why), "Excluded", "Already excluded")
    if choice.urls and not request.names:
        lines.append(f"To put back all that was excluded for this reason: {_command(path, request.why, '--undo')}")
    if twins := twins_left(path, choice.urls):
        lines.append(f"Not excluded, though it is the same page: {count_of(len(twins), 'other URL')}")
        lines += [f"  {url}" for url in twins[:_MOST_LISTED]]
        lines.append(f"To take {'it' if len(twins) == 1 else 'them'} out too: {_command(path, request.why, *twins)}")
    return lines


def _choose(path: Path, request: Request) -> Choice:
    has_filters = request.selection.has_filters
    if has_filters and request.undo:
        raise UserError("Filters do not see excluded articles. Give --undo their URLs, or their reason with --why.")
    if has_filters and request.names:
        raise UserError("Give either URLs and tables or filters, not both.")
    if has_filters:
        return choose_selected(path, request.selection)
    if request.names:
        return choose_named(path, request.names, request.encoding)
    if request.undo and request.why:
        return choose_excluded(path, request.why)
    other_way = "their reason with --why" if request.undo else "a filter such as --site or --match"
    raise UserError(f"Say which articles: give their URLs, a table of URLs, or {other_way}.")


def _listed(done: dict[str, bool], changed: str, unchanged: str) -> Iterator[str]:
    for label, wanted in ((changed, True), (unchanged, False)):
        urls = [url for url in done if done[url] == wanted]
        yield from (f"{label}: {url}" for url in urls[:_MOST_LISTED])
        if len(urls) > _MOST_LISTED:
            yield f"{label}: {len(urls) - _MOST_LISTED:,} more, {len(urls):,} in all"


def _command(path: Path, why: str, *words: str) -> str:
    reason = [f"--why={why}"] if why.startswith("-") else ["--why", why]
    return f"{program()} {shlex.join(['exclude', *words, *reason, *db_option(path)])}"
