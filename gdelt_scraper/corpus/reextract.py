"""Runs today's extraction over the kept pages."""

import sqlite3
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.pool import ExtractionPool, core_count
from gdelt_scraper.items import Article, KeptPage, Page, Refresh, Verdict
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import articles, database, pages, reading, walls

_BATCH_SIZE = 200
# A crash or a limit of ours says nothing about the page.
_NO_VERDICT = (Reason.INTERNAL_ERROR, Reason.TOO_LARGE)


@dataclass
class Changes:
    unchanged: int = 0
    updated: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    # Stored articles that today's extraction rejects: id, URL and why.
    failing: list[tuple[int, str, Failure]] = field(default_factory=list)
    # URLs whose extraction crashed, ran into a limit or could not be stored. They stay as they are.
    unjudged: list[tuple[str, Failure]] = field(default_factory=list)
    # WARC files that are missing or damaged. Their articles stay as they are.
    unreadable: set[Path] = field(default_factory=set)


def reextract(path: Path, options: Options, warc_dir: str | None, *, dry_run: bool, remove: bool) -> Changes:
    changes = Changes()
    with database.opened(path) as db, database.exclusive(path), closing(ExtractionPool(options, core_count())) as pool:
        total, last_old_id = pages.count_kept_urls(db), reading.last_article_id(db)
        if not total:
            raise UserError(f"{path} has no kept pages. They are kept by a crawl with GDELT_KEEP_PAGES on.")
        if not dry_run:
            with database.transaction(db):
                articles.reconcile(db)
        verdicts = _verdicts(db, pages.folders_of(db, path, warc_dir), pool, changes)
        progress = iter(tqdm(verdicts, total=total, unit="page", disable=None, leave=False))
        while batch := list(islice(progress, _BATCH_SIZE)):
            with database.transaction(db):
                for url, verdict in batch:
                    _apply_alone(db, url, verdict, changes, remove, last_old_id)
                if dry_run:
                    db.rollback()
    return changes


def _verdicts(
    db: sqlite3.Connection, folders: list[Path], pool: ExtractionPool, changes: Changes
) -> Iterator[tuple[str, Verdict]]:
    waiting: deque[tuple[str, list[Future[Verdict | Refresh]], bool]] = deque()
    for url, kept in pages.kept_urls(db):
        found = _read(url, kept, folders, changes)
        if candidates := _candidates(db, url, found):
            waiting.append((url, [pool.submit(page) for page in candidates], len(found) == len(kept)))
        if len(waiting) > 4 * pool.size:
            yield _best(*waiting.popleft())
    yield from (_best(*entry) for entry in waiting)


def _read(url: str, kept: list[KeptPage], folders: list[Path], changes: Changes) -> list[Page]:
    found = []
    for place in kept:
        folder = pages.folder_with(place.file, folders)
        try:
            found.append(pages.read_page(folder, url, place))
        except pages.UnreadablePageError:
            changes.unreadable.add(folder / place.file)
    return found


def _candidates(db: sqlite3.Connection, url: str, found: list[Page]) -> list[Page]:
    """For an article, only the page that it came from, so that its capture time stays true. Else newest first."""
    if row := reading.article_at(db, url):
        return [page for page in found if (page.via, page.captured_at) == (row["fetched_via"], row["captured_at"])]
    return sorted(found, key=lambda page: page.captured_at, reverse=True)


def _best(url: str, futures: list["Future[Verdict | Refresh]"], all_were_read: bool) -> tuple[str, Verdict]:
    """A URL fails only if each of its pages was read and judged: the article may be in the one that was not."""
    verdicts = [future.result() for future in futures]
    for verdict in verdicts:
        if isinstance(verdict, Article):
            return url, verdict
    for verdict in verdicts:
        if isinstance(verdict, Failure) and verdict.reason in _NO_VERDICT:
            return url, verdict
    if not all_were_read:
        return url, Failure(Reason.INTERNAL_ERROR, "one of its kept pages cannot be read")
    first = verdicts[0]
    return url, Failure(Reason.REDIRECTED_AWAY, f"refreshes to {first.url}") if isinstance(first, Refresh) else first


def _apply_alone(
    db: sqlite3.Connection, url: str, verdict: Verdict, changes: Changes, remove: bool, last_old_id: int
) -> None:
    """A verdict that cannot be stored costs only its own URL."""
    try:
        with database.savepoint(db):
            _apply(db, url, verdict, changes, remove, last_old_id)
    except Exception as error:
        if database.is_store_fault(error) or not db.in_transaction:
            raise
        changes.unjudged.append((url, articles.unstorable(error)))


def _apply(
    db: sqlite3.Connection, url: str, verdict: Verdict, changes: Changes, remove: bool, last_old_id: int
) -> None:
    row = reading.article_at(db, url)
    if isinstance(verdict, Article) and walls.is_known(db, verdict):
        verdict = walls.failure_at(verdict.final_url)
    if isinstance(verdict, Failure):
        if row and verdict.reason in _NO_VERDICT:
            changes.unjudged.append((url, verdict))
        elif row:
            if remove:
                articles.remove_article(db, url, verdict)
            changes.failing.append((row["article_id"], url, verdict))
    elif not row:
        if isinstance(articles.add_article(db, verdict, None, spare_ids_up_to=last_old_id), Article):
            changes.added.append(url)
    else:
        article, columns = articles.with_seed(db, verdict), articles.EXTRACTED_COLUMNS
        if articles.cells(article, columns) == [row[column] for column in columns]:
            changes.unchanged += 1
        else:
            articles.update_article(db, article, columns)
            changes.updated.append(url)
