"""Keeps the visits within the system's limit on open files, which is only 256 in a terminal on macOS."""

import sys
from contextlib import suppress

# A download holds its socket, and two more of libcurl's own.
_FILES_PER_VISIT = 3
# For the database, the kept pages, the workers and the browser.
_OTHER_FILES = 100
_MOST_ASKED_FOR = 10_000


def visits_allowed(wanted: int) -> int:
    """Raises the limit as far as is needed and allowed. Past it, good URLs would fail as if their hosts were dead."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    needed = min(wanted * _FILES_PER_VISIT + _OTHER_FILES, _MOST_ASKED_FOR)
    possible = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    if possible > soft:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (possible, hard))
            soft = possible
    return max(1, min(wanted, (soft - _OTHER_FILES) // _FILES_PER_VISIT))
