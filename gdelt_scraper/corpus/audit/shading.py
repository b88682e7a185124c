"""A kept page cut down to its text and structure, with the stored text shaded.

It is written afresh from our own tags and the page's escaped text, so nothing in it can run or load.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from selectolax.lexbor import LexborNode

from gdelt_scraper.corpus.audit.passages import Span
from gdelt_scraper.corpus.direction import direction_of
from gdelt_scraper.extraction.page.blocks import BOX_TAGS, Block, Layout, is_hidden
from gdelt_scraper.extraction.page.document import tidy

_TAGS = frozenset(
    """a article aside b blockquote br caption cite code dd div dl dt em figcaption figure footer h1 h2 h3 h4 h5 h6
    header hr i li nav ol p pre q rt ruby small strong sub sup table tbody td tfoot th thead tr ul""".split()
)
_EMPTY_TAGS = ("br", "hr")
# A browser shows their content as no text of the page, so it is left out unless it was stored.
_UNSHOWN_TAGS = ("title", "noembed", "noframes", "iframe", "select", "textarea", "rp")
# Invisible characters that set the direction of the line that they open.
_SIGNS = {"ltr": "&lrm;", "rtl": "&rlm;"}

# For each text node's `mem_id`, the offsets of its shaded characters.
Shaded = dict[int, set[int]]


def shaded_characters(spans: Iterable[Span]) -> Shaded:
    shaded: Shaded = defaultdict(set)
    for block, of_block in groupby(spans, key=lambda span: span.block):
        characters = [(node.mem_id, at, one) for node, piece in _sources(block) for at, one in enumerate(piece)]
        # A block's text is these characters, but for the spaces and the invisible ones.
        in_nodes = (index for index, (_, _, one) in enumerate(characters) if tidy(one))
        in_text = (offset for offset, one in enumerate(block.text) if tidy(one))
        index_of = dict(zip(in_text, in_nodes, strict=False))
        for span in of_block:
            indexes = [index_of[offset] for offset in range(span.start, span.end) if offset in index_of]
            for node_id, at, _ in characters[indexes[0] : indexes[-1] + 1] if indexes else ():
                shaded[node_id].add(at)
    return dict(shaded)


def _sources(block: Block) -> Iterable[tuple[LexborNode, str]]:
    if block.pieces:
        # Where a fold was opened, a space stands for the dots that were left out.
        pairs = zip(block.nodes, block.pieces, strict=True)
        return ((node, piece if piece == node.text_content else piece.rstrip()) for node, piece in pairs)
    return ((node, node.text_content or "") for node in block.nodes[0].traverse(include_text=True))


def shaded_page(layout: Layout, shaded: Shaded, direction: str) -> str:
    """`direction` is the stored text's."""
    return "".join(_Writer(layout, shaded, direction).parts(layout.boxes[0].node))


class _Writer:
    def __init__(self, layout: Layout, shaded: Shaded, direction: str) -> None:
        self._shaded, self._direction = shaded, direction
        self._boxes = {box.node.mem_id for box in layout.boxes}
        self._own_blocks: dict[int, list[Block]] = defaultdict(list)
        for block in layout.blocks:
            self._own_blocks[block.box.node.mem_id].append(block)
        # Where the lines of one element run both ways: the sign for each line's direction, by its first node.
        self._signs: dict[int, str] = {}
        for blocks in self._own_blocks.values():
            signs = {block.nodes[0].mem_id: _SIGNS[direction_of(block.text, direction)] for block in blocks}
            if len(set(signs.values())) > 1:
                self._signs |= signs

    def parts(self, body: LexborNode) -> Iterator[str]:
        """Not recursive, since pages nest without limit."""
        waiting: list[LexborNode | str] = [body]
        while waiting:
            node = waiting.pop()
            if isinstance(node, str):
                yield node
            elif (text := node.text_content) is not None:
                yield self._signs.get(node.mem_id, "") + self._text(text, self._shaded.get(node.mem_id))
            elif node.tag in _EMPTY_TAGS:
                yield f"<{node.tag}>"
            elif node.tag in BOX_TAGS and node.mem_id not in self._boxes and not node.text().strip():
                yield "<div></div>"  # it still ends a line, but leaves no gap or bullet
            elif node.is_element_node and self._is_shown(node):
                opening, closing = self._tags(node)
                yield opening
                waiting += [closing, *reversed(list(node.iter(include_text=True)))]

    def _is_shown(self, element: LexborNode) -> bool:
        if element.tag in _UNSHOWN_TAGS:
            return any(node.mem_id in self._shaded for node in element.traverse(include_text=True))
        return element.first_child is not None

    def _tags(self, element: LexborNode) -> tuple[str, str]:
        tag, blocks = element.tag if element.tag in _TAGS else "span", self._own_blocks.get(element.mem_id, [])
        classes = {
            "box": tag == "span" and element.mem_id in self._boxes,
            "hidden": element.tag != "body" and is_hidden(element.attributes),
            "both-ways": bool(blocks) and blocks[0].nodes[0].mem_id in self._signs,
            "links": tag in ("li", "ul", "nav") and bool(blocks) and all(block.is_link for block in blocks),
        }
        names = " ".join(name for name, applies in classes.items() if applies)
        attributes = f' class="{names}"' if names else ""
        if blocks:
            direction = direction_of(" ".join(block.text for block in blocks), self._direction)
            attributes += f' dir="{direction}"'
        return f"<{tag}{attributes}>", f"</{tag}>"

    @staticmethod
    def _text(text: str, shaded: set[int] | None) -> str:
        if not shaded:
            return " " if text.isspace() else escape(text, quote=False)
        parts = []
        for is_shaded, run in groupby(enumerate(text), key=lambda pair: pair[0] in shaded):
            part = escape("".join(character for _, character in run), quote=False)
            parts.append(f'<mark class="stored">{part}</mark>' if is_shaded else part)
        return "".join(parts)
