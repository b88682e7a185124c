"""Stores what an import found that is new to the corpus."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from gdelt_scraper.errors import UnusableStoreError
from gdelt_scraper.ingest import door
from gdelt_scraper.items import Article, KeptPage, Outcome, Page, Seed, Verdict
from gdelt_scraper.outcomes import Failure, Reason, Status, Via
from gdelt_scraper.store import database, lookup, seeds, steps
from gdelt_scraper.store.kept import pages
from gdelt_scraper.urls import locate

_BATCH_SIZE = 50


@dataclass
class ImportCounts:
    articles: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    # Listed or asked for, with no saved answer.
    pending: int = 0
    unchanged: int = 0
    # With `only_seeds`, the URLs that the corpus does not have.
    passed_over: int = 0


class Judged(NamedTuple):
    url: str
    verdict: Verdict | None
    pages: list[Page]


class Storing:
    def __init__(
        self, db: sqlite3.Connection, keeper: pages.PageKeeper | None, counts: ImportCounts, new_seeds: set[int]
    ) -> None:
        self.db, self.keeper, self.counts, self._new_seeds = db, keeper, counts, new_seeds
        # The first and the last capture time of the articles.
        self._span: list[str] = []
        # The articles that it added, and that may yet turn out to be a wall.
        self._without_markup: set[str] = set()

    def store(self, judged: Iterator[Judged], details: dict[str, object]) -> None:
        """The step is rewritten with each batch, so that it is true after a kill too. With no change there is none."""
        uid, counts = None, self.counts
        while batch := list(islice(judged, _BATCH_SIZE)):
            with database.transaction(self.db):
                for one in batch:
                    self._store_one(*one)
                if urls := counts.articles + counts.reasons.total() + counts.pending:
                    uid = uid or steps.record_step(self.db, "import", details)
                    so_far = {"urls": urls, "articles": counts.articles, "captured": self._span, "time": time.time()}
                    steps.amend_step(self.db, uid, so_far)
                if self.keeper:
                    self.keeper.sync()

    def _store_one(self, url: str, verdict: Verdict | None, its_pages: list[Page]) -> None:
        """A URL that has ended keeps its reason, unless there is an article for it now."""
        row = None if hash(url) in self._new_seeds else lookup.url_row(self.db, url)
        has_ended = row is not None and (
            row["status"] in (Status.FAILED, Status.SKIPPED) or row["extractor"] == Via.NGRAMS
        )
        is_lost = isinstance(verdict, Failure) or (isinstance(verdict, Article) and door.refuses(self.db, verdict))
        if (row and verdict is None) or (has_ended and is_lost):
            self.counts.unchanged += 1
            return
        seeds.add_seeds(self.db, [Seed(url)], lambda: None)
        if not locate(url):
            self.counts.reasons[Reason.INVALID_URL] += 1
            return
        if verdict is None:
            self.counts.pending += 1
            return
        answer = f"{verdict.reason} ({verdict.evidence})" if isinstance(verdict, Failure) else "an article"
        kept, visits = self._keep(its_pages), [{"how": "import", "answer": answer}]
        self._count(*door.record(self.db, Outcome(url, verdict, kept=kept, visits=visits, article_pages=kept)))

    def _count(self, stored: Verdict, wall_copies: Sequence[str]) -> None:
        if isinstance(stored, Failure):
            taken_back = len(self._without_markup.intersection(wall_copies))
            self.counts.articles -= taken_back
            self.counts.reasons[stored.reason] += 1 + taken_back
            return
        self.counts.articles += 1
        times = [*self._span, stored.captured_at]
        self._span = [min(times), max(times)]
        if not stored.has_markup:
            self._without_markup.add(stored.url)

    def _keep(self, its_pages: list[Page]) -> list[KeptPage]:
        if not self.keeper:
            return []
        try:
            return [self.keeper.keep(page) for page in its_pages]
        except OSError as error:
            fix = "Free some space, or set GDELT_WARC_DIR or GDELT_KEEP_PAGES=false, then run the command again"
            raise UnusableStoreError(f"Cannot keep pages in {self.keeper.folder}: {error}. {fix}.") from error
