"""An extraction worker: pickled pages on standard input, pickled verdicts on standard output."""

import ctypes
import gc
import logging
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress

from gdelt_scraper.outcomes import Failure, Reason

_PR_SET_PDEATHSIG = 1


def _die_with(parent: int) -> None:
    """A closed pipe ends an idle worker anywhere. On Linux this also ends one that is stuck in a page."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        sys.exit()


def main() -> None:
    _die_with(int(sys.argv[1]))
    # A signal to the whole service must not look like a crash on the page in hand.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    logging.disable()
    from gdelt_scraper.extraction.extract import extract

    # Pages make many short-lived objects and few cycles.
    gc.freeze()
    gc.set_threshold(20_000)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            page, options = pickle.load(sys.stdin.buffer)
            try:
                answer = extract(page, options), None
                pickled = pickle.dumps(answer)
            except Exception as error:
                failure = Failure(Reason.INTERNAL_ERROR, repr(error)[:500], page.http_status, page.final_url)
                pickled = pickle.dumps((failure, traceback.format_exc()))
            answers.write(pickled)
            answers.flush()


if __name__ == "__main__":
    main()
