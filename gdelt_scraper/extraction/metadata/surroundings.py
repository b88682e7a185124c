"""The lines around the headline, where the byline and the dateline stand."""

import re

from gdelt_scraper.extraction.page.blocks import Block, Box

_LINES_UNDER, _LINES_ABOVE, _LINES_ABOVE_IN_ARTICLE = 12, 4, 10
_LONGEST_LINE = 160
_OTHER_TAGS = ("nav", "figcaption", "blockquote")
_OTHER_MATTER = re.compile(
    r"comment(?!ar)|related|recommend|teaser|sidebar|caption|ticker|masthead|top-?bar|today|current-?date"
)


def lines_by(place: range | None, blocks: list[Block]) -> list[Block]:
    """First the lines under the headline, then those just above."""
    if place is None:
        return []
    under = blocks[place.stop : place.stop + _LINES_UNDER]
    article = next((box for box in blocks[place.start].box.lineage() if box.tag in ("article", "header")), None)
    first = max(place.start - _LINES_ABOVE, 0)
    if article:
        first = min(first, max(article.start, place.start - _LINES_ABOVE_IN_ARTICLE))
    near = [*under, *(block for block in reversed(blocks[first : place.start]) if not _is_in_masthead(block, place))]
    return [block for block in near if len(block.text) <= _LONGEST_LINE and not is_other_matter(block.box, place)]


def is_other_matter(box: Box, place: range | None) -> bool:
    """Whether the box is part of something else than the story. What also holds the headline is not."""
    for depth, outer in enumerate(box.lineage()):
        if outer.parent is None or depth > 8 or (place and outer.start <= place.start < outer.end):
            break
        if outer.tag in _OTHER_TAGS or _OTHER_MATTER.search(outer.names.lower()):
            return True
    return False


def _is_in_masthead(block: Block, place: range) -> bool:
    for box in block.box.lineage():
        if box.end > place.start:
            break
        if box.tag == "header" and not any(outer.tag in ("article", "main") for outer in box.lineage()):
            return True
    return False
