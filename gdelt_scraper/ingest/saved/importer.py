"""Gives each saved URL its verdict, and stores what is new to the corpus."""

import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from tqdm import tqdm

from gdelt_scraper.config.options import Config, Policy, extraction_for_record
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.pool import ExtractionPool, core_count
from gdelt_scraper.frontier.next_step import named_if_paywalled
from gdelt_scraper.ingest.saved.inputs import Inputs
from gdelt_scraper.ingest.saved.spool import Spool
from gdelt_scraper.ingest.saved.storing import Judged, Storing, Tally
from gdelt_scraper.ingest.saved.trail import Trail
from gdelt_scraper.items import Article, Seed, Verdict, utc_now
from gdelt_scraper.outcomes import Failure
from gdelt_scraper.store import database, exclusions, lookup, reading, seeds
from gdelt_scraper.store.kept import pages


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
        Storing(db, keeper if config.keep_pages else None, tally, new_seeds).store(judged, details)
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

    def judged(self, only_seeds: bool) -> Iterator[Judged]:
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

    def _finish(self, first: Trail, is_seed: bool) -> Iterator[Judged]:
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
                best = Judged(url, verdict, trail.pages)
            if isinstance(verdict, Article):
                break
        if best:
            yield best


def _is_better(verdict: Verdict | None, other: Verdict | None) -> bool:
    if isinstance(verdict, Failure) and isinstance(other, Failure):
        return verdict.says_more_than(other)
    return verdict is not None
