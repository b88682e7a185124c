"""Which lost URLs may be looked for somewhere other than their site."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gdelt_scraper.outcomes import Failure, Reason, Remedy, reasons_for
from gdelt_scraper.store import samples
from gdelt_scraper.urls import is_at

# These are always looked for.
GONE = frozenset(reasons_for(Remedy.ARCHIVE))
# These only if the user names them. The page is still there, but was not shown to us, or not in this country.
ON_REQUEST = (Reason.BLOCKED, Reason.CONSENT_WALL)
# The site wants a login or a payment.
_FOR_SUBSCRIBERS = (401, 402)

Visits = Sequence[Mapping[str, str]]


@dataclass(frozen=True)
class LostUrls:
    """The URLs with these reasons, less those that a site keeps for its subscribers."""

    reasons: frozenset[Reason] = frozenset()
    paywalled: frozenset[str] = frozenset()
    # Even their pages that are gone.
    spares_paywalled_sites: bool = False

    def includes(self, url: str, failure: Failure, visits: Visits) -> bool:
        if failure.reason not in self.reasons or failure.http_status in _FOR_SUBSCRIBERS:
            return False
        return failure.reason in self._always or not self._met_a_paywall(url, failure, visits)

    def includes_row(
        self, url: str, reason: str, status: int | None, final_url: str | None, visits: str | None
    ) -> bool:
        """For those columns of `urls`. A row may be older than its site's place among the paywalled."""
        if reason not in self.reasons:
            return False
        return self.includes(url, Failure(Reason(reason), "", status, final_url), json.loads(visits or "[]"))

    def as_sql(self, db: sqlite3.Connection) -> str:
        """A condition on `urls`. It holds for this connection only."""
        function = f"is_lost_{abs(hash(self))}"
        db.create_function(function, 5, self.includes_row)
        # Most rows are settled without a call to Python.
        return f"""status = 'failed' AND reason IN ({_listed(self.reasons)})
            AND coalesce(http_status, 0) NOT IN {_FOR_SUBSCRIBERS} AND {samples.may_be_fetched(db)}
            AND (reason IN ({_listed(self._always)}) OR {function}(url, reason, http_status, final_url, visits))"""

    @property
    def _always(self) -> frozenset[Reason]:
        return frozenset() if self.spares_paywalled_sites else GONE

    def _met_a_paywall(self, url: str, failure: Failure, visits: Visits) -> bool:
        """Anywhere on the way: a short link may lead to such a site, and that site on to a consent page."""
        places = (url, failure.final_url or url, *(visit.get("target", url) for visit in visits))
        answers = tuple(f"HTTP {status}," for status in _FOR_SUBSCRIBERS)
        was_asked_to_pay = any(visit.get("answer", "").startswith(answers) for visit in visits)
        return was_asked_to_pay or any(is_at(place, self.paywalled) for place in places)


def at_most(paywalled: frozenset[str]) -> LostUrls:
    """All that a user can ask for."""
    return LostUrls(GONE.union(ON_REQUEST), paywalled)


def _listed(reasons: frozenset[Reason]) -> str:
    return ", ".join(f"'{reason}'" for reason in sorted(reasons))
