"""A story that is scattered over boxes, laid out again in one. The model reads that form best."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from gdelt_scraper.extraction.body.asides import appeal_signs
from gdelt_scraper.extraction.body.features import SENTENCE_ENDS
from gdelt_scraper.extraction.body.outline import PROSE_LENGTH, Outline
from gdelt_scraper.extraction.page.blocks import Block, Box, Layout

# Below this chance, it is not just a paragraph's box that speaks against it.
_LEAST_CHANCE = 0.05
# In blocks, from one paragraph to the next.
_LONGEST_STEP = 4
# In blocks.
_LARGEST_FOOTER = 4


def scattered_paragraphs(outline: Outline, chances: dict[Block, float], chosen: list[Block]) -> list[Block]:
    """The story's paragraphs with the doubted ones that go on from them; none if all stand in one box."""
    story = [block for block in chosen if outline.prose[block.index]]
    if not story:
        return []
    usual = Counter(_look(outline, block) for block in story).most_common(1)[0][0]
    paragraphs = {block for block in story if _look(outline, block) == usual}
    possible = (block for block, chance in chances.items() if chance >= _LEAST_CHANCE and outline.prose[block.index])
    doubted = [block for block in possible if block not in paragraphs and _look(outline, block) == usual]
    if not doubted:
        return []
    is_apart = outline.is_set_apart_from(story[len(story) // 2].box)
    around_story = _boxes_around(block.box for block in story)
    doubted = [block for block in doubted if not (is_apart[block.index] or _is_signed(outline, block, around_story))]
    going_on = _going_on_from(chosen, doubted)
    found = sorted([*paragraphs, *going_on], key=lambda block: block.index)
    return found if going_on and len(set(map(_holder, found))) > 1 else []


def _boxes_around(boxes: Iterable[Box]) -> set[Box]:
    """With those boxes themselves. Each is visited once, however deep the page is nested."""
    found: set[Box] = set()
    for box in boxes:
        found.update(list(takewhile(lambda outer: outer not in found, box.lineage())))
    return found


def _look(outline: Outline, block: Block) -> tuple[str, str]:
    return block.tag, outline.box_marks[block.box.index].first_name


def _is_signed(outline: Outline, paragraph: Block, around_story: set[Box]) -> bool:
    """Whether a box of its own opens as a comment does, with a name, a date or a link, or closes as a footer does."""
    for box in paragraph.box.lineage():
        first, last = outline.blocks[box.start], outline.blocks[box.end - 1]
        if box in around_story:
            break
        if box.end - box.start <= _LARGEST_FOOTER and last.length < PROSE_LENGTH and appeal_signs(last):
            return True
        is_line = first.length < PROSE_LENGTH and not first.text.endswith(SENTENCE_ENDS)
        is_alike = _look(outline, first) == _look(outline, paragraph) and not any(map(str.isdigit, first.text))
        if is_line and (first.is_link or not (first.is_heading or is_alike)):
            return True
    return False


def _going_on_from(chosen: list[Block], doubted: list[Block]) -> list[Block]:
    """Those that can be reached in short steps, forwards or backwards."""
    reached, found = {block.index for block in chosen}, []
    for block in [*doubted, *reversed(doubted)]:
        near = range(block.index - _LONGEST_STEP, block.index + _LONGEST_STEP + 1)
        if block.index not in reached and not reached.isdisjoint(near):
            reached.add(block.index)
            found.append(block)
    return found


def _holder(block: Block) -> Box:
    return block.box.parent if block.box.parent and block.box.end - block.box.start == 1 else block.box


def in_one_box(outline: Outline, paragraphs: list[Block]) -> Layout:
    """The same blocks in the same order. One box, named as the story's main one, replaces those around paragraphs."""
    common = next(box for box in paragraphs[0].box.lineage() if box.holds(paragraphs[-1]))
    holders = set(map(_holder, paragraphs))
    gone = {box for box in _boxes_around(holders) if box.index > common.index}
    start, end = min(box.start for box in gone), max(box.end for box in gone)
    joint = replace(_holder(paragraphs[0]), parent=common, start=start, end=end, is_hidden=common.is_hidden)

    boxes: list[Box] = []
    copies: dict[Box | None, Box] = {}

    def add(box: Box, parent: Box | None) -> None:
        copies[box] = replace(box, parent=parent, index=len(boxes))
        boxes.append(copies[box])

    for box in outline.boxes:
        parent = copies.get(box.parent)
        if box.parent is common and common not in holders and start <= box.start < end:
            if joint not in copies:
                add(joint, parent)
            parent = copies[joint]
        if parent and box in gone:
            copies[box] = parent
        else:
            add(box, parent)
    return Layout([replace(block, box=copies[block.box]) for block in outline.blocks], boxes)
