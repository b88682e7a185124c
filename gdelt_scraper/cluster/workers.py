"""Which of the cluster's workers may be given a batch."""

import logging
import math
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial

from distributed import Client

from gdelt_scraper.cluster.versions import difference, versions_here
from gdelt_scraper.run import background

logger = logging.getLogger(__name__)

_SUSPENSION_SECONDS = 300
_ANSWER_SECONDS = 10


@dataclass(frozen=True)
class _Suspension:
    """Why a worker gets no batch, and until when."""

    message: str
    until: float
    # It reached no site, but the sites may all be dead, since none was known to answer.
    is_in_doubt: bool = False


class Workers:
    def __init__(self, client: Client, versions: dict[str, str]) -> None:
        self._client, self._versions = client, versions
        self.present: set[str] = set()
        self._threads: dict[str, int] = {}
        self._asked: dict[str, Future[object]] = {}
        self._suspended: dict[str, _Suspension] = {}
        self._warnings: list[str] = []

    @property
    def usable(self) -> dict[str, int]:
        """Each with its number of threads."""
        return {worker: count for worker, count in self._threads.items() if worker not in self._suspended}

    @property
    def why_none_is_usable(self) -> str | None:
        """None also if there is no worker at all, or one has not answered, since one may yet come."""
        if self.usable or self._asked or not self._suspended:
            return None
        return [*self._suspended.values()][-1].message

    def refresh(self, threads: dict[str, int]) -> None:
        """`threads` has the workers that the scheduler knows now."""
        present = dict(threads)
        unknown = [worker for worker in present if worker not in self._threads]
        # In the background, since Dask waits for minutes on a worker that is frozen.
        self._asked = {
            worker: self._asked.get(worker) or background.started(partial(self._ask, worker)) for worker in unknown
        }
        # Workers that join together then share the first batches.
        wait([asking for worker, asking in self._asked.items() if worker not in self.present], _ANSWER_SECONDS)
        self.present = set(present)
        for worker in unknown:
            answer = self._asked.pop(worker).result() if self._asked[worker].done() else TimeoutError()
            if isinstance(answer, OSError):  # it is leaving or frozen, and may yet answer
                del present[worker]
            elif problem := difference(self._versions, answer):
                self._add_suspension(worker, _Suspension(f"Worker {worker} gets no work. {problem}", math.inf))
        self._threads, now = present, time.monotonic()
        self._suspended = {name: why for name, why in self._suspended.items() if name in present and why.until > now}

    def suspend(self, worker: str, problem: str, *, is_in_doubt: bool) -> None:
        if worker not in self._suspended:
            message = f"Worker {worker} could not crawl, so its URLs stay pending. {problem}"
            self._add_suspension(worker, _Suspension(message, time.monotonic() + _SUSPENSION_SECONDS, is_in_doubt))

    def readmit_doubtful(self) -> None:
        """Some sites are now known to answer, so another batch will show whether those workers have a network."""
        self._suspended = {name: why for name, why in self._suspended.items() if not why.is_in_doubt}

    def warn(self) -> None:
        """Call it once the run is known to go on. Otherwise the message is its error, and would be shown twice."""
        while self._warnings:
            logger.warning("%s", self._warnings.pop(0))

    def _ask(self, worker: str) -> object:
        return self._client.run(versions_here, workers=[worker], on_error="return").get(worker, OSError())

    def _add_suspension(self, worker: str, suspension: _Suspension) -> None:
        self._suspended[worker] = suspension
        self._warnings.append(suspension.message)
