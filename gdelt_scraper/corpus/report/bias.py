"""Sets the lost URLs beside the kept ones, by date, site, theme and tone."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from sqlite3 import Row

TONES = ("below −5", "−5 to −2", "−2 to 0", "0 to 2", "2 and above")
_TONE_EDGES = (-5, -2, 0, 2)
_MOST_PERIODS = 60
_FEWEST_URLS = 5
_LEAST_GAP = 0.05
# Many groups are compared, so a difference must be three standard errors to be named.
_LEAST_SCORE = 3


@dataclass(slots=True)
class KeptAndLost:
    kept: int = 0
    lost: int = 0

    @property
    def total(self) -> int:
        return self.kept + self.lost

    @property
    def loss(self) -> float:
        return self.lost / self.total if self.total else 0.0

    def add(self, kept: int, lost: int) -> None:
        self.kept += kept
        self.lost += lost


def _by_group() -> defaultdict[str, KeptAndLost]:
    return defaultdict(KeptAndLost)


@dataclass
class Comparison:
    overall: KeptAndLost = field(default_factory=KeptAndLost)
    days: defaultdict[str, KeptAndLost] = field(default_factory=_by_group)
    sites: defaultdict[str, KeptAndLost] = field(default_factory=_by_group)
    themes: defaultdict[str, KeptAndLost] = field(default_factory=_by_group)
    tones: defaultdict[str, KeptAndLost] = field(default_factory=_by_group)
    # Of the lost URLs, then of the kept ones.
    tone_sums: list[float] = field(default_factory=lambda: [0.0, 0.0])

    def mean_tones(self) -> tuple[float, float] | None:
        """Of the kept URLs and of the lost ones."""
        kept, lost = sum(t.kept for t in self.tones.values()), sum(t.lost for t in self.tones.values())
        return (self.tone_sums[1] / kept, self.tone_sums[0] / lost) if kept and lost else None

    def periods(self) -> dict[str, KeptAndLost]:
        """By day, month or year: the finest that gives a readable chart. Empty periods are there too."""
        for width in (10, 7, 4):
            if self.days and min(map(len, self.days)) >= width:
                names = _periods_between(min(self.days), max(self.days), width)
                if len(names) <= _MOST_PERIODS or width == 4:
                    periods = {name: KeptAndLost() for name in names}
                    for day, tally in self.days.items():
                        periods.setdefault(day[:width], KeptAndLost()).add(tally.kept, tally.lost)
                    return periods
        return {}


def _periods_between(first: str, last: str, width: int) -> list[str]:
    try:
        start, end = (date.fromisoformat((day + "-01")[:10]) for day in (first, last))
    except ValueError:
        return []
    return list(dict.fromkeys((start + timedelta(n)).isoformat()[:width] for n in range((end - start).days + 1)))


def compare(urls: Iterable[Row]) -> Comparison:
    result = Comparison()
    for is_kept, site, published, themes, tone in urls:
        groups = [result.overall, *(result.themes[name] for name in set((themes or "").split(";")) if name)]
        if site:
            groups.append(result.sites[site])
        if day := re.match(r"\d{4}-\d\d(-\d\d)?", str(published)):
            groups.append(result.days[day[0]])
        if tone is not None:
            groups.append(result.tones[TONES[sum(tone >= edge for edge in _TONE_EDGES)]])
            result.tone_sums[is_kept] += tone
        for tally in groups:
            tally.add(is_kept, not is_kept)
    return result


def _differences(groups: dict[str, KeptAndLost], overall: KeptAndLost, subject: str) -> Iterator[tuple[float, str]]:
    for name, group in groups.items():
        rest = KeptAndLost(overall.kept - group.kept, overall.lost - group.lost)
        if min(group.total, rest.total) >= _FEWEST_URLS and abs(gap := group.loss - rest.loss) >= _LEAST_GAP:
            error = math.sqrt(overall.loss * (1 - overall.loss) * (1 / group.total + 1 / rest.total))
            if abs(gap) / error >= _LEAST_SCORE:
                sentence = (
                    f"URLs {subject} {name} were lost {'more' if gap > 0 else 'less'} often: "
                    f"{group.loss:.0%} of {group.total:,}, against {rest.loss:.0%} of the others."
                )
                yield abs(gap) / error, sentence


def largest_differences(comparison: Comparison, most_of_a_kind: int = 2) -> list[str]:
    kinds = {
        "dated": comparison.periods(),
        "from": comparison.sites,
        "with the theme": comparison.themes,
        "with a tone of": comparison.tones,
    }
    found = []
    for subject, groups in kinds.items():
        found += sorted(_differences(groups, comparison.overall, subject), reverse=True)[:most_of_a_kind]
    return [sentence for _, sentence in sorted(found, reverse=True)]
