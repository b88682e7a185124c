"""A page's structure as arrays: where its headline stands, and where most of its prose does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdelt_scraper.extraction.body.marks import BIT, BIT_OF_TAG, FURNITURE, marks_of
from gdelt_scraper.extraction.learned.forest import Floats
from gdelt_scraper.extraction.page.blocks import HEADINGS, Block, Box, Layout
from gdelt_scraper.extraction.page.document import Document, key, plain

Numbers = NDArray[np.intp]

PROSE_LENGTH = 60
_PARAGRAPH_TAGS = HEADINGS | {"p", "li", "blockquote", "tr", "pre", "dd", "dt"}
_WRAPPER_TAGS = frozenset(("ul", "ol", "li", "blockquote", "table", "dl"))
_SELDOM_MAIN = BIT["comments"] | BIT["figure"] | BIT["hidden"]
# A box with none of these marks may be a mere wrapper.
_SETS_APART = FURNITURE | sum(BIT[name] for name in "header figure form article main advert appeal credits box".split())


class Outline:
    """Arrays named for boxes have an entry for each box; the others, for each block."""

    def __init__(self, document: Document, layout: Layout) -> None:
        self.blocks, self.boxes = blocks, boxes = layout
        self.heading = _headline_block(document, blocks)
        self.length = np.array([block.length for block in blocks], float)
        self.linked = np.array([block.linked for block in blocks], float)
        tags = [block.box.tag for block in blocks]
        self.is_heading = np.array([tag in HEADINGS for tag in tags], float)
        self.is_h1 = np.array([tag == "h1" for tag in tags], bool)
        self.prose = self.length * ((self.length >= PROSE_LENGTH) & (self.linked < 0.5) & (self.is_heading == 0))

        self.box = np.array([block.box.index for block in blocks], np.intp)
        self._parents = [box.parent.index if box.parent else 0 for box in boxes]
        self.box_start = np.array([box.start for box in boxes], np.intp)
        self.box_end = np.array([box.end for box in boxes], np.intp)
        self.box_marks = [marks_of(box.names) for box in boxes]
        self._own_bits = [
            marks.bits | BIT_OF_TAG.get(box.tag, 0) | (BIT["hidden"] if box.is_hidden else 0)
            for box, marks in zip(boxes, self.box_marks, strict=True)
        ]
        is_prose = self.sum_by_box(self.prose) > 0.6 * self.sum_by_box(self.length)
        opens_with_link = np.append(self.linked, 0)[self.box_start] > 0.8
        is_plain = is_prose & ~opens_with_link & (np.array(self._own_bits) & _SETS_APART == 0)
        self._is_idle = self._idle_wrappers(is_plain)
        box_flow = self._unwrapped(is_plain)
        self.container = self._unwrapped(self._is_idle)[[_container(block.box).index for block in blocks]]
        # A flow is a box with all the plain boxes of prose in it, however they are named and nested.
        self.flow = box_flow[self.container]
        self.box_place = self._places()
        self.box_parent, self.box_depth = self._nesting()

        self.marks_apart = self.marks_below(self.heading.box if self.heading else boxes[0])
        self.main = self._main_container()
        self.main_flow = box_flow[self.main.index]

    def sum_by_box(self, values: Floats) -> Floats:
        """Of the blocks within each box."""
        running = np.concatenate(([0], values.cumsum()))
        sums: Floats = running[self.box_end] - running[self.box_start]
        return sums

    def marks_below(self, anchor: Box) -> Numbers:
        """For each box, the marks that it and those around it have, leaving out the boxes that hold the anchor too."""
        marks = self._own_bits.copy()
        for box in anchor.lineage():
            marks[box.index] = 0
        for index, parent in enumerate(self._parents):
            marks[index] |= marks[parent]
        return np.array(marks, np.intp)

    def is_set_apart_from(self, anchor: Box) -> NDArray[np.bool_]:
        """For each block, whether a box's tag or name marks it as something else than the anchor is."""
        is_apart: NDArray[np.bool_] = self.marks_below(anchor)[self.box] & _SETS_APART > 0
        return is_apart

    def levels_up_from(self, anchor: Box) -> Numbers:
        """For each block, how far out from the anchor the first box lies that holds both."""
        around = list({(box.start, box.end): box.index for box in anchor.lineage()}.values())
        positions = np.arange(len(self.blocks))
        is_outside = (self.box_start[around, None] > positions) | (self.box_end[around, None] <= positions)
        levels: Numbers = is_outside.sum(axis=0)
        return levels

    def _places(self) -> Numbers:
        """A number that is equal for boxes that the page's template lays out alike."""
        numbers: dict[tuple[int, str], int] = {}
        paths: dict[tuple[int, str], int] = {}
        places, tag_paths = [0], [0]
        is_idle = self._is_idle.tolist()
        for box, parent, marks in zip(self.boxes[1:], self._parents[1:], self.box_marks[1:], strict=True):
            path = tag_paths[parent]
            if not is_idle[box.index]:
                path = paths.setdefault((path, box.tag), len(paths) + 1)
            tag_paths.append(path)
            places.append(numbers.setdefault((path, marks.first_name), len(numbers) + 1))
        return np.array(places, np.intp)

    def _nesting(self) -> tuple[Numbers, Numbers]:
        """Each box's parent and depth, where an idle wrapper, or one of the very same blocks, does not count."""
        sizes, parents, depths = (self.box_end - self.box_start).tolist(), [0], [0]
        for size, parent, is_idle in zip(sizes[1:], self._parents[1:], self._is_idle[1:].tolist(), strict=True):
            is_same = is_idle or size == sizes[parent]
            parents.append(parents[parent] if is_same else parent)
            depths.append(depths[parent] + (not is_same and size > 1))
        return np.array(parents, np.intp), np.array(depths, np.intp)

    def _idle_wrappers(self, is_plain: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Boxes with no name that only go on with the paragraphs of the box around them. They say nothing."""
        paragraphs = (self.blocks[number].box for number in np.flatnonzero(self.prose).tolist())
        holders = {box.parent for box in paragraphs if box.tag == "p"}
        is_idle = np.zeros(len(self.boxes), bool)
        for box in holders:
            if box and box.parent in holders and not box.names and box.tag not in _WRAPPER_TAGS:
                is_idle[box.index] = is_plain[box.index]
        return is_idle

    def _unwrapped(self, is_wrapper: NDArray[np.bool_]) -> Numbers:
        """For each box, the one that its text would stand in if those wrappers were taken away."""
        outer = list(range(len(self.boxes)))
        for index in np.flatnonzero(is_wrapper).tolist():
            outer[index] = outer[self._parents[index]]
        return np.array(outer, np.intp)

    def _main_container(self) -> Box:
        """A first guess at where the story stands: the kind of container with most prose, soon after the headline."""
        if not self.blocks:
            return self.boxes[0]
        marks = self.marks_apart[self.box]
        weight: Any = self.prose + self.length * (1 - self.linked) / 5 + 0.01
        weight *= np.where(marks & FURNITURE, 0.1, 1) * np.where(marks & _SELDOM_MAIN, 0.2, 1)
        if self.heading:
            weight[: self.heading.index] *= 0.3
            prose_on_the_way = np.cumsum(weight[self.heading.index :])
            weight[self.heading.index :] /= 1 + prose_on_the_way / 3000
        places = self.box_place[self.container]
        in_best_place = places == np.bincount(places, weight).argmax()
        return self.boxes[int(np.bincount(self.container, weight * in_best_place).argmax())]


def _container(box: Box) -> Box:
    """The box whose flow of paragraphs a block is part of."""
    if box.parent and box.tag in _PARAGRAPH_TAGS:
        box = box.parent
    while box.parent and (box.end - box.start == 1 or box.tag in _WRAPPER_TAGS):
        box = box.parent
    return box


def _headline_block(document: Document, blocks: list[Block]) -> Block | None:
    """The heading that best repeats the page's title. It is a landmark here, and need not be the stored headline."""
    titles = key(f"{document.title} {document.meta('og:title')} {plain(document.article.get('headline'))}")

    def likeness(block: Block) -> float:
        text = key(block.text)
        is_in_title = len(text) > 8 and (text in titles or text[:25] in titles or text[-25:] in titles)
        return (
            is_in_title * (1 + min(len(text), 40) / 20)
            + (block.tag == "h1") * 1.1
            - block.is_link
            - block.box.is_hidden
        )

    best = max((block for block in blocks if block.box.tag in ("h1", "h2", "h3")), key=likeness, default=None)
    return best if best and likeness(best) > 0 else None
