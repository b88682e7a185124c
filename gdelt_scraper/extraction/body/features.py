"""What the block model sees of each block. After a change here, train again: see docs/model.md."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from gdelt_scraper.extraction.body.asides import appeal_signs
from gdelt_scraper.extraction.body.marks import BIT, FURNITURE, marks_of
from gdelt_scraper.extraction.body.outline import PROSE_LENGTH, Numbers, Outline
from gdelt_scraper.extraction.body.topic import name_of_site, shared_words
from gdelt_scraper.extraction.learned.forest import Floats
from gdelt_scraper.extraction.page.blocks import Block, Box
from gdelt_scraper.extraction.page.document import Document

Columns = dict[str, Any]

SENTENCE_ENDS = tuple(".!?。！？؟۔।\"”“»«’')）」")
_TAG_KINDS = {"p": 0, "li": 1, "blockquote": 2, "tr": 3, "pre": 3, "h1": 9} | {f"h{n}": 10 - n for n in range(2, 7)}
# A run of letters, or one mark. The first choice is only a quicker way to match the commonest words.
_WORD = re.compile(r" ?([a-z]++(?= )|[^\W\d]+|[^\w\s])")
_LINKS_NEAR_PROSE = 3
# More lines than this between two paragraphs end a passage.
_LONGEST_GAP = 5
_ADDRESS_WORD = re.compile(r"[a-z]{3,}")
_IN_MARK = {f"in_{name}": bit for name, bit in BIT.items() if name != "main"}
_IN_MARK_BITS = np.array(list(_IN_MARK.values()))[:, None]


@dataclass
class Candidates:
    """The blocks that could be story, which is all but the menus, with what is known of each."""

    # Their numbers among all the page's blocks.
    numbers: Numbers
    columns: Columns
    # For each kind of words, each block's.
    words: dict[str, list[frozenset[str]]]
    # For each way of grouping blocks, each block's group.
    groups: dict[str, Numbers]


def find_candidates(document: Document, outline: Outline) -> Candidates:
    if not outline.blocks:
        return Candidates(np.zeros(0, np.intp), {}, {}, {})
    is_near_prose = np.convolve(outline.prose, np.ones(2 * _LINKS_NEAR_PROSE + 1))[_LINKS_NEAR_PROSE:-_LINKS_NEAR_PROSE]
    is_in_main = outline.container == outline.main.index
    numbers = np.flatnonzero((outline.linked <= 0.8) | (is_near_prose > 0) | is_in_main)
    blocks = [outline.blocks[number] for number in numbers.tolist()]
    passage = _passages(outline)
    around = _surroundings(outline) | _landmarks(outline) | _sequence(outline, passage)
    around |= _topic(document, outline)
    columns = {name: values[numbers] for name, values in around.items()}
    columns |= _marks(outline, outline.box[numbers]) | _wording(document, blocks)
    container = outline.container[numbers]
    groups = {
        "container": container,
        "parent": outline.box_parent[container],
        "grandparent": outline.box_parent[outline.box_parent[container]],
        "place": outline.box_place[outline.box[numbers]],
        "container_place": outline.box_place[container],
        "flow": outline.flow[numbers],
        "passage": passage[numbers],
        "look": _looks(outline, blocks),
    }
    words = {"names": _name_words(outline, blocks), "opening": list(map(_opening_words, blocks))}
    return Candidates(numbers, columns, words, groups)


def _looks(outline: Outline, blocks: list[Block]) -> Numbers:
    """A number that is equal for blocks whose own tag and name are, wherever they stand."""
    known: dict[tuple[str, str], int] = {}
    looks = ((block.box.tag, outline.box_marks[block.box.index].first_name) for block in blocks)
    return np.array([known.setdefault(look, len(known)) for look in looks], np.intp)


def _wording(document: Document, blocks: list[Block]) -> Columns:
    description = document.meta("og:description", "description")
    body = document.article.get("articleBody")
    declared = body[:100_000] if isinstance(body, str) else ""
    copies, site = Counter(block.text for block in blocks), name_of_site(document)

    def facts(block: Block) -> tuple[float, ...]:
        text = block.text
        return (
            _TAG_KINDS.get(block.box.tag, -1),
            block.italic,
            block.bold,
            block.opens_with_link,
            block.href is not None and block.href.startswith("#"),
            text.endswith(SENTENCE_ENDS),
            text.endswith((":", "：")),
            text.endswith(("…", "...", "…]")),
            text.count(". ") + text.count("。"),
            text.count(",") / len(text),
            text.count(" ") / len(text),
            text.isupper() + text.istitle() / 2,
            any(map(str.isdigit, text[-12:])) + text[0].isdigit() / 2,
            appeal_signs(block),
            copies[text],
            len(text) > 25 and bool(description) and (text[:40] in description or description[:40] in text),
            text[-30:] in declared if len(declared) > 300 else 0.5,
            marks_of(block.names).bits & ~BIT["story"] > 0,
            block.box.end - block.box.start,
            block.box.images,
            block.box.parent.buttons if block.box.parent else 0,
            len(block.href) if block.href else 0,
            len(site) > 2 and site in text,
            block.follows == "img",
            block.follows == "hr",
        )

    names = """tag italic bold opens_with_link links_within_page ends_sentence ends_colon breaks_off sentences commas
        spaces capitals digits appeal copies in_description in_declared_text inline_mark lines_in_box images buttons
        address_length names_site follows_picture follows_line"""
    table = np.fromiter(chain.from_iterable(map(facts, blocks)), float).reshape(-1, len(names.split()))
    return dict(zip(names.split(), table.T, strict=True))


def shifted(values: Floats, by: int) -> Floats:
    """Each entry becomes the one that many places later."""
    moved = np.zeros(len(values))
    if by > 0:
        moved[:-by] = values[by:]
    else:
        moved[-by:] = values[:by]
    return moved


def _surroundings(outline: Outline) -> Columns:
    """How much prose, and how many links, the boxes around a block and its like hold."""
    length, linked, prose = outline.length, outline.linked, outline.prose
    total = prose.sum() + 1
    columns: Columns = {"length": length, "linked": linked}
    for by in (-2, -1, 1, 2):
        columns[f"length{by:+}"], columns[f"linked{by:+}"] = shifted(length, by), shifted(linked, by)
    columns["heading-1"] = shifted(outline.is_heading, -1)

    box_prose, box_length = outline.sum_by_box(prose), outline.sum_by_box(length) + 1
    box_linked, box_blocks = outline.sum_by_box(length * linked) / box_length, outline.box_end - outline.box_start
    box_images = np.array([box.images for box in outline.boxes], float) / box_length
    box_twins = np.bincount(outline.box_place)[outline.box_place]
    around = outline.container
    for level in ("container", "parent", "grandparent"):
        columns[f"{level}_prose"], columns[f"{level}_length"] = box_prose[around] / total, box_length[around]
        columns[f"{level}_linked"], columns[f"{level}_blocks"] = box_linked[around], box_blocks[around]
        columns[f"{level}_images"], columns[f"{level}_twins"] = box_images[around], box_twins[around]
        around = outline.box_parent[around]
    for name, boxes in (("place", outline.box), ("container_place", outline.container)):
        places = outline.box_place[boxes]
        columns[f"{name}_prose"] = np.bincount(places, prose)[places] / total
        columns[f"{name}_linked"] = (np.bincount(places, length * linked) / (np.bincount(places, length) + 1))[places]
    # A teaser's few lines share a small box with a linked headline.
    box_heads = outline.sum_by_box((linked > 0.8) * (length > 15) * (1 + outline.is_heading))
    columns["linked_headlines"] = (box_heads / np.maximum(box_blocks, 1))[outline.container]
    return columns


def _passages(outline: Outline) -> Numbers:
    """Numbers the stretches of the page in which prose follows prose closely, whatever boxes it is in."""
    numbers = np.flatnonzero(outline.prose)
    starts = outline.is_h1.copy()
    starts[numbers[1:][np.diff(numbers) > _LONGEST_GAP + 1]] = True
    passages: Numbers = starts.cumsum()
    return passages


def _sequence(outline: Outline, passage: Numbers) -> Columns:
    """What stays the same when a story is wrapped or split in another way."""
    prose, positions = outline.prose, np.arange(len(outline.prose))
    total, is_prose = prose.sum() + 1, prose > 0
    previous = shifted(np.maximum.accumulate(positions * is_prose), -1).astype(np.intp)
    following = shifted(np.minimum.accumulate(np.where(is_prose, positions, len(prose))[::-1])[::-1], 1)
    in_flow = outline.flow == outline.main_flow
    flow_prose = (prose * in_flow).cumsum()
    # Comments and teasers alternate with short lines, where a story's paragraphs follow one another.
    goes_on = is_prose * (positions - previous == 1)
    container_prose = outline.sum_by_box(is_prose * 1.0) + 0.5
    return {
        "since_prose": positions - previous,
        "until_prose": following - positions,
        "previous_prose_in_flow": in_flow[previous],
        "in_main_flow": in_flow,
        "flow_prose": np.bincount(outline.flow, prose)[outline.flow] / total,
        "flow_prose_before": flow_prose - prose * in_flow,
        "flow_prose_after": flow_prose[-1] - flow_prose,
        "passage_prose": np.bincount(passage, prose)[passage] / total,
        "passages_after_main": passage - passage[outline.main.start + prose[outline.main.start :].argmax()],
        "container_goes_on": (outline.sum_by_box(goes_on) / container_prose)[outline.container],
        "parent_goes_on": (outline.sum_by_box(goes_on) / container_prose)[outline.box_parent[outline.container]],
        "container_opens_with": outline.length[outline.box_start[outline.container]],
        "container_has_heading": outline.is_heading[outline.box_start[outline.container]],
    }


def _topic(document: Document, outline: Outline) -> Columns:
    """One paragraph's words say little, so those of its whole container count too."""
    columns, container = shared_words(document, outline), outline.container
    prose = outline.prose * (columns["words_in_title"] >= 0)
    in_container = np.bincount(container, prose) + 1
    for name in ("words_in_title", "words_seen_before"):
        columns[f"container_{name}"] = (np.bincount(container, columns[name] * prose) / in_container)[container]
    return columns


def _landmarks(outline: Outline) -> Columns:
    """Where a block stands in relation to the headline and to the main container."""
    main, heading, prose = outline.main, outline.heading, outline.prose
    positions, prose_so_far = np.arange(len(prose)), prose.cumsum()
    in_main_place = outline.box_place[outline.container] == outline.box_place[main.index]
    core = np.flatnonzero(in_main_place & (prose > 0))
    first, last = (core[0], core[-1]) if len(core) else (main.start, main.end - 1)
    levels_up, depth = outline.levels_up_from(main), outline.box_depth[outline.box]
    at = heading.index if heading else first
    titles_so_far = outline.is_h1.cumsum()
    return {
        "in_main": outline.container == main.index,
        "in_main_place": in_main_place,
        "main_prose": np.full(len(prose), prose[core].sum()),
        "levels_up": levels_up,
        "levels_down": depth - outline.box_depth[main.index] + levels_up,
        "after_first": positions - first,
        "after_last": positions - last,
        "is_headline": positions == (heading.index if heading else -1),
        "has_headline": np.full(len(prose), heading is not None),
        "after_headline": positions - at,
        "prose_after_headline": prose_so_far - prose - prose_so_far[at],
        "titles_after_headline": titles_so_far - titles_so_far[at],
        "further_from_headline": _further_from(outline, heading, first),
    }


def _further_from(outline: Outline, heading: Block | None, first: int) -> Numbers:
    """By how many levels a block is further from the headline than the story's likely start is."""
    levels = outline.levels_up_from(heading.box if heading else outline.main)
    further: Numbers = levels - levels[first]
    return further


def _marks(outline: Outline, boxes: Numbers) -> Columns:
    below_main, apart = outline.marks_below(outline.main)[boxes], outline.marks_apart[boxes]
    columns: Columns = dict(zip(_IN_MARK, below_main & _IN_MARK_BITS > 0, strict=True))
    columns |= {f"apart_in_{name}": apart & BIT[name] > 0 for name in ("comments", "article", "aside", "related")}
    return columns | {"in_furniture": apart & FURNITURE > 0}


def _name_words(outline: Outline, blocks: list[Block]) -> list[frozenset[str]]:
    """The words in the names of a block's boxes. Those around the main container say nothing of one block in it."""
    known: dict[Box, frozenset[str]] = dict.fromkeys(outline.main.lineage(), frozenset())
    bags = []
    for block in blocks:
        box, unknown = block.box, []
        while box.parent and box not in known:
            unknown.append(box)
            box = box.parent
        words = known[box]
        for box in reversed(unknown):
            own = outline.box_marks[box.index].words
            words = known[box] = words if own <= words else words | own
        own = marks_of(block.names).words
        bags.append(words if own <= words else words | own)
    return bags


def _opening_words(block: Block) -> frozenset[str]:
    """All of a short line, and the start and end of a long one."""
    text = block.text if len(block.text) <= 130 else f"{block.text[:90]} {block.text[-40:]}"
    words = _WORD.findall(text.lower())
    words.append(f"^{words[0] if words else ''}")
    if block.href and not block.is_link:  # addresses such as /newsletter are much the same in all languages
        words += [f"/{word}" for word in _ADDRESS_WORD.findall(block.href[:60])[:5]]
    return frozenset(words)


def with_word_scores(candidates: Candidates, scores: dict[str, Any]) -> Columns:
    """The first forest's features."""
    opening, is_heading = np.asarray(scores["opening"]), candidates.columns["tag"] > 3
    last_heading = np.maximum.accumulate(np.arange(len(opening)) * is_heading)
    neighbours = {"opening-1": shifted(opening, -1), "opening+1": shifted(opening, 1), "section": opening[last_heading]}
    return candidates.columns | scores | neighbours


def with_first_chances(candidates: Candidates, columns: Columns, chances: Floats) -> Columns:
    """The second forest also sees what the first made of a block's neighbours and groups."""
    length, positions = columns["length"], np.arange(len(chances))
    story = chances * length
    total = story.sum() + 1
    more: Columns = {"chance": chances, "story_before": (story.cumsum() - story) / total}
    more["story_after"] = total - story.cumsum()
    more["story_length"] = np.full(len(chances), total)
    for by in (-3, -2, -1, 1, 2, 3):
        more[f"chance{by:+}"] = shifted(chances, by)
    for name, group in candidates.groups.items():
        in_group = np.bincount(group, story)[group]
        more[f"{name}_chance"] = (in_group - story + 5) / (np.bincount(group, length)[group] - length + 10)
        more[f"{name}_story"] = in_group / total
    is_prose = (length >= PROSE_LENGTH) & (columns["linked"] < 0.5)
    more["previous_prose_chance"] = shifted(chances[np.maximum.accumulate(positions * is_prose)], -1)
    following = np.minimum.accumulate(np.where(is_prose, positions, positions[-1])[::-1])[::-1]
    more["next_prose_chance"] = shifted(chances[following], 1)
    is_sure = chances > 0.7
    more["since_story"] = positions - shifted(np.maximum.accumulate(np.where(is_sure, positions, -99)), -1)
    more["until_story"] = shifted(np.minimum.accumulate(np.where(is_sure, positions, 1e6)[::-1])[::-1], 1) - positions
    return columns | more
