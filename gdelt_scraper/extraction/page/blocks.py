"""A page as a run of text blocks, much as a browser lays them out."""

from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

from gdelt_scraper.extraction.page.document import tidy
from gdelt_scraper.text import fair_length

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCK_TAGS = HEADINGS | set(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form header hr li main nav ol p pre section summary table tr ul""".split()
)
_CELLS = ("td", "th")


@dataclass(eq=False, slots=True)
class Block:
    element: HtmlElement
    text: str
    length: int
    # The share of its text that is in links, and where the first link leads.
    linked: float
    href: str | None
    opens_with_link: bool

    @property
    def is_link(self) -> bool:
        return self.linked > 0.8

    @property
    def is_heading(self) -> bool:
        return self.element.tag in HEADINGS


def read_blocks(root: HtmlElement) -> list[Block]:
    blocks: list[Block] = []
    owners, links = [root], []
    parts: list[str] = []
    linked_parts: list[str] = []
    href = None

    def flush() -> None:
        nonlocal href
        if text := tidy("".join(parts)):
            linked = len(tidy("".join(linked_parts))) / len(text) if linked_parts else 0.0
            blocks.append(Block(owners[-1], text, fair_length(text), linked, href, linked_parts[:1] == parts[:1]))
        parts.clear()
        linked_parts.clear()
        href = None

    for event, element in etree.iterwalk(root, ("start", "end")):
        tag, is_start = element.tag, event == "start"
        if tag in _BLOCK_TAGS:
            if parts:
                flush()
            owners.append(element) if is_start else owners.pop()
        elif tag == "br" and parts:
            flush()
        elif tag in _CELLS and parts:
            parts.append(" ")
        elif tag == "a" and (target := element.get("href")) is not None:
            links.append(target) if is_start else links.pop()
        text = element.text if is_start else element.tail
        if text and (parts or not text.isspace()):
            parts.append(text)
            if links and not text.isspace():
                linked_parts.append(text)
                href = href or links[-1]
    flush()
    return blocks
