"""What a site has shown of itself in this run: that it never answers, that renders never help, or always do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gdelt_scraper.frontier.visits import Cause, Contact, History, Result
from gdelt_scraper.items import Article
from gdelt_scraper.outcomes import Failure, Reason, Via

MOST_SILENCES = 10
# So many renders in a row that fail, or that were needed, make a habit of the site's.
HABIT = 3
# One URL in this many tests whether the habit still holds.
PROBE_EVERY = 20


@dataclass(frozen=True, slots=True)
class Silence:
    """A site's visits in a row that reached nobody."""

    last: Failure
    visits: int = 0
    first_tries: int = 0
    # How often the network had proved itself when the silence was half-way to its limit.
    proofs_before: int = 0
    # Whether it is past its limit, while the network was up.
    is_hopeless: bool = False

    def after(self, result: Result, network_proofs: int) -> "Silence":
        visits = self.visits + 1
        proofs_before = network_proofs if visits <= MOST_SILENCES / 2 else self.proofs_before
        is_hopeless = visits >= MOST_SILENCES and network_proofs > proofs_before
        first_tries = self.first_tries + (result.visit.cause in (Cause.FIRST_TRY, Cause.REDIRECT))
        return Silence(result.failure or self.last, visits, first_tries, proofs_before, is_hopeless)

    def lacks_proof(self, network_proofs: int) -> bool:
        """Whether only a check of the network keeps us from giving the site up."""
        return self.visits >= MOST_SILENCES - 1 and network_proofs == self.proofs_before


@dataclass(frozen=True, slots=True)
class SiteRecord:
    has_answered: bool = False
    silence: Silence | None = None
    # Failed lookups of its name, in a row.
    unresolved: int = 0
    blocks: int = 0
    # Renders in a row that gave no article, by the fault that they were to cure: a wall is no guide to a shell.
    failed_renders: Mapping[str, int] = field(default_factory=dict)
    # Articles in a row that only a render gave.
    needed_renders: int = 0
    # URLs that went by the site's habit since it was last tested.
    since_probe: int = 0
    # Why its other URLs are left for a later run.
    left_because: str | None = None

    @property
    def is_silent(self) -> bool:
        return self.silence is not None and self.silence.is_hopeless

    @property
    def is_given_up(self) -> bool:
        """It never answered, and is asked no more."""
        return self.is_silent and not self.has_answered

    @property
    def always_needs_browser(self) -> bool:
        return self.needed_renders >= HABIT and self.since_probe < PROBE_EVERY

    def renders_keep_failing(self, plain: Result) -> bool:
        return self.failed_renders.get(plain.fault, 0) >= HABIT and self.since_probe < PROBE_EVERY

    def after_contact(self, result: Result, network_proofs: int) -> "SiteRecord":
        contact = result.contact
        if contact is Contact.ANSWER:
            is_news = self.silence or not self.has_answered
            return replace(self, has_answered=True, silence=None, unresolved=0) if is_news else self
        is_silent = contact in (Contact.SILENCE, Contact.NO_SUCH_NAME) and not result.may_be_the_proxys_fault
        if not is_silent or not result.failure or result.visit.via is Via.ARCHIVE:
            return self
        silence = (self.silence or Silence(result.failure)).after(result, network_proofs)
        unresolved = self.unresolved + 1 if contact is Contact.NO_SUCH_NAME and not self.has_answered else 0
        record = replace(self, silence=silence, unresolved=unresolved)
        # If only retries are silent, it is those URLs that hang, and not the site.
        if silence.is_hopeless and self.has_answered and silence.first_tries >= HABIT:
            return record.left(f"it stopped answering, for {silence.visits} visits in a row")
        return record

    def after_verdict(self, history: History) -> "SiteRecord":
        last = history.results[-1]
        if last.visit.via is Via.BROWSER:
            return self._after_render(last, history.last_plain)
        if last.visit.via is Via.ARCHIVE:
            return self
        if isinstance(last.verdict, Article):
            return replace(self, needed_renders=0) if self.needed_renders else self
        is_blocked = last.failure is not None and last.failure.reason is Reason.BLOCKED
        is_by_habit = self.failed_renders.get(last.fault, 0) >= HABIT
        since_probe = 0 if self.needed_renders >= HABIT else self.since_probe + is_by_habit
        return replace(self, blocks=self.blocks + is_blocked, since_probe=since_probe)

    def left(self, because: str) -> "SiteRecord":
        return replace(self, left_because=self.left_because or because)

    def _after_render(self, render: Result, plain: Result | None) -> "SiteRecord":
        if isinstance(render.verdict, Article):
            failed = {**self.failed_renders, plain.fault: 0} if plain else self.failed_renders
            since_probe = 0 if plain else self.since_probe + 1
            return replace(self, failed_renders=failed, needed_renders=self.needed_renders + 1, since_probe=since_probe)
        if not render.failure or render.contact is Contact.BROWSER_CRASH or not plain:
            return self
        failed = {**self.failed_renders, plain.fault: self.failed_renders.get(plain.fault, 0) + 1}
        return replace(self, failed_renders=failed, needed_renders=0, since_probe=0)
