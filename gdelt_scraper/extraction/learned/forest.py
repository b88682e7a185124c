"""Boosted decision trees, run with NumPy alone."""

from dataclasses import dataclass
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

    def chances(self, columns: dict[str, Any]) -> Floats:
        """The probability of each row, given a column of values for each feature."""
        values = np.array([columns[name] for name in self.names], np.float32)
        rows, (trees, splits) = values.shape[1], self.features.shape
        row_numbers, roots = np.arange(rows), np.arange(trees)[:, None] * splits
        feature_starts = self.features.ravel() * rows
        nodes = np.zeros((trees, rows), np.intp)
        for _ in range(splits.bit_length()):
            at = nodes + roots
            goes_right = values.take(feature_starts.take(at) + row_numbers) > self.thresholds.take(at)
            nodes += nodes + goes_right + 1
        log_odds = self.leaves.take(nodes + (np.arange(trees)[:, None] * (splits + 1) - splits)).sum(axis=0)
        chances: Floats = 1 / (1 + np.exp(-log_odds))
        return chances
