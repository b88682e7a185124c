"""Gives each saved URL its verdict, and stores what is new to the corpus."""

import sqlite3
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from tqdm import tqdm

from gdelt_scraper.config.options import Config, Policy, extraction_for_record
from gdelt_scraper.corpus.importing.inputs import Inputs
from gdelt_scraper.corpus.importing.trail import Trail
from gdelt_scraper.errors import UnusableStoreError, UserError
from gdelt_scraper.extraction.pool import ExtractionPool, core_count
from gdelt_scraper.frontier.next_step import named_if_paywalled
from gdelt_scraper.items import Article, KeptPage, Outcome, Page, Seed, Verdict, utc_now
from gdelt_scraper.outcomes import Failure, Reason, Status
from gdelt_scraper.store import articles, database, exclusions, lookup, pages, reading, seeds, steps, walls
from gdelt_scraper.store.spool import Spool
from gdelt_scraper.urls import locate

_BATCH_SIZE = 50


@dataclass
class Tally:
    articles: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    # Listed or asked for, with no saved answer.
    pending: int = 0
    unchanged: int = 0
    # With `only_seeds`, the URLs that the corpus does not have.
    passed_over: int = 0


class _Judged(NamedTuple):
    url: str
    verdict: Verdict | None
    pages: list[Page]


def import_pages(path: Path, inputs: Inputs, config: Config, *, only_seeds: bool) -> Tally:
    if only_seeds and not path.is_file():
        raise UserError(f"--only-seeds needs a database with seeds, and there is none at {path}.")
    with ExitStack() as stack:
        with suppress(OSError):  # the lock names the cause
            path.parent.mkdir(parents=True, exist_ok=True)
        stack.enter_context(database.exclusive(path))
        spool = stack.enter_context(closing(Spool()))
        inputs.read_into(spool)
        if not spool.count_urls():
            raise UserError(" ".join(["Found no page to import.", *inputs.problems]))
        db = stack.enter_context(database.opened(path, create=True))
        pool = stack.enter_context(closing(ExtractionPool(config.extraction, core_count())))
        keeper = pages.PageKeeper(pages.folder_for(path, config.warc_dir), f"{utc_now()[:10]}-{uuid4().hex[:12]}")
        stack.enter_context(closing(keeper))
        new_seeds = set() if only_seeds else _load_seeds(db, inputs.seeds())
        spool.link(db)
        tally = Tally()
        folders = pages.folders_of(db, path, config.warc_dir)
        judged = _Judging(db, spool, pool, folders, config.policy, tally).judged(only_seeds)
        details = {
            "files": [file.name for file in inputs.paths],
            "only_seeds": only_seeds,
            "settings": {**extraction_for_record(config.extraction), "GDELT_WARC_DIR": config.warc_dir},
        }
        _Storing(db, keeper if config.keep_pages else None, tally, new_seeds).store(judged, details)
    return tally


def _load_seeds(db: sqlite3.Connection, listed: Iterable[Seed]) -> set[int]:
    """Returns the URLs that are new to the corpus, as hashes, which take less room."""
    new = set()

    def noted(seed: Seed) -> Seed:
        if not lookup.url_row(db, seed.url):
            new.add(hash(seed.url))
        return seed

    with database.transaction(db):
        seeds.add_seeds(db, map(noted, listed), lambda: None)
    return new


@dataclass
class _Judging:
    db: sqlite3.Connection
    spool: Spool
    pool: ExtractionPool
    folders: list[Path]
    policy: Policy
    tally: Tally

    def judged(self, only_seeds: bool) -> Iterator[_Judged]:
        waiting: deque[tuple[Trail, bool]] = deque()
        urls = tqdm(self.spool.urls(), "Extracting", self.spool.count_urls(), unit="URL", disable=None, leave=False)
        for url, is_seed in urls:
            if not (starts := self.spool.captures_of(url, reached_too=is_seed)):
                continue
            if reading.article_at(self.db, url) or exclusions.failure_of(self.db, url):
                self._leave_alone(url)
            elif is_seed or not only_seeds:
                waiting.append((Trail(url, starts[0], self.spool, self.pool), is_seed))
            else:
                self.tally.passed_over += not self.spool.read(starts[0]).is_requisite
            if len(waiting) > 4 * self.pool.size:
                yield from self._finish(*waiting.popleft())
        while waiting:
            yield from self._finish(*waiting.popleft())

    def _leave_alone(self, url: str) -> None:
        """The further pages of a stored story must not become articles of their own."""
        self.tally.unchanged += 1
        kept = pages.kept_at(self.db, url)
        for place in kept if len(kept) > 1 else ():
            with suppress(pages.UnreadablePageError):
                page = pages.read_page(pages.folder_with(place.file, self.folders), url, place)
                if page.further:
                    self.spool.mark_reached(page.further.url)

    def _finish(self, first: Trail, is_seed: bool) -> Iterator[_Judged]:
        """Of a URL's captures, the first with an article counts, or else the one whose reason says most."""
        url, best = first.url, None
        # Asked again, since a story that was finished meanwhile may have taken this page in.
        for start in self.spool.captures_of(url, reached_too=is_seed):
            trail = first if start == first.start else Trail(url, start, self.spool, self.pool)
            if trail.is_requisite and not is_seed:
                continue
            verdict = trail.verdict()
            if trail.is_later_page and not is_seed:
                continue
            if isinstance(verdict, Failure):
                verdict = named_if_paywalled(verdict, (url, verdict.final_url or url), self.policy)
            if best is None or _is_better(verdict, best.verdict):
                best = _Judged(url, verdict, trail.pages)
            if isinstance(verdict, Article):
                break
        if best:
            yield best


def _is_better(verdict: Verdict | None, other: Verdict | None) -> bool:
    if isinstance(verdict, Failure) and isinstance(other, Failure):
        return verdict.says_more_than(other)
    return verdict is not None


class _Storing:
    def __init__(
        self, db: sqlite3.Connection, keeper: pages.PageKeeper | None, tally: Tally, new_seeds: set[int]
    ) -> None:
        self.db, self.keeper, self.tally, self._new_seeds = db, keeper, tally, new_seeds
        # The first and the last capture time of the articles.
        self._span: list[str] = []
        self._last_old_id = reading.last_article_id(db)

    def store(self, judged: Iterator[_Judged], details: dict[str, object]) -> None:
        """The step is rewritten with each batch, so that it is true after a kill too. With no change there is none."""
        uid, tally = None, self.tally
        while batch := list(islice(judged, _BATCH_SIZE)):
            with database.transaction(self.db):
                for one in batch:
                    self._store_one(*one)
                if urls := tally.articles + tally.reasons.total() + tally.pending:
                    uid = uid or steps.record_step(self.db, "import", details)
                    steps.amend_step(self.db, uid, {"urls": urls, "articles": tally.articles, "captured": self._span})
                if self.keeper:
                    self.keeper.sync()

    def _store_one(self, url: str, verdict: Verdict | None, its_pages: list[Page]) -> None:
        """A URL that has ended keeps its reason, unless there is an article for it now."""
        if isinstance(verdict, Article) and walls.is_known(self.db, verdict):
            verdict = walls.failure_at(verdict.final_url)
        row = None if hash(url) in self._new_seeds else lookup.url_row(self.db, url)
        has_ended = row is not None and row["status"] in (Status.FAILED, Status.SKIPPED)
        if (row and verdict is None) or (has_ended and isinstance(verdict, Failure)):
            self.tally.unchanged += 1
            return
        seeds.add_seeds(self.db, [Seed(url)], lambda: None)
        if not locate(url):
            self.tally.reasons[Reason.INVALID_URL] += 1
            return
        if verdict is None:
            self.tally.pending += 1
            return
        answer = f"{verdict.reason} ({verdict.evidence})" if isinstance(verdict, Failure) else "an article"
        outcome = Outcome(url, verdict, kept=self._keep(its_pages), visits=[{"how": "import", "answer": answer}])
        copies = walls.copies_if_wall(self.db, verdict) if isinstance(verdict, Article) else None
        stored = articles.record(self.db, outcome, None)
        if isinstance(stored, Failure):
            taken_back = sum(copy["article_id"] > self._last_old_id for copy in copies or ())
            self.tally.articles -= taken_back
            self.tally.reasons[stored.reason] += 1 + taken_back
        else:
            self.tally.articles += 1
            times = [*self._span, stored.captured_at]
            self._span = [min(times), max(times)]

    def _keep(self, its_pages: list[Page]) -> list[KeptPage]:
        if not self.keeper:
            return []
        try:
            return [self.keeper.keep(page) for page in its_pages]
        except OSError as error:
            fix = "Free some space, or set GDELT_WARC_DIR or GDELT_KEEP_PAGES=false, then run the command again"
            raise UnusableStoreError(f"Cannot keep pages in {self.keeper.folder}: {error}. {fix}.") from error
