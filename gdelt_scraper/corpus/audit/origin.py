"""Where a stored text came from. Its kept pages are read again, with the settings that the corpus recorded."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gdelt_scraper.corpus.audit.passages import Passage, Span, find_by_words
from gdelt_scraper.corpus.audit.shading import shaded_characters, shaded_page
from gdelt_scraper.extraction.body import ruled
from gdelt_scraper.extraction.extract import Reading
from gdelt_scraper.extraction.learned.models import shipped_models
from gdelt_scraper.extraction.options import Options, SiteRule
from gdelt_scraper.extraction.page.blocks import Block, Layout
from gdelt_scraper.extraction.verdict.clues import Clues
from gdelt_scraper.extraction.verdict.further import further_body
from gdelt_scraper.ingest.occasions import Occasions
from gdelt_scraper.items import Page

# The site rule for each of a story's pages.
_Rules = tuple[SiteRule | None, ...]


class ReadPage(NamedTuple):
    reading: Reading
    # The blocks that extraction takes for the story.
    story: list[Block]

    @property
    def layout(self) -> Layout:
        return self.reading.layout


class Origin(NamedTuple):
    pages: list[ReadPage]
    # For each stored paragraph.
    passages: list[list[Passage]]
    # False if the text was only found by its words.
    is_traced: bool
    # Whether other site rules that were recorded take the same text from another place.
    has_other_copy: bool = False

    def shaded_pages(self, direction: str = "ltr") -> list[str]:
        shaded = shaded_characters(span for passages in self.passages for one in passages for span in one.spans)
        return [shaded_page(page.layout, shaded, direction) for page in self.pages]


def recorded_options(db: sqlite3.Connection) -> list[Options]:
    """Those of every crawl, import and re-extraction, the latest first, and then the defaults."""
    return [*(occasion.options for occasion in Occasions(db).latest_first), Options()]


def origin_of(paragraphs: list[str], pages: list[Page], recorded: Sequence[Options], *, is_from_data: bool) -> Origin:
    """`is_from_data` says that the text was taken from a script, and so from no place that the page shows."""
    distinct = {(options.min_length, options.extractors, _rules_for(pages, options)): options for options in recorded}
    latest: list[ReadPage] = []
    # The first reading with each set of rules that gives the text.
    traced: dict[_Rules, Origin] = {}
    for (_, _, rules), options in distinct.items():
        if rules not in traced:
            read = [_read(page, options) for page in pages]
            latest = latest or read
            if not is_from_data and (passages := _trace(paragraphs, _story_in(read))):
                traced[rules] = Origin(read, passages, is_traced=True)
    if not traced:
        return Origin(latest, _found_by_words(paragraphs, latest, is_from_data), is_traced=False)
    first, *others = traced.values()
    return first._replace(has_other_copy=any(other.shaded_pages() != first.shaded_pages() for other in others))


def _rules_for(pages: list[Page], options: Options) -> _Rules:
    return tuple(options.rule_for(page.final_url) for page in pages)


def _story_in(pages: list[ReadPage]) -> list[Block]:
    return [block for page in pages for block in page.story]


def _found_by_words(paragraphs: list[str], pages: list[ReadPage], is_from_data: bool) -> list[list[Passage]]:
    story = _story_in(pages)
    found = find_by_words(paragraphs, [block for page in pages for block in page.layout.blocks], story)
    placed_length = sum(len(passage.text) for passages in found for passage in passages if passage.spans)
    if is_from_data and placed_length < sum(map(len, paragraphs)) / 2:
        # The page shows only the story's opening, so the same words elsewhere are a teaser's or a pull quote's.
        return find_by_words(paragraphs, story, story)
    return found


def _read(page: Page, options: Options) -> ReadPage:
    """It chooses the text as `extract` does, but judges nothing: the article is stored already."""
    rule = options.rule_for(page.final_url)
    reading = Reading(replace(page, url=page.further.url) if page.further else page, rule)
    document, headline = reading.document, reading.metadata.headline
    body = ruled.body_in(rule.body, document, reading.removed, headline) if rule and rule.body else None
    body = body or reading.chosen_body(shipped_models(), options)[0]
    if page.further:
        clues = Clues(document, reading.layout, reading.metadata, body, options.min_length)
        body = further_body(clues, None, page.further)
    return ReadPage(reading, body.blocks)


def _trace(paragraphs: list[str], story: list[Block]) -> list[list[Passage]] | None:
    """None unless each paragraph is a block of the story, in order. Joining pages leaves out pagers and repeats."""
    remaining, passages = iter(story), []
    for paragraph in paragraphs:
        block = next((block for block in remaining if block.text == paragraph.strip()), None)
        if not block:
            return None
        passages.append([Passage(paragraph, [Span(block, 0, len(block.text))])])
    return passages
