"""Finds the articles on a topic: by the index, and by reading them for scripts that the index cannot split."""

import re
import sqlite3
from collections.abc import Iterator

from gdelt_scraper.store.search import index
from gdelt_scraper.topics import AllOf, Not, Term, Topic, is_spaced, pattern_of, terms_of


class Matcher:
    """A topic as a condition in SQL."""

    def __init__(self, topic: Topic) -> None:
        terms = [term for term, _ in terms_of(topic)]
        self.needs_index = any(map(is_spaced, terms))
        # Beside a Chinese word, "iPhone" is looked for in Chinese text too, where no space sets it off.
        self.needs_reading = not all(map(is_spaced, terms))
        self._patterns: list[re.Pattern[str]] = []
        self._phrases: list[str] = []
        self._condition = self._sql(topic)

    def parts(self, db: sqlite3.Connection) -> Iterator[tuple[sqlite3.Connection, list[int]]]:
        """Each part of the corpus, with the ids of its articles that match."""
        for part, last_id in index.indexed_parts(db) if self.needs_index else [(db, None)]:
            if self.needs_reading:
                part.create_function("holds", 3, self._holds)
            query = f"SELECT article_id FROM articles WHERE {self._condition} AND article_id <= coalesce(?, article_id)"
            yield part, [row[0] for row in part.execute(query, [*self._phrases, last_id])]

    def _holds(self, number: int, headline: str | None, text: str) -> bool:
        return any(self._patterns[number].search(str(cell or "")) for cell in (headline, text))

    def _sql(self, topic: Topic) -> str:
        if isinstance(topic, Not):
            return f"NOT {self._sql(topic.part)}"
        if not isinstance(topic, Term):
            joint = " AND " if isinstance(topic, AllOf) else " OR "
            return f"({joint.join(map(self._sql, topic.parts)) or 'false'})"
        ways = []
        if is_spaced(topic):
            ways.append("article_id IN (SELECT rowid FROM search WHERE search MATCH ?)")
            self._phrases.append(phrase_of(topic))
        if self.needs_reading:
            ways.append(f"holds({len(self._patterns)}, headline, full_text)")
            self._patterns.append(pattern_of(topic))
        return f"({' OR '.join(ways)})"


def matching_ids(db: sqlite3.Connection, topic: Topic) -> list[int]:
    return [article_id for _, ids in Matcher(topic).parts(db) for article_id in ids]


def phrase_of(term: Term) -> str:
    """The term in FTS5's own language."""
    return '"{}"{}'.format(term.text.replace('"', '""'), "*" * term.has_any_ending)
