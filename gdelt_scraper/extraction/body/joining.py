"""Joins the pages of one story. The crawler's own process does this, so it parses nothing."""

from collections.abc import Sequence
from dataclasses import replace

from gdelt_scraper.items import Article, FurtherPage
from gdelt_scraper.outcomes import Failure
from gdelt_scraper.text import count_words, fair_length, hash_text

MOST_PAGES = 20
# A shorter paragraph, such as an interview's "Yes.", may well come twice.
_SHORTEST_REPEAT = 60
_BREAK = "\n\n"


def further_page(parts: Sequence[Article], url: str) -> FurtherPage:
    """The page at this URL, as the one that follows these."""
    first = parts[0]
    ending = first.full_text.rpartition(_BREAK)[2]
    return FurtherPage(url, len(parts) + 1, first.captured_at, first.headline or "", ending)


def only_repeats(parts: Sequence[Article]) -> bool:
    """Whether the last page adds nothing. Many sites answer any page number with a page that they have."""
    return len(parts) > 1 and not _news_in(parts[-1], parts[:-1])


def joined(parts: Sequence[Article]) -> Article:
    if len(parts) == 1:
        return parts[0]
    later = (paragraph for index in range(1, len(parts)) for paragraph in _news_in(parts[index], parts[:index]))
    text = _BREAK.join([parts[0].full_text, *later])
    return replace(parts[0], full_text=text, word_count=count_words(text), text_hash=hash_text(text))


def failure_of_story(failure: Failure, page: FurtherPage) -> Failure:
    return replace(failure, evidence=f"page {page.number} of the story, {page.url[:200]}: {failure.evidence}"[:500])


def _news_in(part: Article, earlier: Sequence[Article]) -> list[str]:
    """Its paragraphs, without the lead and the closing lines that each page repeats."""
    seen = " ".join(one.full_text for one in earlier).replace(_BREAK, " ")
    lines = {line for one in earlier for line in one.full_text.split(_BREAK)}
    paragraphs = [text for text in part.full_text.split(_BREAK) if not (_is_long(text) and text in seen)]
    new = [index for index, text in enumerate(paragraphs) if text not in lines]
    return paragraphs[new[0] : new[-1] + 1] if new else []


def _is_long(text: str) -> bool:
    return fair_length(text) >= _SHORTEST_REPEAT
