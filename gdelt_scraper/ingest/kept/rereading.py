"""Gives each URL that has kept pages the outcome that today's extraction makes of them."""

import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

from gdelt_scraper.extraction.body import joining
from gdelt_scraper.extraction.pool import ExtractionPool
from gdelt_scraper.ingest.kept.revision import NO_VERDICT
from gdelt_scraper.items import Article, Finding, FurtherPage, Outcome, Part
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import exclusions, reading
from gdelt_scraper.store.kept.reader import Found, PageReader, further_pages


@dataclass
class Rereading:
    """One URL's kept pages, with the extraction of each first page under way."""

    url: str
    stored_text: str | None
    found: list[Found]
    unreadable: list[Path]
    firsts: list[tuple[Found, "Future[Finding]"]]
    pool: ExtractionPool

    def outcome(self) -> Outcome:
        """A URL fails only if each of its pages was read and judged: the article may be in the one that was not."""
        outcomes = [self._joined(first, future.result()) for first, future in self.firsts]
        unread = self._failed(Failure(Reason.INTERNAL_ERROR, "one of its kept pages cannot be read"))
        for outcome in outcomes:
            if isinstance(outcome.verdict, Article):
                is_shorter = len(outcome.verdict.full_text) < len(self.stored_text or "")
                return unread if self.unreadable and is_shorter else outcome
        for outcome in outcomes:
            if isinstance(outcome.verdict, Failure) and outcome.verdict.reason in NO_VERDICT:
                return outcome
        return unread if self.unreadable else outcomes[0]

    def _joined(self, first: Found, finding: Finding) -> Outcome:
        """A stored article keeps the pages that it was joined from, even if today's extraction sees no link to them."""
        kept = {one.page.number: one for one in further_pages(self.found, first.page.captured_at)}
        parts: list[Part] = []
        used = [first.place]
        while isinstance(finding, Article | Part):
            following = kept.get(len(parts) + 2)
            part = joining.as_part(finding)
            if following and following.page.further and (part.next_url or self.stored_text is not None):
                part = replace(part, next_url=following.page.further.url)
            parts.append(part)
            wanted = joining.join(parts)
            if not isinstance(wanted, FurtherPage):
                return Outcome(self.url, wanted, article_pages=used, is_rereading=True)
            if not following:
                return self._failed(Failure(Reason.INTERNAL_ERROR, f"page {wanted.number} of its story was not kept"))
            used.append(following.place)
            finding = self.pool.submit(replace(following.page, further=wanted)).result()
            if isinstance(finding, Failure):
                return self._failed(joining.failure_at(wanted, finding))
        if isinstance(finding, Failure):
            return self._failed(finding)
        if finding.is_to_earlier_page:
            return self._failed(Failure(Reason.INTERNAL_ERROR, "the first page of its story was not kept"))
        return self._failed(Failure(Reason.REDIRECTED_AWAY, f"refreshes to {finding.url}"))

    def _failed(self, failure: Failure) -> Outcome:
        return Outcome(self.url, failure, is_rereading=True)


def rereadings(
    db: sqlite3.Connection, urls: Iterable[str], reader: PageReader, pool: ExtractionPool
) -> Iterator[Rereading]:
    """Each is given to the pool some way ahead, so that no worker waits."""
    waiting: deque[Rereading] = deque()
    for url in urls:
        if exclusions.failure_of(db, url):
            continue
        # For an article, only its own pages, so that its capture time stays true. Else the newest come first.
        row = reading.article_at(db, url)
        found, unreadable = reader.of_article(row) if row else reader.of_url(url)
        firsts = sorted((one for one in found if not one.page.further), key=_capture_time, reverse=True)
        started = [(first, pool.submit(first.page)) for first in firsts]
        waiting.append(Rereading(url, row["full_text"] if row else None, found, unreadable, started, pool))
        if len(waiting) > 4 * pool.size:
            yield waiting.popleft()
    yield from waiting


def _capture_time(one: Found) -> str:
    return one.page.captured_at
