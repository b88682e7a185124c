"""The one writer: a thread that commits in batches, and tries a failed batch again from memory."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import tenacity

from gdelt_scraper.clock import awake
from gdelt_scraper.errors import UnusableStoreError, UserError
from gdelt_scraper.store.database import explain, is_store_fault, transaction

logger = logging.getLogger(__name__)
T = TypeVar("T")
Change = Callable[[sqlite3.Connection], T]

BATCH_SECONDS = 0.1
_LOCK_PATIENCE_SECONDS = 600
_FAULT_PATIENCE_SECONDS = 5
_STOPPING_PATIENCE_SECONDS = 3


class Writer:
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self.db = db
        self.path = path
        self.before_commit: Callable[[], None] = lambda: None
        self._thread = ThreadPoolExecutor(1, "writer")
        self._batch: list[tuple[Change[Any], asyncio.Future[Any]]] = []
        self._flusher: asyncio.Task[None] | None = None
        self._give_up_at = float("inf")
        self._error: UserError | None = None
        db.execute("PRAGMA busy_timeout = 500")

    def write(self, change: Change[T]) -> "asyncio.Future[T]":
        """Adds a change to the next batch. It may be made more than once, and if it raises, it alone is lost."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._batch.append((change, future))
        if not self._flusher or self._flusher.done():
            self._flusher = asyncio.create_task(self._flush())
        return future

    async def write_alone(self, change: Change[T]) -> T:
        """Makes a change at once, in a transaction of its own."""
        try:
            return await asyncio.wrap_future(self._thread.submit(self._commit, change))
        except sqlite3.Error as error:
            fix = "If you added a trigger or a constraint to it, remove that"
            raise UnusableStoreError(f"The database {self.path} refused a change: {error}. {fix}.") from error

    def hurry(self) -> None:
        """The crawl is stopping, so a locked database gets only a few seconds more."""
        self._give_up_at = min(self._give_up_at, awake().seconds() + _STOPPING_PATIENCE_SECONDS)

    async def drain(self) -> None:
        if self._flusher:
            await self._flusher

    def close(self) -> None:
        self._thread.shutdown()
        self.db.close()

    async def _flush(self) -> None:
        while self._batch:
            await asyncio.sleep(BATCH_SECONDS)
            batch, self._batch = self._batch, []
            await self._write_batch(batch)

    async def _write_batch(self, batch: list[tuple[Change[Any], "asyncio.Future[Any]"]]) -> None:
        results = await asyncio.wrap_future(self._thread.submit(self._commit_each, [change for change, _ in batch]))
        for (_, future), result in zip(batch, results, strict=True):
            with suppress(asyncio.InvalidStateError):  # its caller was cancelled
                (future.set_exception if isinstance(result, Exception) else future.set_result)(result)

    def _commit_each(self, changes: list[Change[Any]]) -> list[Any]:
        """Each change's result or error. A batch with a bad change is halved until that one stands alone."""
        try:
            return self._commit(lambda db: [change(db) for change in changes])
        except Exception as error:
            if self._error or len(changes) == 1:
                return [error] * len(changes)
        middle = len(changes) // 2
        return self._commit_each(changes[:middle]) + self._commit_each(changes[middle:])

    def _commit(self, change: Change[T]) -> T:
        if self._error:
            raise self._error
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(is_store_fault),
            wait=tenacity.wait_fixed(0.25),
            stop=partial(self._is_hopeless, awake().seconds()),
            before_sleep=self._warn_once,
            reraise=True,
        )
        try:
            return retrying(self._attempt, change)
        except (sqlite3.Error, OSError) as error:
            if not is_store_fault(error):
                raise
            self._error = explain(self.path, error)
            raise self._error from error

    def _attempt(self, change: Change[T]) -> T:
        with transaction(self.db):
            result = change(self.db)
            self.before_commit()
        return result

    def _is_hopeless(self, started: float, state: tenacity.RetryCallState) -> bool:
        is_locked = state.outcome and "locked" in str(state.outcome.exception())
        patience = _LOCK_PATIENCE_SECONDS if is_locked else _FAULT_PATIENCE_SECONDS
        return awake().seconds() > min(started + patience, self._give_up_at)

    def _warn_once(self, state: tenacity.RetryCallState) -> None:
        if state.attempt_number == 2 and state.outcome:
            logger.warning("Cannot write to the database (%s); trying again", state.outcome.exception())
