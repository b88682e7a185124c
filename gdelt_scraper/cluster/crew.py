"""Which of the cluster's workers may be given a batch."""

import logging
import math
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial

from distributed import Client

from gdelt_scraper.cluster.background import in_background
from gdelt_scraper.cluster.versions import difference, versions_here

logger = logging.getLogger(__name__)

_BENCH_SECONDS = 300
_ANSWER_SECONDS = 10


@dataclass(frozen=True)
class _Bench:
    line: str
    until: float
    # It reached no site, but was given none that is known to answer.
    is_in_doubt: bool = False


class Crew:
    def __init__(self, client: Client, versions: dict[str, str]) -> None:
        self._client, self._versions = client, versions
        self.present: set[str] = set()
        self._threads: dict[str, int] = {}
        self._asked: dict[str, Future[object]] = {}
        self._benched: dict[str, _Bench] = {}
        self._unsaid: list[str] = []

    @property
    def usable(self) -> dict[str, int]:
        """Each with its number of threads."""
        return {worker: count for worker, count in self._threads.items() if worker not in self._benched}

    @property
    def why_none_is_usable(self) -> str | None:
        """None also if there is no worker at all, or one has not answered, since one may yet come."""
        return None if self.usable or self._asked or not self._benched else [*self._benched.values()][-1].line

    def refresh(self) -> None:
        present = self._client.nthreads()
        unknown = [worker for worker in present if worker not in self._threads]
        self._asked = {
            worker: self._asked.get(worker) or in_background(partial(self._ask, worker)) for worker in unknown
        }
        # Workers that join together then share the first batches.
        wait([asking for worker, asking in self._asked.items() if worker not in self.present], _ANSWER_SECONDS)
        self.present = set(present)
        for worker in unknown:
            answer = self._asked.pop(worker).result() if self._asked[worker].done() else TimeoutError()
            if isinstance(answer, OSError):  # it is leaving or frozen, and may yet answer
                del present[worker]
            elif problem := difference(self._versions, answer):
                self._bench(worker, _Bench(f"Worker {worker} gets no work. {problem}", math.inf))
        self._threads, now = present, time.monotonic()
        self._benched = {name: bench for name, bench in self._benched.items() if name in present and bench.until > now}

    def rest(self, worker: str, problem: str, *, is_in_doubt: bool) -> None:
        if worker not in self._benched:
            line = f"Worker {worker} could not crawl, and no URL is blamed for that. {problem}"
            self._bench(worker, _Bench(line, time.monotonic() + _BENCH_SECONDS, is_in_doubt))

    def end_doubts(self) -> None:
        """Some sites are now known to answer, so those workers can be judged."""
        self._benched = {worker: bench for worker, bench in self._benched.items() if not bench.is_in_doubt}

    def warn(self) -> None:
        """Once the run is known to go on. Otherwise the line is its error, and would be said twice."""
        while self._unsaid:
            logger.warning("%s", self._unsaid.pop(0))

    def _ask(self, worker: str) -> object:
        return self._client.run(versions_here, workers=[worker], on_error="return").get(worker, OSError())

    def _bench(self, worker: str, bench: _Bench) -> None:
        self._benched[worker] = bench
        self._unsaid.append(bench.line)
