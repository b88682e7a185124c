"""A story that lies in the page's JSON, which only a browser would show."""

import re

from gdelt_scraper.extraction.body.story import Story
from gdelt_scraper.extraction.page.blocks import read_layout
from gdelt_scraper.extraction.page.document import Document, parse_html, plain


def embedded_story(document: Document, shown: Story, headline: str, min_length: int) -> Story | None:
    """The story, where the page itself shows only a small part of it and no paywall holds the rest back."""
    if document.says_paid:
        return None
    declared = Story(declared_paragraphs(document), "json-ld")
    return declared if declared.length >= max(min_length, 2 * shown.length, 1) else None


def declared_paragraphs(document: Document) -> list[str]:
    body = document.article.get("articleBody")
    if not isinstance(body, str):
        return []
    if re.search(r"</\w+>|<br", body):
        return [block.text for block in read_layout(parse_html(body)).blocks]
    return [paragraph for line in body.splitlines() if (paragraph := plain(line))]
