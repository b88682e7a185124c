"""Where a corpus's URLs came from and how they were fetched, as sentences. Only what was recorded is said."""

import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from gdelt_scraper.advice import MOST_NAMED, count_of, listed, some_of
from gdelt_scraper.sources.origin import filters_in
from gdelt_scraper.store import runs, seeds, steps
from gdelt_scraper.store.outlets import Origin

Details = Mapping[str, Any]

HASH_DIGITS = 12


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.runs = runs.all_runs(db)
        self.steps = list(steps.all_steps(db))
        self.streams = seeds.loaded_streams(db)

    def details_of(self, kind: str) -> list[Details]:
        return [step.details for step in self.steps if step.kind == kind]

    @property
    def unrecorded_runs(self) -> list[Details]:
        """Those of the first release, which kept no record of steps."""
        return [run for run in self.runs if "versions" not in run["settings"]]

    @property
    def visiting_runs(self) -> list[Details]:
        return [run for run in self.runs if run["last_visit"]]

    @property
    def seed_files(self) -> list[Details]:
        """Those that gave any rows. A file that was given again, as when a crawl is resumed, counts once."""
        loads = (load for load in self.details_of("seeds") if load["seeds"])
        return list({(load["sha256"], load["member"], str(load["filters"])): load for load in loads}.values())

    @property
    def has_gdelt_seeds(self) -> bool:
        from_gkg = any("gkg" in run["arguments"] for run in self.unrecorded_runs)
        return from_gkg or bool(self.streams) or any(file["table"] for file in self.seed_files)


def span(times: Iterable[str]) -> str:
    days = [time[:10] for time in times]
    first, last = min(days), max(days)
    return f"on {first}" if first == last else f"from {first} to {last}"


def _either(values: Iterable[object]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def sources(history: History) -> Iterator[str]:
    """Each is a phrase. None has a count of rows, since files overlap, and a file may only have added titles."""
    by_table = defaultdict(list)
    for file in history.seed_files:
        by_table[file["table"]].append(file)
    for table, files in by_table.items():
        hashes = dict.fromkeys(f"{file['file']}, SHA-256 {file['sha256'][:HASH_DIGITS]}" for file in files)
        source = f"GDELT's {table}" if table else "a list of URLs" if len(hashes) == 1 else "lists of URLs"
        named = "; ".join(hashes) if len(hashes) <= MOST_NAMED else count_of(len(hashes), "file")
        yield f"{source} ({named}){_selected_by([file['filters'] for file in files])}"
    for translated, count, first, last in history.streams:
        times = _slot_time(first) if first == last else f"{_slot_time(first)} to {_slot_time(last)}"
        choices = [slot["filters"] for slot in history.details_of("slot") if slot["translated"] == translated]
        yield (
            f"{count_of(count, 'fifteen-minute file')} of the feed of GDELT's "
            f"{'translated ' * translated}Global Knowledge Graph ({times} UTC){_selected_by(choices)}"
        )
    if given := [run["arguments"] for run in history.unrecorded_runs if {"csv", "gkg"} & set(run["arguments"])]:
        names = dict.fromkeys(PurePath(each[name]).name for each in given for name in ("csv", "gkg") if name in each)
        chosen = _selected_by([filters_in(each) for each in given])
        yield f"seeds of which an earlier release recorded no hash ({some_of(names)}){chosen}"
    if imports := history.details_of("import"):
        yield f"saved pages ({some_of(dict.fromkeys(file for step in imports for file in step['files']))})"


def _selected_by(choices: Sequence[Details]) -> str:
    """Monthly runs differ only in their dates, so the filters that all of them had are said once."""
    if not any(choices):
        return ""
    shared = [pair for pair in choices[0].items() if all(pair in choice.items() for choice in choices)]
    own = list(dict.fromkeys(_spelt(pair for pair in choice.items() if pair not in shared) for choice in choices))
    if len(own) == 1:
        return f", selected by {_spelt(shared)}"
    ways = [f"by {way}" if way else "without further filters" if shared else "without filters" for way in own]
    each = f"first {ways[0]}, and last {ways[-1]}" if len(ways) > MOST_NAMED else "; ".join(ways)
    always = f"by {_spelt(shared)} and " if shared else ""
    return f", selected {always}in {len(ways):,} ways ({each})"


def _spelt(filters: Iterable[tuple[str, object]]) -> str:
    return ", ".join(f"{name}={value}" for name, value in filters)


def _slot_time(stamp: str) -> str:
    return f"{stamp[:4]}-{stamp[4:6]}-{stamp[6:8]} {stamp[8:10]}:{stamp[10:12]}"


def how_put_together(history: History) -> Iterator[str]:
    if merged := dict.fromkeys(step["source"] for step in history.details_of("merge")):
        yield f"We merged in {some_of(merged)}."
    tables = defaultdict(list)
    for step in history.details_of("outlets"):
        tables[step["origin"]].append(f"{step['file']}, SHA-256 {step['sha256'][:HASH_DIGITS]}")
    if tables:
        whose = {Origin.USER.value: "our own table", Origin.GDELT.value: "GDELT's list of outlets"}
        named = listed(f"{whose[origin]} ({'; '.join(dict.fromkeys(files))})" for origin, files in tables.items())
        yield f"We looked up the outlets' countries in {named}."
    if history.unrecorded_runs:
        yield "Any re-extraction or merge by an earlier release went unrecorded."


def how_fetched(visiting: list[Details], sites: Container[str]) -> Iterator[str]:
    settings = [run["settings"] for run in visiting]
    days = [time for run in visiting for time in (run["started_at"], run["ended_at"]) if time]
    robots = (
        _in_runs([each["ROBOTSTXT_OBEY"] for each in settings], "obeyed robots.txt") or "did not consult robots.txt"
    )
    delays = (pair for each in settings for pair in each["GDELT_DOMAIN_DELAYS"].items())
    own = dict.fromkeys(f"{float(delay):g} s for {site}" for site, delay in delays if site in sites)
    usual = _either(f"{float(each['DOWNLOAD_DELAY']):g}" for each in settings)
    yield (
        f"We requested the pages {span(days)} with gdelt-scraper {_either(run['version'] for run in visiting)}, which "
        f"{robots} and left {usual} s between visits to a site{f' ({some_of(own)})' if own else ''}."
    )
    for was_so, what in (
        ([not each["USER_AGENT"] for each in settings], "Requests carried the user agents of desktop browsers"),
        ([each["proxies"] for each in settings], "Requests went through rotating proxies"),
    ):
        if sentence := _in_runs(was_so, what):
            yield f"{sentence}."


def _in_runs(was_so: list[bool], what: str) -> str | None:
    return what if all(was_so) else f"{what} in some runs only" if any(was_so) else None
