"""Fits the two kinds of model, and gives them in the plain form that extraction runs."""

from collections import Counter
from typing import Any

import lightgbm
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from gdelt_scraper.extraction.learned.forest import Floats, Forest
from gdelt_scraper.extraction.learned.models import Weights

# A word that fewer publishers use would only teach their templates.
_FEWEST_PUBLISHERS = 4
_LEAST_WEIGHT = 0.005


def fit_words(bags: list[frozenset[str]], publishers: list[str], labels: Floats, weights: Floats, c: float) -> Weights:
    used_by: dict[str, set[str]] = {}
    for bag, publisher in zip(bags, publishers, strict=True):
        used_by.setdefault(publisher, set()).update(bag)
    counts = Counter(word for words in used_by.values() for word in words)
    known = sorted(word for word, count in counts.items() if count >= _FEWEST_PUBLISHERS)
    if not known:
        return {}
    column_of = {word: column for column, word in enumerate(known)}
    # Many rows are alike, and one with their summed weight does the same.
    summed: dict[tuple[frozenset[str], float], float] = {}
    for row, weight in zip(zip(bags, labels.tolist(), strict=True), weights.tolist(), strict=True):
        summed[row] = summed.get(row, 0) + weight
    labels, weights = np.array([label for _, label in summed]), np.array(list(summed.values()))
    rows = [sorted(column_of[word] for word in bag if word in column_of) for bag, _ in summed]
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_matrix((np.ones(starts[-1]), [c for row in rows for c in row], starts), (len(rows), len(known)))
    fitted = LogisticRegression(C=c, solver="liblinear", random_state=0).fit(matrix, labels, weights)
    return {word: round(float(w), 3) for word, w in zip(known, fitted.coef_[0], strict=True) if abs(w) >= _LEAST_WEIGHT}


def fit_forest(columns: dict[str, Any], labels: Floats, weights: Floats, trees: int, **settings: Any) -> Forest:
    values = np.array(list(columns.values()), np.float32).T
    settings = {"objective": "binary", "verbose": -1, "deterministic": True, "force_col_wise": True, **settings}
    booster = lightgbm.train(settings, lightgbm.Dataset(values, labels, weight=weights), trees)
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    splits = 2 ** settings["max_depth"] - 1
    shape = (len(roots), splits)
    leaves = np.zeros((len(roots), splits + 1), np.float32)
    forest = Forest(list(columns), np.zeros(shape, np.intp), np.zeros(shape, np.float32), leaves)
    for number, root in enumerate(roots):
        _fill(forest, number, 0, root)
    return forest


def _fill(forest: Forest, tree: int, place: int, node: dict[str, Any]) -> None:
    """A branch that ends early gets the same value in all the leaves below it."""
    splits = forest.features.shape[1]
    if place >= splits:
        forest.leaves[tree, place - splits] = round(node["leaf_value"], 4)
        return
    if "split_feature" in node:
        forest.features[tree, place], forest.thresholds[tree, place] = node["split_feature"], node["threshold"]
    _fill(forest, tree, 2 * place + 1, node.get("left_child", node))
    _fill(forest, tree, 2 * place + 2, node.get("right_child", node))
