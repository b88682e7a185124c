"""Runs today's extraction over the kept pages."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from gdelt_scraper.config.options import extraction_for_record
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.pool import ExtractionPool, core_count
from gdelt_scraper.ingest.kept.rehearsal import Rehearsal
from gdelt_scraper.ingest.kept.rereading import Rereading, rereadings
from gdelt_scraper.ingest.kept.revision import Changes, Revision
from gdelt_scraper.ingest.kept.rule_use import RuleUse
from gdelt_scraper.items import Outcome
from gdelt_scraper.store import database, endings, former_texts, steps
from gdelt_scraper.store.kept import pages
from gdelt_scraper.store.kept.reader import PageReader

logger = logging.getLogger(__name__)

_BATCH_SIZE = 200


def reextract(
    path: Path, options: Options, warc_dir: str | None, *, dry_run: bool, remove: bool, sites: Sequence[str] = ()
) -> Changes:
    with database.read_only(path) as db:
        total = pages.count_kept_urls(db, sites)
    if not total:
        of_sites = f" of {', '.join(sites)}" if sites else ""
        raise UserError(f"{path} has no kept pages{of_sites}. They are kept by a crawl with GDELT_KEEP_PAGES on.")
    changes = Changes()
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(database.exclusive(path))
        db = stack.enter_context(database.read_only(path) if dry_run else database.opened(path))
        pool = stack.enter_context(closing(ExtractionPool(options, core_count())))
        rule_use = RuleUse(db, options, sites)
        started = rereadings(db, pages.kept_urls(db, sites), PageReader(db, path, warc_dir), pool)
        outcomes = _outcomes(tqdm(started, total=total, unit="page", disable=None, leave=False), changes, rule_use)
        if dry_run:
            rehearse(db, outcomes, changes, remove=remove)
        else:
            details = {"settings": extraction_for_record(options), "sites": list(sites), "remove": remove}
            _store(db, outcomes, Revision(db, changes, remove=remove), details)
    for warning in rule_use.warnings():
        logger.warning(warning)
    return changes


def _outcomes(started: Iterable[Rereading], changes: Changes, rule_use: RuleUse) -> Iterator[Outcome]:
    for rereading in started:
        changes.unreadable.update(rereading.unreadable)
        if rereading.firsts:
            outcome = rereading.outcome()
            rule_use.note([first.page for first, _ in rereading.firsts], outcome.verdict)
            yield outcome


def rehearse(db: sqlite3.Connection, outcomes: Iterable[Outcome], changes: Changes, *, remove: bool) -> None:
    with closing(Rehearsal(db)) as rehearsal:
        revision = Revision(rehearsal.db, changes, remove=remove)
        for outcome in outcomes:
            rehearsal.prepare(outcome)
            revision.apply(outcome)


def _store(db: sqlite3.Connection, outcomes: Iterator[Outcome], revision: Revision, details: dict[str, object]) -> None:
    """The step is rewritten with each batch, so that its record is true after a kill too."""
    with database.transaction(db):
        endings.reconcile(db)
        last_former_text = former_texts.last_id(db)
        uid = steps.record_step(db, "reextract", {**details, **revision.counts(), "finished": False})
    is_finished = False
    while not is_finished:
        batch = list(islice(outcomes, _BATCH_SIZE))
        is_finished = len(batch) < _BATCH_SIZE
        with database.transaction(db):
            for outcome in batch:
                revision.apply(outcome)
            if is_finished:  # an older reading of the same page is nothing to go back to
                former_texts.forget_after(db, last_former_text)
            steps.amend_step(db, uid, {**revision.counts(), "finished": is_finished, "time": time.time()})
