"""Trains both models. Each stage learns from what the one before it made of publishers that it had not seen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from gdelt_scraper.extraction.body import features
from gdelt_scraper.extraction.body.outline import PROSE_LENGTH
from gdelt_scraper.extraction.extract import Reading
from gdelt_scraper.extraction.learned.forest import Floats, Forest
from gdelt_scraper.extraction.learned.models import Model, Models, Weights, word_scores
from gdelt_scraper.extraction.verdict.features import WITHOUT_MARKUP, PageFacts, page_facts
from gdelt_scraper.urls import stable_hash
from training.labels import label
from training.learners import fit_forest, fit_words
from training.made_up import MADE_UP
from training.pages import Sample

T = TypeVar("T")

_PARTS = 3
_WEIGHT_OF_MADE_UP, _WEIGHT_OF_CHANGED = 0.35, 0.4
# Most blocks are plainly no story. One in this many of them stands for the rest, which saves most of the time.
_ONE_IN = 6
_WEIGHT_OF_POORER_COPY = 0.15
_BLOCK_WORDS = {"names": 2.5, "opening": 2.5}
_PAGE_WORDS = {"title": 1, "text": 0.15, "names": 0.1, "near_text": 0.1, "near_names": 0.1, "markup": 0.1}
_SHARED = {"max_bin": 63, "feature_fraction": 0.3, "bagging_fraction": 0.7, "bagging_freq": 1}
_BLOCK_FOREST = {"max_depth": 6, "num_leaves": 40, "learning_rate": 0.09, "min_data_in_leaf": 40, "lambda_l2": 0.2}
# With so few pages, small trees that each see few features carry over best to other publishers.
_PAGE_FOREST = {"max_depth": 2, "learning_rate": 0.03, "min_data_in_leaf": 12, "lambda_l2": 3, "feature_fraction": 0.15}
_FIRST_TREES, _SECOND_TREES, _PAGE_TREES = 130, 110, 900


@dataclass(eq=False)
class Example:
    sample: Sample
    reading: Reading
    labels: Floats
    weights: Floats
    part: int
    # What the stages so far have made of it.
    columns: dict[str, Any] = field(default_factory=dict)
    chances: Floats = field(default_factory=lambda: np.zeros(0))
    facts: PageFacts = field(default_factory=lambda: PageFacts({}, {}))


def example_of(sample: Sample, url: str) -> Example:
    reading = Reading(sample.as_page(url))
    labels, weights = label(sample.answers, [reading.layout.blocks[n] for n in reading.candidates.numbers])
    if sample.is_made_up:
        weights = weights * (_WEIGHT_OF_MADE_UP if sample.set_name == MADE_UP else _WEIGHT_OF_CHANGED)
    return Example(sample, reading, labels, weights, stable_hash(f"part {sample.publisher}") % _PARTS)


def fit(examples: list[Example], seed: int) -> Models:
    examples = [one for one in examples if len(one.labels)]
    return Models(_fit_blocks(examples, seed), _fit_page(examples, seed))


def _in_turns(examples: list[Example], learn: Callable[[list[Example]], T], apply: Callable[[T, Example], None]) -> T:
    """Applies to each example a model that has not seen its publisher. Returns the model that has seen them all."""
    final = learn(examples)
    models = [learn([one for one in examples if one.part != part]) for part in range(_PARTS)]
    for one in examples:
        apply(models[one.part], one)
    return final


def _fit_blocks(examples: list[Example], seed: int) -> Model:
    def score_words(words: dict[str, Weights], one: Example) -> None:
        candidates = one.reading.candidates
        scores = {kind: word_scores(weights, candidates.words[kind]) for kind, weights in words.items()}
        one.columns = features.with_word_scores(candidates, scores)

    def add_first_chances(forest: Forest, one: Example) -> None:
        one.columns = features.with_first_chances(one.reading.candidates, one.columns, forest.chances(one.columns))

    def set_chances(forest: Forest, one: Example) -> None:
        one.chances = forest.chances(one.columns)

    words = _in_turns(examples, _learn_block_words, score_words)
    first = _in_turns(examples, lambda some: _learn_blocks(some, _FIRST_TREES, seed), add_first_chances)
    second = _in_turns(examples, lambda some: _learn_blocks(some, _SECOND_TREES, seed), set_chances)
    return Model(words, [first, second])


def _learn_block_words(examples: list[Example]) -> dict[str, Weights]:
    rows = [(one, row) for one in examples if not one.sample.is_made_up for row in np.flatnonzero(one.weights)]
    publisher_of = {one: one.sample.publisher for one in examples}
    publishers = [publisher_of[one] for one, _ in rows]
    labels, weights = np.array([(one.labels[row], one.weights[row]) for one, row in rows]).T
    return {
        kind: fit_words([one.reading.candidates.words[kind][row] for one, row in rows], publishers, labels, weights, c)
        for kind, c in _BLOCK_WORDS.items()
    }


def _learn_blocks(examples: list[Example], trees: int, seed: int) -> Forest:
    examples = [one for one in examples if one.weights.any()]
    labels, weights = (np.concatenate([getattr(one, part) for one in examples]) for part in ("labels", "weights"))
    is_easy = (labels == 0) & np.concatenate([_is_far_from_story(one.columns) for one in examples])
    weights = np.where(is_easy, weights * _ONE_IN * (np.arange(len(labels)) % _ONE_IN == 0), weights)
    is_known = weights > 0
    columns = {name: np.concatenate([one.columns[name] for one in examples])[is_known] for name in examples[0].columns}
    return fit_forest(columns, labels[is_known], weights[is_known], trees, seed=seed, **_SHARED, **_BLOCK_FOREST)


def _is_far_from_story(columns: dict[str, Any]) -> Any:
    if "chance" in columns:
        return columns["chance"] < 0.005
    return (columns["length"] < PROSE_LENGTH) & ((columns["after_first"] < -10) | (columns["after_last"] > 10))


def _fit_page(examples: list[Example], seed: int) -> Model:
    def score_words(words: dict[str, Weights], one: Example) -> None:
        one.columns = one.facts.columns(words)

    # A teaser reads like an article. Rules tell the two apart.
    examples = [one for one in examples if not one.sample.is_teaser]
    for one in examples:
        reading = one.reading
        one.facts = page_facts(reading.document, reading.metadata, reading.outline, reading.candidates, one.chances)
    words = _in_turns(examples, _learn_page_words, score_words)
    return Model(words, [learn_page(examples, seed)])


def _page_weight(one: Example) -> float:
    """Pages with next to no text never reach the model, and a shop's page may well pass for an article."""
    is_empty = one.facts.values["story_length"] < 150
    if is_empty:
        return 0.2
    if one.sample.is_made_up and one.sample.set_name != MADE_UP:  # its original is there too
        return 0.15
    return 0.5 if one.sample.is_made_up or one.sample.is_shop else 1


def _learn_page_words(examples: list[Example]) -> dict[str, Weights]:
    real = [one for one in examples if not one.sample.is_made_up]
    labels, weights = np.array([(one.sample.is_article, _page_weight(one)) for one in real]).T
    publishers = [one.sample.publisher for one in real]
    return {
        kind: fit_words([one.facts.words[kind] for one in real], publishers, labels, weights, c)
        for kind, c in _PAGE_WORDS.items()
    }


def _with_poorer_copies(
    columns: dict[str, Any], labels: Floats, weights: Floats
) -> tuple[dict[str, Any], Floats, Floats]:
    """Adds each page as if in a language that the words lack, and again as if it had no markup either."""
    unknown_language = columns | {
        name: np.zeros(len(labels)) for name in ("title_words", "text_words", "near_text_words")
    }
    undeclared = unknown_language | {name: np.full(len(labels), value) for name, value in WITHOUT_MARKUP.items()}
    undeclared["markup_words"] = np.zeros(len(labels))
    joined = {name: np.concatenate([one[name] for one in (columns, unknown_language, undeclared)]) for name in columns}
    poorer = weights * _WEIGHT_OF_POORER_COPY
    return joined, np.tile(labels, 3), np.concatenate([weights, poorer, poorer])


def learn_page(examples: list[Example], seed: int) -> Forest:
    columns = {name: [one.columns[name][0] for one in examples] for name in examples[0].columns}
    labels, weights = np.array([(one.sample.is_article, _page_weight(one)) for one in examples]).T
    columns, labels, weights = _with_poorer_copies(columns, labels, weights)
    return fit_forest(columns, labels, weights, _PAGE_TREES, seed=seed, **(_SHARED | _PAGE_FOREST))
