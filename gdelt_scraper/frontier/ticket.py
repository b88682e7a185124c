"""One URL's way through the crawl."""

from dataclasses import dataclass, field
from enum import Enum, auto

from gdelt_scraper.config.proxies import Proxy
from gdelt_scraper.items import KeptPage, Outcome, Seed, Verdict
from gdelt_scraper.outcomes import Failure, Via
from gdelt_scraper.urls import with_scheme


class Contact(Enum):
    """How far a request got."""

    NOT_SENT = auto()
    DEAD_PROXY = auto()
    NO_SUCH_NAME = auto()
    SILENCE = auto()
    # A 502, 503 or 504 through a proxy, which either it or the site may have made.
    GATEWAY_ERROR = auto()
    ANSWER = auto()


@dataclass(eq=False, slots=True)
class Ticket:
    seed: Seed
    # What the next visit asks for, and how.
    target: str
    via: Via = Via.HTTP
    # False for robots.txt, which needs no turn and gets no fallback.
    is_visit: bool = True

    # The current visit: the site whose turn it holds, and what it found.
    turn: str | None = None
    has_started: bool = False
    is_connected: bool = False
    contact: Contact = Contact.NOT_SENT
    verdict: Verdict | None = None
    error: Exception | None = None
    # What the site said, before a fallback was tried.
    site_said: Failure | None = None

    attempts: int = 0
    retries: int = 0
    redirects: int = 0
    crashes: int = 0
    was_public: bool = False
    kept: list[KeptPage] = field(default_factory=list)

    proxy: Proxy | None = None
    refused_proxies: tuple[Proxy, ...] = ()
    silent_proxies: tuple[Proxy, ...] = ()

    wanted_stamp: str = ""
    tried_captures: tuple[str, ...] = ()
    near_captures: list[tuple[str, str]] | None = None

    @property
    def url(self) -> str:
        return self.seed.url

    @property
    def failure(self) -> Failure | None:
        return self.verdict if isinstance(self.verdict, Failure) else None

    def begin_turn(self, site: str) -> None:
        self.turn, self.has_started, self.contact = site, False, Contact.NOT_SENT
        self.verdict = self.error = self.proxy = None

    def restart(self) -> None:
        """Back to the seed's URL, since it may be a refusal that redirected us."""
        self.target, self.redirects, self.was_public = with_scheme(self.url), 0, False

    def outcome(self) -> Outcome:
        assert self.verdict
        lacks_it = self.via is Via.ARCHIVE and self.failure is not None
        return Outcome(self.url, self.verdict, self.attempts, self.kept, archive_lacks_it=lacks_it)
