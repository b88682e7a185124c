"""The occasions on which a corpus's pages were read, and which of them gave each article.

An article has no record of its settings. They follow from its run, the time of its text, and later re-extractions.
"""

import math
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from gdelt_scraper.extraction.options import EXTRACTOR_NAMES, Options, SiteRule
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import runs, steps
from gdelt_scraper.store.kept import pages
from gdelt_scraper.urls import is_at

CRAWL, IMPORT, REEXTRACT = "crawl", "import", "reextract"
# A killed run has no end on record, and an import is recorded only once its first pages are stored.
_UNRECORDED_SECONDS = 120


@dataclass(frozen=True, eq=False)
class Occasion:
    """One crawl, import or re-extraction."""

    kind: str
    start: float
    end: float
    # When it last read a page, which is finer than its start. None for a crawl that visited nothing.
    last_read: float | None
    version: str
    # As `config.options.extraction_for_record` gives them.
    settings: Mapping[str, Any]
    details: Mapping[str, Any] = field(default_factory=dict)
    # A re-extraction that was stopped missed some pages, and one before a merge may have been another database's.
    is_doubtful: bool = False

    @property
    def time(self) -> float:
        return self.last_read or self.start

    @property
    def sites(self) -> Sequence[str]:
        """Empty if it was for all of them."""
        return tuple(self.details.get("sites", ()))

    @property
    def passed_over(self) -> int:
        """The articles that a re-extraction rejected, but did not remove. Which they were is not on record."""
        return int(self.details.get("failing", 0) - self.details.get("removed", 0))

    @cached_property
    def options(self) -> Options:
        rules = self.settings.get("GDELT_SITE_RULES") or {}
        known = tuple(name for name in self.settings.get("GDELT_EXTRACTORS") or () if name in EXTRACTOR_NAMES)
        return Options(
            int(self.settings.get("GDELT_MIN_TEXT_LENGTH", Options.min_length)),
            known or EXTRACTOR_NAMES,
            {domain: SiteRule(rule.get("body"), tuple(rule.get("remove", ()))) for domain, rule in rules.items()},
        )

    def covers(self, url: str) -> bool:
        return not self.sites or is_at(url, set(self.sites))


class Occasions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._crawls = {run["run_id"]: _of_run(run) for run in runs.all_runs(db)}
        recorded = list(steps.all_steps(db))
        last_merge = max((place for place, step in enumerate(recorded) if step.kind == "merge"), default=0)
        others = [
            _of_step(step, is_before_merge=place < last_merge)
            for place, step in enumerate(recorded)
            if step.kind in (IMPORT, REEXTRACT)
        ]
        self.latest_first = sorted([*self._crawls.values(), *others], key=lambda each: each.time)[::-1]
        self._rereadings = [each for each in self.latest_first if each.kind == REEXTRACT and not each.is_doubtful]

    def last_to_read(self, article: sqlite3.Row) -> Occasion | None:
        """None if there is no record, as for an adopted article."""
        if not article["fetched_via"]:
            return None
        url, writer = article["url"], self._writer_of(article)
        later = (each for each in self._rereadings if not writer or each.time > writer.time)
        rereading = next((each for each in later if each.covers(url)), None)
        return rereading if rereading and pages.kept_at(self._db, url) else writer

    def _writer_of(self, article: sqlite3.Row) -> Occasion | None:
        """A text that changed later keeps its `run_id`, but gets a new time."""
        time, own = _seconds(article["extraction_ts"]), self._crawls.get(article["run_id"])
        kinds = (IMPORT if article["fetched_via"] == Via.IMPORT else CRAWL, REEXTRACT)
        if own and own.kind in kinds and time <= own.end:
            return own
        able = [each for each in self.latest_first if each.kind in kinds and each.covers(article["url"])]
        running = [each for each in able if each.start <= time <= each.end]
        beginning = [each for each in able[::-1] if each.kind == IMPORT and 0 < each.start - time < _UNRECORDED_SECONDS]
        return next(iter(running or beginning), None)


def _seconds(time: str | None) -> float:
    with suppress(ValueError):
        return datetime.fromisoformat(str(time)).replace(tzinfo=UTC).timestamp()
    return 0


def _of_run(run: Mapping[str, Any]) -> Occasion:
    start = _seconds(run["started_at"])
    end = _seconds(run["ended_at"]) or (run["last_visit"] or start) + _UNRECORDED_SECONDS
    return Occasion(CRAWL, start, end, run["last_visit"], run["version"], run["settings"])


def _of_step(step: steps.Step, *, is_before_merge: bool) -> Occasion:
    """Earlier releases did not record when a step ended."""
    start, details = _seconds(step.taken_at), step.details
    end, last_read = details.get("time") or math.inf, details.get("time") or start + 1
    is_doubtful = step.kind == REEXTRACT and (is_before_merge or not details.get("finished"))
    return Occasion(step.kind, start, end, last_read, step.version, details["settings"], details, is_doubtful)
