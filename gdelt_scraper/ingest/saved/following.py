"""Follows one URL through the captures, as a crawl would through the web: redirects, then further pages."""

from concurrent.futures import Future
from dataclasses import replace

from gdelt_scraper.extraction.body import joining
from gdelt_scraper.extraction.pool import ExtractionPool
from gdelt_scraper.ingest.saved.captures import CaptureIndex
from gdelt_scraper.items import Article, Finding, FurtherPage, Page, Part, Refresh, Verdict
from gdelt_scraper.net.answers import failure
from gdelt_scraper.outcomes import Failure, Reason

_MOST_REDIRECTS = 20


class Follower:
    """Making one starts its first page's extraction, so that many can be under way at once."""

    def __init__(self, url: str, start: int, index: CaptureIndex, pool: ExtractionPool) -> None:
        self.url, self.start, self.index, self.pool = url, start, index, pool
        self.pages: list[Page] = []
        # The captures that it went on to.
        self.followed: list[int] = []
        self.is_asset = False
        # It is a later page of an article whose first page is among the captures.
        self.is_later_page = False
        self._at, self._redirects = start, 0
        self._further: FurtherPage | None = None
        self._first = self._arrive()

    def first_page(self) -> Article | None:
        """What the first page alone holds."""
        finding = self._first[1].result() if isinstance(self._first, tuple) else None
        return finding.article if isinstance(finding, Part) else finding if isinstance(finding, Article) else None

    def verdict(self) -> Verdict | None:
        """None if no answer was saved."""
        if self._first is None:
            return None
        parts: list[Article | Part] = []
        finding = self._finding(self._first)
        while not isinstance(finding, Failure):
            if isinstance(finding, Refresh):
                self.is_later_page |= finding.is_to_earlier_page and self.index.has(finding.url)
                what = "an earlier page of its story" if finding.is_to_earlier_page else "the page that it refreshes to"
                finding = self._finding(self._redirect(finding.url, what) or self._arrive())
                continue
            parts.append(finding)
            wanted = joining.join(parts)
            if not isinstance(wanted, FurtherPage):
                return wanted
            self._further, self._redirects = wanted, 0
            finding = self._finding(self._redirect(wanted.url, "that page") or self._arrive())
        return joining.failure_at(self._further, finding) if self._further else finding

    def _redirect(self, target: str, what: str) -> Failure | None:
        """Moves on to the target's capture, or says why it cannot."""
        if self._redirects >= _MOST_REDIRECTS:
            return failure(Reason.REDIRECT_LOOP, f"no page was reached after {self._redirects} redirects", target)
        found = self.index.follow(target, self._at)
        if found is None:
            return failure(Reason.HTTP_ERROR, f"the imported files lack {what}", target)
        self.followed.append(found)
        self._at, self._redirects = found, self._redirects + 1
        return None

    def _arrive(self) -> "tuple[Page, Future[Finding]] | Failure | None":
        while True:
            capture = self.index.read(self._at)
            self.is_asset |= capture.is_asset and not self._further
            if not isinstance(capture.answer, str):
                break
            if lost := self._redirect(capture.answer, "the page that it redirects to"):
                return lost
        if not isinstance(capture.answer, Page):
            return capture.answer
        page = replace(capture.answer, url=self.url, further=self._further)
        return page, self.pool.submit(page)

    def _finding(self, arrival: "tuple[Page, Future[Finding]] | Failure | None") -> Finding:
        if not isinstance(arrival, tuple):
            return arrival or Failure(Reason.HTTP_ERROR, "the imported files lack that page")
        page, future = arrival
        finding = future.result()
        is_file = isinstance(finding, Failure) and finding.reason is Reason.NOT_HTML
        if not is_file and not isinstance(finding, Refresh):
            self.pages.append(page)
        return finding
