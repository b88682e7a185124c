"""An extraction worker: pickled pages on standard input, pickled verdicts on standard output."""

import gc
import logging
import pickle
import sys
import traceback
from contextlib import suppress

from gdelt_scraper.extraction import lifetime
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.startup import loading_modules


def main() -> None:
    lifetime.ignore_stop_signals()
    lifetime.die_with(int(sys.argv[1]))
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    logging.disable()
    with loading_modules():
        from gdelt_scraper.extraction.extract import extract

    # Pages make many short-lived objects and few cycles.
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
