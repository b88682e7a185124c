"""Finds teasers: a linked headline of another story, with a few lines about it."""

from collections import Counter, defaultdict
from itertools import takewhile
from urllib.parse import urljoin

from lxml.html import HtmlElement

from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.urls import site_of

_HEADLINE_LENGTH = 15
_LONGEST_TEASER = 600
_MOST_BLOCKS = 8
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


def _is_run_in_teaser(block: Block) -> bool:
    """A linked headline and its lines in one block."""
    return block.opens_with_link and block.linked * block.length >= 2 * _HEADLINE_LENGTH


def find_teasers(blocks: list[Block], url: str, is_declared_article: bool) -> set[Block]:
    """Teasers come in lists. A lone link between paragraphs takes no text with it."""
    lists = defaultdict(list)
    link_texts = Counter(block.text for block in blocks if block.is_link)
    for index, block in enumerate(blocks):
        is_read_more = block.is_link and link_texts[block.text] >= 2 * _FEWEST_IN_A_LIST
        is_head = is_linked_headline(block) or (not is_declared_article and (is_read_more or _is_run_in_teaser(block)))
        if is_head and _stays_on_site(block, url):
            lists[_shape(block)].append(index)
    teasers: set[Block] = set()
    for heads in lists.values():
        if len(heads) >= _FEWEST_IN_A_LIST:
            sharing = Counter(holder for index in heads for holder in _lineage(blocks[index]))
            cards = [_card(blocks, index, sharing) for index in heads]
            short = [card for card in cards if sum(block.length for block in card) <= _LONGEST_TEASER]
            if len(short) >= 0.8 * len(cards):
                teasers.update(*short)
    return teasers


def _lineage(block: Block) -> list[HtmlElement]:
    return [block.element, *block.element.iterancestors()]


def _card(blocks: list[Block], index: int, sharing: Counter[HtmlElement]) -> list[Block]:
    """A linked headline with the other blocks in its own box or, in a flat list, those under it."""
    head = blocks[index]
    box = next((holder for holder in reversed(_lineage(head)) if sharing[holder] == 1), None)
    before, after = blocks[max(index - _MOST_BLOCKS, 0) : index], blocks[index + 1 : index + _MOST_BLOCKS]
    if box is head.element and head.is_heading:
        parent = box.getparent()
        return [head, *takewhile(lambda block: not block.is_heading and parent in _lineage(block), after)]
    return [head, *(block for block in before + after if box in _lineage(block))]
