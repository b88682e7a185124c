"""Worker processes for extraction. A page can hang or crash its worker, and then costs only itself.

`ProcessPoolExecutor` will not do: it cannot kill one worker, and one crash fails every page that waits. Pebble can,
but its timeout counts the time that the machine slept.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import psutil

from gdelt_scraper.clock import awake
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Finding, Page
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.urls import correlation_id

logger = logging.getLogger(__name__)

EXTRACTION_SECONDS = 20
# It is watched from outside, since macOS enforces no such limit, and a parser that is refused memory may lose text.
WORKER_MEGABYTES = 800
# One crawler process cannot download faster than this many workers extract.
_MOST_WORKERS = 8
_WATCH_SECONDS = 0.1


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, options: Options) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gdelt_scraper.extraction.worker", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Our own path, since under scrapyd the package is in an egg.
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "OMP_NUM_THREADS": "1"},
            # Out of Ctrl-C's reach, on Unix and on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.options = options
        # The limit for which it was stopped, in words.
        self.went_over: str | None = None
        self._megabytes = 0.0
        self._seconds = 0.0
        self._deadline: float | None = None
        self._deadline_lock = threading.Lock()

    def extract(self, page: Page, seconds: float) -> tuple[Finding, str | None]:
        """The verdict, and a traceback if our own code failed."""
        assert self.process.stdin and self.process.stdout
        self._seconds, self._deadline = seconds, awake().seconds() + seconds
        try:
            self.process.stdin.write(pickle.dumps((page, self.options)))
            self.process.stdin.flush()
            answer: tuple[Finding, str | None] = pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.kill()
            reason, evidence = Reason.INTERNAL_ERROR, f"the extraction worker died (status {self.process.returncode})"
            if self.went_over:
                reason, evidence = Reason.TOO_LARGE, f"extraction took over the limit of {self.went_over}"
            return Failure(reason, evidence, page.http_status, page.final_url), None
        finally:
            with self._deadline_lock:  # so that no later page pays for this one
                self._deadline = None
        return answer

    def kill(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError), self.process:
            pass

    @property
    def is_spent(self) -> bool:
        """Memory that one page took is seldom given back, and must not count against the next."""
        return bool(self.went_over) or self._megabytes > WORKER_MEGABYTES / 2 or self.process.poll() is not None

    def stop_if_over_a_limit(self) -> None:
        with self._deadline_lock:
            if self._deadline is None:
                return
            self._megabytes = _megabytes_of(self.process.pid)
            if self._megabytes > WORKER_MEGABYTES:
                self.went_over = f"{WORKER_MEGABYTES} MB of memory"
            elif awake().seconds() > self._deadline:
                self.went_over = f"{self._seconds:g} s"
            if self.went_over:
                self.process.kill()


def _megabytes_of(pid: int) -> float:
    """On Windows, the process that we started may be only the virtual environment's launcher."""
    try:
        process = psutil.Process(pid)
        family = [process, *process.children()] if psutil.WINDOWS else [process]
        return float(sum(member.memory_info().rss for member in family)) / 2**20
    except psutil.Error:
        return 0


class ExtractionPool:
    """Each of its threads drives one worker, and one more watches their time and memory."""

    def __init__(self, options: Options, size: int | None = None, seconds: float | None = None) -> None:
        self.options, self.seconds = options, EXTRACTION_SECONDS if seconds is None else seconds
        self.size = size or min(core_count(), _MOST_WORKERS)
        self._threads = ThreadPoolExecutor(self.size, "extraction")
        self._workers: dict[int, _Worker] = {}
        self._futures: set[Future[Finding]] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="extraction-deadlines", daemon=True).start()

    @property
    def waiting(self) -> int:
        return len(self._futures)

    def warm_up(self, pages: int) -> "list[Future[Finding]]":
        """Starts the workers, so that they load their libraries while the first pages download."""
        return [self.submit(Page("", "", b"")) for _ in range(min(max(pages, 1), self.size))]

    def submit(self, page: Page) -> "Future[Finding]":
        future = self._threads.submit(self._extract, page)
        self._futures.add(future)
        future.add_done_callback(self._futures.discard)
        return future

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            worker.process.kill()
        self._threads.shutdown()
        for worker in self._workers.values():
            worker.kill()

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            for worker in list(self._workers.values()):
                worker.stop_if_over_a_limit()

    def _extract(self, page: Page) -> Finding:
        worker = self._workers.get(threading.get_ident())
        if worker and worker.is_spent:
            worker.kill()
            worker = None
        if not worker:
            worker = self._workers[threading.get_ident()] = _Worker(self.options)
        verdict, traceback = worker.extract(page, self.seconds)
        is_our_fault = isinstance(verdict, Failure) and verdict.reason is Reason.INTERNAL_ERROR
        # Where memory ran out, the traceback shows no fault in the code.
        if is_our_fault and page.url and not self._closed.is_set() and "MemoryError" not in (traceback or ""):
            logger.error("[%s] %s: %s", correlation_id(page.url), page.url, traceback or "its worker died")
        return verdict
