"""What a re-extraction's verdicts change in the corpus. A dry run decides the same, and writes nothing."""

import sqlite3
from dataclasses import dataclass, field
from pathlib import Path

from gdelt_scraper.ingest.kept.differences import differences
from gdelt_scraper.items import Article, Verdict
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import articles, database, lookup, reading, walls
from gdelt_scraper.urls import site_of

# A crash or a limit of ours says nothing about the page.
NO_VERDICT = (Reason.INTERNAL_ERROR, Reason.TOO_LARGE)
_MOST_EXAMPLES = 20


@dataclass
class Changes:
    unchanged: int = 0
    updated: int = 0
    added: int = 0
    # The first few URLs of each kind, with lines that describe the change.
    updates: dict[str, list[str]] = field(default_factory=dict)
    additions: dict[str, list[str]] = field(default_factory=dict)
    # Stored articles that today's extraction rejects: id, URL and why.
    failing: list[tuple[int, str, Failure]] = field(default_factory=list)
    # URLs whose extraction crashed, ran into a limit or could not be stored. They stay as they are.
    unjudged: list[tuple[str, Failure]] = field(default_factory=list)
    # WARC files that are missing or damaged. Their articles stay as they are.
    unreadable: set[Path] = field(default_factory=set)


class Revision:
    def __init__(self, db: sqlite3.Connection, *, dry_run: bool, remove: bool) -> None:
        self.db, self.dry_run, self.remove = db, dry_run, remove
        self.changes = Changes()
        self._last_old_id = reading.last_article_id(db)
        # Added texts that may yet turn out to be a wall, by site and hash: each one's URL and final URL.
        self._possible_walls: dict[tuple[str, str], dict[str, str]] = {}
        self._walls: set[tuple[str, str]] = set()

    def counts(self) -> dict[str, int]:
        changes, failing = self.changes, len(self.changes.failing)
        return {
            "updated": changes.updated,
            "added": changes.added,
            "unchanged": changes.unchanged,
            "failing": failing,
            "removed": failing if self.remove else 0,
        }

    def apply_alone(self, url: str, verdict: Verdict) -> None:
        """A verdict that cannot be stored costs only its own URL."""
        try:
            with database.savepoint(self.db):
                self.apply(url, verdict)
        except Exception as error:
            if database.is_store_fault(error) or not self.db.in_transaction:
                raise
            self.changes.unjudged.append((url, articles.unstorable(error)))

    def apply(self, url: str, verdict: Verdict) -> None:
        row = reading.article_at(self.db, url)
        if isinstance(verdict, Article) and self._is_known_wall(verdict):
            verdict = walls.failure_at(verdict.final_url)
        if isinstance(verdict, Failure):
            if row:
                self._fail(row, verdict)
        elif row:
            self._update(row, verdict)
        elif lookup.url_row(self.db, url):
            self._add(verdict)

    def _is_known_wall(self, article: Article) -> bool:
        return not article.has_markup and (_wall_key(article) in self._walls or walls.is_known(self.db, article))

    def _fail(self, row: sqlite3.Row, failure: Failure) -> None:
        if failure.reason in NO_VERDICT:
            self.changes.unjudged.append((row["url"], failure))
            return
        if self.remove and not self.dry_run:
            articles.remove_article(self.db, row["url"], failure)
        self.changes.failing.append((row["article_id"], row["url"], failure))

    def _update(self, row: sqlite3.Row, found: Article) -> None:
        # Only a real run gives an article back the row in `urls` that its user deleted.
        article = articles.with_seed(self.db, found) if lookup.url_row(self.db, found.url) else found
        columns = articles.EXTRACTED_COLUMNS
        if articles.cells(article, columns) == [row[column] for column in columns]:
            self.changes.unchanged += 1
            return
        if not self.dry_run:
            articles.update_article(self.db, article, columns)
        self.changes.updated += 1
        if len(self.changes.updates) < _MOST_EXAMPLES:
            self.changes.updates[article.url] = list(differences(row, article))

    def _add(self, article: Article) -> None:
        changes, key = self.changes, _wall_key(article)
        twins = self._possible_walls.get(key, {})
        is_wall = walls.copies_if_wall(self.db, article, list(twins.values())) is not None
        stored = article if self.dry_run else articles.add_article(self.db, article, None, self._last_old_id)
        if is_wall:
            self._walls.add(key)
            changes.added -= len(twins)
            changes.additions = {url: lines for url, lines in changes.additions.items() if url not in twins}
        elif isinstance(stored, Article):
            changes.added += 1
            if len(changes.additions) < _MOST_EXAMPLES:
                changes.additions[article.url] = [f"{article.word_count:,} words, headline {article.headline!r}"]
            if not article.has_markup:
                self._possible_walls.setdefault(key, {})[article.url] = article.final_url


def _wall_key(article: Article) -> tuple[str, str]:
    return site_of(article.final_url), article.text_hash
