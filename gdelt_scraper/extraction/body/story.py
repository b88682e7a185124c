"""Finds the story's text.

An extractor says where the story is. The page's own structure then says what else belongs to it, such as
a later part beyond an advert, and what does not, such as a teaser for another story.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from lxml.html import HtmlElement

from gdelt_scraper.extraction.body.asides import is_pointer, without_sign_off
from gdelt_scraper.extraction.body.extractors import EXTRACTORS, by_json_ld, live_updates
from gdelt_scraper.extraction.body.teasers import find_teasers
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.page.blocks import Block, read_blocks
from gdelt_scraper.extraction.page.document import Document, text_of, tidy
from gdelt_scraper.text import fair_length

Place = tuple[object, ...]

_PROSE_LENGTH = 60
_LONGEST_CAPTION = 350
_NOT_LETTERS = re.compile(r"[\W_]+")
_SENTENCE_END = re.compile(r"[.!?…。！？؟۔।:\"”“»«’')）」]$")
_WITHIN_STORY = frozenset(("p", "li", "blockquote", "h2", "h3", "h4", "h5", "tr", "pre", "dd", "dt"))
_WRAPPERS = frozenset(("ul", "ol", "li", "blockquote", "table", "tbody", "thead", "dl"))


@dataclass
class Story:
    paragraphs: list[str]
    extractor: str
    # The same paragraphs as blocks, where they were found on the page.
    blocks: list[Block] = field(default_factory=list)
    teasers: list[Block] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return "\n\n".join(self.paragraphs)

    @cached_property
    def length(self) -> int:
        return sum(map(fair_length, self.paragraphs))


def key(text: str) -> str:
    # Most matches would be spaces, and `replace` is the faster.
    return _NOT_LETTERS.sub("", text.replace(" ", "")).lower()


def find_story(document: Document, headline: str, language: str | None, options: Options) -> Story:
    """Later extractors run only while the story is in doubt."""
    blocks = read_blocks(document.tree.body)
    teasers = find_teasers(blocks, document.page.final_url, document.says_article)
    own = [block for block in blocks if block not in teasers and not _is_only_a_link(block)]
    _drop_lists_of_links(document.tree, own)
    prose = _length([block for block in own if _is_prose(block)])
    best = Story([], options.extractors[0])
    for name in options.extractors:
        lines = EXTRACTORS[name](document.tree, language) if blocks else []
        story = _story_of(_complete(_locate(lines, own), own), name, headline)
        if story.length > best.length * 1.5:
            best = story
        if prose < options.min_length or best.length >= max(options.min_length, prose / 4):
            break
    if best.length < options.min_length <= prose:
        best = max(best, _story_of(_complete(_densest(own), own), best.extractor, headline), key=lambda s: s.length)
    if updates := _locate(live_updates(document), own):
        best = _story_of(_live_blog(updates, best.blocks, own), best.extractor, headline)
    best.teasers = [block for block in blocks if block in teasers]
    return best


def declared_story(document: Document, found: Story, min_length: int) -> Story | None:
    """JSON-LD's text, where the page itself shows only a small part of it and no paywall holds the rest back."""
    if document.says_paid:
        return None
    declared = Story(by_json_ld(document), "json-ld")
    return declared if declared.length >= max(min_length, 2 * found.length) else None


def _live_blog(updates: list[Block], chosen: list[Block], blocks: list[Block]) -> list[Block]:
    """An extractor takes either the opening summary or the updates, and the story is both."""
    before = blocks[: blocks.index(updates[0])]
    parts = {*chosen, *_complete(_densest(before), before), *updates}
    return [block for block in blocks if block in parts]


def _is_only_a_link(block: Block) -> bool:
    """A whole sentence of the story may be linked, too."""
    return block.is_link and not (block.element.tag == "p" and _SENTENCE_END.search(block.text))


def _drop_lists_of_links(tree: HtmlElement, own: list[Block]) -> None:
    """They are a large part of most pages, and the extractors' time goes by the size of the tree."""
    holders = {holder for block in own for holder in (block.element, *block.element.iterancestors("ul", "ol"))}
    for menu in [menu for menu in tree.iter("ul", "ol") if menu not in holders]:
        menu.clear(keep_tail=True)


def _length(blocks: list[Block]) -> int:
    return sum(block.length for block in blocks)


def _is_prose(block: Block) -> bool:
    return block.length >= _PROSE_LENGTH and block.linked < 0.5 and not block.is_heading


def _story_of(blocks: list[Block], extractor: str, headline: str) -> Story:
    kept: list[Block] = []
    seen = {key(headline)}
    for block in blocks:
        text = key(block.text)
        if text and text not in seen and not (block.element.tag == "h1" and not kept):
            kept.append(block)
            if block.length > 2 * _PROSE_LENGTH:
                seen.add(text)
    kept = without_sign_off(kept)
    return Story([block.text for block in kept], extractor, kept)


def _locate(lines: list[str], blocks: list[Block]) -> list[Block]:
    """The blocks that an extractor chose."""
    keys = [key(tidy(line)) for line in lines]
    whole, exact = "".join(keys), set(keys)
    found = []
    for block in blocks:
        text = key(block.text)
        if text in exact or (len(text) > 30 and (text[:40] in whole or text[-40:] in whole)):
            found.append(block)
    return found


def _densest(blocks: list[Block]) -> list[Block]:
    """For pages on which the extractors find nothing: the prose that shares the commonest place."""
    weights: Counter[object] = Counter()
    for block in filter(_is_prose, blocks):
        weights[_place(block)] += block.length
    return [block for block in blocks if _is_prose(block) and _place(block) == weights.most_common(1)[0][0]]


def _container(block: Block) -> HtmlElement:
    """The element whose flow of paragraphs the block is part of."""
    element = block.element
    if element.tag in _WITHIN_STORY or (element.tag == "div" and not [*element.iter("br", "p")]):
        element = element.getparent()
    while element.tag in _WRAPPERS:
        element = element.getparent()
    return element


def _place(block: Block) -> tuple[object, ...]:
    """Equal for blocks that the page's template lays out alike."""
    container = _container(block)
    first_class = re.sub(r"\d+", "", (container.get("class") or "").strip().partition(" ")[0])
    return (container.tag, first_class, *(ancestor.tag for ancestor in container.iterancestors()))


def _complete(chosen: list[Block], blocks: list[Block]) -> list[Block]:
    prose = [block for block in chosen if _is_prose(block)]
    if not prose:
        return [block for block in chosen if not block.is_link]
    places = {block: _place(block) for block in blocks}
    weights: Counter[object] = Counter()
    for block in prose:
        weights[places[block]] += block.length
    main_places = {place for place, weight in weights.items() if weight >= 0.3 * max(weights.values())}
    anchor = max((block for block in prose if places[block] in main_places), key=lambda block: block.length)
    scope = _scope(anchor)
    inside = [block for block in blocks if block.element is scope or scope in block.element.iterancestors()]
    main_places |= _overlooked(inside, places, anchor, sum(weights.values()))
    was_chosen = set(chosen)
    core = [i for i, block in enumerate(inside) if places[block] in main_places and _is_prose(block)]
    opens_with_list = sum(block in was_chosen and places[block] in main_places for block in inside[: core[0]]) > 5
    kept = []
    for index, block in enumerate(inside):
        is_main = places[block] in main_places
        if not (is_main or block in was_chosen) or is_pointer(block):
            continue
        if not is_main and (block.is_link or _is_caption(block)):
            continue
        if index < core[0]:
            keep = block in was_chosen and (
                _is_prose(block) or (is_main and (_SENTENCE_END.search(block.text) or opens_with_list))
            )
        elif index > core[-1]:
            keep = block in was_chosen and is_main
        else:
            is_paragraph = block.element.tag in _WITHIN_STORY or _is_prose(block)
            keep = block in was_chosen or (is_main and is_paragraph)
        if keep:
            kept.append(block)
    return kept


def _overlooked(blocks: list[Block], places: dict[Block, Place], anchor: Block, chosen_length: int) -> set[Place]:
    """Places close by that hold more prose than all that the extractor chose."""
    near = [_container(anchor), *_container(anchor).iterancestors()][:3][-1]
    weights: Counter[Place] = Counter()
    for block in blocks:
        if _is_prose(block) and near in block.element.iterancestors():
            weights[places[block]] += block.length
    return {place for place, weight in weights.items() if weight > chosen_length}


def _is_caption(block: Block) -> bool:
    boxes = [block.element, *block.element.iterancestors()][:3]
    return any(box.find(".//img") is not None and len(text_of(box)) < _LONGEST_CAPTION for box in boxes)


def _scope(anchor: Block) -> HtmlElement:
    """The element that no part of this story lies outside."""
    ancestors = [anchor.element, *anchor.element.iterancestors()]
    for element in ancestors:
        if element.tag == "article" and element.find(".//h1") is not None:
            return element
    return next(element for element in ancestors if element.tag == "body")
