"""Tells an error that the archive has for one URL from an outage of the archive.

Each error is followed by a check: the same kind of request, for a page that the archive is sure to have. A good check
also ends the run of refusals that would make the crawl leave the archive.
"""

from collections.abc import Sequence
from itertools import pairwise

from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.visits import Cause, Redirect, Result, Visit, Wanted
from gdelt_scraper.outcomes import Reason

WELL_ARCHIVED_URL = "https://example.com/"
# With two, an error has had a good check both before and after it.
_FEWEST_GOOD_CHECKS = 2
# These are about us, however often they come.
_NEVER_THE_URLS = (Reason.RATE_LIMITED, Reason.INTERNAL_ERROR)


def next_visit(results: Sequence[Result], archive: str, stamp: str, retries: int) -> Visit | None:
    """After an error or its check: the check, or another try. None once the tries are used up."""
    last = results[-1]
    if not last.visit.is_check:
        target = wayback.capture_url(archive, stamp, WELL_ARCHIVED_URL)
        if last.visit.wanted is Wanted.INDEX:
            target = wayback.index_url(archive, WELL_ARCHIVED_URL)
        return last.then(Cause.ARCHIVE_CHECK, target=target, redirects=0, is_check=True)
    checked = _checked_errors(results)
    if len(checked) >= max(retries + 1, _FEWEST_GOOD_CHECKS):
        return None
    error, _ = checked[-1]
    return error.then(Cause.RETRY)


def is_the_urls_own(results: Sequence[Result]) -> bool:
    """Whether the error came again and again while the archive worked."""
    latest = _checked_errors(results)[-_FEWEST_GOOD_CHECKS:]
    return all(error.fault not in _NEVER_THE_URLS and not check.is_archive_trouble for error, check in latest)


def _checked_errors(results: Sequence[Result]) -> list[tuple[Result, Result]]:
    """Each error of the request that failed last, with the end of its check."""
    answers = (result for result in results if not isinstance(result.verdict, Redirect))
    checked: list[tuple[Result, Result]] = []
    for before, result in pairwise(answers):
        if result.visit.is_check:
            # A check has several results if it went on to another proxy.
            checked.append((checked.pop()[0] if before.visit.is_check else before, result))
    return [(error, check) for error, check in checked if error.visit.target == checked[-1][0].visit.target]
