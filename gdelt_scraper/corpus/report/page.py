"""The coverage report: one HTML page that needs no network and runs no script."""

import shlex
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gdelt_scraper import __version__
from gdelt_scraper.advice import ARCHIVE_ARGUMENT, percent, program, recovery_arguments
from gdelt_scraper.corpus.report import charts, wording
from gdelt_scraper.corpus.report.account import Account
from gdelt_scraper.corpus.report.methods import how_far_tried, how_texts_came, methods_from
from gdelt_scraper.corpus.web_page import check_name, write_page
from gdelt_scraper.items import utc_now
from gdelt_scraper.outcomes import RULES
from gdelt_scraper.store import coverage, database, flags, lookup
from gdelt_scraper.store.coverage import Standing
from gdelt_scraper.store.reading import Selection

_EXAMPLES = 3
_UNFOLDED_FINDINGS = 10


def write_report(path: Path, output: Path | None, selection: Selection | None = None) -> Account:
    """Without `output`, it only returns what the page would say."""
    if output:
        check_name(output, "report")
    with database.read_only(path) as db:
        account = Account(db, selection or Selection())
        facts = _facts(db, path, account) if output else {}
    if output:
        write_page("report/report.html", facts, output)
    return account


def _facts(db: sqlite3.Connection, path: Path, account: Account) -> dict[str, Any]:
    options = account.filters_as_typed()
    findings = [wording.sentences_of(finding) for finding in account.findings]
    return {
        "name": path.name,
        "today": utc_now()[:10],
        "version": __version__,
        "account": account,
        "options": options,
        "tiles": list(_tiles(account)),
        "scope": " ".join([*wording.scope(account), *how_far_tried(account)]),
        "verdict": wording.verdict(account),
        "findings": findings[:_UNFOLDED_FINDINGS],
        "folded_findings": findings[_UNFOLDED_FINDINGS:],
        "rule": account.comparisons and wording.rule(account.comparisons),
        "caveats": " ".join(wording.caveats(account.findings)),
        "comparisons": [(comparison, wording.blind_spots(comparison)) for comparison in account.comparisons],
        "not_compared": " ".join(wording.not_compared(account)),
        "loss_charts": list(charts.loss_charts(account.losses)),
        "text_charts": account.texts.total and charts.text_charts(account.texts),
        "how_texts_came": " ".join(how_texts_came(account)),
        "audit_command": f"{program()} audit sheet.html --db {shlex.quote(_as_typed(path))} {options}".strip(),
        "flags": list(_flags(db, account)),
        "reasons": list(_reasons(account, path)),
        "methods": methods_from(account),
    }


def _as_typed(path: Path) -> str:
    """It holds in any folder. The page may be passed on, so it leaves out the user's name where it can."""
    path = path.absolute()
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def _tiles(account: Account) -> Iterator[tuple[int, str, str]]:
    """A number, its meaning and its colour. The ones after the first add up to it."""
    losses, overall = account.losses, account.losses.overall
    yield losses.standings.total(), "URL" if losses.standings.total() == 1 else "URLs", ""
    yield overall.kept, "kept", "kept"
    yield overall.lost, f"lost, {percent(overall.loss)} of {overall.total:,}" if overall.total else "lost", "lost"
    if losses.excluded:
        yield losses.excluded, "excluded", ""
    if not_sampled := losses.standings[Standing.NOT_SAMPLED]:
        yield not_sampled, "not drawn", ""
    if invalid := losses.standings[Standing.INVALID]:
        yield invalid, "with no valid address", ""
    yield losses.standings[Standing.PENDING], "pending", ""


def _flags(db: sqlite3.Connection, account: Account) -> Iterator[dict[str, Any]]:
    for name, meaning in flags.MEANINGS.items():
        if count := account.texts.flags[name]:
            articles = account.texts.flag_examples[name].articles
            examples = [(article, dict(lookup.url_row(db, article["url"]) or {})) for article in articles]
            yield {"name": name, "count": count, "meaning": meaning, "examples": examples}


def _reasons(account: Account, path: Path) -> Iterator[dict[str, Any]]:
    meanings = {reason.value: rule.meaning for reason, rule in RULES.items()}
    for name, count in account.losses.reasons.most_common():
        arguments = recovery_arguments(name)
        if arguments == ARCHIVE_ARGUMENT and name not in account.losses.reasons_new_to_archive:
            arguments = None
        yield {
            "name": name,
            "count": count,
            "meaning": meanings.get(name, "no reason was recorded"),
            "examples": coverage.examples_of(account.selected, name, _EXAMPLES),
            "command": arguments and f"{program()} crawl gdelt -a {shlex.quote(f'db={_as_typed(path)}')} {arguments}",
        }
