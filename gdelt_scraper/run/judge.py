"""Gets each page its verdict from the worker processes, and keeps the page."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future

from gdelt_scraper.errors import UnusableStoreError, UserError
from gdelt_scraper.extraction.pool import ExtractionPool
from gdelt_scraper.items import Finding, KeptPage, Page, Refresh
from gdelt_scraper.net.stopping import Interruptible
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store.kept.pages import PageKeeper

_PAGES_WAITING_PER_WORKER = 16


def _is_our_fault(finding: Finding) -> bool:
    return isinstance(finding, Failure) and finding.reason is Reason.INTERNAL_ERROR


class Judge:
    def __init__(self, pool: ExtractionPool, on_verdict: Callable[[], None]) -> None:
        self.pool, self.on_verdict = pool, on_verdict
        self.keeper: PageKeeper | None = None
        self.work = Interruptible()
        self._warm_ups: list[Future[Finding]] = []

    @property
    def is_swamped(self) -> bool:
        return self.pool.waiting >= self.pool.size * _PAGES_WAITING_PER_WORKER

    def warm_up(self, pages: int) -> None:
        self._warm_ups = self.pool.warm_up(pages)

    async def judge(self, page: Page) -> tuple[Finding, KeptPage | None]:
        verdict = await self._extract(page)
        is_file = isinstance(verdict, Failure) and verdict.reason is Reason.NOT_HTML
        return verdict, None if is_file or isinstance(verdict, Refresh) else await self._keep(page)

    async def _extract(self, page: Page) -> Finding:
        try:
            finding = await self.work.run(asyncio.wrap_future(self.pool.submit(page)))
        finally:
            self.on_verdict()
        if _is_our_fault(finding) and self._warm_ups:
            # If even an empty page failed, the fault is the installation's, and every page would be blamed for it.
            first = await self.work.run(asyncio.wrap_future(self._warm_ups[0]))
            if isinstance(first, Failure) and _is_our_fault(first):
                raise UserError(f"Extraction cannot start: {first.evidence}. Install gdelt-scraper again.")
        return finding

    async def _keep(self, page: Page) -> KeptPage | None:
        if not self.keeper:
            return None
        try:
            return await asyncio.to_thread(self.keeper.keep, page)
        except OSError as error:
            fix = "Free some space, or set GDELT_WARC_DIR or GDELT_KEEP_PAGES=false, then run the command again"
            raise UnusableStoreError(f"Cannot keep pages in {self.keeper.folder}: {error}. {fix}.") from error
