"""Runs today's extraction over the kept pages."""

import logging
import sqlite3
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from gdelt_scraper.config.options import extraction_for_record
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.body import joining
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.pool import ExtractionPool, core_count
from gdelt_scraper.ingest.kept.revision import NO_VERDICT, Changes, Revision
from gdelt_scraper.ingest.kept.rule_use import RuleUse
from gdelt_scraper.items import Article, Finding, FurtherPage, KeptPage, Page, Part, Verdict
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import articles, database, exclusions, reading, steps
from gdelt_scraper.store.kept import pages

logger = logging.getLogger(__name__)

_BATCH_SIZE = 200


@dataclass
class _Work:
    """One URL's kept pages."""

    url: str
    stored_text: str | None
    firsts: list[tuple[Page, "Future[Finding]"]]
    further: list[Page]
    all_were_read: bool


def reextract(
    path: Path, options: Options, warc_dir: str | None, *, dry_run: bool, remove: bool, sites: Sequence[str] = ()
) -> Changes:
    with database.read_only(path) as db:
        total = pages.count_kept_urls(db, sites)
    if not total:
        of_sites = f" of {', '.join(sites)}" if sites else ""
        raise UserError(f"{path} has no kept pages{of_sites}. They are kept by a crawl with GDELT_KEEP_PAGES on.")
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(database.exclusive(path))
        db = stack.enter_context(database.read_only(path) if dry_run else database.opened(path))
        pool = stack.enter_context(closing(ExtractionPool(options, core_count())))
        revision = Revision(db, dry_run=dry_run, remove=remove)
        rule_use = RuleUse(db, options, sites)
        works = _works(db, pages.folders_of(db, path, warc_dir), sites, pool, revision.changes)
        verdicts = _verdicts(works, pool, rule_use)
        progress = iter(tqdm(verdicts, total=total, unit="page", disable=None, leave=False))
        if dry_run:
            for url, verdict in progress:
                revision.apply(url, verdict)
        else:
            details = {"settings": extraction_for_record(options), "sites": list(sites), "remove": remove}
            _store(db, progress, revision, details)
    for warning in rule_use.warnings():
        logger.warning(warning)
    return revision.changes


def _store(
    db: sqlite3.Connection, verdicts: Iterator[tuple[str, Verdict]], revision: Revision, details: dict[str, object]
) -> None:
    """The step is rewritten with each batch, so that its record is true after a kill too."""
    with database.transaction(db):
        articles.reconcile(db)
        uid = steps.record_step(db, "reextract", {**details, **revision.counts(), "finished": False})
    is_finished = False
    while not is_finished:
        batch = list(islice(verdicts, _BATCH_SIZE))
        is_finished = len(batch) < _BATCH_SIZE
        with database.transaction(db):
            for url, verdict in batch:
                revision.apply_alone(url, verdict)
            steps.amend_step(db, uid, {**revision.counts(), "finished": is_finished})


def _verdicts(works: Iterator[_Work], pool: ExtractionPool, rule_use: RuleUse) -> Iterator[tuple[str, Verdict]]:
    for work in works:
        verdict = _best(work, pool)
        rule_use.note([page for page, _ in work.firsts], verdict)
        yield work.url, verdict


def _works(
    db: sqlite3.Connection, folders: list[Path], sites: Sequence[str], pool: ExtractionPool, changes: Changes
) -> Iterator[_Work]:
    """Each is given to the pool some way ahead, so that no worker waits."""
    waiting: deque[_Work] = deque()
    for url, kept in pages.kept_urls(db, sites):
        if exclusions.failure_of(db, url):
            continue
        found, row = _read(url, kept, folders, changes), reading.article_at(db, url)
        if firsts := _candidates(row, [page for page in found if not page.further]):
            started = [(page, pool.submit(page)) for page in firsts]
            further = [page for page in found if page.further]
            waiting.append(_Work(url, row["full_text"] if row else None, started, further, len(found) == len(kept)))
        if len(waiting) > 4 * pool.size:
            yield waiting.popleft()
    yield from waiting


def _read(url: str, kept: list[KeptPage], folders: list[Path], changes: Changes) -> list[Page]:
    found = []
    for place in kept:
        folder = pages.folder_with(place.file, folders)
        try:
            found.append(pages.read_page(folder, url, place))
        except pages.UnreadablePageError:
            changes.unreadable.add(folder / place.file)
    return found


def _candidates(row: sqlite3.Row | None, found: list[Page]) -> list[Page]:
    """For an article, only the page that it came from, so that its capture time stays true. Else newest first."""
    if row:
        return [page for page in found if (page.via, page.captured_at) == (row["fetched_via"], row["captured_at"])]
    return sorted(found, key=lambda page: page.captured_at, reverse=True)


def _best(work: _Work, pool: ExtractionPool) -> Verdict:
    """A URL fails only if each of its pages was read and judged: the article may be in the one that was not."""
    verdicts = [_whole_story(page, future.result(), work, pool) for page, future in work.firsts]
    unread = Failure(Reason.INTERNAL_ERROR, "one of its kept pages cannot be read")
    for verdict in verdicts:
        if isinstance(verdict, Article):
            may_lack_a_page = not work.all_were_read and len(verdict.full_text) < len(work.stored_text or "")
            return unread if may_lack_a_page else verdict
    for verdict in verdicts:
        if isinstance(verdict, Failure) and verdict.reason in NO_VERDICT:
            return verdict
    return verdicts[0] if work.all_were_read else unread


def _whole_story(first: Page, finding: Finding, work: _Work, pool: ExtractionPool) -> Verdict:
    """A stored story keeps the pages that it was joined from, even if today's extraction sees no link to them."""
    # Of a page that was asked for several times, the last answer is the one that counted.
    kept = {
        page.further.number: (page.further.url, page)
        for page in work.further
        if page.further and page.further.first_captured_at == first.captured_at
    }
    parts: list[Article | Part] = []
    while isinstance(finding, Article | Part):
        url, page = kept.get(len(parts) + 2, ("", None))
        if page and (isinstance(finding, Part) or work.stored_text is not None):
            finding = Part(finding.article if isinstance(finding, Part) else finding, url)
        parts.append(finding)
        wanted = joining.join(parts)
        if not isinstance(wanted, FurtherPage):
            return wanted
        if not page:
            return Failure(Reason.INTERNAL_ERROR, f"page {wanted.number} of its story was not kept")
        finding = pool.submit(replace(page, further=wanted)).result()
        if isinstance(finding, Failure):
            return joining.failure_at(wanted, finding)
    if isinstance(finding, Failure):
        return finding
    if finding.is_to_earlier_page:
        return Failure(Reason.INTERNAL_ERROR, "the first page of its story was not kept")
    return Failure(Reason.REDIRECTED_AWAY, f"refreshes to {finding.url}")
