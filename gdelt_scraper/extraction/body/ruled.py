"""Reads a page by its site's rule. The page itself stays whole, so that a rule hides no byline and no paywall."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from gdelt_scraper.extraction.body.repeats import without_repeats
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.options import SiteRule
from gdelt_scraper.extraction.page.blocks import Block, Layout, is_hidden, read_part
from gdelt_scraper.extraction.page.document import Document

RULE = "rule"


def removed_by(rule: SiteRule, document: Document) -> frozenset[int]:
    """The `mem_id` of each element that the rule removes."""
    return frozenset(node.mem_id for selector in rule.remove for node in document.tree.css(selector))


def body_in(selector: str, document: Document, removed: frozenset[int], headline: str) -> Body | None:
    """None if the selector matches no text that the page shows."""
    matches = {node.mem_id: node for node in document.tree.css(selector)}
    blocks: list[Block] = []
    for node in matches.values():
        around = list(_ancestors(node))
        is_within_a_match = any(outer.mem_id in matches for outer in around)
        if not is_within_a_match and not any(_is_left_out(one, removed) for one in (node, *around)):
            blocks += [block for block in read_part(node, removed).blocks if not block.box.is_hidden]
    blocks = without_repeats(blocks, headline)
    return Body([block.text for block in blocks], RULE, blocks) if blocks else None


def placed_in(layout: Layout, body: Body) -> Body:
    """The same text with the whole page's blocks, by which the signs find what stands around it."""
    boxes, texts = {block.box.node.mem_id for block in body.blocks}, set(body.paragraphs)
    blocks = [block for block in layout.blocks if block.box.node.mem_id in boxes]
    # An element such as a table's cell is no box of the whole page.
    return Body(body.paragraphs, body.extractor, blocks or [b for b in layout.blocks if b.text in texts])


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    outer = node.parent
    while outer is not None and outer.is_element_node:
        yield outer
        outer = outer.parent


def _is_left_out(node: LexborNode, removed: frozenset[int]) -> bool:
    """A hidden body is only waiting for its scripts."""
    return node.mem_id in removed or (node.tag not in ("body", "html") and is_hidden(node.attributes))
