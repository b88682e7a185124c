"""Templates show some of a story twice: its headline, its lead, a pull quote, or all of it for another screen."""

from collections import Counter
from itertools import islice

from gdelt_scraper.extraction.page.blocks import Block, Layout
from gdelt_scraper.extraction.page.document import key

# A story may well say a shorter line twice, such as a table's row or a speaker's name.
_SHORTEST_REPEAT = 45
_LONGEST_HEADLINE = 120
# In letters. A pull quote may add a name or drop a clause, so it is looked for piece by piece.
_PIECE, _SHARE_OF_PIECES = 12, 0.75
_LONGEST_EXCERPT = 500
# Each block is looked for in all the others, which would take too long in a very long text.
_MOST_BLOCKS = 400
_FEWEST_IN_COPY, _SHORTEST_IN_COPY = 3, 150
_NAMES_OF_EXCERPTS = ("quote", "zitat", "lead", "summary", "standfirst", "intro", "excerpt", "highlight")


def second_copy(layout: Layout) -> frozenset[int]:
    """The `mem_id` of a box that holds the story once more. The model would take text that stands twice for junk."""
    long = [block for block in layout.blocks if block.length >= _SHORTEST_IN_COPY and not block.is_link]
    counts = Counter(block.text for block in long)
    repeated = [block for block in long if counts[block.text] == 2]
    if len(repeated) < max(2 * _FEWEST_IN_COPY, len(long) / 2):
        return frozenset()
    first, second = repeated[: len(repeated) // 2], repeated[len(repeated) // 2 :]
    if [block.text for block in first] != [block.text for block in second]:
        return frozenset()
    boxes = [next(box for box in copy[0].box.lineage() if box.holds(copy[-1])) for copy in (first, second)]
    # If one box holds more, the other is only the story's opening, and may be all that a paywall shows.
    if any(sum(map(box.holds, long)) > len(first) for box in boxes):
        return frozenset()
    return frozenset([boxes[0 if boxes[0].is_hidden else 1].node.mem_id])


def without_repeats(blocks: list[Block], headline: str) -> list[Block]:
    keys = {block: key(block.text) for block in blocks}
    blocks = _without_copies(_without_headline(blocks, keys, key(headline)), keys)
    return _without_excerpts(blocks, keys) if len(blocks) <= _MOST_BLOCKS else blocks


def _without_headline(blocks: list[Block], keys: dict[Block, str], headline: str) -> list[Block]:
    kept: list[Block] = []
    for block in blocks:
        is_headline = block.length <= _LONGEST_HEADLINE and keys[block] in (headline, "")
        if not is_headline and (kept or block.tag != "h1"):
            kept.append(block)
    return kept


def _without_copies(blocks: list[Block], keys: dict[Block, str]) -> list[Block]:
    """Of equal blocks, the first that is shown and is not set off as a quotation stays."""
    if len({keys[block] for block in blocks}) == len(blocks):  # as on most pages
        return blocks
    best: dict[str, Block] = {}
    for block in sorted(blocks, key=lambda block: (block.box.is_hidden, _is_set_off(block))):
        best.setdefault(keys[block], block)
    kept, is_in_copy = [], False
    for block in blocks:
        # A short line is a copy only where the text before it is one too.
        is_in_copy = best[keys[block]] is not block and (block.length >= _SHORTEST_REPEAT or is_in_copy)
        if not is_in_copy:
            kept.append(block)
    return kept


def _without_excerpts(blocks: list[Block], keys: dict[Block, str]) -> list[Block]:
    long = {block: keys[block] for block in blocks if block.length >= _SHORTEST_REPEAT}
    whole = "\n".join(long.values())
    # Few blocks have a part that stands twice, and only those are looked at closely.
    suspects = [block for block, text in long.items() if _may_repeat(text, whole)]
    dropped = {block for block in suspects if _joins_others(long[block], [long[other] for other in suspects])}
    for block in sorted(suspects, key=lambda block: (not _is_set_off(block), block.length)):
        others = "\n".join(text for other, text in long.items() if other is not block and other not in dropped)
        is_likely = block.length < _LONGEST_EXCERPT and (block is blocks[0] or _is_set_off(block))
        if long[block] in others or (is_likely and _share_within(long[block], others) >= _SHARE_OF_PIECES):
            dropped.add(block)
    return [block for block in blocks if block not in dropped]


def _may_repeat(text: str, whole: str) -> bool:
    middle = len(text) // 2
    return any(whole.count(text[start : start + 2 * _PIECE]) > 1 for start in (0, max(middle - _PIECE, 0)))


def _joins_others(text: str, texts: list[str]) -> bool:
    """As when a page also has its story in one piece. The paragraphs are the better form."""
    parts = [other for other in texts if len(other) < len(text) and other in text]
    return len(parts) > 1 and sum(map(len, parts)) > 0.9 * len(text)


def _share_within(text: str, others: str) -> float:
    pieces = [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]
    return sum(piece in others for piece in pieces) / len(pieces)


def _is_set_off(block: Block) -> bool:
    boxes = list(islice(block.box.lineage(), 2))
    names = " ".join(box.names for box in boxes).lower()
    is_named = any(name in names for name in _NAMES_OF_EXCERPTS)
    return is_named or any(box.tag in ("blockquote", "aside", "figure") for box in boxes)
