"""Which of the cluster's workers may be given a batch."""

import logging
import math
import time
from dataclasses import dataclass

from distributed import Client

from gdelt_scraper.cluster.versions import difference, versions_here

logger = logging.getLogger(__name__)

_BENCH_SECONDS = 300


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
        self._benched: dict[str, _Bench] = {}
        self._unsaid: list[str] = []

    @property
    def usable(self) -> dict[str, int]:
        """Each with its number of threads."""
        return {worker: count for worker, count in self._threads.items() if worker not in self._benched}

    @property
    def why_none_is_usable(self) -> str | None:
        """None also if there is no worker at all, since one may yet come."""
        return None if self.usable or not self._benched else [*self._benched.values()][-1].line

    def refresh(self) -> None:
        present = self._client.nthreads()
        self.present = set(present)
        if new := [worker for worker in present if worker not in self._threads]:
            answers = self._client.run(versions_here, workers=new, on_error="return")
            for worker in new:
                answer = answers.get(worker, OSError())
                if isinstance(answer, OSError):  # it is leaving, or will be asked again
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

    def _bench(self, worker: str, bench: _Bench) -> None:
        self._benched[worker] = bench
        self._unsaid.append(bench.line)
