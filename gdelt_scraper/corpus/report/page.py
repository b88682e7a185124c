"""The coverage report: one HTML page that needs no network and runs no script."""

import heapq
import shlex
import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gdelt_scraper import __version__
from gdelt_scraper.advice import program, recovery_arguments
from gdelt_scraper.corpus.audit.error_rate import audits_of
from gdelt_scraper.corpus.report import bias
from gdelt_scraper.corpus.report.history import History
from gdelt_scraper.corpus.report.methods import CITATION, UNKNOWN, Counts, methods, rebuilt_texts
from gdelt_scraper.corpus.web_page import check_name, write_page
from gdelt_scraper.items import utc_now
from gdelt_scraper.outcomes import RULES
from gdelt_scraper.store import coverage, database, flags, reading, runs, samples, seeds, steps

_MOST_BARS = 12
_EXAMPLES = 3
_SAMPLE_SIZE = 10
_LENGTH_EDGES = (100, 250, 500, 1000, 2000)
_LENGTHS = ("under 100", "100–249", "250–499", "500–999", "1,000–1,999", "2,000 or more")


def write_report(path: Path, output: Path) -> None:
    check_name(output, "report")
    with database.read_only(path) as db:
        facts = _gather(db, path)
    write_page("report/report.html", facts, output)


def _largest(groups: dict[str, bias.KeptAndLost]) -> list[tuple[str, bias.KeptAndLost]]:
    return heapq.nlargest(_MOST_BARS, groups.items(), key=lambda group: group[1].total)


def _describe_reason(db: sqlite3.Connection, path: Path, name: str, count: int) -> dict[str, Any]:
    arguments = recovery_arguments(name)
    return {
        "name": name,
        "count": count,
        "meaning": next((rule.meaning for reason, rule in RULES.items() if reason == name), "no reason was recorded"),
        "examples": coverage.examples_of(db, name, _EXAMPLES),
        "command": arguments and f"{program(with_folder=False)} crawl gdelt -a db={shlex.quote(path.name)} {arguments}",
    }


def _describe_flags(db: sqlite3.Connection, by_cell: Counter[str]) -> Iterator[dict[str, Any]]:
    for name, meaning in flags.MEANINGS.items():
        if count := sum(number for cell, number in by_cell.items() if name in cell.split(";")):
            examples = coverage.flagged_examples(db, name, _EXAMPLES)
            yield {"name": name, "count": count, "meaning": meaning, "examples": examples}


def _gather(db: sqlite3.Connection, path: Path) -> dict[str, Any]:
    reasons = coverage.count_by_reason(db) + coverage.count_queued_again(db)
    comparison = bias.compare(coverage.ended_urls(db))
    pending = seeds.count_urls(db) - comparison.overall.total - coverage.count_not_sampled(db)
    vias, languages, lengths = Counter[str](), Counter[str](), Counter[str]()
    for via, language, words in reading.select_articles(
        db, ("fetched_via", "language", "word_count"), reading.Selection()
    ):
        vias[via or UNKNOWN] += 1
        languages[language or UNKNOWN] += 1
        lengths[_LENGTHS[bisect_right(_LENGTH_EDGES, words)]] += 1
    history = History(runs.all_runs(db), list(steps.all_steps(db)), seeds.loaded_streams(db))
    exclusions, audits, flagged = coverage.count_exclusions(db), audits_of(db), coverage.count_by_flags(db)
    return {
        "name": path.name,
        "today": utc_now()[:10],
        "version": __version__,
        "pending": pending,
        "is_sampled": bool(samples.designs(db)),
        "overall": comparison.overall,
        "site_count": len(comparison.sites),
        "periods": list(comparison.periods().items()),
        "sites": _largest(comparison.sites),
        "themes": _largest(comparison.themes),
        "tones": [(name, comparison.tones[name]) for name in bias.TONES if name in comparison.tones],
        "mean_tones": comparison.mean_tones(),
        "differences": bias.largest_differences(comparison),
        "vias": vias.most_common(),
        "languages": languages.most_common(_MOST_BARS),
        "lengths": [(name, lengths[name]) for name in _LENGTHS] if lengths else [],
        "reasons": [_describe_reason(db, path, name, count) for name, count in reasons.most_common()],
        "sample": coverage.sample_of_articles(db, _SAMPLE_SIZE),
        "audits": audits,
        "rebuilt": " ".join(rebuilt_texts(history, vias)),
        "flagged": flagged.total(),
        "flags": list(_describe_flags(db, flagged)),
        "excluded": exclusions.total(),
        "exclusions": exclusions.most_common(_MOST_BARS),
        "seed_files": history.seed_files,
        "methods": methods(history, Counts(comparison, reasons, vias, pending, exclusions), audits),
        "citation": CITATION,
    }
