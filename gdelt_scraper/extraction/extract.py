"""A page in; an article, a reason or a meta refresh out."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar
from urllib.parse import urljoin

from gdelt_scraper.extraction.body.furniture import drop_furniture, drop_non_text
from gdelt_scraper.extraction.body.story import declared_story, find_story, key
from gdelt_scraper.extraction.metadata.authors import find_authors
from gdelt_scraper.extraction.metadata.headline import LONGEST_HEADLINE, find_headline, lines_by, site_names
from gdelt_scraper.extraction.metadata.language import declared_language, language_of, likely_languages
from gdelt_scraper.extraction.metadata.published import declared_date, guessed_date, shows_date
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.page.blocks import read_blocks
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.extraction.page.sniff import is_html
from gdelt_scraper.extraction.verdict.clues import Clues, Widgets
from gdelt_scraper.extraction.verdict.signs import SIGNS
from gdelt_scraper.items import Article, Page, Refresh, Verdict
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.text import count_words, hash_text, shortness

T = TypeVar("T")

# Far beyond any article, and quicker to count than to time out on.
MOST_TAGS = 300_000
_REFRESH = re.compile(r"\s*(\d+)[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?['\"]?([^'\"]*)", re.IGNORECASE)
# A later refresh reloads a page that is meant to be read.
_LONGEST_REFRESH_SECONDS = 15
# Room for a line such as "Please turn JavaScript on".
_LONGEST_SHELL = 100


def extract(page: Page, options: Options) -> Verdict | Refresh:
    def failure(reason: Reason, evidence: str) -> Failure:
        return Failure(reason, evidence[:500], page.http_status, page.final_url)

    if not is_html(page.body, page.content_type):
        return failure(Reason.NOT_HTML, f"the body starts with {page.body[:12]!r}")
    if page.body.count(b"<") > MOST_TAGS:
        return failure(Reason.TOO_LARGE, f"over the limit of {MOST_TAGS:,} tags")
    document = Document(page)
    clues, authors, date, language = _examine(document, options)
    refresh = None if clues.is_published else _refresh(document)
    if refresh and refresh.url.partition("#")[0] != page.final_url.partition("#")[0]:
        return refresh
    for sign, reason in SIGNS:
        if evidence := sign(clues):
            return failure(reason, evidence)
    story = declared_story(document, clues.story, options.min_length) or clues.story
    text = story.text
    if short := shortness(text, options.min_length):
        is_shell = len(text) < _LONGEST_SHELL and b"<script" in page.body.lower()
        return refresh or replace(failure(short.reason, short.evidence), is_shell=is_shell)
    return Article(
        url=page.url,
        final_url=page.final_url,
        full_text=text,
        headline=clues.headline if 0 < len(clues.headline) <= LONGEST_HEADLINE else None,
        authors=authors,
        publish_date=date,
        language=_field(lambda: language_of(text, language), language),
        word_count=count_words(text),
        text_hash=hash_text(text),
        has_markup=clues.has_markup,
        extractor=story.extractor,
        fetched_via=page.via.value,
        captured_at=page.captured_at,
    )


def _examine(document: Document, options: Options) -> tuple[Clues, list[str], str | None, str | None]:
    """The order matters: each step clears away what the steps before it still needed."""
    widgets = Widgets.on(document.tree)
    names = _field(lambda: site_names(document), set[str]())
    language = _field(lambda: declared_language(document), None)
    declared = _field(lambda: declared_date(document, language), None)
    drop_non_text(document.tree)
    headline, heading = _field(lambda: find_headline(document), ("", None))
    blocks = read_blocks(document.tree.body)
    lines = lines_by(headline, blocks)
    languages = _field(lambda: likely_languages(blocks, language), frozenset({language}))
    authors = _field(lambda: find_authors(document, names, lines, languages), list[str]())
    date = declared or _field(lambda: guessed_date(document, lines, language), None)
    has_dateline = _field(lambda: shows_date(document, lines), False)
    drop_furniture(document.tree.body, blocks, heading)
    story = find_story(document, headline, language, options)
    has_byline = any(key(author) not in names for author in authors)
    clues = Clues(
        document, headline, blocks, story, options.min_length, has_byline, bool(declared), has_dateline, widgets
    )
    return clues, authors, date, language


def _field(find: Callable[[], T], unknown: T) -> T:
    """Pages declare anything, and the parsers that read it raise anything. That must cost the field alone."""
    try:
        return find()
    except Exception:
        return unknown


def _refresh(document: Document) -> Refresh | None:
    match = _REFRESH.match(document.meta("refresh"))
    if not match or float(match[1]) > _LONGEST_REFRESH_SECONDS:
        return None
    try:
        return Refresh(urljoin(document.page.final_url, match[2].strip()))
    except ValueError:
        return None
