"""What a site has shown of itself in this run."""

from dataclasses import dataclass, replace

from gdelt_scraper.frontier.visits import Contact, Result
from gdelt_scraper.outcomes import Reason


@dataclass(frozen=True, slots=True)
class SiteRecord:
    has_answered: bool = False
    # Failed lookups of its name, in a row.
    unresolved: int = 0
    blocks: int = 0
    # Why its other URLs are left for a later run.
    left_because: str | None = None

    def after_contact(self, contact: Contact) -> "SiteRecord":
        if contact is Contact.NO_SUCH_NAME and not self.has_answered:
            return replace(self, unresolved=self.unresolved + 1)
        if contact is Contact.ANSWER and not self.has_answered:
            return replace(self, has_answered=True, unresolved=0)
        return replace(self, unresolved=0) if self.unresolved else self

    def after_verdict(self, result: Result) -> "SiteRecord":
        is_blocked = result.failure is not None and result.failure.reason is Reason.BLOCKED
        return replace(self, blocks=self.blocks + 1) if is_blocked else self
