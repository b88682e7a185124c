"""Finds teasers: a linked headline of another story, with a few lines about it."""

from collections import Counter
from urllib.parse import urljoin

from gdelt_scraper.extraction.blocks import Block
from gdelt_scraper.urls import site_of

_HEADLINE_LENGTH = 15
_LONGEST_TEASER = 450
_FEWEST_IN_A_LIST = 3


def is_linked_headline(block: Block) -> bool:
    leads_elsewhere = block.href and not block.href.startswith(("#", "mailto:", "javascript:"))
    return block.is_link and bool(leads_elsewhere) and block.length >= _HEADLINE_LENGTH


def _stays_on_site(block: Block, url: str) -> bool:
    try:
        target = urljoin(url, block.href)
    except ValueError:
        return False
    return site_of(target) == site_of(url) and target.partition("#")[0] != url


def _shape(block: Block) -> tuple[object, ...]:
    parent = block.element.getparent()
    return (block.element.tag, block.element.get("class"), parent.tag)


def find_teasers(blocks: list[Block], url: str) -> set[Block]:
    """Teasers come in lists. A lone link between paragraphs takes no text with it."""
    heads = [i for i, block in enumerate(blocks) if is_linked_headline(block) and _stays_on_site(block, url)]
    shapes = Counter(_shape(blocks[i]) for i in heads)
    teasers: set[Block] = set()
    for start, end in zip(heads, [*heads[1:], len(blocks)], strict=False):
        head = blocks[start]
        if shapes[_shape(head)] < _FEWEST_IN_A_LIST:
            continue
        card = _card(head, blocks[start + 1 : end], blocks[start - 1] if start else None)
        if sum(block.length for block in card) <= _LONGEST_TEASER:
            teasers.update([head, *card])
    return teasers


def _card(head: Block, following: list[Block], before: Block | None) -> list[Block]:
    """The blocks that belong to a linked headline: those in its box or, in a flat list, those under it."""
    if not following:
        return []
    lineage = [head.element, *head.element.iterancestors()]
    box = next(element for element in lineage if _holds(element, following[0]))
    is_own_box = before is None or not _holds(box, before) or before.length < 40
    if is_own_box or head.is_heading:
        return [block for block in following if _holds(box, block)]
    return []


def _holds(element: object, block: Block) -> bool:
    return block.element is element or element in block.element.iterancestors()
