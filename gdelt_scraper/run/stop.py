"""Why a run ends, and the background tasks that must not die unseen."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from gdelt_scraper.errors import TooLittleMemoryError, UserError
from gdelt_scraper.run.worker_faults import is_lack_of_memory
from gdelt_scraper.store.runs import Ending

logger = logging.getLogger(__name__)


class Stop:
    def __init__(self) -> None:
        self.error: UserError | None = None
        self.is_finished = False
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()

    @property
    def ending(self) -> Ending:
        if self.error:
            return Ending.ERROR
        return Ending.FINISHED if self.is_finished else Ending.PAUSED

    def fail(self, error: BaseException) -> None:
        """Ends the run. The first error is the one that the user is told."""
        if is_lack_of_memory(error):
            error = TooLittleMemoryError()
        if not isinstance(error, UserError):
            logger.error("The crawl failed", exc_info=error)
            error = UserError(
                f"The crawl stopped because of an error in gdelt-scraper itself: {error!r}. Please report it."
            )
        self.error = self.error or error
        self.wake()

    def supervise(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs work in the background until the run stops. If the work fails, so does the run."""
        task = asyncio.create_task(work)
        task.add_done_callback(self._check)
        self._tasks.add(task)

    def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()

    def wake(self) -> None:
        """Something has changed that the main loop should look at."""
        self._changed.set()

    async def sleep(self, seconds: float) -> None:
        """Waits that long, or until something changes."""
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    def _check(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)
