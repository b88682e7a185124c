"""The trained models. `python -m training` writes their file, and docs/model.md describes them."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import repeat
from math import fsum

from gdelt_scraper.extraction.learned import FILE_NAME
from gdelt_scraper.extraction.learned.forest import Forest

Weights = dict[str, float]


def word_scores(weights: Weights, bags: Iterable[frozenset[str]]) -> list[float]:
    """An exact sum, since a set's order differs from one process to the next. Neighbours often share one bag."""
    scores: list[float] = []
    previous = None
    for bag in bags:
        scores.append(scores[-1] if bag is previous else fsum(map(weights.get, bag, repeat(0.0))))
        previous = bag
    return scores


@dataclass(frozen=True)
class Model:
    """A linear score for each kind of words, and forests that take those scores among their features."""

    words: dict[str, Weights]
    forests: list[Forest]


@dataclass(frozen=True)
class Models:
    blocks: Model
    page: Model

    def packed(self) -> bytes:
        data = {
            name: {"words": model.words, "forests": [forest.as_data() for forest in model.forests]}
            for name, model in vars(self).items()
        }
        return gzip.compress(json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(), mtime=0)


@cache
def shipped_models() -> Models:
    data = json.loads(gzip.decompress(files(__package__).joinpath(FILE_NAME).read_bytes()))
    return Models(
        **{name: Model(part["words"], list(map(Forest.from_data, part["forests"]))) for name, part in data.items()}
    )
