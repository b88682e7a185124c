"""How a crawl that was started from Python tells its caller of progress and errors: marked lines on standard output."""

import json
import sys
from contextlib import suppress
from typing import Any

# Internal settings, which only the Python API sets.
ERRORS = "RELAY_ERRORS"
PROGRESS = "RELAY_PROGRESS"

_MARK = "\x1egdelt-scraper\x1e"


def send(**message: object) -> None:
    with suppress(OSError):  # the caller has died, and the crawl is about to pause
        sys.stdout.write(f"{_MARK}{json.dumps(message)}\n")
        sys.stdout.flush()


def split(line: str) -> tuple[str, dict[str, Any]]:
    """A line's ordinary text, and its message if it has one."""
    text, _, message = line.partition(_MARK)
    with suppress(ValueError):
        return text, json.loads(message)
    return line, {}
