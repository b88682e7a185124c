"""`gdelt_scraper.extract`."""

from dataclasses import dataclass, field
from typing import Literal

from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction import extract as extraction
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, Page, Part, Refresh
from gdelt_scraper.net.wholeness import Ending, is_whole
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.urls import locate, with_scheme


@dataclass(frozen=True)
class NoArticle:
    """Why a page is not a whole article. It is false in an `if`."""

    reason: str
    evidence: str
    # The page that a crawl would fetch next.
    next_url: str | None = None
    # What the first page of several holds.
    part: Article | None = field(default=None, repr=False, compare=False)

    def __bool__(self) -> Literal[False]:
        return False

    def __str__(self) -> str:
        return f"{self.reason}: {self.evidence}"


def extract(html: str | bytes, url: str) -> Article | NoArticle:
    """The article in a page that came from this URL, or the reason that it is none. It uses no network."""
    page = _page(html, url)
    match extraction.extract(page, Options()):
        case Article() | Part() if not is_whole(page.body, Ending.AS_DECLARED):
            return NoArticle(Reason.HTTP_ERROR.value, f"the page is cut short, after {len(page.body):,} bytes")
        case Article() as article:
            return article
        case Failure(reason=reason, evidence=evidence):
            return NoArticle(reason.value, evidence)
        case Part(article=part, next_url=next_url):
            return NoArticle("first_page", f"the story goes on at {next_url}", next_url, part)
        case Refresh(url=earlier, is_to_earlier_page=True):
            return NoArticle("later_page", f"the story has an earlier page, at {earlier}", earlier)
        case refresh:
            return NoArticle("meta_refresh", f"the page sends its reader on to {refresh.url}", refresh.url)


def _page(html: str | bytes, url: str) -> Page:
    if not isinstance(url, str) or not locate(url := url.strip()):
        raise UserError(f"url={url!r:.100} is not a web address. Give the one that the page came from.")
    if isinstance(html, str):
        # Text is decoded already, so the charset that the page declares no longer holds.
        return Page(url, with_scheme(url), html.encode("utf-8", "replace"), "text/plain; charset=utf-8")
    if not isinstance(html, bytes | bytearray):
        raise UserError(f"The page is a {type(html).__name__}. Give its HTML, as str or bytes.")
    return Page(url, with_scheme(url), bytes(html))
