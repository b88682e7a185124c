"""What a site has shown of itself in this run: that it never answers, that renders never help, or always do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gdelt_scraper.frontier.visits import Cause, Contact, History, Result
from gdelt_scraper.items import Article
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.urls import host_of

MOST_SILENCES = 10
# A robots.txt that hangs stands in the way of every URL, so three hangs are enough.
_WEIGHT_OF_ROBOTS_TXT = 4
# So many renders in a row that fail, or that were needed, make a habit of the site's.
HABIT = 3
# One URL in this many tests whether the habit still holds.
PROBE_EVERY = 20


@dataclass(frozen=True, slots=True)
class Silence:
    """A site's visits in a row that reached nobody.

    It is hopeless once it is long enough, and the network proved itself between its middle and its last visit.
    Otherwise it might be an outage of our own that has only just ended.
    """

    last: Failure
    hosts: frozenset[str] = frozenset()
    visits: int = 0
    first_tries: int = 0
    length: int = 0
    proofs_at_middle: int = 0
    is_hopeless: bool = False

    def after(self, result: Result, proofs_before_visit: int) -> "Silence":
        length = self.length + (_WEIGHT_OF_ROBOTS_TXT if result.hung_at_robots_txt else 1)
        proofs_at_middle = proofs_before_visit if length <= MOST_SILENCES / 2 else self.proofs_at_middle
        return Silence(
            last=result.failure or self.last,
            hosts=self.hosts | {host_of(result.visit.target)},
            visits=self.visits + 1,
            first_tries=self.first_tries + (result.visit.cause in (Cause.FIRST_TRY, Cause.REDIRECT)),
            length=length,
            proofs_at_middle=proofs_at_middle,
            is_hopeless=length >= MOST_SILENCES and proofs_before_visit > proofs_at_middle,
        )

    def needs_proof(self, network_proofs: int) -> bool:
        """Whether it is time to check the network, so that the site can soon be given up."""
        return self.length >= MOST_SILENCES * 0.8 and network_proofs == self.proofs_at_middle


@dataclass(frozen=True, slots=True)
class SiteRecord:
    has_answered: bool = False
    silence: Silence | None = None
    # Failed lookups of its name, in a row.
    unresolved: int = 0
    # By host: the seconds for which the name server has given no answer either way.
    name_waits: Mapping[str, float] = field(default_factory=dict)
    blocks: int = 0
    needs_http1: bool = False
    # Renders in a row that gave no article, by the fault that they were to cure: a wall is no guide to a shell.
    failed_renders: Mapping[str, int] = field(default_factory=dict)
    # Articles in a row that only a render gave.
    needed_renders: int = 0
    # Since each habit was last tested: the URLs that were not rendered, and those that went straight to the browser.
    unrendered: int = 0
    only_rendered: int = 0
    # Why its other URLs are left for a later run.
    left_because: str | None = None

    @property
    def is_silent(self) -> bool:
        return self.silence is not None and self.silence.is_hopeless

    @property
    def always_needs_browser(self) -> bool:
        return self.needed_renders >= HABIT and self.only_rendered < PROBE_EVERY

    def has_given_up_on(self, url: str) -> bool:
        """A site's other host names are still asked, since often only one of them is gone."""
        return (
            self.is_silent and not self.has_answered and self.silence is not None and host_of(url) in self.silence.hosts
        )

    def renders_keep_failing(self, plain: Result) -> bool:
        return self.failed_renders.get(plain.fault, 0) >= HABIT and self.unrendered < PROBE_EVERY

    def after_contact(self, result: Result, proofs_before_visit: int) -> "SiteRecord":
        contact = result.contact
        if contact is Contact.BROKEN_HTTP2:
            return replace(self, has_answered=True, silence=None, unresolved=0, needs_http1=True)
        if contact is Contact.ANSWER:
            if self.name_waits and (host := host_of(result.visit.target)) in self.name_waits:
                others = {name: seconds for name, seconds in self.name_waits.items() if name != host}
                return replace(self, name_waits=others).after_contact(result, proofs_before_visit)
            is_news = self.silence or not self.has_answered
            return replace(self, has_answered=True, silence=None, unresolved=0) if is_news else self
        is_unresolved = contact is Contact.NO_SUCH_NAME and not self.has_answered
        record = replace(self, unresolved=self.unresolved + 1 if is_unresolved else 0)
        is_silent = is_unresolved or (contact is Contact.SILENCE and not result.may_be_the_proxys_fault)
        if not is_silent or not result.failure or result.visit.via is Via.ARCHIVE:
            return record
        silence = (self.silence or Silence(result.failure)).after(result, proofs_before_visit)
        record = replace(record, silence=silence)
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
        blocks, unrendered = self.blocks + (last.fault == Reason.BLOCKED), self.unrendered
        if self.failed_renders.get(last.fault, 0) >= HABIT:
            unrendered += 1
        return replace(self, blocks=blocks, unrendered=unrendered, only_rendered=0)

    def left(self, because: str) -> "SiteRecord":
        return replace(self, left_because=self.left_because or because)

    def _after_render(self, render: Result, plain: Result | None) -> "SiteRecord":
        has_worked = isinstance(render.verdict, Article)
        if not plain:
            return replace(self, only_rendered=self.only_rendered + 1)
        if not has_worked and (not render.failure or render.contact is Contact.BROWSER_CRASH):
            return self
        failures = 0 if has_worked else self.failed_renders.get(plain.fault, 0) + 1
        needed = self.needed_renders + 1 if has_worked else 0
        return replace(
            self, failed_renders={**self.failed_renders, plain.fault: failures}, needed_renders=needed, unrendered=0
        )
