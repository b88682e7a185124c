"""Counts the selected articles by how they came, their language, length, flags and reading, and picks examples."""

import sqlite3
from bisect import bisect_right, insort
from collections import Counter, defaultdict

from gdelt_scraper.corpus.report.readings import Readings
from gdelt_scraper.store import flags
from gdelt_scraper.store.reading import Selected
from gdelt_scraper.store.samples import UNKNOWN
from gdelt_scraper.urls import stable_hash

LENGTHS = ("under 100", "100–249", "250–499", "500–999", "1,000–1,999", "2,000 or more")
_LENGTH_EDGES = (100, 250, 500, 1000, 2000)
_SAMPLE_SIZE = 10
_EXAMPLES = 3
_COLUMNS = """url site headline publish_date seen_at word_count language fetched_via flags story_id run_id
    extraction_ts final_url captured_at""".split()


class Draw:
    """The articles with the lowest hashes, which are a fair sample and the same one each time."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._ranked: list[tuple[int, sqlite3.Row]] = []

    def offer(self, article: sqlite3.Row) -> None:
        insort(self._ranked, (stable_hash(article["url"]), article), key=lambda ranked: ranked[0])
        del self._ranked[self._size :]

    @property
    def articles(self) -> list[sqlite3.Row]:
        return [article for _, article in self._ranked]


class Texts:
    def __init__(self, db: sqlite3.Connection, selected: Selected) -> None:
        self.vias, self.languages, self.lengths, self.flags = (Counter[str]() for _ in range(4))
        self.sites: set[str] = set()
        # By `fetched_via`: the days on which the pages were captured.
        self.captured: defaultdict[str, set[str]] = defaultdict(set)
        self.flagged = 0
        # By `story_id`, which is None for an article that `stories` has not seen.
        self.stories = Counter[int | None]()
        self.sample = Draw(_SAMPLE_SIZE)
        self.flag_examples: defaultdict[str, Draw] = defaultdict(lambda: Draw(_EXAMPLES))
        self.readings = Readings(db)
        for article in selected.rows(_COLUMNS):
            self._add(article)

    @property
    def total(self) -> int:
        return self.vias.total()

    def _add(self, article: sqlite3.Row) -> None:
        self.vias[article["fetched_via"] or UNKNOWN] += 1
        self.languages[article["language"] or UNKNOWN] += 1
        words = article["word_count"]  # an adopted database may have any text here
        self.lengths[LENGTHS[bisect_right(_LENGTH_EDGES, words)] if isinstance(words, int) else UNKNOWN] += 1
        if article["captured_at"]:
            self.captured[article["fetched_via"]].add(article["captured_at"][:10])
        self.sites.add(article["site"])
        self.stories[article["story_id"]] += 1
        self.flagged += bool(article["flags"])
        for flag in flags.names_in(article["flags"]):
            self.flags[flag] += 1
            self.flag_examples[flag].offer(article)
        self.sample.offer(article)
        self.readings.add(article)
