"""What a page says of its story: the headline, authors, date and language."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from gdelt_scraper.extraction.metadata.authors import find_authors
from gdelt_scraper.extraction.metadata.headline import Headline, find_headline
from gdelt_scraper.extraction.metadata.language import LikelyLanguages, declared_language
from gdelt_scraper.extraction.metadata.published import Published, by_htmldate, find_date
from gdelt_scraper.extraction.metadata.site_name import is_the_site, site_names
from gdelt_scraper.extraction.metadata.surroundings import lines_by
from gdelt_scraper.extraction.page.blocks import Layout
from gdelt_scraper.extraction.page.document import Document

T = TypeVar("T")


@dataclass(frozen=True)
class Metadata:
    # Empty if the page has none.
    headline: str
    authors: list[str]
    publish_date: str | None
    # As the page declares it. `language_of` checks that against the story.
    language: str | None
    # Whether an author is someone other than the site itself.
    has_byline: bool
    # Whether the markup gives a date, and whether readers see one by the headline.
    declares_date: bool
    shows_date: bool


def read_metadata(document: Document, layout: Layout) -> Metadata:
    blocks = layout.blocks
    names = _field(lambda: site_names(document), set[str]())
    language = _field(lambda: declared_language(document), None)
    languages = LikelyLanguages(blocks, language)
    headline, place = _field(lambda: find_headline(document, layout, names), Headline())
    lines = lines_by(place, blocks)
    authors = _field(lambda: find_authors(document, blocks, place, lines, names, languages), list[str]())
    published = _field(lambda: find_date(document, blocks, place, lines, languages), Published())
    return Metadata(
        headline=headline,
        authors=authors,
        publish_date=published.date,
        language=language,
        has_byline=not all(is_the_site(author, names) for author in authors),
        declares_date=published.is_declared,
        shows_date=published.is_shown,
    )


def last_resort_date(document: Document, language: str | None) -> str | None:
    """It parses the page again, so it is asked only for an article in which no date was found."""
    return _field(lambda: by_htmldate(document, LikelyLanguages([], language)), None)


def _field(find: Callable[[], T], unknown: T) -> T:
    """Pages declare anything, and the parsers that read it raise anything. That must cost the field alone."""
    try:
        return find()
    except Exception:
        return unknown
