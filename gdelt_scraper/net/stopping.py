"""Lets Ctrl-C end slow work soon, in place of waiting for it."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

from scrapy.exceptions import IgnoreRequest

T = TypeVar("T")

_GRACE_SECONDS = 1.5
# A Scrapy signal: the crawl takes no more URLs.
crawl_stopping = object()


class StoppedError(IgnoreRequest):
    """The work was broken off. Its URL stays pending."""


class Interruptible:
    def __init__(self) -> None:
        self._work: set[asyncio.Future[Any]] = set()
        self._is_stopping = False

    async def run(self, work: Awaitable[T]) -> T:
        future = asyncio.ensure_future(work)
        self._work.add(future)
        if self._is_stopping:
            future.get_loop().call_later(_GRACE_SECONDS / 3, future.cancel)
        try:
            return await future
        except asyncio.CancelledError:
            raise StoppedError from None
        finally:
            self._work.discard(future)

    def stop(self) -> None:
        self._is_stopping = True
        for future in self._work:
            future.get_loop().call_later(_GRACE_SECONDS, future.cancel)
