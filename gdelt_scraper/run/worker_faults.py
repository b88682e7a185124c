"""Tells a page that breaks extraction from a machine on which any page would."""

import errno
import re
import sys

from gdelt_scraper.errors import TooLittleMemoryError, UserError
from gdelt_scraper.items import Page

# So many failures that look like a lack of memory are one, whatever their pages.
MOST_SIGNS = 3
_LOW_LIMIT_BYTES = 2**31
_KILLED = "died (status -9)"
_REFUSED_MEMORY = re.compile(
    r"MemoryError|bad_alloc|allocate|failed to map segment|can't start new thread|out of memory", re.IGNORECASE
)
_SENTENCE = "The council met on Monday and agreed, after a long debate, to repair the road along the coast. "
_STORY = f"<h1>The coast road will be repaired</h1>{f'<p>{_SENTENCE * 3}</p>' * 8}"
# Unlike an empty page, it makes a worker load every model.
ORDINARY_PAGE = Page(
    "", "https://example.com/coast-road", f"<html><body><article>{_STORY}</article></body></html>".encode(), "text/html"
)


def was_refused_memory(evidence: str) -> bool:
    """A greedy page is stopped by the workers' own limit. So a refusal comes from a lower one, the machine's."""
    return _REFUSED_MEMORY.search(evidence) is not None


def may_lack_memory(evidence: str) -> bool:
    return _KILLED in evidence or _has_low_limit()


def is_lack_of_memory(error: BaseException) -> bool:
    is_refusal = isinstance(error, OSError) and error.errno == errno.ENOMEM
    return is_refusal or isinstance(error, MemoryError) or "can't start new thread" in str(error)


def cannot_extract(evidence: str) -> UserError:
    """For a worker that failed on the ordinary page."""
    if was_refused_memory(evidence) or may_lack_memory(evidence):
        return TooLittleMemoryError(f"extraction cannot run ({evidence})")
    return UserError(f"Extraction cannot start: {evidence}. Install gdelt-scraper again.")


def _has_low_limit() -> bool:
    """Under one, libraries die in many ways, few of which name it."""
    if sys.platform == "win32":
        return False
    import resource

    limits = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    return any(0 <= resource.getrlimit(limit)[0] < _LOW_LIMIT_BYTES for limit in limits)
