"""The records that travel from the seeds to the store."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from gdelt_scraper.outcomes import Failure, Via

# The one flag that extraction sets. The others compare an article with its seed.
MAYBE_TEASER = "maybe_teaser"


def utc_now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Seed(NamedTuple):
    """A URL, and what GDELT knew of it."""

    url: str
    source: str | None = None
    publish_date: str | None = None
    themes: str | None = None
    tone_scores: str | None = None
    title: str | None = None
    # Names split by `;`.
    gdelt_persons: str | None = None
    gdelt_organisations: str | None = None
    gdelt_places: str | None = None
    seed_language: str | None = None
    # The ISO code that the seed gives as its outlet's country.
    seed_country: str | None = None


@dataclass(frozen=True, slots=True)
class FurtherPage:
    """A story's second or later page, with what is needed of its first."""

    url: str
    number: int
    first_captured_at: str
    headline: str = ""
    first_ending: str = field(default="", repr=False)
    first_photos: frozenset[str] = field(default=frozenset(), repr=False)
    # Whether a reader saw a link to it. One that only a page's head names may well not exist.
    is_shown: bool = False


@dataclass(frozen=True, slots=True)
class Page:
    """What a site served for a seed's URL. For a capture, `final_url` is the site's, not the archive's."""

    url: str
    final_url: str
    body: bytes = field(repr=False)
    content_type: str = ""
    via: Via = Via.HTTP
    captured_at: str = field(default_factory=utc_now)
    http_status: int = 200
    further: FurtherPage | None = None

    @property
    def number(self) -> int:
        return self.further.number if self.further else 1


@dataclass(frozen=True, slots=True)
class KeptPage:
    """Where a page lies in the WARC files."""

    file: str
    offset: int
    length: int


@dataclass(frozen=True, slots=True)
class Refresh:
    """A page that holds no article and sends its reader on with a meta refresh, or one from the middle of a story."""

    url: str
    is_to_earlier_page: bool = False


@dataclass(slots=True)
class Article:
    """An article. Extraction fills the first and the third group of fields, and the store the others."""

    url: str
    final_url: str
    full_text: str = field(repr=False)
    headline: str | None
    authors: list[str]
    publish_date: str | None
    language: str | None
    word_count: int
    text_hash: str
    has_markup: bool
    extractor: str
    fetched_via: str
    captured_at: str

    article_id: int | None = None
    source: str | None = None
    site: str | None = None
    date_source: str | None = None
    seen_at: str | None = None
    gdelt_themes: str | None = None
    gdelt_tone: str | None = None
    tone: float | None = None
    # Names split by `;`. Extraction sets `MAYBE_TEASER`, and the store adds the others.
    flags: str | None = None

    description: str | None = None
    section: str | None = None
    tags: list[str] = field(default_factory=list)
    canonical_url: str | None = None

    outlet: str | None = None
    outlet_country: str | None = None
    seed_language: str | None = None
    gdelt_persons: str | None = None
    gdelt_organisations: str | None = None
    gdelt_places: str | None = None
    sample_weight: float | None = None


@dataclass(frozen=True, slots=True)
class Paging:
    """What one page of a story shows besides its text."""

    # How many pages its pager gives the story, at least.
    pages: int = 0
    # The addresses of its images. On a further page, only those that the first did not have.
    photos: frozenset[str] = field(default=frozenset(), repr=False)


@dataclass(frozen=True, slots=True)
class Part:
    """One of a story's several pages. A last page is a plain `Article`, unless its `paging` has something to say."""

    article: Article
    next_url: str | None
    paging: Paging = Paging()


Verdict = Article | Failure
# All that extraction can make of a page.
Finding = Verdict | Refresh | Part


class NgramsAnswer(NamedTuple):
    """What GDELT's Web NGrams of one quarter of an hour had for a URL."""

    quarter: str
    answer: str
    evidence: str


@dataclass(slots=True)
class Outcome:
    """How one URL ended. The spider gives one for each URL, and so does every other way into a corpus."""

    url: str
    verdict: Verdict
    attempts: int = 0
    kept: list[KeptPage] = field(default_factory=list)
    # The archive was asked and had no article, so the URL keeps its site's own reason.
    archive_lacks_it: bool = False
    is_stored: bool = False
    # For each visit: `how` it was made, its `target` unless that is the URL, and the `answer`.
    visits: list[dict[str, str]] = field(default_factory=list)
    # The kept pages that the article's text came from, in order.
    article_pages: list[KeptPage] = field(default_factory=list)
    # Kept pages were read again, and nothing was fetched.
    is_rereading: bool = False
    # It comes from the Web NGrams, and no site was asked.
    ngrams: NgramsAnswer | None = None
    # A pipeline dropped it before the store.
    is_given_up: bool = False
