"""All that the report, its JSON and the methods say of a corpus, as it stands."""

import shlex
import sqlite3
from collections.abc import Container
from functools import partial

from gdelt_scraper.config.selection import options_of
from gdelt_scraper.corpus.audit.error_rate import audits_of
from gdelt_scraper.corpus.report.findings import compare
from gdelt_scraper.corpus.report.history import History
from gdelt_scraper.corpus.report.losses import Losses
from gdelt_scraper.corpus.report.sites_behind import findings_of
from gdelt_scraper.corpus.report.texts import Texts
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import coverage, reading, samples, seeds
from gdelt_scraper.store.coverage import Standing
from gdelt_scraper.store.outlets import Origin


class Account:
    """`losses` is of the URLs that pass the filters which need no text. `texts` is of the articles that pass all."""

    def __init__(self, db: sqlite3.Connection, selection: reading.Selection) -> None:
        self.selected = reading.Selected(db, selection)
        self.options = options_of(selection)
        self.all_urls, self.all_articles = seeds.count_urls(db), reading.count_articles(db)
        self.undated_urls = coverage.count_undated(db) if selection.since or selection.until else 0
        self.after_filter = self.selected.counts()
        self.history = History(db)
        self.designs, self.loaded_after_sample = samples.designs(db), samples.count_loaded_later(db)
        read_urls = partial(coverage.standings, db, self.selected)
        self.losses = Losses(read_urls())
        self.comparisons = compare(self.losses)
        self.findings = findings_of(self.comparisons, self.losses, read_urls)
        self.texts = Texts(db, self.selected)
        self.exclusions = coverage.count_exclusions(self.selected)
        self.audits = audits_of(db)

    def filters_as_typed(self, fields: Container[str] | None = None) -> str:
        """These filters, or all, in the order in which they apply."""
        chosen = self.after_filter if fields is None else [field for field in self.after_filter if field in fields]
        return shlex.join(word for field in chosen for word in self.options[field])

    @property
    def has_gdelt_seeds(self) -> bool:
        return self.history.has_gdelt_seeds or self.losses.has_gkg_tone

    @property
    def has_gdelt_data(self) -> bool:
        has_list = any(step["origin"] == Origin.GDELT for step in self.history.details_of("outlets"))
        return self.has_gdelt_seeds or has_list or bool(self.texts.vias[Via.NGRAMS])

    @property
    def is_pilot(self) -> bool:
        """Whether the URLs that were tried are a random sample of those that were to be."""
        was_limited = any("limit" in run["arguments"] for run in self.history.visiting_runs)
        return was_limited and self.losses.tried_in_order_of_draw and bool(self.losses.standings[Standing.PENDING])
