"""The facts about a page that the signs judge. Each is worked out only when a sign asks for it."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import SplitResult, unquote, urlsplit

from gdelt_scraper.extraction.body.further_pages import Pager
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.metadata.headline import SEPARATOR
from gdelt_scraper.extraction.metadata.read import Metadata
from gdelt_scraper.extraction.page.blocks import Block, Layout
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.items import Page
from gdelt_scraper.urls import with_scheme

_QUOTATION = re.compile(r"[\"“„«「][^\"“”»」]*[\"”“»」]")
_MENU_NAME = re.compile(r"nav|menu|footer", re.IGNORECASE)
# In characters.
_SHORTEST_HEADLINE = 30
# In blocks.
_LONGEST_LEAD, _LONGEST_OPENING = 6, 40


def unquoted(text: str) -> str:
    """In lower case, and without quotations: a phrase in quotes is only reported."""
    return _QUOTATION.sub("", text.lower())


def _split(url: str) -> SplitResult:
    return urlsplit(unquote(url).lower().replace("[", "").replace("]", ""))


def is_linked_headline(block: Block) -> bool:
    if block.length < _SHORTEST_HEADLINE or not block.opens_with_link or (block.href or "#").startswith("#"):
        return False
    in_menu = (box.tag in ("nav", "footer") or _MENU_NAME.search(box.names) for box in islice(block.box.lineage(), 4))
    return block.linked * block.length >= _SHORTEST_HEADLINE - 1 and not any(in_menu)


@dataclass
class Clues:
    document: Document
    layout: Layout
    metadata: Metadata
    # It may be a wall's own text, or empty.
    body: Body
    min_length: int

    @property
    def page(self) -> Page:
        return self.document.page

    @cached_property
    def pager(self) -> Pager:
        return Pager(self.document, self.layout, self.body)

    @cached_property
    def next_url(self) -> str | None:
        return self.pager.next_page(self.page.further is not None)

    @property
    def is_one_of_several_pages(self) -> bool:
        return bool(self.page.further or self.next_url)

    @cached_property
    def asked(self) -> SplitResult:
        return _split(with_scheme(self.page.url))

    @cached_property
    def landed(self) -> SplitResult:
        return _split(self.page.final_url)

    @property
    def was_redirected(self) -> bool:
        return self.page.url != self.page.final_url

    @property
    def has_body(self) -> bool:
        return self.body.length >= max(self.min_length, 1)

    @cached_property
    def has_markup(self) -> bool:
        """Whether the page says that it is an article. Some templates say so on every page."""
        microdata = "[itemtype*=Article], [itemtype*=Posting]"
        return self.document.says_article or self.document.tree.css_first(microdata) is not None

    @cached_property
    def is_published(self) -> bool:
        """Whether it has enough text, and the trappings that a notice lacks."""
        if not self.has_body:
            return False
        if self.document.article:  # JSON-LD about this very page is enough by itself
            return True
        # Meta tags count once between them, since a template may put them on every page.
        has_meta_tags = self.metadata.declares_date or self.has_markup
        trappings = [has_meta_tags, self.metadata.has_byline, self.metadata.shows_date]
        return trappings.count(True) >= 2

    @property
    def is_signed_or_dated(self) -> bool:
        return self.metadata.has_byline or self.metadata.declares_date or self.metadata.shows_date

    @cached_property
    def shown(self) -> list[Block]:
        return [block for block in self.layout.blocks if not block.box.is_hidden]

    @cached_property
    def headline_count(self) -> int:
        """Of other stories. A card has a linked headline, or a plain one and then a link to the rest."""
        plain_heads = (b for b in self.shown if b.is_heading and not b.is_link and b.length >= _SHORTEST_HEADLINE)
        cards = (self.layout.blocks[box.start : box.end] for head in plain_heads if (box := head.box.parent))
        return sum(map(is_linked_headline, self.shown)) + sum(len(card) < 6 and card[-1].is_link for card in cards)

    @cached_property
    def titles(self) -> list[str]:
        """The title and the first main headings, in lower case."""
        headings = [block.text for block in self.shown if block.box.tag == "h1"]
        return [title.lower() for title in (self.document.title, *headings[:3]) if title]

    @cached_property
    def title_parts(self) -> list[str]:
        return [part for title in self.titles for part in SEPARATOR.split(title)]

    @cached_property
    def lines(self) -> list[str]:
        """What the page shows apart from links, from the top."""
        return [block.text for block in self.shown if not block.is_link][:_LONGEST_OPENING]

    @cached_property
    def lead(self) -> list[str]:
        """What stands between the story and a main heading close above it: a notice's one line is often no story."""
        start = self.body.blocks[0].index if self.body.blocks else 0
        lead: list[str] = []
        for block in reversed(self.layout.blocks[max(0, start - _LONGEST_LEAD) : start]):
            if block.tag == "h1":
                return lead
            if not (block.is_link or block.box.is_hidden):
                lead.insert(0, block.text)
        return []
