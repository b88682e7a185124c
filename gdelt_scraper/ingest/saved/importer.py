"""Gives each saved URL its verdict, and stores what is new to the corpus."""

import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from tqdm import tqdm

from gdelt_scraper.config.options import Config, Policy, extraction_for_record
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.pool import ExtractionPool, core_count
from gdelt_scraper.frontier.next_step import named_if_paywalled
from gdelt_scraper.ingest.saved.captures import CaptureIndex
from gdelt_scraper.ingest.saved.file_report import COPY, LATER_PAGE, SHARED_URL, FileReport
from gdelt_scraper.ingest.saved.following import Follower
from gdelt_scraper.ingest.saved.inputs import Inputs
from gdelt_scraper.ingest.saved.storing import ImportCounts, Judged, Storing
from gdelt_scraper.items import Article, Seed, Verdict, utc_now
from gdelt_scraper.outcomes import Failure, Via
from gdelt_scraper.store import database, exclusions, lookup, reading, seeds
from gdelt_scraper.store.kept import pages
from gdelt_scraper.store.kept.reader import PageReader


def import_pages(path: Path, inputs: Inputs, config: Config, *, only_seeds: bool) -> ImportCounts:
    if only_seeds and not path.is_file():
        raise UserError(f"--only-seeds needs a database with seeds, and there is none at {path}.")
    with ExitStack() as stack:
        with suppress(OSError):  # the lock names the cause
            path.parent.mkdir(parents=True, exist_ok=True)
        stack.enter_context(database.exclusive(path))
        index = stack.enter_context(closing(CaptureIndex()))
        inputs.read_into(index)
        if not index.count_urls():
            raise UserError("\n".join(["Found no page to import.", *inputs.report.warnings()]))
        db = stack.enter_context(database.opened(path, create=True))
        pool = stack.enter_context(closing(ExtractionPool(config.extraction, core_count())))
        keeper = pages.PageKeeper(pages.folder_for(path, config.warc_dir), f"{utc_now()[:10]}-{uuid4().hex[:12]}")
        stack.enter_context(closing(keeper))
        new_seeds = set() if only_seeds else _load_seeds(db, inputs.seeds())
        index.link(db)
        counts = ImportCounts()
        reader = PageReader(db, path, config.warc_dir)
        judged = _Judging(db, index, pool, reader, config.policy, counts, inputs.report).judged(only_seeds)
        details = {
            "files": [file.name for file in inputs.paths],
            "only_seeds": only_seeds,
            "settings": {**extraction_for_record(config.extraction), "GDELT_WARC_DIR": config.warc_dir},
        }
        Storing(db, keeper if config.keep_pages else None, counts, new_seeds).store(judged, details)
        _report_files_without_a_result(index, inputs.report)
    return counts


def _report_files_without_a_result(index: CaptureIndex, report: FileReport) -> None:
    for file, is_further_page, is_copy in index.files_without_a_result():
        if is_further_page:
            report.joined += 1
        else:
            report.skip(file, COPY if is_copy else LATER_PAGE)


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


class _Text(NamedTuple):
    headline: str | None
    body: str

    def is_version_of(self, other: "_Text") -> bool:
        """An article may have been revised between two savings, but two articles may share a long notice."""
        shorter, longer = sorted((self.body, other.body), key=len)
        shared = sum(len(paragraph) for paragraph in shorter.split("\n\n") if paragraph in longer)
        return shared >= len(shorter) * (0.5 if self.headline == other.headline else 0.9)


@dataclass
class _Judging:
    db: sqlite3.Connection
    index: CaptureIndex
    pool: ExtractionPool
    reader: PageReader
    policy: Policy
    counts: ImportCounts
    report: FileReport

    def judged(self, only_seeds: bool) -> Iterator[Judged]:
        waiting: deque[tuple[Follower, bool]] = deque()
        urls = tqdm(self.index.urls(), "Extracting", self.index.count_urls(), unit="URL", disable=None, leave=False)
        for url, is_seed in urls:
            stored = reading.article_at(self.db, url)
            if stored and stored["fetched_via"] == Via.NGRAMS:  # a page is better than a rebuilt text
                stored = None
            if not (starts := self._captures_to_trust(url, is_seed, stored)):
                continue
            if stored or exclusions.failure_of(self.db, url):
                self._leave_alone(url, starts[0])
            elif is_seed or not only_seeds:
                waiting.append((Follower(url, starts[0], self.index, self.pool), is_seed))
            else:
                self.index.mark_used(starts[0])
                self.counts.passed_over += not self.index.read(starts[0]).is_asset
            if len(waiting) > 4 * self.pool.size:
                yield from self._finish(*waiting.popleft())
        while waiting:
            yield from self._finish(*waiting.popleft())

    def _captures_to_trust(self, url: str, is_seed: bool, stored: sqlite3.Row | None) -> list[int]:
        """Where different articles claim one URL, any of them may be wrong. Only a certain URL settles it."""
        starts = self.index.captures_of(url, linked_too=is_seed)
        uncertain = self.index.uncertain_among(starts)
        if not uncertain or (len(starts) == 1 and not stored):
            return starts
        # The certain captures come first.
        found = ((start, Follower(url, start, self.index, self.pool).first_page()) for start in starts)
        texts = ((start, _Text(page.headline, page.full_text)) for start, page in found if page)
        first, text = (None, _Text(stored["headline"], stored["full_text"])) if stored else next(texts, (None, None))
        others = {start for start, other in texts if text and not other.is_version_of(text)}
        wrong = uncertain if others and first in uncertain else uncertain & others
        for start in sorted(wrong):
            self.report.skip(str(self.index.read(start).file), SHARED_URL)
            self.index.remove(start)
        return [start for start in starts if start not in wrong]

    def _leave_alone(self, url: str, start: int) -> None:
        """The further pages of a stored article must not become articles of their own."""
        self.counts.unchanged += 1
        kept = self.reader.of_url(url).found if len(pages.kept_at(self.db, url)) > 1 else []
        further = []
        for further_url in (one.page.further.url for one in kept if one.page.further):
            self.index.mark_linked(further_url)
            further.append(self.index.follow(further_url, start))
        self.index.mark_used(start, [number for number in further if number])

    def _finish(self, first: Follower, is_seed: bool) -> Iterator[Judged]:
        """Of a URL's captures, the first with an article counts, or else the one whose reason says most."""
        url, best, used = first.url, None, first
        # Asked again, since an article that was finished meanwhile may have taken this page in.
        for start in self.index.captures_of(url, linked_too=is_seed):
            follower = first if start == first.start else Follower(url, start, self.index, self.pool)
            if follower.is_asset and not is_seed:
                continue
            verdict = follower.verdict()
            if follower.is_later_page and not is_seed:
                continue
            if isinstance(verdict, Failure):
                verdict = named_if_paywalled(verdict, (url, verdict.final_url or url), self.policy)
            if best is None or _is_better(verdict, best.verdict):
                best, used = Judged(url, verdict, follower.pages), follower
            if isinstance(verdict, Article):
                break
        if best:
            self.index.mark_used(used.start, used.followed)
            yield best


def _is_better(verdict: Verdict | None, other: Verdict | None) -> bool:
    if isinstance(verdict, Failure) and isinstance(other, Failure):
        return verdict.says_more_than(other)
    return verdict is not None
