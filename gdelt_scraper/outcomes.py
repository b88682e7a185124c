"""How a URL can end, and what each reason leads to."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto


class Status(StrEnum):
    PENDING = "pending"
    PROCESSING = "processing"
    SUCCESS = "success"
    FAILED = "failed"
    SKIPPED = "skipped"


class Via(StrEnum):
    HTTP = "http"
    BROWSER = "browser"
    ARCHIVE = "archive"
    IMPORT = "import"
    NGRAMS = "ngrams"


REBUILT_TEXT = "This text was rebuilt from GDELT's Web NGrams. It is GDELT's extraction, and we have no page for it."


class Remedy(Flag):
    NONE = 0
    RETRY = auto()
    PROXY = auto()
    BROWSER = auto()
    ARCHIVE = auto()


class Reason(StrEnum):
    NOT_FOUND = auto()
    REDIRECTED_AWAY = auto()
    DEAD_HOST = auto()
    TLS_ERROR = auto()
    TIMEOUT = auto()
    HTTP_ERROR = auto()
    RATE_LIMITED = auto()
    BLOCKED = auto()
    CONSENT_WALL = auto()
    TOO_SHORT = auto()
    NOT_ARTICLE = auto()
    REPEATED_TEXT = auto()
    REDIRECT_LOOP = auto()
    TOO_LARGE = auto()
    NOT_HTML = auto()
    INVALID_URL = auto()
    PRIVATE_ADDRESS = auto()
    INTERNAL_ERROR = auto()
    ROBOTS = auto()
    PAYWALL = auto()
    EXCLUDED = auto()
    NOT_SAMPLED = auto()

    @property
    def status(self) -> Status:
        on_purpose = (Reason.ROBOTS, Reason.PAYWALL, Reason.EXCLUDED, Reason.NOT_SAMPLED)
        return Status.SKIPPED if self in on_purpose else Status.FAILED

    def allows(self, remedy: Remedy) -> bool:
        return remedy in RULES[self].remedies


@dataclass(frozen=True)
class Rule:
    meaning: str
    remedies: Remedy
    # How much the reason says about the page. A fallback's reason must say more to replace the site's.
    telling: int


_MOST_TELLING = 4
_RETRY, _PROXY, _BROWSER, _ARCHIVE = Remedy.RETRY, Remedy.PROXY, Remedy.BROWSER, Remedy.ARCHIVE

RULES = {
    Reason.NOT_FOUND: Rule("the page is gone", _ARCHIVE, 4),
    Reason.REDIRECTED_AWAY: Rule("led to a front page, a section or a search", _ARCHIVE, 4),
    Reason.DEAD_HOST: Rule("the site does not exist, or takes no connections", _RETRY | _ARCHIVE, 1),
    Reason.TLS_ERROR: Rule("the secure (HTTPS) connection failed", _BROWSER | _ARCHIVE, 1),
    Reason.TIMEOUT: Rule("the page did not arrive in time", _RETRY | _BROWSER | _ARCHIVE, 1),
    Reason.HTTP_ERROR: Rule("the site had an error, or sent only part of the page", _RETRY | _ARCHIVE, 1),
    Reason.RATE_LIMITED: Rule("the site kept asking us to slow down", _RETRY, 1),
    Reason.BLOCKED: Rule("the site refused us, checked for robots or blocks this region", _PROXY | _BROWSER, 3),
    Reason.CONSENT_WALL: Rule("a consent page instead of the article", _BROWSER, 3),
    Reason.TOO_SHORT: Rule("too little text", _BROWSER, 2),
    Reason.NOT_ARTICLE: Rule("the page is not an article, but a list of links or the like", Remedy.NONE, 3),
    Reason.REPEATED_TEXT: Rule("the same text at many paths of one site", Remedy.NONE, 4),
    Reason.REDIRECT_LOOP: Rule("too many redirects", _BROWSER | _ARCHIVE, 1),
    Reason.TOO_LARGE: Rule("the page is too large, or took too long to read", Remedy.NONE, 2),
    Reason.NOT_HTML: Rule("a PDF, a video or another file", Remedy.NONE, 4),
    Reason.INVALID_URL: Rule("not an http or https URL", Remedy.NONE, 1),
    Reason.PRIVATE_ADDRESS: Rule("led to an address that is not public", Remedy.NONE, 4),
    Reason.INTERNAL_ERROR: Rule("the crawler itself failed on this page", Remedy.NONE, 0),
    Reason.ROBOTS: Rule("robots.txt forbids it", Remedy.NONE, 4),
    Reason.PAYWALL: Rule("a paywall hid all or most of the article", Remedy.NONE, 4),
    Reason.EXCLUDED: Rule("taken out with the exclude command", Remedy.NONE, 4),
    Reason.NOT_SAMPLED: Rule("not drawn for the sample, and so no loss", Remedy.NONE, 0),
}


def reasons_for(remedy: Remedy) -> list[Reason]:
    return [reason for reason in Reason if reason.allows(remedy)]


@dataclass(frozen=True, slots=True)
class Failure:
    reason: Reason
    evidence: str
    http_status: int | None = None
    final_url: str | None = None
    # The page has scripts and next to no text, so a browser is likely to find more.
    is_shell: bool = False
    # Though its reason allows a render, a browser would only do the same again.
    is_final: bool = False

    @property
    def is_conclusive(self) -> bool:
        return RULES[self.reason].telling == _MOST_TELLING

    def says_more_than(self, other: "Failure") -> bool:
        return RULES[self.reason].telling > RULES[other.reason].telling
