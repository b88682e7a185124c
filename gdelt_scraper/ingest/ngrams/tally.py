"""What a run made of the Web NGrams. It is recorded as a step, for the report."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Self

from gdelt_scraper.advice import count_of, percent
from gdelt_scraper.store.steps import Step

STEP = "ngrams"


@dataclass
class Tally:
    files: int = 0
    # Lost URLs that the files held, and those of them that gave an article.
    found: int = 0
    articles: int = 0
    # Pages that we fetched ourselves: how many were looked for, how many rebuilt, and the sum of their agreements.
    checked: int = 0
    compared: int = 0
    agreement: float = 0

    @classmethod
    def of_all(cls, steps: Iterable[Step]) -> Self:
        runs = [step.details for step in steps if step.kind == STEP]
        return cls(*(sum(run[field.name] for run in runs) for field in fields(cls)))

    @property
    def check_in_words(self) -> str:
        if not self.checked:
            return "No page that we fetched ourselves was from the same times, so the rebuilding was not checked."
        looked_for = f"As a check, we looked for {count_of(self.checked, 'page')} that we had fetched ourselves"
        if not self.compared:
            return f"{looked_for}, and could rebuild none."
        return (
            f"{looked_for}, and rebuilt {self.compared:,}. Their mean agreement with our texts was "
            f"{percent(self.agreement / self.compared)} (F1 of runs of three words)."
        )
