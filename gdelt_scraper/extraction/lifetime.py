"""Makes a worker live just as long as its crawl: Ctrl-C does not end it, and the crawl's death does.

A closed pipe ends an idle worker anywhere. One that is stuck in a page may hold the interpreter's lock, so no thread of
its own could end it. Linux does that on request; elsewhere this module runs beside the worker, as its guard.
"""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

_PR_SET_PDEATHSIG = 1
_GUARD_SECONDS = 0.25


def ignore_stop_signals() -> None:
    """A signal to the whole service must not look like a crash on the page in hand."""
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)


def die_with(crawl_pid: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != crawl_pid:
            sys.exit()
    else:
        start_guard(crawl_pid)


def start_guard(crawl_pid: int) -> None:
    """It is told the crawl's id, since on Windows a worker's parent may be the virtual environment's launcher."""
    command = [sys.executable, "-P", "-m", __name__, str(crawl_pid), str(os.getpid())]
    # If it held the worker's pipes, the crawl would not see the worker die.
    subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def _guard(crawl_pid: int, worker_pid: int) -> None:
    import psutil

    def is_alive(process: psutil.Process) -> bool:
        return process.is_running() and (psutil.WINDOWS or process.status() != psutil.STATUS_ZOMBIE)

    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(worker_pid)
        with suppress(psutil.NoSuchProcess):
            crawl = psutil.Process(crawl_pid)
            while is_alive(crawl) and is_alive(worker):
                time.sleep(_GUARD_SECONDS)
        worker.kill()


if __name__ == "__main__":
    ignore_stop_signals()
    _guard(int(sys.argv[1]), int(sys.argv[2]))
