"""A scheduler that keeps nothing: the `urls` table is the queue, with or without JOBDIR."""

from collections import deque

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler


class PassThroughScheduler(BaseScheduler):
    """Every request here is already due. None is filtered as a duplicate, since each URL needs its outcome."""

    def __init__(self) -> None:
        self._requests: deque[Request] = deque()

    def has_pending_requests(self) -> bool:
        return bool(self._requests)

    def enqueue_request(self, request: Request) -> bool:
        self._requests.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._requests.popleft() if self._requests else None
