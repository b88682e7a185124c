"""A corpus's recorded steps as sentences. Nothing is said that the database did not record."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Any

from gdelt_scraper.advice import MOST_NAMED, count_of, some_of
from gdelt_scraper.extraction.options import MODEL
from gdelt_scraper.sources.origin import filters_in
from gdelt_scraper.store.steps import Step

RunRow = dict[str, Any]
Details = Mapping[str, Any]

_HASH_DIGITS = 12


@dataclass(frozen=True)
class History:
    runs: list[RunRow]
    steps: list[Step]
    # For each of the feed's streams that was loaded: whether it is the translated one, its slots, the first and last.
    streams: list[tuple[bool, int, str, str]]

    @property
    def unrecorded_runs(self) -> list[RunRow]:
        """Those of the first release, which kept no record of steps."""
        return [run for run in self.runs if "versions" not in run["settings"]]

    @property
    def seed_files(self) -> list[Details]:
        """A file that was given again, as when a crawl is resumed, counts once."""
        loads = (step.details for step in self.steps if step.kind == "seeds")
        return list({(load["sha256"], load["member"], str(load["filters"])): load for load in loads}.values())


def span(times: Iterable[str]) -> str:
    days = [time[:10] for time in times]
    first, last = min(days), max(days)
    return f"on {first}" if first == last else f"from {first} to {last}"


def spelt(arguments: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in arguments.items())


def _either(values: Iterable[object]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def where_from(history: History) -> Iterator[str]:
    alike: dict[tuple[str | None, str], list[Details]] = {}
    for file in history.seed_files:
        alike.setdefault((file["table"], spelt(file["filters"])), []).append(file)
    for (table, filters), files in alike.items():
        yield _seed_files(table, filters, files)
    slots = [step.details for step in history.steps if step.kind == "slot"]
    for translated, count, first, last in history.streams:
        times = _slot_time(first) if first == last else f"{_slot_time(first)} to {_slot_time(last)}"
        choices = [spelt(slot["filters"]) for slot in slots if slot["translated"] == translated]
        chosen = f", selected by {_either(each or 'no filter' for each in choices)}" if any(choices) else ""
        yield (
            f"We read {count_of(count, 'fifteen-minute file')} of the feed of GDELT's "
            f"{'translated ' * translated}Global Knowledge Graph ({times} UTC){chosen}."
        )
    if given := [_seed_arguments(run) for run in history.unrecorded_runs if {"csv", "gkg"} & set(run["arguments"])]:
        yield f"An earlier release was given {'; '.join(dict.fromkeys(given))}, and recorded no hash of its seeds."


def _seed_files(table: str | None, filters: str, files: list[Details]) -> str:
    rows = count_of(sum(file["seeds"] for file in files), "row")
    source = f"GDELT's {table}" if table else "a list of URLs" if len(files) == 1 else "lists of URLs"
    dates = [file[end] for file in files for end in ("first_date", "last_date") if file[end]]
    dated = f", dated {span(dates).removeprefix('on ')}" if dates else ""
    hashes = dict.fromkeys(f"{file['file']}, SHA-256 {file['sha256'][:_HASH_DIGITS]}" for file in files)
    named = "; ".join(hashes) if len(hashes) <= MOST_NAMED else count_of(len(hashes), "file")
    return f"We took {rows} from {source}{dated} ({named}){f', selected by {filters}' if filters else ''}."


def _slot_time(stamp: str) -> str:
    return f"{stamp[:4]}-{stamp[4:6]}-{stamp[6:8]} {stamp[8:10]}:{stamp[10:12]}"


def _seed_arguments(run: RunRow) -> str:
    sources = {name: PurePath(str(value)).name for name, value in run["arguments"].items() if name in ("csv", "gkg")}
    return spelt({**sources, **filters_in(run["arguments"])})


def how_fetched(runs: list[RunRow], sites: Container[str]) -> Iterator[str]:
    settings = [run["settings"] for run in runs]
    days = [time for run in runs for time in (run["started_at"], run["ended_at"]) if time]
    robots = _robots_policy([setting["ROBOTSTXT_OBEY"] for setting in settings])
    delays = (pair for setting in settings for pair in setting["GDELT_DOMAIN_DELAYS"].items())
    own = dict.fromkeys(f"{float(delay):g} s for {site}" for site, delay in delays if site in sites)
    own_delays = f" ({some_of(own)})" if own else ""
    yield (
        f"We fetched the pages {span(days)} with gdelt-scraper {_either(run['version'] for run in runs)}, which "
        f"{robots} and left {_either(s['DOWNLOAD_DELAY'] for s in settings)} s between visits to a site{own_delays}."
    )
    if any(not setting["USER_AGENT"] for setting in settings):
        yield "Requests carried the user agents of desktop browsers."
    if any(setting["proxies"] for setting in settings):
        yield "Requests went through rotating proxies."
    yield "Consent walls, paywall teasers, error pages and front pages were rejected."


def _robots_policy(obeyed_in_run: list[bool]) -> str:
    if all(obeyed_in_run):
        return "obeyed robots.txt"
    return "obeyed robots.txt in some runs only" if any(obeyed_in_run) else "did not consult robots.txt"


def what_was_done(runs: list[RunRow], steps: list[Step]) -> Iterator[str]:
    """The crawls' extraction and the later steps, in order. Crawls in a row that extracted alike share a sentence."""
    crawls = [Step("crawl", run["started_at"], run["version"], run["settings"]) for run in runs]
    told = sorted([*crawls, *(step for step in steps if step.kind in _SENTENCES)], key=lambda step: step.taken_at)
    for (kind, _), group in groupby(told, key=_likeness):
        alike = list(group)
        when = span(step.taken_at for step in alike)
        if kind == "crawl":
            which = "the crawl" if len(alike) == 1 else f"{len(alike):,} crawls"
            yield f"In {which} begun {when}, text was extracted with {_extraction(alike[0].details)}."
        else:
            yield f"{when[0].upper()}{when[1:]} {_SENTENCES[kind](alike)}."


def _likeness(step: Step) -> tuple[str, object]:
    if step.kind == "crawl":
        return step.kind, _extraction(step.details)
    if step.kind == "import":
        return step.kind, _extraction(step.details["settings"])
    return step.kind, id(step) if step.kind == "reextract" else None


def _extraction(settings: Details) -> str:
    versions = settings.get("versions", {})
    model = f"gdelt-scraper's learned model (SHA-256 {versions.get(MODEL, '')[:_HASH_DIGITS]})"
    names = settings["GDELT_EXTRACTORS"]
    text = ", then ".join(model if name == MODEL else f"{name} {versions.get(name, '')}".strip() for name in names)
    if not versions:
        text += " (versions not recorded)"
    elif MODEL not in names:
        text += f", checked by {model}"
    if rules := settings.get("GDELT_SITE_RULES"):
        text += f", with our own rules for {some_of(rules)}"
    return f"{text}, and a minimum of {settings['GDELT_MIN_TEXT_LENGTH']} characters"


def _reextracted(steps: list[Step]) -> str:
    done = steps[0].details
    where = f" of {some_of(done['sites'])}" if done["sites"] else ""
    cut_short = "" if done["finished"] else " before it was interrupted"
    fate = "removed" if done["remove"] else "kept with their earlier text"
    failing = f"; {done['failing']:,} that it rejected were {fate}" if done["failing"] else ""
    return (
        f"gdelt-scraper {steps[0].version} extracted the kept pages{where} again with {_extraction(done['settings'])}. "
        f"This updated {count_of(done['updated'], 'article')} and added {done['added']:,}{cut_short}{failing}"
    )


def _total(steps: list[Step], what: str) -> int:
    return sum(step.details[what] for step in steps)


def _imported(steps: list[Step]) -> str:
    files = some_of(dict.fromkeys(file for step in steps for file in step.details["files"]))
    times = [time for step in steps for time in step.details["captured"]]
    captured = f", from pages saved {span(times)}" if times else ""
    return (
        f"we imported saved pages ({files}) with gdelt-scraper {_either(step.version for step in steps)}, and "
        f"extracted their text with {_extraction(steps[0].details['settings'])}. "
        f"This added {count_of(_total(steps, 'articles'), 'article')}{captured}"
    )


def _merged(steps: list[Step]) -> str:
    sources = some_of(step.details["source"] for step in steps)
    return f"we merged in {sources}, which added {count_of(_total(steps, 'articles'), 'article')}"


def _grouped(steps: list[Step]) -> str:
    last = steps[-1].details
    stories = f"{last['stories']:,} {'story' if last['stories'] == 1 else 'stories'}"
    return f"we grouped {count_of(last['articles'], 'article')} into {stories} by the overlap of their texts"


def _sampled(steps: list[Step]) -> str:
    """A draw that enlarged a sample stands for the earlier one too. Any others came by a merge."""
    draws: list[Details] = []
    for draw in (step.details for step in steps):
        enlarged = [earlier for earlier in draws if earlier["drawn"] == draw["drawn"] - draw["added"]]
        if enlarged:
            draws.remove(enlarged[0])
        draws.append(draw)
    return f"we drew{', in separate databases,' * (len(draws) > 1)} {' and '.join(map(_sample, draws))}"


def _sample(draw: Details) -> str:
    each = f", at most {draw['size']:,} of each {' and '.join(draw['by'])}" if draw["by"] else ""
    urls = count_of(draw["urls"], "URL")
    groups = f" in {draw['groups']:,} groups" if draw["groups"] > 1 else ""
    return f"a random sample of {draw['drawn']:,} from {urls}{groups}{each} (seed {draw['seed']})"


_SENTENCES: dict[str, Callable[[list[Step]], str]] = {
    "reextract": _reextracted,
    "import": _imported,
    "merge": _merged,
    "exclude": lambda steps: f"we excluded {count_of(_total(steps, 'urls'), 'URL')}",
    "undo_exclude": lambda steps: f"we brought back {count_of(_total(steps, 'urls'), 'excluded URL')}",
    "stories": _grouped,
    "sample": _sampled,
    "undo_sample": lambda steps: "we gave up that sample",
}
