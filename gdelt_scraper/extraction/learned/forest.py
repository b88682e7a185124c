"""Boosted decision trees, run with NumPy alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Forest:
    """Each tree is one row, filled out to the same depth: node `n` has the children `2n + 1` and `2n + 2`."""

    names: list[str]
    features: NDArray[np.intp]
    thresholds: Floats
    leaves: Floats

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        thresholds, leaves = (np.array(data[part], np.float32) for part in ("thresholds", "leaves"))
        return cls(data["names"], np.array(data["features"], np.intp), thresholds, leaves)

    def as_data(self) -> dict[str, Any]:
        arrays = {
            "features": self.features,
            "thresholds": self.thresholds,
            "leaves": self.leaves.astype(float).round(4),
        }
        return {"names": self.names, **{part: array.tolist() for part, array in arrays.items()}}

    @cached_property
    def _levels(self) -> list[tuple[NDArray[np.intp], Floats]]:
        """From the roots down, the features and thresholds of all the trees' nodes at that depth."""
        spans = [slice(2**depth - 1, 2 ** (depth + 1) - 1) for depth in range(self.features.shape[1].bit_length())]
        return [(self.features[:, span].ravel(), self.thresholds[:, span].ravel()) for span in spans]

    def chances(self, columns: dict[str, Any]) -> Floats:
        """The probability of each row, given a column of values for each feature."""
        values = np.array([columns[name] for name in self.names], np.float32)
        rows, row_numbers = values.shape[1], np.arange(values.shape[1])
        (features, thresholds), *lower = self._levels
        # For each tree and row, its node among all those of a level. Node `n` leads to `2n` or `2n + 1` of the next.
        nodes = 2 * np.arange(len(features))[:, None] + (values[features] > thresholds[:, None])
        for features, thresholds in lower:
            places = (features * rows).take(nodes, mode="wrap")  # which skips the slower check of bounds
            places += row_numbers
            goes_right = values.take(places, mode="wrap") > thresholds.take(nodes, mode="wrap")
            nodes += nodes
            nodes += goes_right
        log_odds = self.leaves.take(nodes).sum(axis=0)
        chances: Floats = 1 / (1 + np.exp(-log_odds))
        return chances
