"""Counts where the URLs stand, and the kept and the lost ones of every group."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from sqlite3 import Row

from gdelt_scraper.corpus.report.exact import KeptAndLost
from gdelt_scraper.corpus.report.groups import DATE, GROUPINGS, Grouping
from gdelt_scraper.corpus.report.periods import periods_of
from gdelt_scraper.store.coverage import Standing
from gdelt_scraper.store.samples import UNKNOWN

# Exclusions are the researcher's own choice, so they are neither kept nor lost.
COMPARED = (Standing.KEPT, Standing.LOST)
_COMMAS_IN_GKG_TONE = 6


class Losses:
    def __init__(self, urls: Iterable[Row]) -> None:
        """From the rows of `coverage.standings`."""
        self.standings = Counter[str]()
        self.reasons = Counter[str]()
        self.reasons_new_to_archive: set[str] = set()
        self.has_gkg_tone = False
        # Of the compared URLs: those that a sample did not draw, and sums by standing.
        self.outside_sample = 0
        self._weights: defaultdict[str, float] = defaultdict(float)
        self._tones: defaultdict[str, float] = defaultdict(float)
        self._toned = Counter[str]()
        self._highest_tried, self._lowest_pending = -math.inf, math.inf
        counts = {standing: {grouping: Counter[str]() for grouping in GROUPINGS} for standing in COMPARED}
        for url in urls:
            self._add(url)
            for grouping, count in counts.get(url["standing"], {}).items():
                count.update(grouping.groups_of(url))

        kept, lost = (counts[standing] for standing in COMPARED)
        self.overall = KeptAndLost(*(self.standings[standing] for standing in COMPARED))
        self._periods = periods_of(kept[DATE] + lost[DATE])
        self.days = [day for day in self._periods if day != UNKNOWN]
        self.groups = {
            grouping: {name: KeptAndLost(kept[grouping][name], lost[grouping][name]) for name in sorted(names)}
            for grouping in GROUPINGS
            for names in [kept[grouping].keys() | lost[grouping].keys()]
        }
        by_period: defaultdict[str, KeptAndLost] = defaultdict(KeptAndLost)
        for day, period in self._periods.items():
            by_period[period] += self.groups[DATE][day]
        self.groups[DATE] = dict(by_period)

    def _add(self, url: Row) -> None:
        standing = url["standing"]
        self.standings[standing] += 1
        self.has_gkg_tone = self.has_gkg_tone or str(url["tone_scores"]).count(",") == _COMMAS_IN_GKG_TONE
        if standing == Standing.PENDING:
            self._lowest_pending = min(self._lowest_pending, url["shuffle"] or -math.inf)
        if standing not in COMPARED:
            return
        self._highest_tried = max(self._highest_tried, url["shuffle"] or math.inf)
        self._weights[standing] += url["sample_weight"] or 0
        self.outside_sample += not url["sample_weight"]
        if url["tone"] is not None:
            self._tones[standing] += url["tone"]
            self._toned[standing] += 1
        if standing == Standing.LOST:
            self.reasons[url["reason"]] += 1
            if not url["archive_checked"]:
                self.reasons_new_to_archive.add(url["reason"])

    def groups_of(self, grouping: Grouping, url: Row) -> Iterable[str]:
        """As `groups` names them."""
        names = grouping.groups_of(url)
        return map(self._periods.__getitem__, names) if grouping is DATE else names

    @property
    def tried(self) -> int:
        return self.overall.total + self.standings[Standing.EXCLUDED_AFTER_TRY]

    @property
    def excluded(self) -> int:
        return self.standings[Standing.EXCLUDED_AFTER_TRY] + self.standings[Standing.EXCLUDED_UNTRIED]

    @property
    def tried_in_order_of_draw(self) -> bool:
        """A crawl with `limit=` takes the lowest hashes. Where it was stopped, or more was loaded, this is false."""
        return self._highest_tried < self._lowest_pending

    @property
    def weighted_loss(self) -> float | None:
        """Of the compared URLs that a sample drew."""
        total = sum(self._weights.values())
        return self._weights[Standing.LOST] / total if total else None

    @property
    def mean_tones(self) -> tuple[float, ...] | None:
        """Of the kept URLs and of the lost ones."""
        return tuple(self._tones[each] / self._toned[each] for each in COMPARED) if len(self._toned) == 2 else None
