"""Chooses the story's blocks: by the model, with a second opinion where it is unsure."""

import numpy as np

from gdelt_scraper.extraction.body import features
from gdelt_scraper.extraction.body.asides import is_caption, is_pointer
from gdelt_scraper.extraction.body.extractors import chosen_by
from gdelt_scraper.extraction.body.features import Candidates
from gdelt_scraper.extraction.body.flattening import in_one_box, scattered_paragraphs
from gdelt_scraper.extraction.body.fold import folded_rest
from gdelt_scraper.extraction.body.kinds import live_updates, start_of_next_story
from gdelt_scraper.extraction.body.outline import Outline
from gdelt_scraper.extraction.body.repeats import without_repeats
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.learned.forest import Floats
from gdelt_scraper.extraction.learned.models import Model, word_scores
from gdelt_scraper.extraction.options import MODEL, Options
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document

# A block is story above this chance.
_STORY = 0.5
# The share of the story's length that the model expects to have wrong.
_MOST_DOUBT = 0.45
# An extractor tips the blocks whose chance is within this of that.
_WEIGHT_OF_OPINION = 0.3
# One that stands in the model's place is overruled only on blocks that are surely no story.
_LEAST_CHANCE = 0.02
_WHOLE_PARTS = ("div", "section", "article", "main", "body")


def block_chances(model: Model, candidates: Candidates) -> Floats:
    """The probability that each candidate is part of the story."""
    if not len(candidates.numbers):
        return np.zeros(0)
    scores = {kind: word_scores(weights, candidates.words[kind]) for kind, weights in model.words.items()}
    columns = features.with_word_scores(candidates, scores)
    first, second = model.forests
    return second.chances(features.with_first_chances(candidates, columns, first.chances(columns)))


def with_second_reading(
    model: Model, document: Document, outline: Outline, candidates: Candidates, chances: Floats
) -> Floats:
    """Where a story is scattered over boxes, the model reads it again as if it stood in one. That only adds text."""
    numbers, columns = candidates.numbers, candidates.columns
    rated = _by_block(outline, candidates, chances)
    paragraphs = scattered_paragraphs(outline, rated, [block for block, chance in rated.items() if chance > _STORY])
    if not paragraphs:
        return chances
    flat = features.find_candidates(document, Outline(document, in_one_box(outline, paragraphs)))
    again = np.zeros(len(outline.blocks))
    again[flat.numbers] = block_chances(model, flat)
    is_within = (numbers >= paragraphs[0].index) & (numbers <= paragraphs[-1].index)
    # A box of its own is often all that tells a plea from the story.
    may_be_plea = (columns["appeal"] > 0) | (columns["italic"] > 0.5) | (columns["names_site"] > 0)
    return np.where(is_within & ~may_be_plea, np.maximum(chances, again[numbers]), chances)


def _by_block(outline: Outline, candidates: Candidates, chances: Floats) -> dict[Block, float]:
    return dict(zip(map(outline.blocks.__getitem__, candidates.numbers.tolist()), chances.tolist(), strict=True))


def is_in_doubt(candidates: Candidates, chances: Floats, min_length: int) -> bool:
    length = candidates.columns["length"]
    found, possible = length[chances > _STORY].sum(), length[chances > _STORY - _WEIGHT_OF_OPINION].sum()
    doubt = (length * np.minimum(chances, 1 - chances)).sum()
    return bool(found < min_length <= possible or doubt > _MOST_DOUBT * max(found, min_length))


def with_opinions(
    outline: Outline,
    candidates: Candidates,
    chances: Floats,
    language: str | None,
    options: Options,
) -> tuple[Floats, str]:
    """Asks the user's extractors in turn until one finds enough text. Also returns the one that decided."""
    blocks = [outline.blocks[number] for number in candidates.numbers]
    length, first = candidates.columns["length"], options.extractors[0]
    html = _html_around([block for block, chance in zip(blocks, chances, strict=True) if chance > _LEAST_CHANCE])
    opinions = [chances] if first == MODEL else []
    for name in options.extractors[len(opinions) :]:
        opinion = chances
        if name != MODEL:
            votes = np.array(chosen_by(name, html, blocks, language), float)
            # The extractors skip hidden text, so leaving it out is no opinion of theirs.
            has_opinion = np.maximum(votes, [not block.box.is_hidden for block in blocks])
            tipped = chances + (2 * votes - 1) * has_opinion * _WEIGHT_OF_OPINION
            opinion = tipped if first == MODEL else votes * (chances > _LEAST_CHANCE)
        if length[opinion > _STORY].sum() >= options.min_length:
            has_only_agreed = first == MODEL and np.array_equal(opinion > _STORY, chances > _STORY)
            return opinion, MODEL if has_only_agreed else name
        opinions.append(opinion)
    is_short = first == MODEL and length[chances > _STORY].sum() < options.min_length
    return chances + _WEIGHT_OF_OPINION if is_short else opinions[0], first


def _html_around(blocks: list[Block]) -> str:
    """An extractor's time goes by the size of what it is given, and the rest of the page is surely no story."""
    around = (
        (box for box in blocks[0].box.lineage() if box.holds(blocks[-1]) and box.tag in _WHOLE_PARTS) if blocks else ()
    )
    box = next(iter(around), None)
    return f"<html><body>{box.node.html if box else ''}</body></html>"


def story_of(
    document: Document, outline: Outline, candidates: Candidates, chances: Floats, headline: str, extractor: str
) -> Body:
    chosen = [outline.blocks[number] for number in candidates.numbers[chances > _STORY]]
    updates = live_updates(document, outline)
    end = len(outline.blocks) if updates else start_of_next_story(outline, chosen)
    rated = _by_block(outline, candidates, chances)
    blocks = sorted({*chosen, *folded_rest(chosen, rated, outline.blocks), *updates}, key=lambda block: block.index)
    blocks = [block for block in blocks if block.index < end and not is_pointer(block)]
    uncaptioned = [block for block in blocks if not is_caption(block)]
    is_picture_story = _length(uncaptioned) < _length(blocks) / 2
    kept = without_repeats(blocks if is_picture_story else uncaptioned, headline)
    return Body([block.text for block in kept], extractor, kept)


def _length(blocks: list[Block]) -> int:
    return sum(block.length for block in blocks)
