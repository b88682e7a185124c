"""The facts about a page that the signs judge."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from urllib.parse import SplitResult, unquote, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from gdelt_scraper.extraction.body.story import Story
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.urls import with_scheme

_BOXES = etree.XPath("//@data-sitekey/.. | body/div | body/div/div | body/main/div")
_GUARDS_A_FORM = etree.XPath(
    "ancestor-or-self::*[self::form[.//textarea or .//input[@type='email']] or contains(@class, 'recaptcha-badge')]"
)
_CAPTCHA = re.compile("captcha|turnstile|challenge-(?:form|running|stage)|cf-chl|_Incapsula_", re.IGNORECASE)


@dataclass
class Clues:
    document: Document
    headline: str
    # All the page's text, with its furniture.
    blocks: list[Block]
    story: Story
    min_length: int
    has_byline: bool
    declares_date: bool
    shows_date: bool
    widgets: "Widgets"

    @cached_property
    def asked(self) -> SplitResult:
        return urlsplit(unquote(with_scheme(self.document.page.url)).lower().replace("[", "").replace("]", ""))

    @cached_property
    def landed(self) -> SplitResult:
        return urlsplit(unquote(self.document.page.final_url).lower().replace("[", "").replace("]", ""))

    @property
    def has_markup(self) -> bool:
        """Whether the page says that it is an article. Some templates say so on every page."""
        return self.document.says_article or self.widgets.has_microdata

    @property
    def is_published(self) -> bool:
        """Whether it has enough text, and the trappings that a notice lacks."""
        if self.story.length < self.min_length:
            return False
        if self.document.article:  # JSON-LD about this very page is enough by itself
            return True
        # Meta tags count once between them, since a template may put them on every page.
        has_meta_tags = self.has_markup or self.declares_date
        trappings = [has_meta_tags, self.has_byline, self.shows_date]
        return trappings.count(True) >= 2

    @property
    def is_signed_or_dated(self) -> bool:
        return self.has_byline or self.declares_date or self.shows_date

    @cached_property
    def titles(self) -> list[str]:
        headings = [block.text for block in self.blocks if block.element.tag == "h1"]
        return [title.lower() for title in (self.document.title, *headings[:3]) if title]

    @cached_property
    def paragraphs(self) -> list[str]:
        """The story's, in lower case. Where there is none to speak of, the whole page's."""
        has_story = self.story.length >= self.min_length
        texts = self.story.paragraphs if has_story else [block.text for block in self.blocks if not block.is_link]
        return [text.lower() for text in texts]

    @cached_property
    def after_story(self) -> list[Block]:
        """The story's last blocks and what follows them, which is where an offer stands."""
        if not self.story.paragraphs:
            return self.blocks[:60]
        ends = [text[:40] for text in self.story.paragraphs[-3:]]
        places = [next((i for i, b in enumerate(self.blocks) if end in b.text), None) for end in ends]
        found = [place for place in places if place is not None]
        return self.blocks[min(found) : max(found) + 12] if found else []


@dataclass(frozen=True)
class Widgets:
    """What must be noted before scripts and forms are cleared away."""

    has_captcha: bool
    has_microdata: bool
    # The elements that hold buttons to choose from.
    with_buttons: frozenset[HtmlElement]

    @classmethod
    def on(cls, tree: HtmlElement) -> "Widgets":
        buttons = [
            e for e in tree.iter("button", "input") if e.tag == "button" or e.get("type") in ("submit", "button")
        ]
        return cls(
            has_captcha=any(map(_is_captcha, chain(tree.iter("iframe", "form"), _BOXES(tree)))),
            has_microdata=tree.xpath("boolean(//@itemtype[contains(., 'Article') or contains(., 'Posting')])"),
            with_buttons=frozenset(holder for button in buttons for holder in list(button.iterancestors())[:3]),
        )


def _is_captcha(element: HtmlElement) -> bool:
    """One that guards a form for comments or a newsletter does not count."""
    names = " ".join(element.get(name, "") for name in ("class", "id", "src", "action"))
    return bool(_CAPTCHA.search(names)) and not _GUARDS_A_FORM(element)
