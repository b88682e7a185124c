"""The error rate that each audit found."""

import math
import re
import sqlite3
from collections import Counter
from dataclasses import dataclass, field

from gdelt_scraper.store import marks

WHOLE = "whole"
MARKS = (WHOLE, "cut", "polluted", "no article")
_Z_95 = 1.959964
_SAMPLE_SIZE = re.compile(r"(\d+) of \d+ articles")


def wilson_interval(errors: int, total: int) -> tuple[float, float]:
    """Unlike the normal approximation, it stays honest when errors are few or none."""
    middle = errors + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(errors * (total - errors) / total + _Z_95**2 / 4)
    return max((middle - reach) / (total + _Z_95**2), 0.0), min((middle + reach) / (total + _Z_95**2), 1.0)


@dataclass
class Audit:
    """The marks of one sheet. Each counts as it was given, or excluding the bad articles would flatter the rate."""

    sheet: str
    counts: Counter[str] = field(default_factory=Counter)
    marked_at: str = ""
    gone: int = 0
    changed: int = 0

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def errors(self) -> int:
        return self.total - self.counts[WHOLE]

    @property
    def sample(self) -> str:
        """How the sheet was drawn. Empty for marks that came from no sheet."""
        return self.sheet.rpartition(" #")[0]

    @property
    def unmarked(self) -> int:
        size = _SAMPLE_SIZE.match(self.sheet)
        return max(int(size[1]) - self.total, 0) if size else 0

    @property
    def rate(self) -> str:
        low, high = wilson_interval(self.errors, self.total)
        return f"{self.errors / self.total:.1%} (95% Wilson interval {low:.1%} to {high:.1%})"

    @property
    def tally(self) -> str:
        return ", ".join(f"{mark} {self.counts[mark]:,}" for mark in MARKS)

    @property
    def caveats(self) -> list[str]:
        sentences = [f"The sample's other {self.unmarked:,} had no mark."] if self.unmarked else []
        if self.gone or self.changed:
            sentences.append(
                f"Of the marked texts, {self.gone:,} later left the corpus and {self.changed:,} changed; "
                "they count as they were marked."
            )
        return sentences


def audits_of(db: sqlite3.Connection) -> list[Audit]:
    """Oldest first. They are never pooled, since each sampled the corpus as it then was."""
    audits: dict[str, Audit] = {}
    for row in marks.count_marks(db):
        audit = audits.setdefault(row["sheet"], Audit(row["sheet"]))
        audit.counts[row["mark"]] = row["count"]
        audit.marked_at = max(audit.marked_at, row["marked_at"])
        audit.gone += row["gone"]
        audit.changed += int(row["changed"])
    return sorted(audits.values(), key=lambda audit: audit.marked_at)
