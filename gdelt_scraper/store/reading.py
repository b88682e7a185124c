"""Reads and annotates a corpus's articles."""

import json
import logging
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.errors import UserError
from gdelt_scraper.store import own_columns, samples
from gdelt_scraper.store.database import transaction
from gdelt_scraper.store.endings import HAS_ARTICLE
from gdelt_scraper.store.search.matching import matching_ids
from gdelt_scraper.topics.query import Query
from gdelt_scraper.urls import sites_holding

logger = logging.getLogger(__name__)

_BATCH_SIZE = 500
# An adopted database may spell its dates in any way, such as GDELT's 20240305.
ISO_DATE = """iif(publish_date LIKE '____-%' OR length(publish_date) = 4, publish_date, as_iso_date(publish_date))"""
# An instant is compared with an instant. Other dates are compared as the publisher wrote them, as far as the less
# exact one goes, so that a day includes all its hours.
_IN_PERIOD = """iif({limit} LIKE '%Z' AND length({date}) > 10, julianday({date}) {sign} julianday({limit}),
    replace(substr({date}, 1, length({limit})), ' ', 'T') {sign} substr({limit}, 1, length({date})))"""
# By the field of `Selection`, in the order in which they apply. Each gets its field's value, a list as JSON.
_CONDITIONS = {
    "in_sample": "{sample_weight} NOT NULL",
    "since": _IN_PERIOD.format(date=ISO_DATE, limit=":since", sign=">="),
    "until": _IN_PERIOD.format(date=ISO_DATE, limit=":until", sign="<="),
    # Looking at `site` first only saves time.
    "sites": "(:holding = 'null' OR site IN (SELECT value FROM json_each(:holding))) AND is_at(url, :sites)",
    "outlet_countries": "{outlet_country} IN (SELECT value FROM json_each(:outlet_countries))",
    "languages": "language IN (SELECT value FROM json_each(:languages))",
    "vias": "fetched_via IN (SELECT value FROM json_each(:vias))",
    "no_flags": "coalesce(flags, '') = ''",
    "match": "article_id IN (SELECT value FROM json_each(:match))",
}
# What can be asked of a URL that has no text. Its `publish_date` is the seed's.
FILTERS_OF_SEEDS = ("in_sample", "since", "until", "sites", "outlet_countries")
_LOST = """url, source, site, publish_date AS seen_at, themes AS gdelt_themes, tone_scores AS gdelt_tone,
    first_tone(tone_scores) AS tone, final_url, status,
    coalesce(reason, iif(status = 'failed', NULL, former_reason)) AS reason, {}"""
# A year, a month or a day counts as its last second, so that a vague date does not win over an exact one within it.
_PUBLISHED_BY = """CASE length(publish_date)
    WHEN 4 THEN julianday(publish_date || '-01-01', '+1 year', '-1 second')
    WHEN 7 THEN julianday(publish_date || '-01', '+1 month', '-1 second')
    WHEN 10 THEN julianday(publish_date, '+1 day', '-1 second')
    ELSE julianday(publish_date) END"""
_EARLIEST_COPIES = f"""article_id IN (SELECT article_id FROM (
    SELECT article_id, row_number() OVER (
        PARTITION BY coalesce(story_id, -article_id) ORDER BY {_PUBLISHED_BY} NULLS LAST, article_id
    ) AS place FROM articles WHERE {{}}) WHERE place = 1)"""
_CLEANEST_COPIES = """article_id IN (SELECT article_id FROM (
    SELECT article_id, row_number() OVER (
        PARTITION BY coalesce(story_id, -article_id), {outlet}
        ORDER BY clutter_in(url), url IS NOT {canonical_url}, length(url) - (url LIKE 'https:%'), url DESC
    ) AS place FROM articles WHERE {where}) WHERE place = 1)"""


@dataclass(frozen=True)
class Selection:
    """A new filter needs a field here, a condition above, and a row in `config/selection.py`."""

    since: str | None = None
    until: str | None = None
    sites: Sequence[str] = ()
    languages: Sequence[str] = ()
    one_per_story: bool = False
    match: str | None = None
    no_flags: bool = False
    in_sample: bool = False
    vias: Sequence[str] = ()
    outlet_countries: Sequence[str] = ()
    one_per_outlet: bool = False

    @property
    def has_filters(self) -> bool:
        return self.match is not None or any(vars(self).values())


class Selected:
    """The articles that a selection keeps. The topic, which is the slow part, is looked up once."""

    def __init__(self, db: sqlite3.Connection, selection: Selection, among: Sequence[int] | None = None) -> None:
        """With `among`, it chooses only from the articles that have these ids."""
        self._db = db
        if selection.in_sample:
            _check_sample(db)
        if selection.one_per_story or selection.one_per_outlet:
            _check_stories(db)
        if selection.outlet_countries:
            _check_countries(db)
        ids = [] if selection.match is None else matching_ids(db, Query(selection.match))
        values = {**vars(selection), "match": ids, "holding": json.dumps(sites_holding(selection.sites))}
        self._values = {name: json.dumps(v) if isinstance(v, list | tuple) else v for name, v in values.items()}
        self._values["among"] = json.dumps(among)
        self._where = "true" if among is None else "article_id IN (SELECT value FROM json_each(:among))"
        self._after_filter = {}
        of_seeds = [_CONDITIONS[name] for name in FILTERS_OF_SEEDS if getattr(selection, name)]
        self._where_urls = " AND ".join(["true", *of_seeds]).format_map(own_columns.names_in(db, "urls"))
        self._lost = _LOST.format(own_columns.selecting(db, own_columns.SEED_COLUMNS, "urls"))
        ours = own_columns.names_in(db, "articles")
        for name, condition in _CONDITIONS.items():
            if getattr(selection, name):
                self._where = self._after_filter[name] = f"{self._where} AND {condition.format_map(ours)}"
        if selection.one_per_outlet:
            self._where = self._after_filter["one_per_outlet"] = _CLEANEST_COPIES.format(where=self._where, **ours)
        if selection.one_per_story:
            self._where = self._after_filter["one_per_story"] = _EARLIEST_COPIES.format(self._where)

    def rows(self, columns: Sequence[str]) -> Iterator[sqlite3.Row]:
        query = (
            f"SELECT {own_columns.selecting(self._db, columns)} FROM articles WHERE {self._where} ORDER BY article_id"
        )
        return self._db.execute(query, self._values)

    def lost(self, url: str | None = None) -> Iterator[sqlite3.Row]:
        """The URLs with no article, or just this one, under the names that an article gives the same facts."""
        return self.urls(self._lost, f"AND NOT {HAS_ARTICLE}" + " AND url = :url" * bool(url), url=url)

    def urls(self, columns: str, rest: str = "", **values: object) -> Iterator[sqlite3.Row]:
        """Of the URLs that pass the filters which need no text, with or without an article. Both texts are SQL."""
        values |= {name: self._values[name] for name in (*FILTERS_OF_SEEDS, "holding")}
        return self._db.execute(f"SELECT {columns} FROM urls WHERE {self._where_urls} {rest}", values)

    def counts(self) -> dict[str, int]:
        """How many articles remain after each filter, by its field in `Selection`."""
        return {
            name: self._db.execute(f"SELECT count(*) FROM articles WHERE {where}", self._values).fetchone()[0]
            for name, where in self._after_filter.items()
        }


def _check_sample(db: sqlite3.Connection) -> None:
    if not samples.exists(db):
        raise UserError(f"The database has no sample. Draw one with `{program()} sample`, or leave the filter out.")
    if later := samples.count_loaded_later(db):
        advice = f"Run `{program()} sample` again to draw from them"
        logger.warning("Left out, since they were loaded after the sample: %s. %s.", count_of(later, "URL"), advice)


def _check_stories(db: sqlite3.Connection) -> None:
    unknown = db.execute("SELECT count(*) FROM articles WHERE story_id IS NULL").fetchone()[0]
    if unknown and unknown == count_articles(db):
        raise UserError(f"No article has a story_id yet. Run `{program()} stories` first.")
    if unknown:
        logger.warning("%d articles have no story_id, and are all kept. Run `%s stories` again.", unknown, program())


def _check_countries(db: sqlite3.Connection) -> None:
    query = f"SELECT count(*) FROM articles WHERE {own_columns.name_in(db, 'articles', 'outlet_country')} IS NULL"
    if unknown := db.execute(query).fetchone()[0]:
        share = f"{unknown:,} of {count_of(count_articles(db), 'article')}"
        advice = f"`{program()} outlets` finds more countries"
        logger.warning("The outlet's country is not known for %s, and the filter leaves those out. %s.", share, advice)


def select_articles(db: sqlite3.Connection, columns: Sequence[str], selection: Selection) -> Iterator[sqlite3.Row]:
    return Selected(db, selection).rows(columns)


def count_articles(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM articles").fetchone()[0])


def commonest_languages(db: sqlite3.Connection, limit: int) -> list[str]:
    counts = Counter(language for (language,) in db.execute("SELECT language FROM articles WHERE language NOT NULL"))
    return [language for language, _ in counts.most_common(limit)]


def is_loaded(db: sqlite3.Connection, url: str) -> bool:
    return db.execute("SELECT 1 FROM urls WHERE url = ?", (url,)).fetchone() is not None


def last_article_id(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(article_id), 0) FROM articles").fetchone()[0])


def article_at(db: sqlite3.Connection, url: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute("SELECT * FROM articles WHERE url = ?", (url,)).fetchone()
    return row


def text_of(db: sqlite3.Connection, article_id: int) -> str:
    """Empty if a running crawl has removed the article."""
    row = db.execute("SELECT full_text FROM articles WHERE article_id = ?", (article_id,)).fetchone()
    return row[0] if row else ""


def set_story_ids(db: sqlite3.Connection, rows: Iterable[tuple[int, int, int | None, str | None]]) -> None:
    """Each row has the new story id, then the article's id, old story id and text hash as they were read.

    It writes in short transactions, so that a running crawl can write between them. A text that changed is left out.
    """
    changes = ((new, article_id, text_hash) for new, article_id, old, text_hash in rows if new != old)
    while batch := list(islice(changes, _BATCH_SIZE)):
        with transaction(db):
            db.executemany("UPDATE articles SET story_id = ? WHERE article_id = ? AND text_hash IS ?", batch)


def most_copied(db: sqlite3.Connection, limit: int) -> list[sqlite3.Row]:
    query = """SELECT story_id, count(*) AS copies, count(DISTINCT site) AS sites, min(article_id), headline, url
        FROM articles WHERE story_id NOT NULL GROUP BY story_id HAVING copies > 1 ORDER BY copies DESC, 1 LIMIT ?"""
    return db.execute(query, (limit,)).fetchall()
