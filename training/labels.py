"""Which of a page's blocks are story, by its answer, and how much each should count."""

from collections import Counter
from typing import Any

import numpy as np

from gdelt_scraper.extraction.learned.forest import Floats
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import key

_CHUNK = 20
# A short line that is wrongly kept or lost spoils more than its own length.
_COST_OF_A_LINE = 40
_WEIGHT_OF_A_PASSAGE = 0.08
_MANY_PARAGRAPHS = 4


def label(answers: dict[str, Any], blocks: list[Block]) -> tuple[Floats, Floats]:
    """Labels and weights. A weight of 0 means that the answer does not say."""
    keys = [key(block.text) for block in blocks]
    if "text" in answers:
        return _by_whole_text(answers, blocks, keys)
    if answers.get("kind") == "front_or_section":  # other non-articles have a main text, by which they get their reason
        length = np.array([block.length for block in blocks], float)
        return np.zeros(len(blocks)), length / (length.sum() + 1000)
    has, lacks = ([key(passage) for passage in answers.get(name, []) if key(passage)] for name in ("has", "lacks"))
    is_story = np.array([any(passage in text for passage in has) for text in keys], bool)
    is_not = np.array(
        [any(passage in text and len(passage) > len(text) / 5 for passage in lacks) for text in keys], bool
    )
    return is_story.astype(float), (is_story ^ is_not) * _WEIGHT_OF_A_PASSAGE


def _by_whole_text(answers: dict[str, Any], blocks: list[Block], keys: list[str]) -> tuple[Floats, Floats]:
    is_story = stands_in(answers["text"], keys)
    is_optional = stands_in(answers.get("text_max", answers["text"]), keys) != is_story
    length = np.array([block.length for block in blocks], float)
    # A table of contents or a teaser repeats the story's words, and the answer cannot tell the copies apart.
    copies = Counter(keys)
    is_copy = np.array([copies[text] > 1 for text in keys], bool) & is_story
    is_story &= ~(is_copy & np.array([block.is_link or block.box.is_hidden for block in blocks], bool))
    if length[is_story].sum() < len(answers["text"]) / 2:  # the answer is of another version of the page
        return is_story.astype(float), np.zeros(len(blocks))
    weights = ((length + _COST_OF_A_LINE) / max(length[is_story].sum(), 1500)).clip(0, 0.3)
    is_optional |= _left_out_in_error(blocks, is_story | is_optional)
    return is_story.astype(float), weights * ~is_optional * np.where(is_copy & is_story, 0.3, 1)


def _left_out_in_error(blocks: list[Block], is_story: Any) -> Any:
    """Some answers stop early. If one lacks many long paragraphs of the story's own box, it says nothing of them."""
    boxes = Counter(block.box.parent for block, is_own in zip(blocks, is_story, strict=True) if is_own)
    own = max(boxes, key=boxes.__getitem__, default=None)
    is_like = [
        block.box.parent is own and block.tag == "p" and block.length > 150 and not block.is_link for block in blocks
    ]
    is_lacking = np.array(is_like, bool) & ~is_story
    return is_lacking & (is_lacking.sum() >= _MANY_PARAGRAPHS)


def stands_in(answer: str, keys: list[str]) -> Any:
    whole, lines = key(answer), set(map(key, answer.splitlines())) - {""}

    def share(text: str) -> float:
        chunks = [text[start : start + _CHUNK] for start in range(0, len(text) - _CHUNK + 1, _CHUNK)]
        return sum(chunk in whole for chunk in chunks) / len(chunks)

    found = np.array([text in lines or (len(text) >= 2 * _CHUNK and share(text) > 0.55) for text in keys], bool)
    # A few words may stand anywhere by chance, so they count only where the answer goes on with them.
    for index, text in enumerate(keys):
        if index and text and not found[index]:
            found[index] = found[index - 1] and keys[index - 1][-_CHUNK:] + text in whole
    return found
