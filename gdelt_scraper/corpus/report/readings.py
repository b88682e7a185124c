"""Which settings each stored text was read with. A change of settings within a corpus can pass for a trend."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from gdelt_scraper.advice import count_of, percent, some_of
from gdelt_scraper.corpus.report.history import HASH_DIGITS
from gdelt_scraper.extraction.options import MODEL
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import runs, steps
from gdelt_scraper.store.kept import pages
from gdelt_scraper.urls import domains_of, is_at

_CRAWL, _IMPORT, _REEXTRACT = "crawl", "import", "reextract"
# A killed run has no end on record, and may have stored pages for this long after its last request.
_LAST_DOWNLOAD_SECONDS = 120


@dataclass(frozen=True, eq=False)
class Occasion:
    """One crawl, import or re-extraction."""

    kind: str
    start: float
    end: float
    # Finer than its start, which is in whole seconds.
    last_busy: float
    version: str
    settings: Mapping[str, Any]
    details: Mapping[str, Any]

    @cached_property
    def how(self) -> str:
        return _how(self.version, self.settings)

    @property
    def rules(self) -> Mapping[str, Any]:
        return self.settings.get("GDELT_SITE_RULES") or {}

    @property
    def passed_over(self) -> int:
        """The articles that a re-extraction rejected, but did not remove. Which they were is not on record."""
        return int(self.details.get("failing", 0) - self.details.get("removed", 0))

    def covers(self, url: str) -> bool:
        return not (sites := self.details.get("sites")) or is_at(url, set(sites))


class Readings:
    """An article has no record of its settings. They follow from its run, the time of its text, and later steps."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._crawls = {run["run_id"]: _of_run(run) for run in runs.all_runs(db)}
        recorded = list(steps.all_steps(db))
        others = [_of_step(step) for step in recorded if step.kind in (_IMPORT, _REEXTRACT)]
        self.latest_first = sorted([*self._crawls.values(), *others], key=lambda each: -each.last_busy)
        merges = [place for place, step in enumerate(recorded) if step.kind == "merge"]
        rereadings = [step for step in recorded[max(merges, default=0) :] if step.kind == _REEXTRACT]
        # One before a merge may have been another database's, and one that was stopped did not reach every page.
        whole = [step.details for step in rereadings if step.details["finished"]]
        self._rereadings = [each for each in self.latest_first if any(each.details is details for details in whole)]
        self._doubtful_rereadings = [
            each for each in others if each.kind == _REEXTRACT and each not in self._rereadings
        ]
        self._used: set[Occasion] = set()
        # By the settings in words. None stands for articles of which there is no record.
        self.counts = Counter[str | None]()
        self._rules_by_site: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        self._ruled = {domain for each in self.latest_first for domain in each.rules}

    def add(self, article: sqlite3.Row) -> None:
        if article["fetched_via"] == Via.NGRAMS:
            return
        occasion = self.last_to_read(article) if article["fetched_via"] else None
        self.counts[occasion.how if occasion else None] += 1
        if not occasion:
            return
        self._used.add(occasion)
        if domains := self._ruled and [name for name in domains_of(article["final_url"] or "") if name in self._ruled]:
            rule = next((str(occasion.rules[domain]) for domain in domains if domain in occasion.rules), None)
            self._rules_by_site[domains[0]][rule] += 1

    def last_to_read(self, article: sqlite3.Row) -> Occasion | None:
        url, writer = article["url"], self._writer_of(article)
        later = (each for each in self._rereadings if each.last_busy > (writer.last_busy if writer else 0))
        rereading = next((each for each in later if each.covers(url)), None)
        return rereading if rereading and pages.kept_at(self._db, url) else writer

    def _writer_of(self, article: sqlite3.Row) -> Occasion | None:
        """A text that changed later keeps its `run_id`, but gets a new time."""
        time, own = _seconds(article["extraction_ts"]), self._crawls.get(article["run_id"])
        kinds = (_IMPORT if article["fetched_via"] == Via.IMPORT else _CRAWL, _REEXTRACT)
        if own and own.kind in kinds and time <= own.end:
            return own
        running = (each for each in self.latest_first if each.kind in kinds and each.start <= time <= each.end)
        return next((each for each in running if each.covers(article["url"])), None)

    @property
    def differ(self) -> bool:
        are_rules_mixed = any(len(rules) > 1 for rules in self._rules_by_site.values())
        return len(self.counts.keys() - {None}) > 1 or are_rules_mixed or any(each.passed_over for each in self._used)

    def sentences(self) -> Iterator[str]:
        is_unsure = any(
            partial.last_busy > used.last_busy and (partial.how, partial.rules) != (used.how, used.rules)
            for partial in self._doubtful_rereadings
            for used in self._used
        )
        if self.differ or is_unsure:
            were = "may have been" if is_unsure or any(each.passed_over for each in self._used) else "were"
            yield f"Parts of the corpus {were} read with different settings, which can pass for a trend."
        for how, count in self.counts.most_common():
            yield self._read_with(how, count)
        yield from self._site_rules()
        if is_unsure:
            yield (
                "A re-extraction was interrupted or came before a merge, so we cannot tell which texts it read and "
                "left unchanged. They are counted under their earlier settings."
            )

    def _read_with(self, how: str | None, count: int) -> str:
        if not how:
            return f"For {count_of(count, 'article')} there is no record of how the page was read."
        share = f" ({percent(count / self.counts.total())} of those from pages)" * (len(self.counts) > 1)
        older = min(count, sum(each.passed_over for each in self._used if each.how == how))
        articles = f"{count_of(count, 'article')}{share}"
        if older:
            rejected = f"That rejected up to {older:,}, whose earlier texts stay."
            return f"We last read the pages of {articles} with {how}. {rejected}"
        return f"The text of {articles} was extracted with {how}."

    def _site_rules(self) -> Iterator[str]:
        by_site = sorted(self._rules_by_site.items())
        ruled = {site: count for site, rules in by_site if (count := rules.total() - rules[None])}
        if ruled:
            yield f"Our own rules for {some_of(ruled)} were in force for {count_of(sum(ruled.values()), 'article')}."
        if mixed := [site for site, rules in by_site if len(rules) > 1]:
            yield f"The articles of {some_of(mixed)} were not all read with the same site rule."


def _seconds(time: str | None) -> float:
    with suppress(ValueError):
        return datetime.fromisoformat(str(time)).replace(tzinfo=UTC).timestamp()
    return 0


def _of_run(run: Mapping[str, Any]) -> Occasion:
    start, settings = _seconds(run["started_at"]), run["settings"]
    last_busy = run["last_visit"] or start
    end = _seconds(run["ended_at"]) or last_busy + _LAST_DOWNLOAD_SECONDS
    return Occasion(_CRAWL, start, end, last_busy, run["version"], settings, {})


def _of_step(step: steps.Step) -> Occasion:
    """Earlier releases did not record when a step ended."""
    start, end, settings = _seconds(step.taken_at), step.details.get("time"), step.details["settings"]
    return Occasion(step.kind, start, end or math.inf, end or start + 1, step.version, settings, step.details)


def _how(version: str, settings: Mapping[str, Any]) -> str:
    versions, names = settings.get("versions", {}), settings.get("GDELT_EXTRACTORS", ())
    model = f"its learned model (SHA-256 {versions.get(MODEL, '')[:HASH_DIGITS]})"
    text = ", then ".join(model if name == MODEL else f"{name} {versions.get(name, '')}".strip() for name in names)
    if not versions:
        text += " (versions not recorded)"
    elif MODEL not in names:
        text += f", checked by {model}"
    return f"gdelt-scraper {version}, using {text}, and a minimum of {settings.get('GDELT_MIN_TEXT_LENGTH')} characters"
