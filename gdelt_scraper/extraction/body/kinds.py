"""Two kinds of page that are too rare to learn: live blogs, and pages that run further stories under their own."""

import re

import numpy as np

from gdelt_scraper.extraction.body.extractors import found_in
from gdelt_scraper.extraction.body.marks import BIT, FURNITURE
from gdelt_scraper.extraction.body.outline import PROSE_LENGTH, Outline
from gdelt_scraper.extraction.page.blocks import Block, Box, read_layout
from gdelt_scraper.extraction.page.document import Document, parse_html

_FEWEST_UPDATES = 3
_SHORTEST_STORY = 200
_DAY_AND_YEAR = re.compile(r"\b\d\d?\b.*\b20\d\d\b|20\d\d\D{1,2}\d")


def live_updates(document: Document, outline: Outline) -> list[Block]:
    """A live blog's opening and its updates. The model tends to take only one of the two."""
    blogs = [node for node in document.nodes if "LiveBlog" in str(node.get("@type"))]
    if not blogs and not _has_live_name(outline):
        return []
    start = outline.heading.index + 1 if outline.heading else 0
    is_own = outline.marks_apart[outline.box] & (FURNITURE | BIT["figure"] | BIT["advert"] | BIT["appeal"]) == 0
    prose = [block for block in outline.blocks[start:] if is_own[block.index] and outline.prose[block.index]]
    updates = _declared_updates(blogs, outline.blocks[start:]) or _timed_updates(outline, prose)
    return [block for block in prose if block.index < updates[0].index] + updates if updates else []


def _has_live_name(outline: Outline) -> bool:
    bags = {marks.words for marks in outline.box_marks}
    return any("liveblog" in bag or "liveticker" in bag or ("live" in bag and "blog" in bag) for bag in bags)


def _declared_updates(blogs: list[dict[str, object]], blocks: list[Block]) -> list[Block]:
    lists = [updates for blog in blogs if isinstance(updates := blog.get("liveBlogUpdate"), list)]
    bodies = [str(one.get("articleBody") or "") for updates in lists for one in updates if isinstance(one, dict)]
    lines = [block.text for block in read_layout(parse_html("<p>".join(bodies))).blocks]
    found = found_in(lines, blocks)
    return [block for block, is_found in zip(blocks, found, strict=True) if is_found and not block.is_link]


def _timed_updates(outline: Outline, prose: list[Block]) -> list[Block]:
    """The prose in the longest run of like boxes that each show a time of day."""
    is_time = [block.length < PROSE_LENGTH and (":" in block.text or "time" in block.names) for block in outline.blocks]
    times = outline.sum_by_box(np.array(is_time, float))
    by_place: dict[int, list[Box]] = {}
    for box in outline.boxes:
        if times[box.index] and outline.prose[box.start : box.end].any():
            by_place.setdefault(int(outline.box_place[box.index]), []).append(box)
    runs = [boxes for boxes in by_place.values() if len(boxes) >= _FEWEST_UPDATES]
    held = ([block for block in prose if any(box.holds(block) for box in boxes)] for boxes in runs)
    return max(held, key=lambda blocks: sum(block.length for block in blocks), default=[])


def start_of_next_story(outline: Outline, chosen: list[Block]) -> int:
    """The number of the first further story's headline: an h1 with a link, a date or an article of its own."""
    heading = outline.heading
    for block in outline.blocks[heading.index + 1 :] if heading else ():
        if block.box.tag == "h1" and heading and block.text != heading.text:
            is_apart = any(box.tag == "article" and not box.holds(heading) for box in block.box.lineage())
            leads_away = block.is_link and not (block.href or "").startswith("#")
            before = sum(own.length for own in chosen if own.index < block.index)
            is_dated = any(map(_is_dateline, outline.blocks[block.index + 1 : block.index + 3]))
            if (is_apart or leads_away or is_dated) and before >= _SHORTEST_STORY:
                return block.index
    return len(outline.blocks)


def _is_dateline(block: Block) -> bool:
    is_line = block.length < PROSE_LENGTH and block.tag != "li" and not block.is_heading
    return is_line and _DAY_AND_YEAR.search(block.text) is not None
