"""The part of a story that is folded away behind a "read more". Where the model wavers, it is taken or left as one."""

from statistics import fmean

from gdelt_scraper.extraction.body.asides import appeal_signs
from gdelt_scraper.extraction.page.blocks import Block

_SHORTEST_PARAGRAPH, _FEWEST_PARAGRAPHS = 150, 2
# In blocks after the story's shown part.
_REACH = 3
# Below this the model is not wavering.
_LEAST_CHANCE = 0.15


def folded_rest(chosen: list[Block], chances: dict[Block, float], blocks: list[Block]) -> list[Block]:
    """The paragraphs of a hidden box that goes on from the story, beside a button or a link that opens it."""
    last = next((block for block in reversed(chosen) if not block.box.is_hidden), None)
    following = blocks[last.index + 1 : last.index + 1 + _REACH] if last else []
    fold = next((block.box.parent for block in following if block.box.is_hidden and _is_plain(block)), None)
    if not (last and fold and fold.parent and fold.parent.holds(last)):
        return []
    has_opener = fold.parent.buttons or any(block.is_link for block in following)
    paragraphs = [b for b in blocks[last.index + 1 : fold.end] if b.box.parent is fold and _is_plain(b)]
    if not has_opener or len(paragraphs) < _FEWEST_PARAGRAPHS:
        return []
    return paragraphs if fmean(chances.get(block, 0) for block in paragraphs) >= _LEAST_CHANCE else []


def _is_plain(block: Block) -> bool:
    is_set_off = block.linked > 0.3 or block.italic > 0.5 or block.bold > 0.5
    return block.tag == "p" and block.length >= _SHORTEST_PARAGRAPH and not (is_set_off or appeal_signs(block))
