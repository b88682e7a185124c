"""Waits for the scheduler's answers. Dask itself would wait for ever on a scheduler that is frozen."""

import logging
from collections.abc import Callable
from concurrent.futures import wait
from itertools import count
from typing import TypeVar

from gdelt_scraper.errors import UserError
from gdelt_scraper.run import background

logger = logging.getLogger(__name__)
T = TypeVar("T")

_WARN_AFTER_SECONDS = 15
_GIVE_UP_AFTER_SECONDS = 300
_SECONDS_WHEN_PAUSING = 5


def answer_to(question: Callable[[], T], address: str, is_pausing: Callable[[], bool] = lambda: False) -> T:
    """Raises KeyboardInterrupt if the user wants to pause, and the scheduler is silent."""
    asking = background.started(question)
    # Seconds are counted, and not read from a clock, which would go on while this process is suspended.
    for seconds in count(1):
        if wait([asking], 1).done:
            break
        silence = f"The Dask scheduler at {address} has not answered for {seconds} s."
        if is_pausing() and seconds >= _SECONDS_WHEN_PAUSING:
            logger.warning("%s The run pauses without the workers' last results.", silence)
            raise KeyboardInterrupt
        if seconds == _WARN_AFTER_SECONDS:
            logger.warning("%s Waiting for up to %d s. Press Ctrl-C to pause.", silence, _GIVE_UP_AFTER_SECONDS)
        if seconds >= _GIVE_UP_AFTER_SECONDS:
            raise UserError(f"{silence} What has arrived is stored. Restart it, and run the same command to resume.")
    return asking.result()
