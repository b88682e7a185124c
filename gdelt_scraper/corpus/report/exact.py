"""Fisher's exact test, Tarone's correction for many such tests, and the interval of a difference."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from gdelt_scraper.corpus.audit.error_rate import wilson_interval

# Beside the likeliest count's chance. It keeps a large group quick, and its p is then given as 0.
_NEGLIGIBLE = 1e-100
# Chances that are equal may differ by rounding.
_TIE = 1 + 1e-7


@dataclass(frozen=True, slots=True, order=True)
class KeptAndLost:
    kept: int = 0
    lost: int = 0

    @property
    def total(self) -> int:
        return self.kept + self.lost

    @property
    def loss(self) -> float:
        return self.lost / self.total if self.total else 0.0

    def __add__(self, other: "KeptAndLost") -> "KeptAndLost":
        return KeptAndLost(self.kept + other.kept, self.lost + other.lost)

    def __sub__(self, other: "KeptAndLost") -> "KeptAndLost":
        return KeptAndLost(self.kept - other.kept, self.lost - other.lost)


class FisherTest:
    """The two-sided test of any group of this size against all the other URLs."""

    def __init__(self, size: int, overall: KeptAndLost) -> None:
        self._fewest, self._most = max(0, size - overall.kept), min(size, overall.lost)
        self._likeliest = (size + 1) * (overall.lost + 1) // (overall.total + 2)
        self._weights = {self._likeliest: 1.0}

        def step_up(lost: int) -> float:
            """The hypergeometric chance of one more loss, over that of this many."""
            return (overall.lost - lost) * (size - lost) / ((lost + 1) * (overall.kept - size + lost + 1))

        lost = self._likeliest
        while lost < self._most and self._weights[lost] > _NEGLIGIBLE:
            self._weights[lost + 1], lost = self._weights[lost] * step_up(lost), lost + 1
        lost = self._likeliest
        while lost > self._fewest and self._weights[lost] > _NEGLIGIBLE:
            self._weights[lost - 1], lost = self._weights[lost] / step_up(lost - 1), lost - 1
        self._rarest_first = sorted(self._weights.values())
        self._sums = [0.0, *accumulate(self._rarest_first)]

    def p(self, lost: int) -> float:
        """The chance of a count that is no likelier than this one, if URLs are lost at random."""
        return self._sums[bisect_right(self._rarest_first, self._weights.get(lost, 0) * _TIE)] / self._sums[-1]

    @property
    def least_p(self) -> float:
        return min(self.p(self._fewest), self.p(self._most))


def tarone_threshold(least_ps: Sequence[float], level: float) -> float:
    """Bonferroni's threshold, counting only the tests that could reach it (Tarone, 1990).

    Most sites have too few URLs for any result to be rare. They cannot give a false finding, so they cost nothing.
    """
    ordered = sorted(least_ps)
    return next(level / k for k in range(1, len(ordered) + 2) if bisect_right(ordered, level / k) <= k)


class Contrast(NamedTuple):
    group: KeptAndLost
    others: KeptAndLost

    @property
    def difference(self) -> float:
        """Zero if either side has no URLs."""
        return self.group.loss - self.others.loss if self.group.total and self.others.total else 0.0

    @property
    def p(self) -> float:
        return FisherTest(self.group.total, self.group + self.others).p(self.group.lost)

    @property
    def interval(self) -> tuple[float, float]:
        """The difference's 95% interval, from the two Wilson intervals (Newcombe, 1998)."""
        group, others = self
        low, high = wilson_interval(group.lost, group.total)
        others_low, others_high = wilson_interval(others.lost, others.total)
        return (
            self.difference - math.hypot(group.loss - low, others_high - others.loss),
            self.difference + math.hypot(high - group.loss, others.loss - others_low),
        )
