"""Takes a re-extraction's outcomes through the door, and counts what they change."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from gdelt_scraper.ingest import door
from gdelt_scraper.ingest.kept.differences import differences
from gdelt_scraper.items import Article, Outcome
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import reading, walls

# A crash or a limit of ours says nothing about the page.
NO_VERDICT = (Reason.INTERNAL_ERROR, Reason.TOO_LARGE)
UPDATED, ADDED, UNCHANGED = "updated", "added", "unchanged"
_MOST_EXAMPLES = 20


@dataclass
class Changes:
    counts: Counter[str] = field(default_factory=Counter)
    # The first few URLs that were updated, and added, with lines that describe the change.
    examples: dict[str, dict[str, list[str]]] = field(default_factory=lambda: {UPDATED: {}, ADDED: {}, UNCHANGED: {}})
    # Stored articles that today's extraction rejects, by URL: the id, and why.
    failing: dict[str, tuple[int, Failure]] = field(default_factory=dict)
    # URLs whose extraction crashed, ran into a limit or could not be stored. They stay as they are.
    unjudged: list[tuple[str, Failure]] = field(default_factory=list)
    # WARC files that are missing or damaged. Their articles stay as they are.
    unreadable: set[Path] = field(default_factory=set)


class Revision:
    def __init__(self, db: sqlite3.Connection, changes: Changes, *, remove: bool) -> None:
        self.db, self.changes, self.remove = db, changes, remove
        # How each text without markup was counted, since it may yet turn out to be a wall.
        self._counted: dict[str, str] = {}

    def counts(self) -> dict[str, int]:
        counts, failing = self.changes.counts, len(self.changes.failing)
        kinds = {kind: counts[kind] for kind in (UPDATED, ADDED, UNCHANGED)}
        return {**kinds, "failing": failing, "removed": failing if self.remove else 0}

    def apply(self, outcome: Outcome) -> None:
        url, verdict = outcome.url, outcome.verdict
        before = reading.article_at(self.db, url)
        if isinstance(verdict, Article):
            verdict, wall_copies = door.record(self.db, outcome, may_remove=self._may_remove)
            for copy in wall_copies:
                self._count_as_wall(copy)
        if isinstance(verdict, Article):
            self._count(before, verdict)
        elif before and verdict.reason in NO_VERDICT:
            self.changes.unjudged.append((url, verdict))
        elif before:
            self._fail(before, verdict)

    def _may_remove(self, url: str) -> bool:
        """Any other article is removed by `_fail`, which lists it."""
        return self._counted.get(url) == ADDED

    def _count(self, before: sqlite3.Row | None, article: Article) -> None:
        after = reading.article_at(self.db, article.url)
        assert after
        if before:
            lines = list(differences(before, after))
            kind = UPDATED if lines else UNCHANGED
        else:
            kind, lines = ADDED, [f"{article.word_count:,} words, headline {article.headline!r}"]
        self.changes.counts[kind] += 1
        if len(self.changes.examples[kind]) < _MOST_EXAMPLES:
            self.changes.examples[kind][article.url] = lines
        if not article.has_markup:
            self._counted[article.url] = kind

    def _count_as_wall(self, url: str) -> None:
        """A copy that has not been read again yet is judged when its turn comes."""
        if kind := self._counted.pop(url, None):
            self.changes.counts[kind] -= 1
            self.changes.examples[kind].pop(url, None)
            if row := reading.article_at(self.db, url):
                self._fail(row, walls.failure_at(row["final_url"]))

    def _fail(self, row: sqlite3.Row, failure: Failure) -> None:
        self.changes.failing[row["url"]] = (row["article_id"], failure)
        if self.remove:
            door.record(self.db, Outcome(row["url"], failure, is_rereading=True))
