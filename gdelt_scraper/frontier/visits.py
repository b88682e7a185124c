"""A URL's life as records that never change: each visit that is planned, its result, and the history of those."""

from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import Any

from gdelt_scraper.config.delays import ARCHIVE
from gdelt_scraper.config.proxies import Proxy
from gdelt_scraper.extraction.body.joining import failure_at
from gdelt_scraper.items import Article, FurtherPage, KeptPage, Outcome, Paging, Part, Seed, Verdict
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.urls import Address, site_of, without_credentials

# How the evidence opens when a visit got no further than the site's robots.txt.
AT_ROBOTS_TXT = "robots.txt: "
_LONGEST_NOTE = 200


class Cause(StrEnum):
    """Why a visit is made."""

    FIRST_TRY = "first try"
    REDIRECT = "redirect"
    RETRY = "retry"
    OTHER_PROXY = "another proxy"
    HTTP1 = "HTTP/1.1"
    RENDER = "render"
    OTHER_CAPTURE = "another capture"
    FURTHER_PAGE = "further page"
    WITHOUT_TRACKING = "without tracking parameters"
    ARCHIVE_CHECK = "check of the archive"


class Wanted(Enum):
    PAGE = auto()
    ROBOTS_TXT = auto()
    # The archive's list of a URL's captures.
    INDEX = auto()


class Contact(Enum):
    """How far a request got."""

    NOT_SENT = auto()
    DEAD_PROXY = auto()
    NO_SUCH_NAME = auto()
    # No connection, or no answer in time.
    SILENCE = auto()
    # The connection was reset or closed before any answer.
    HUNG_UP = auto()
    # A 502, 503 or 504 through a proxy, which either it or the site may have made.
    GATEWAY_ERROR = auto()
    # The server refused the request over HTTP/2, or answered with a header that HTTP/2 forbids.
    BROKEN_HTTP2 = auto()
    BROWSER_CRASH = auto()
    ANSWER = auto()

    @property
    def reached_nobody(self) -> bool:
        return self in (Contact.NO_SUCH_NAME, Contact.SILENCE, Contact.HUNG_UP, Contact.GATEWAY_ERROR)


@dataclass(frozen=True, slots=True)
class Visit:
    """The plan for one request. `url` is the seed's, and `target` is what is asked for."""

    url: str
    target: str
    via: Via = Via.HTTP
    cause: Cause = Cause.FIRST_TRY
    wanted: Wanted = Wanted.PAGE
    redirects: int = 0
    from_public_page: bool = False
    # The proxy to stay with, if any, and those to avoid.
    proxy: Proxy | None = None
    refused_proxies: frozenset[Proxy] = frozenset()
    silent_proxies: frozenset[Proxy] = frozenset()
    further: FurtherPage | None = None
    http1_only: bool = False
    # It asks the archive for another page than the URL's, only to see whether the archive works.
    is_check: bool = False

    @property
    def page_url(self) -> str:
        """The page that is wanted, before any redirect: the seed's, or a further page of its story."""
        return self.further.url if self.further else self.url

    @property
    def site(self) -> str:
        """The site whose turn it needs."""
        return ARCHIVE if self.via is Via.ARCHIVE else site_of(self.target)


@dataclass(frozen=True, slots=True)
class Route:
    """The way that a request took."""

    proxy: Proxy | None = None
    proxy_has_answered: bool = False
    # Whether a live proxy is left that this URL has not tried.
    has_spare_proxy: bool = False
    # Whether the target, or a page that led to it, is at a public address.
    is_public: bool = False
    # What the target's name stood for when it was checked.
    addresses: tuple[Address, ...] = ()


@dataclass(frozen=True, slots=True)
class Redirect:
    target: str


@dataclass(frozen=True, slots=True)
class Captures:
    """The archive's good captures of a URL: each one's time stamp and original URL."""

    entries: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Result:
    visit: Visit
    contact: Contact
    # None while a page waits for extraction, and for a visit that came to nothing through no fault of its site.
    verdict: Verdict | Redirect | Captures | None
    route: Route = Route()
    status: int | None = None
    # The seconds that we were asked to wait.
    wait: float | None = None
    # From the archive: the time stamp of the capture that answered.
    capture: str | None = None
    kept: KeptPage | None = None
    # Where the story goes on, if its article is only a part.
    next_url: str | None = None
    paging: Paging = field(default_factory=Paging)

    @property
    def failure(self) -> Failure | None:
        return self.verdict if isinstance(self.verdict, Failure) else None

    @property
    def is_spoilt(self) -> bool:
        """It says nothing of its URL or its site."""
        return not self.verdict or self.contact is Contact.DEAD_PROXY

    @property
    def fault(self) -> str:
        """What a render would have to cure."""
        if not self.failure:
            return ""
        return "shell" if self.failure.is_shell else self.failure.reason

    @property
    def stayed_silent(self) -> bool:
        return self.contact is Contact.SILENCE and self.fault == Reason.TIMEOUT

    @property
    def hung_at_robots_txt(self) -> bool:
        return self.stayed_silent and self.failure is not None and self.failure.evidence.startswith(AT_ROBOTS_TXT)

    @property
    def was_cut(self) -> bool:
        """The site answered, but with no error status: it is the body that was not whole."""
        return self.fault == Reason.HTTP_ERROR and self.contact is Contact.ANSWER and self.status is None

    @property
    def may_be_the_proxys_fault(self) -> bool:
        is_unproven = self.route.proxy is not None and not self.route.proxy_has_answered
        return self.contact.reached_nobody and is_unproven and self.route.has_spare_proxy

    @property
    def is_archive_trouble(self) -> bool:
        """Neither a capture nor a plain "there is none"."""
        return self.visit.via is Via.ARCHIVE and self.failure is not None and not self.capture and self.status != 404

    def note(self) -> dict[str, str]:
        """The short record of the visit that the database keeps."""
        visit = self.visit
        note = {"how": f"{visit.via}, {visit.cause}" + (", by proxy" if self.route.proxy else "")}
        if visit.target != visit.url:
            note["target"] = visit.target
        note["answer"] = f"HTTP {self.status}, {self._found}" if self.status else self._found
        return {name: without_credentials(text)[:_LONGEST_NOTE] for name, text in note.items()}

    @property
    def _found(self) -> str:
        match self.verdict:
            case Article(word_count=words):
                return f"{'part of a story' if self.next_url else 'an article'} of {words} words"
            case Failure(reason=reason, evidence=evidence):
                return reason.value if evidence == f"HTTP {self.status}" else f"{reason} ({evidence})"
            case Redirect(target=target):
                return f"on to {target}"
            case Captures(entries=entries):
                return "the archive works" if self.visit.is_check else f"captures listed: {len(entries)}"
        return self.contact.name.lower().replace("_", " ")

    def then(self, cause: Cause, **changes: Any) -> Visit:
        """The next visit: like this one but for the changes."""
        silent = frozenset() if self.contact is Contact.ANSWER else self.visit.silent_proxies
        carried: dict[str, Any] = {"from_public_page": self.route.is_public, "proxy": None, "silent_proxies": silent}
        return replace(self.visit, cause=cause, **(carried | changes))


@dataclass(frozen=True, slots=True)
class History:
    """All that is known of one URL in this run."""

    seed: Seed
    # For the page in hand alone, so that each page of a story gets its own retries and renders.
    results: tuple[Result, ...] = ()
    # For a URL that is gone from its site, and is now asked of the archive: the reason that is stored.
    lost_as: Failure | None = None
    # The results for the story's earlier pages.
    earlier: tuple[Result, ...] = ()
    # Since the last result, each visit that came to nothing by our own fault: the dead proxy that it met, if any.
    spoilt: tuple[Proxy | None, ...] = ()
    # Visits that left no result, because we had crowded our own connection.
    crowded_tries: int = 0

    @property
    def url(self) -> str:
        return self.seed.url

    @property
    def target(self) -> str:
        """Where the URL has led so far."""
        if not self.results:
            return self.url
        last = self.results[-1]
        return last.verdict.target if isinstance(last.verdict, Redirect) else last.next_url or last.visit.target

    @property
    def site(self) -> str:
        return ARCHIVE if self.lost_as else site_of(self.target)

    @property
    def last_plain(self) -> Result | None:
        """The last failure without a browser."""
        return next((one for one in reversed(self.results) if one.failure and one.visit.via is Via.HTTP), None)

    @property
    def parts(self) -> list[Part]:
        """The article's pages so far."""
        results = (*self.earlier, *self.results)
        return [Part(one.verdict, one.next_url, one.paging) for one in results if isinstance(one.verdict, Article)]

    def after(self, result: Result) -> "History":
        if result.is_spoilt:
            dead_proxy = result.route.proxy if result.contact is Contact.DEAD_PROXY else None
            return replace(self, spoilt=(*self.spoilt, dead_proxy))
        if self.results and self.results[-1].next_url:
            return replace(self, results=(result,), earlier=(*self.earlier, *self.results), spoilt=())
        return replace(self, results=(*self.results, result), spoilt=())

    def count(self, cause: Cause) -> int:
        return sum(result.visit.cause is cause for result in self.results)

    def outcome(self, verdict: Verdict) -> Outcome:
        results = (*self.earlier, *self.results)
        attempts = sum(not isinstance(result.verdict, Redirect) for result in results)
        kept = [result.kept for result in results if result.kept]
        if isinstance(verdict, Failure) and self.earlier and (further := results[-1].visit.further):
            verdict = failure_at(further, verdict)
        archive_lacks_it = self.lost_as is not None and not isinstance(verdict, Article)
        visits = [result.note() for result in results]
        its_pages = [result.kept for result in results if result.kept and isinstance(result.verdict, Article)]
        return Outcome(self.url, verdict, attempts, kept, archive_lacks_it, visits=visits, article_pages=its_pages)
