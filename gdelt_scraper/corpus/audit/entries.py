"""All that the sheet shows of one article."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gdelt_scraper.advice import count_of
from gdelt_scraper.corpus.audit.marks import text_id
from gdelt_scraper.corpus.audit.origin import Origin, origin_of
from gdelt_scraper.corpus.audit.passages import Passage
from gdelt_scraper.corpus.direction import direction_of
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Page
from gdelt_scraper.outcomes import REBUILT_TEXT, Via
from gdelt_scraper.store import lookup
from gdelt_scraper.store.kept.reader import PagesOfUrl, last_answers
from gdelt_scraper.text import hash_text

# With the line breaks after it, so that the paragraphs add up to the text.
_PARAGRAPH = re.compile(r"\s*\S[^\n]*\s*")
_DATA_EXTRACTORS = ("json", "json-ld")


def entry_of(
    db: sqlite3.Connection, article: sqlite3.Row, kept: PagesOfUrl, recorded: Sequence[Options]
) -> dict[str, object]:
    text, headline = article["full_text"], article["headline"] or ""
    row = lookup.url_row(db, article["url"])
    is_from_data = row is not None and row["extractor"] in _DATA_EXTRACTORS
    pages = [_with_headline(one.page, headline) for one in last_answers(kept.found)]
    origin = origin_of(_PARAGRAPH.findall(text), pages, recorded, is_from_data=is_from_data)
    direction = direction_of(text)
    return {
        "url": article["url"],
        "text_id": text_id(hash_text(text)),
        "headline": headline,
        "headline_direction": direction_of(headline, direction),
        "direction": direction,
        "language": article["language"] or "",
        "day": str(article["publish_date"] or "")[:10],
        "words": article["word_count"],
        "note": " ".join(_notes(article, kept, origin, is_from_data)),
        "paragraphs": [_paragraph(passages, direction, has_page=bool(pages)) for passages in origin.passages],
        "pages": [
            {"number": page.number, "html": html}
            for page, html in zip(pages, origin.shaded_pages(direction), strict=True)
        ],
    }


def _with_headline(page: Page, headline: str) -> Page:
    """A further page was read with its story's headline in mind, which its kept copy does not hold."""
    return replace(page, further=replace(page.further, headline=headline)) if page.further else page


def _paragraph(passages: list[Passage], around: str, *, has_page: bool) -> dict[str, object]:
    return {
        "direction": direction_of("".join(passage.text for passage in passages), around),
        "passages": [{"text": passage.text, "is_unplaced": has_page and not passage.spans} for passage in passages],
    }


def _notes(article: sqlite3.Row, kept: PagesOfUrl, origin: Origin, is_from_data: bool) -> Iterator[str]:
    """Why the shading cannot show where the text came from. Nothing, if it can."""
    if not origin.pages:
        yield _why_no_page(article, kept)
        yield "None of its paragraphs can be placed, so look it up at its URL."
        return
    is_edited = article["text_hash"] not in (None, hash_text(article["full_text"]))
    if is_edited:
        yield "This text was edited after it was stored."
    if kept.unreadable:
        yield "At least one of this story's kept pages is missing or damaged."
    if origin.has_other_copy:
        yield "The page has some of this text more than once, and this corpus's site rules have changed."
        yield "So the text may have been taken from another copy than the shaded one."
    if origin.is_traced:
        return
    if is_from_data:
        yield "This text was taken from data in the page's scripts, and not from the text that the page shows."
    elif not is_edited and not kept.unreadable:
        yield "The kept page gives another text today."
        yield "An earlier release or another extractor gave this one, or it was edited."
        if len(origin.pages) > 1:
            yield "A part of it may also have come from data in a later page's scripts."
    yield "So the sheet cannot show where the text came from. It shades the same words where it finds them."
    if unplaced := sum(not all(passage.spans for passage in passages) for passages in origin.passages):
        yield (
            f"{unplaced:,} of its {count_of(len(origin.passages), 'paragraph')} could not be placed on the page, "
            "or only in part. What was not found is underlined with dots in the stored text."
        )


def _why_no_page(article: sqlite3.Row, kept: PagesOfUrl) -> str:
    if article["fetched_via"] == Via.NGRAMS:
        return REBUILT_TEXT
    return (
        "This article's kept page is missing or damaged." if kept.unreadable else "No page was kept for this article."
    )
