"""A page as a run of text blocks in nested boxes, much as a browser lays them out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gdelt_scraper.extraction.page.document import tidy
from gdelt_scraper.extraction.page.read_more import ELLIPSIS, is_control, is_fold, words_on_controls
from gdelt_scraper.text import fair_length

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
BOX_TAGS = HEADINGS | set(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form header hr legend li main menu nav ol p pre section summary table tr ul""".split()
)
_NO_TEXT_TAGS = frozenset("iframe object video audio canvas select textarea rt rp math map title -comment".split())
_COUNT_WHEN_EMPTY = ("button", "input", "td", "th")
_NAMING_ATTRIBUTES = ("class", "id", "role", "itemprop", "data-testid")
_MENU_TAGS = ("ul", "nav")
_FEWEST_IN_MENU, _LONGEST_MENU_ENTRY = 6, 22
_ITALIC_TAGS, _BOLD_TAGS = ("em", "i", "small", "cite"), ("strong", "b")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|clip\s*:\s*rect")
_BOX_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid)")
_BOX_CLASSES = frozenset(("block", "d-block", "paragraph"))
_HIDING_CLASSES = frozenset(("sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"))


@dataclass(eq=False, slots=True)
class Box:
    """An element that starts a new line. It holds the blocks from `start` up to, but not including, `end`."""

    node: LexborNode = field(repr=False)
    tag: str
    # Its classes, id, role and itemprop.
    names: str
    parent: "Box | None" = field(repr=False)
    index: int
    start: int
    # Whether it, or a box around it, is hidden.
    is_hidden: bool = False
    end: int = 0
    # Counted through all the boxes within it.
    buttons: int = 0
    images: int = 0

    def lineage(self) -> Iterator["Box"]:
        """This box, and then those around it."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def holds(self, block: "Block") -> bool:
        return self.start <= block.index < self.end


@dataclass(eq=False, slots=True)
class Block:
    box: Box = field(repr=False)
    index: int
    text: str
    length: int
    # The shares of its text that are in links, in italics and in bold.
    linked: float
    italic: float
    bold: float
    # Where its first link leads.
    href: str | None
    opens_with_link: bool
    # Of the inline elements around its first word.
    names: str
    # The tag of a picture or a dividing line that stands between the block before and this one's end.
    follows: str = ""
    # The hidden element that holds the rest of its text, behind "read more".
    fold: LexborNode | None = field(default=None, repr=False)
    # The nodes that its text was read from, and what was taken from the start of each. A menu has its one element.
    nodes: tuple[LexborNode, ...] = field(default=(), repr=False)
    pieces: tuple[str, ...] = field(default=(), repr=False)

    @property
    def tag(self) -> str:
        return self.box.tag

    @property
    def is_link(self) -> bool:
        return self.linked > 0.8

    @property
    def is_heading(self) -> bool:
        return self.box.tag in HEADINGS


class Layout(NamedTuple):
    blocks: list[Block]
    # Those that hold a block, each before the boxes within it. The first is the body.
    boxes: list[Box]


# What the inline elements around a piece of text make of it: its link, whether it is italic, whether it is bold, and
# their names. A named tuple takes ten times as long to make.
_Style = tuple[str | None, bool, bool, str]
_PLAIN: _Style = (None, False, False, "")


def read_layout(tree: LexborHTMLParser, removed: frozenset[int] = frozenset()) -> Layout:
    body = tree.body or tree.root
    assert body
    return read_part(body, removed)


def read_part(element: LexborNode, removed: frozenset[int]) -> Layout:
    """As if the element were the body, and those whose `mem_id` is in `removed` were empty."""
    return _Walk(element).run(removed)


class _Walk:
    """Not recursive, since pages nest without limit."""

    def __init__(self, body: LexborNode) -> None:
        self.box = Box(body, "body", "", None, 0, 0)
        self.blocks: list[Block] = []
        self.boxes = [self.box]
        self.pieces: list[str] = []
        self.styles: list[_Style] = []
        self.nodes: list[LexborNode] = []
        self.follows = ""
        self.fold: LexborNode | None = None

    def run(self, removed: frozenset[int]) -> Layout:
        pieces, styles, nodes = self.pieces, self.styles, self.nodes
        # For each open element: the node after it, the style outside it, and whether it is a box.
        stack: list[tuple[LexborNode | None, _Style, bool]] = []
        node, style = self.box.node.first_child, _PLAIN
        while True:
            if node is None:
                if not stack:
                    break
                node, style, was_box = stack.pop()
                if was_box:
                    self._close_box()
                continue
            if (text := node.text_content) is not None:
                if text and (pieces or not text.isspace()):
                    pieces.append(text)
                    styles.append(style)
                    nodes.append(node)
                node = node.next
                continue
            tag, child, after = node.tag or "", node.first_child, node.next
            if removed and node.mem_id in removed:
                if tag in BOX_TAGS:
                    self._end_block()
            elif (
                tag in BOX_TAGS
                or ("-" in tag and tag != "-comment" and self.box.tag != "p")
                or (tag == "span" and child is not None and _acts_as_box(node))
            ):
                if pieces:
                    self._end_block()
                if tag == "hr":
                    self.follows = tag
                if child is not None:
                    self.box = Box(node, tag, style[3], self.box, len(self.boxes), len(self.blocks))
                    self.boxes.append(self.box)
                    stack.append((after, style, True))
                    after = None if tag in _MENU_TAGS and self._take_as_menu(node) else child
                    if style is not _PLAIN:
                        style = (*style[:3], "")
            elif tag == "br":
                self._end_block()
            elif tag == "img":
                self.box.images += 1
                self.follows = tag
            elif tag in _NO_TEXT_TAGS or (child is None and tag not in _COUNT_WHEN_EMPTY):
                pass
            elif inner := self._enter_inline(node, tag, style):
                stack.append((after, style, False))
                after, style = child, inner
            node = after
        self._end_block()
        self.box.end = len(self.blocks)
        self._read_attributes()
        return Layout(self.blocks, self.boxes)

    def _read_attributes(self) -> None:
        """Only now, since many boxes turn out to hold no text. A hidden body is waiting for its scripts."""
        for box in self.boxes:
            attributes = box.node.attributes
            if len(attributes) == 1 and "class" in attributes:  # as most are
                box.names = (attributes["class"] or "") + box.names
            elif attributes:
                box.names = " ".join(filter(None, map(attributes.get, _NAMING_ATTRIBUTES))) + box.names
            if box.parent:
                box.is_hidden = box.parent.is_hidden or (bool(attributes) and is_hidden(attributes))

    def _close_box(self) -> None:
        if self.pieces:
            self._end_block()
        box, parent = self.box, self.box.parent
        assert parent
        box.end = len(self.blocks)
        parent.buttons += box.buttons
        parent.images += box.images
        if box.start == box.end:
            self.boxes.pop()
        self.box = parent

    def _take_as_menu(self, node: LexborNode) -> bool:
        """Menus are most of a page's elements, so a list of many short links becomes one block, with no walk."""
        links = node.css("a")
        if len(links) < _FEWEST_IN_MENU or node.css_first("p, h1, h2, h3, a[rel=next]"):
            return False
        text = tidy(node.text(separator=" ", strip=True))
        is_pager = " 2 " in f" {text} "
        if not text or is_pager or fair_length(text) > len(links) * _LONGEST_MENU_ENTRY:
            return False
        self.blocks.append(Block(self.box, len(self.blocks), text, len(text), 1.0, 0.0, 0.0, "#", True, ""))
        self.blocks[-1].nodes = (node,)
        return True

    def _enter_inline(self, node: LexborNode, tag: str, style: _Style) -> _Style | None:
        """The style within the element; None if its text does not count."""
        attributes = node.attributes
        if tag == "button" or (tag == "input" and attributes.get("type") in ("submit", "button")):
            self.box.buttons += 1
        if tag in ("td", "th") and self.pieces:
            self.pieces.append(" ")
            self.styles.append(_PLAIN)
            self.nodes.append(node)
        if tag == "span" and self.pieces and _is_glued_on(node, self.pieces[-1]):
            self._end_block()
        href, is_italic, is_bold, names = style
        if self.pieces and ((self.fold and is_control(node)) or (tag == "span" and _is_hover_card(node))):
            return None
        if self.pieces and attributes and is_hidden(attributes):
            if not is_fold(node, "".join(self.pieces[-4:])):
                return None
            self._open_fold(node)
        if attributes:
            names = f"{names} {attributes.get('class') or ''}"[-200:]
            href = attributes.get("href", href) if tag == "a" else href
        if tag in ("button", "label", "time"):
            names = f"{names} {tag}"
        return href, is_italic or tag in _ITALIC_TAGS, is_bold or tag in _BOLD_TAGS, names

    def _open_fold(self, fold: LexborNode) -> None:
        """The dots and the "read more" before it are gone once it is open."""
        pieces, self.fold = self.pieces, fold
        controls = words_on_controls(fold)
        for number in reversed(range(len(pieces))):
            if number == 0 or pieces[number].strip() not in controls:
                break
            if not pieces[number].isspace():
                pieces[number] = ""
        pieces[number] = ELLIPSIS.sub(" ", pieces[number])

    def _end_block(self) -> None:
        pieces, styles = self.pieces, self.styles
        if text := tidy("".join(pieces)):
            href, is_italic, is_bold, names = styles[0]
            opens_with_link = href is not None
            if styles.count(styles[0]) == len(styles):
                linked, italic, bold = float(opens_with_link), float(is_italic), float(is_bold)
            else:
                href, linked, italic, bold = _link_and_shares(pieces, styles)
            index, length = len(self.blocks), fair_length(text)
            block = Block(self.box, index, text, length, linked, italic, bold, href, opens_with_link, names)
            block.follows, block.fold = self.follows, self.fold
            block.nodes, block.pieces = tuple(self.nodes), tuple(pieces)
            self.blocks.append(block)
            self.follows = ""
        self.fold = None
        pieces.clear()
        styles.clear()
        self.nodes.clear()


def _acts_as_box(span: LexborNode) -> bool:
    """It is styled as one, or it hides whole paragraphs."""
    attributes = span.attributes
    if not attributes:
        return False
    if is_hidden(attributes):
        return span.css_first("p") is not None
    style, classes = attributes.get("style"), attributes.get("class") or ""
    return bool(style and _BOX_STYLE.search(style)) or not _BOX_CLASSES.isdisjoint(classes.split())


def _is_glued_on(span: LexborNode, before: str) -> bool:
    """Two spans of sentences with no space between them must be paragraphs by the page's style sheet."""
    if not before.endswith((".", "!", "?", '."', ".”", ".»", ".“")) or span.prev is None or span.prev.tag != "span":
        return False
    text = span.text()
    return min(len(text), len(span.prev.text())) > 40 and not (text[0].isspace() or text[0].islower())


def _is_hover_card(span: LexborNode) -> bool:
    """A run of links tucked into a sentence, which shows only under the pointer."""
    first, last = span.first_child, span.last_child
    if first is None or last is None or first.mem_id == last.mem_id:
        return False
    return sum(child.tag == "a" for child in span.iter()) > 2 and not span.text(deep=False).strip(" |\n")


def _link_and_shares(pieces: list[str], styles: list[_Style]) -> tuple[str | None, float, float, float]:
    """The first link, and the shares of the text that are linked, italic and bold."""
    first_link = None
    total = linked = italic = bold = 0
    for piece, (href, is_italic, is_bold, _) in zip(pieces, styles, strict=True):
        length = len(piece.strip())
        total += length
        if href is not None:
            linked += length
            first_link = href if first_link is None else first_link
        italic += length * is_italic
        bold += length * is_bold
    return first_link, linked / total, italic / total, bold / total


def is_hidden(attributes: dict[str, str | None]) -> bool:
    if "hidden" in attributes or ((style := attributes.get("style")) and _HIDING_STYLE.search(style)):
        return True
    return not _HIDING_CLASSES.isdisjoint((attributes.get("class") or "").split())
