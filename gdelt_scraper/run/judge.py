"""Gets each page its verdict from the worker processes, and keeps the page."""

import asyncio
from collections.abc import Callable

from gdelt_scraper.errors import TooLittleMemoryError, UnusableStoreError
from gdelt_scraper.extraction.pool import ExtractionPool
from gdelt_scraper.items import Finding, KeptPage, Page, Refresh
from gdelt_scraper.net.stopping import Interruptible
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.run import worker_faults
from gdelt_scraper.store.kept.pages import PageKeeper

_PAGES_WAITING_PER_WORKER = 16


def _internal_error_in(finding: Finding) -> str | None:
    return finding.evidence if isinstance(finding, Failure) and finding.reason is Reason.INTERNAL_ERROR else None


class Judge:
    def __init__(self, pool: ExtractionPool, on_verdict: Callable[[], None]) -> None:
        self.pool, self.on_verdict = pool, on_verdict
        self.keeper: PageKeeper | None = None
        self.work = Interruptible()
        # The pages that may have failed for lack of memory.
        self.starved_urls: list[str] = []

    @property
    def is_swamped(self) -> bool:
        return self.pool.waiting >= self.pool.size * _PAGES_WAITING_PER_WORKER

    def warm_up(self, pages: int) -> None:
        self.pool.warm_up(pages)

    async def judge(self, page: Page) -> tuple[Finding, KeptPage | None]:
        verdict = await self._extract(page)
        is_file = isinstance(verdict, Failure) and verdict.reason is Reason.NOT_HTML
        return verdict, None if is_file or isinstance(verdict, Refresh) else await self._keep(page)

    async def _extract(self, page: Page) -> Finding:
        try:
            finding = await self.work.run(asyncio.wrap_future(self.pool.submit(page)))
        finally:
            self.on_verdict()
        if evidence := _internal_error_in(finding):
            await self._rule_out_the_machine(page, evidence)
        return finding

    async def _rule_out_the_machine(self, page: Page, evidence: str) -> None:
        """Raises UserError if the fault is ours, since every page would be blamed for it."""
        if worker_faults.was_refused_memory(evidence):
            raise TooLittleMemoryError(f"extraction was refused it ({evidence})")
        if worker_faults.may_lack_memory(evidence):
            self.starved_urls.append(page.url)
            if len(self.starved_urls) >= worker_faults.MOST_SIGNS:
                raise TooLittleMemoryError(f"extraction keeps failing ({evidence})")
        trial = await self.work.run(asyncio.wrap_future(self.pool.submit(worker_faults.ORDINARY_PAGE)))
        if trials_evidence := _internal_error_in(trial):
            raise worker_faults.cannot_extract(trials_evidence)

    async def _keep(self, page: Page) -> KeptPage | None:
        if not self.keeper:
            return None
        try:
            return await asyncio.to_thread(self.keeper.keep, page)
        except OSError as error:
            fix = "Free some space, or set GDELT_WARC_DIR or GDELT_KEEP_PAGES=false, then run the command again"
            raise UnusableStoreError(f"Cannot keep pages in {self.keeper.folder}: {error}. {fix}.") from error
