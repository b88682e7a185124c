"""Runs today's extraction over the kept pages."""

import sqlite3
import zlib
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
from gdelt_scraper.store import articles, database, pages, reading

_BATCH_SIZE = 200


@dataclass
class Changes:
    unchanged: int = 0
    updated: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    # Stored articles that today's extraction rejects: id, URL and why.
    failing: list[tuple[int, str, Failure]] = field(default_factory=list)
    # WARC files that are missing or damaged. Their articles stay as they are.
    unreadable: set[Path] = field(default_factory=set)


def reextract(path: Path, options: Options, warc_dir: str | None, *, dry_run: bool, remove: bool) -> Changes:
    changes = Changes()
    with database.opened(path) as db, database.exclusive(path), closing(ExtractionPool(options, core_count())) as pool:
        total, last_old_id = pages.count_kept_urls(db), reading.last_article_id(db)
        if not total:
            raise UserError(f"{path} has no kept pages. They are kept by a crawl with GDELT_KEEP_PAGES on.")
        verdicts = _verdicts(db, pages.folders_of(db, path, warc_dir), pool, changes)
        progress = iter(tqdm(verdicts, total=total, unit="page", disable=None, leave=False))
        while batch := list(islice(progress, _BATCH_SIZE)):
            with database.transaction(db):
                for url, verdict in batch:
                    _apply(db, url, verdict, changes, remove, last_old_id)
                if dry_run:
                    db.rollback()
    return changes


def _verdicts(
    db: sqlite3.Connection, folders: list[Path], pool: ExtractionPool, changes: Changes
) -> Iterator[tuple[str, Verdict]]:
    waiting: deque[tuple[str, list[Future[Verdict | Refresh]]]] = deque()
    for url, kept in pages.kept_urls(db):
        candidates = _candidates(db, url, _read(url, kept, folders, changes))
        if candidates:
            waiting.append((url, [pool.submit(page) for page in candidates]))
        if len(waiting) > 4 * pool.size:
            yield _best(*waiting.popleft())
    yield from (_best(*entry) for entry in waiting)


def _read(url: str, kept: list[KeptPage], folders: list[Path], changes: Changes) -> list[Page]:
    found = []
    for place in kept:
        folder = pages.folder_with(place.file, folders)
        try:
            found.append(pages.read_page(folder, url, place))
        except (OSError, zlib.error):
            changes.unreadable.add(folder / place.file)
    return found


def _candidates(db: sqlite3.Connection, url: str, found: list[Page]) -> list[Page]:
    """For an article, only the page that it came from, so that its capture time stays true. Else newest first."""
    if row := reading.article_at(db, url):
        return [page for page in found if (page.via, page.captured_at) == (row["fetched_via"], row["captured_at"])]
    return sorted(found, key=lambda page: page.captured_at, reverse=True)


def _best(url: str, futures: list["Future[Verdict | Refresh]"]) -> tuple[str, Verdict]:
    verdicts = [future.result() for future in futures]
    best = next((verdict for verdict in verdicts if isinstance(verdict, Article)), verdicts[0])
    return url, Failure(Reason.REDIRECTED_AWAY, f"refreshes to {best.url}") if isinstance(best, Refresh) else best


def _apply(
    db: sqlite3.Connection, url: str, verdict: Verdict, changes: Changes, remove: bool, last_old_id: int
) -> None:
    row = reading.article_at(db, url)
    if isinstance(verdict, Article) and articles.is_known_wall(db, verdict):
        verdict = articles.repeated_text(verdict.final_url)
    if isinstance(verdict, Failure):
        if row:
            changes.failing.append((row["article_id"], url, verdict))
            # Our own fault says nothing against the article.
            if remove and verdict.reason is not Reason.INTERNAL_ERROR:
                articles.remove_article(db, url, verdict)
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
