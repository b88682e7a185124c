"""Joins the pages of one article, for a crawl, an import and `reextract` alike.

The crawler's own process does this, so it parses nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus

from gdelt_scraper.items import Article, FurtherPage, Part
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.text import count_words, fair_length, hash_text

MOST_PAGES = 20
# A shorter paragraph, such as an interview's "Yes.", may well come twice.
_SHORTEST_REPEAT = 60
_BREAK = "\n\n"


def join(pages: Sequence[Article | Part]) -> Article | FurtherPage | Failure:
    """Given the pages read so far: the whole article, the page that is wanted next, or why it cannot be whole."""
    parts = [page.article if isinstance(page, Part) else page for page in pages]
    first, last = parts[0], pages[-1]
    if isinstance(last, Article) or _only_repeats(parts):
        return _joined(parts)
    if len(parts) >= MOST_PAGES:
        evidence = f"the story goes on past the limit of {MOST_PAGES} pages"
        return Failure(Reason.TOO_LARGE, evidence, HTTPStatus.OK.value, first.final_url)
    ending = first.full_text.rpartition(_BREAK)[2]
    return FurtherPage(last.next_url, len(parts) + 1, first.captured_at, first.headline or "", ending)


def failure_at(page: FurtherPage, failure: Failure) -> Failure:
    """An article fails with any page that was wanted for it."""
    return replace(failure, evidence=f"page {page.number} of the story, {page.url[:200]}: {failure.evidence}"[:500])


def _only_repeats(parts: Sequence[Article]) -> bool:
    """Whether the last page adds nothing. Many sites answer any page number with a page that they have."""
    return len(parts) > 1 and not _news_in(parts[-1], parts[:-1])


def _joined(parts: Sequence[Article]) -> Article:
    if len(parts) == 1:
        return parts[0]
    later = (paragraph for index in range(1, len(parts)) for paragraph in _news_in(parts[index], parts[:index]))
    text = _BREAK.join([parts[0].full_text, *later])
    flags = next((part.flags for part in parts if part.flags), None)
    return replace(parts[0], full_text=text, word_count=count_words(text), text_hash=hash_text(text), flags=flags)


def _news_in(part: Article, earlier: Sequence[Article]) -> list[str]:
    """Its paragraphs, without the lead and the closing lines that each page repeats."""
    seen = " ".join(one.full_text for one in earlier).replace(_BREAK, " ")
    lines = {line for one in earlier for line in one.full_text.split(_BREAK)}
    paragraphs = [text for text in part.full_text.split(_BREAK) if not (_is_long(text) and text in seen)]
    new = [index for index, text in enumerate(paragraphs) if text not in lines]
    return paragraphs[new[0] : new[-1] + 1] if new else []


def _is_long(text: str) -> bool:
    return fair_length(text) >= _SHORTEST_REPEAT
