"""Joins the pages of one article, for a crawl, an import and `reextract` alike.

The crawler's own process does this, so it parses nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus
from itertools import pairwise

from gdelt_scraper.items import MAYBE_TEASER, Article, FurtherPage, Part
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.text import UNSPACED, count_words, fair_length, hash_text, tokens

MOST_PAGES, MOST_CHARACTERS = 20, 1_000_000
# A shorter paragraph, such as an interview's "Yes.", may well come twice.
_SHORTEST_REPEAT = 60
_BREAK = "\n\n"
# The characters that may be read in search of one page's paragraphs within longer ones. It keeps the time linear.
_MOST_SEARCHED = 10_000_000
# A page that adds less than this may be a notice, unless this share of its words were in the story before.
_LONGEST_NOTICE, _FAMILIAR = 400, 1 / 3


def join(pages: Sequence[Article | Part]) -> Article | FurtherPage | Failure:
    """Given the pages read so far: the whole article, the page that is wanted next, or why it cannot be whole."""
    parts = [as_part(page) for page in pages]
    first, last, count = parts[0].article, parts[-1], len(parts)
    if count == 1 and not last.next_url:
        return first
    if sum(len(part.article.full_text) for part in parts) > MOST_CHARACTERS:
        return _failure(first, Reason.TOO_LARGE, f"the story is over the limit of {MOST_CHARACTERS:,} characters")

    shown = max(part.paging.pages for part in parts)
    if count > 1 and _only_repeats(parts):
        if any(part.paging.pages >= count for part in parts[:-1]):
            return _failure(first, Reason.REDIRECTED_AWAY, f"page {count} of {shown} only repeats an earlier one")
        return _joined(parts[:-1])
    if not last.next_url:
        if shown > count:
            return _failure(first, Reason.REDIRECTED_AWAY, f"page {count} of {shown} does not lead on to the next")
        return _joined(parts)
    if count > 1 and not last.paging.photos and _may_be_a_notice(parts):
        return _failure(first, Reason.NOT_ARTICLE, f"page {count} has only a few lines, which are not of the story")
    if max(count + 1, shown) > MOST_PAGES:
        return _failure(first, Reason.TOO_LARGE, f"the story goes on past the limit of {MOST_PAGES} pages")
    ending, photos = first.full_text.rpartition(_BREAK)[2], parts[0].paging.photos
    return FurtherPage(last.next_url, count + 1, first.captured_at, first.headline or "", ending, photos, shown > count)


def as_part(page: Article | Part) -> Part:
    return page if isinstance(page, Part) else Part(page, None)


def failure_at(page: FurtherPage, failure: Failure) -> Failure:
    """An article fails with any page that was wanted for it."""
    return replace(failure, evidence=f"page {page.number} of the story, {page.url[:200]}: {failure.evidence}"[:500])


def _failure(first: Article, reason: Reason, evidence: str) -> Failure:
    return Failure(reason, evidence, HTTPStatus.OK.value, first.final_url)


def _only_repeats(parts: Sequence[Part]) -> bool:
    """Whether the last page is an earlier one again. Many sites answer any page number with a page that they have."""
    first, *between, last = parts
    text, news = last.article.full_text, _news_in(parts)
    if any(_is_much_the_same(text, part.article.full_text, news) for part in parts[:-1]):
        return True
    if news or last.paging.photos.difference(*(part.paging.photos for part in between)):
        return False
    # The first page may hold the whole story, of which each later one then shows a passage.
    passage = set(filter(_is_long, text.split(_BREAK))) - set(first.article.full_text.split(_BREAK)[:1])
    return len(passage) < 2 or any(part.article.full_text == text for part in between)


def _is_much_the_same(text: str, earlier: str, news: list[str]) -> bool:
    """A page that is served twice may differ in a line, such as one that leads to another story."""
    own, theirs = (set(filter(_is_long, one.split(_BREAK))) for one in (text, earlier))
    return len(own & theirs) >= max(3, 0.8 * len(theirs)) and sum(map(len, news)) < len(text) / 5


def _may_be_a_notice(parts: Sequence[Part]) -> bool:
    """Whether the last page adds only a few lines, on another subject. That needs no phrase of any language."""
    news = " ".join(_news_in(parts))
    if not news or fair_length(news) >= _LONGEST_NOTICE:
        return False
    words = _telling_words(news)
    known = _telling_words(" ".join(part.article.full_text[:10_000] for part in parts[:-1]))
    return len(words & known) < len(words) * _FAMILIAR


def _telling_words(text: str) -> set[str]:
    """The stems of its longer words; in scripts without spaces, pairs of characters."""
    words = tokens(text)
    pairs = {one + other for one, other in pairwise(words) if UNSPACED.match(one)}
    return pairs | {word[:5] for word in words if fair_length(word) >= 5}


def _joined(parts: Sequence[Part]) -> Article:
    first = parts[0].article
    if len(parts) == 1:
        return first
    stages = [parts[:count] for count in range(2, len(parts) + 1)]
    text = _BREAK.join([first.full_text, *(paragraph for stage in stages for paragraph in _news_in(stage))])
    flags = next((part.article.flags for part in parts if part.article.flags), None)
    # A closing line or a caption looks the same as a notice.
    if any(map(_may_be_a_notice, stages)):
        flags = MAYBE_TEASER
    return replace(first, full_text=text, word_count=count_words(text), text_hash=hash_text(text), flags=flags)


def _news_in(parts: Sequence[Part]) -> list[str]:
    """The last page's paragraphs, without the lead and the closing lines that each page repeats."""
    *earlier, last = (part.article.full_text for part in parts)
    seen = " ".join(earlier).replace(_BREAK, " ")
    lines = {"", *(line for text in earlier for line in text.split(_BREAK))}
    searched = _MOST_SEARCHED // (len(seen) + 1)
    paragraphs = [
        text
        for index, text in enumerate(last.split(_BREAK))
        if not (_is_long(text) and (text in lines or (index < searched and text in seen)))
    ]
    new = [index for index, text in enumerate(paragraphs) if text not in lines]
    return paragraphs[new[0] : new[-1] + 1] if new else []


def _is_long(text: str) -> bool:
    return fair_length(text) >= _SHORTEST_REPEAT
