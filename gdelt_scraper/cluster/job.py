"""The user's database during a run over a cluster: it gives out each batch's URLs, and stores its result."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gdelt_scraper.advice import count_of
from gdelt_scraper.cluster.messages import BatchResult
from gdelt_scraper.ingest import batches
from gdelt_scraper.ingest.batches import Rows
from gdelt_scraper.run.job import put_in_order
from gdelt_scraper.run.ledger import RunCounts
from gdelt_scraper.run.outage import MOST_WITNESSES
from gdelt_scraper.store import coverage, database, presence, queue, reading, runs
from gdelt_scraper.store.kept import pages

# A URL that so many batches began and could not finish is left for a later run, or this one would never end.
MOST_BATCHES_PER_URL = 3


class ClusterJob:
    def __init__(self, db: sqlite3.Connection, path: Path, pages_folder: Path) -> None:
        self.db, self.path, self._pages_folder = db, path, pages_folder
        with database.transaction(db):
            put_in_order(db, path, pages_folder)
        waiting = queue.Queue(db, None)
        self.pending = waiting.pending_by_site()
        self.witnesses = waiting.answered_sites(MOST_WITNESSES)
        self.tally = RunCounts(planned=sum(self.pending.values()))
        self.seconds_to_wait = max(0.0, -runs.seconds_since_last_visit(db))
        self._last_older_id = reading.last_article_id(db)
        self._unfinished_batches: Counter[str] = Counter()
        # How many URLs no further batch will take, by what became of their last.
        self._given_up: Counter[str] = Counter()
        self._run = runs.RunIds(0, "")

    def begin(self, settings: Mapping[str, object]) -> None:
        with database.transaction(self.db):
            self._run = runs.begin_run(self.db, {"cluster": "yes"}, settings)

    def take_urls(self, counts: Mapping[str, int]) -> Rows:
        with database.transaction(self.db):
            runs.note_visit(self.db, self._run)
            return [dict(row) for site, count in counts.items() for row in queue.take(self.db, site, count)]

    def store_result(self, sent: Mapping[str, str], result: BatchResult) -> Counter[str]:
        """`sent` has each URL's site. Returns how many of each site's URLs are pending again."""
        ended = result.ended_urls
        if not result.was_paused and not result.report.error:
            self._unfinished_batches.update(result.report.unfinished - ended)
        # A URL that is past the limit stays `processing` until the run ends, so that no batch takes it.
        again = [url for url in sent if url not in ended and self._unfinished_batches[url] < MOST_BATCHES_PER_URL]
        if given_up := len(sent.keys() - ended) - len(again):
            self._given_up[result.report.why_unfinished] += given_up
        try:
            for name, content in result.warc_files.items():
                pages.put_file(self._pages_folder, name, content)
        except OSError as error:
            raise database.explain(self.path, error) from error
        with database.transaction(self.db):
            if result.tables:
                batches.take_in(self.db, result.tables, self._run.run_id)
            queue.put_back(self.db, again)
            runs.note_visit(self.db, self._run)
        self.tally.done += len(ended)
        self.tally.articles += len(result.tables.get("articles", ()))
        self.witnesses = dict([*(self.witnesses | result.report.witnesses).items()][-MOST_WITNESSES:])
        return Counter(sent[url] for url in again)

    def why_urls_are_undone(self) -> str:
        return " ".join(
            f"This run left {count_of(count, 'URL')} pending after {MOST_BATCHES_PER_URL} batches. The last batch {why}"
            for why, count in self._given_up.most_common()
        )

    def end(self, ending: runs.Ending, *, has_running_tasks: bool) -> None:
        with database.transaction(self.db):
            queue.reset(self.db)
            if has_running_tasks:
                runs.note_orphans(self.db, self._run)
            runs.end_run(self.db, self._run, ending)

    def added_by_via(self) -> Counter[str]:
        return coverage.count_added_by_via(self.db, self._run.run_id, self._last_older_id)


@contextmanager
def opened_job(path: Path, pages_folder: Path) -> Iterator[ClusterJob]:
    with database.read_only(path):  # so that a wrong name leaves no lock file behind
        pass
    with database.exclusive(path), presence.crawling(path), database.opened(path) as db:
        yield ClusterJob(db, path, pages_folder)
