"""The `urls` table as the crawl's only queue."""

import json
import sqlite3
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from itertools import islice

from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.store import ngrams, outlets, samples
from gdelt_scraper.store.lost import LostUrls

_NO_CEILING = 2**63 - 1
_PENDING = "urls INDEXED BY idx_urls_queue WHERE status = 'pending'"
_BACK_TO_PENDING = "status = 'pending', reason = NULL, error_msg = NULL, http_status = NULL, final_url = NULL"
_LEFT_FOR_ITS_NAME = "left for a later run, since the name server gave no answer"


class Queue:
    """Reads the URLs that this run may fetch. In WAL mode no writer can make these reads wait."""

    def __init__(
        self, db: sqlite3.Connection, in_shard: Callable[[str], bool] | None, lost: LostUrls | None = None
    ) -> None:
        self.db = db
        self._lost = []
        if lost and lost.reasons:  # a capture is better than a rebuilt text too
            rebuilt = f"{ngrams.as_lost(db)} WHERE archive_checked IS NULL AND {lost.as_sql(db)}"
            self._lost = [unasked_of_archive(db, lost), rebuilt]
        self.ceiling = _NO_CEILING
        self.in_shard = in_shard or (lambda site: True)
        self.scope = "shuffle <= :ceiling" + (" AND in_shard(site)" if in_shard else "")
        db.create_function("in_shard", 1, self.in_shard)

    def draw(self, limit: int) -> None:
        """Narrows the run to the URLs with the lowest hashes, which are a fair and repeatable sample."""
        tables = [_PENDING, *self._lost]
        candidates = " UNION ALL ".join(f"SELECT shuffle FROM {table} AND {self.scope}" for table in tables)
        query = f"SELECT max(shuffle) FROM ({candidates} ORDER BY 1 LIMIT :limit)"
        highest = self.db.execute(query, {"ceiling": _NO_CEILING, "limit": limit}).fetchone()[0]
        self.ceiling = -1 if highest is None else highest

    def pending_by_site(self) -> dict[str, int]:
        query = f"SELECT site, count(*) FROM {_PENDING} AND shuffle <= ? GROUP BY site"
        return {site: count for site, count in self.db.execute(query, (self.ceiling,)) if self.in_shard(site)}

    def next_pending(self, site: str, taken: Container[str]) -> Seed | None:
        query = f"SELECT url FROM {_PENDING} AND site = ? AND shuffle <= ? ORDER BY shuffle"
        urls = (url for (url,) in self.db.execute(query, (site, self.ceiling)))
        return next((Seed(url) for url in urls if url not in taken), None)

    def count_lost(self) -> int:
        return sum(count for (count,) in self._of_lost("count(*)"))

    def next_lost(self, taken: Container[str]) -> tuple[Seed, Failure] | None:
        """A lost URL that the archive has not been asked for."""
        for url, date, reason, evidence in self._of_lost("url, publish_date, reason, error_msg"):
            if url not in taken:
                return Seed(url, publish_date=date), Failure(Reason(reason), evidence or "")
        return None

    def _of_lost(self, columns: str) -> Iterator[sqlite3.Row]:
        for table in self._lost:
            yield from self.db.execute(f"SELECT {columns} FROM {table} AND {self.scope}", {"ceiling": self.ceiling})

    def answered_sites(self, most: int) -> dict[str, str]:
        """Some sites that answered in earlier runs, with a URL of each. It reads few rows, so starts stay quick."""
        live = """SELECT site, url FROM articles
            WHERE coalesce(fetched_via, '') NOT IN ('archive', 'import', 'ngrams') AND site != '' ORDER BY article_id"""
        refused = "SELECT site, url FROM urls WHERE status IN ('failed', 'skipped') AND http_status < 500"
        rows = (row for query in (f"{live} DESC", live, refused) for row in self.db.execute(f"{query} LIMIT 500"))
        return dict(islice(dict(map(tuple, rows)).items(), most))

    def was_left_for_its_name(self, url: str) -> bool:
        query = "SELECT 1 FROM urls WHERE url = ? AND error_msg = ?"
        return self.db.execute(query, (url, _LEFT_FOR_ITS_NAME)).fetchone() is not None

    def untried_urls(self, most: int) -> list[str]:
        query = f"SELECT url, min(shuffle) FROM {_PENDING} GROUP BY site ORDER BY stable_hash(site) LIMIT ?"
        return [row[0] for row in self.db.execute(query, (most,))]


def unasked_of_archive(db: sqlite3.Connection, lost: LostUrls) -> str:
    """What follows FROM in a query for those rows."""
    return f"urls INDEXED BY idx_urls_lost WHERE archive_checked IS NULL AND {lost.as_sql(db)}"


def reset(db: sqlite3.Connection) -> None:
    """Takes back URLs that a run had in hand, and readies rows that other programs inserted."""
    db.execute("UPDATE urls SET status = 'pending' WHERE status = 'processing'")
    inserted = db.execute(f"""UPDATE urls SET site = site_of(url), shuffle = stable_hash(url)
        WHERE rowid IN (SELECT rowid FROM {_PENDING} AND (site IS NULL OR shuffle IS NULL))""")
    if inserted.rowcount:
        outlets.fill_in(db)
    samples.hold_back(db)


def mark_pending(db: sqlite3.Connection, url: str) -> None:
    db.execute(f"UPDATE urls SET {_BACK_TO_PENDING} WHERE url = ?", (url,))


def mark_processing(db: sqlite3.Connection, url: str) -> None:
    db.execute("UPDATE urls SET status = 'processing' WHERE url = ? AND status = 'pending'", (url,))


def take(db: sqlite3.Connection, site: str, count: int) -> list[sqlite3.Row]:
    """A site's next pending rows, which are marked as in hand."""
    rows = db.execute(f"SELECT * FROM {_PENDING} AND site = ? ORDER BY shuffle LIMIT ?", (site, count)).fetchall()
    for row in rows:
        mark_processing(db, row["url"])
    return rows


def put_back(db: sqlite3.Connection, urls: Iterable[str]) -> None:
    update = "UPDATE urls SET status = 'pending' WHERE url = ? AND status = 'processing'"
    db.executemany(update, ((url,) for url in urls))


def requeue(db: sqlite3.Connection, names: Collection[str], is_wanted: Callable[[str], bool]) -> int:
    """Queues again the wanted URLs with these statuses or reasons, and returns how many. They still count as lost."""
    db.create_function("is_wanted", 1, is_wanted)
    wanted = f"{samples.may_be_fetched(db)} AND is_wanted(url)"
    rebuilt = f"UPDATE urls SET {_BACK_TO_PENDING} WHERE url IN ({ngrams.REBUILT_URLS}) AND {wanted}"
    count = db.execute(rebuilt).rowcount if Via.NGRAMS in names else 0
    return (
        count
        + db.execute(
            f"""UPDATE urls SET {_BACK_TO_PENDING}, former_reason = coalesce(reason, 'unknown'),
            site = site_of(url), shuffle = stable_hash(url)
        WHERE status IN ('failed', 'skipped') AND reason IS NOT 'excluded' AND {wanted} AND site_of(url) != ''
            AND EXISTS (SELECT 1 FROM json_each(?) WHERE value IN (status, reason))""",
            (json.dumps(list(names)),),
        ).rowcount
    )


def note_left_for_their_names(db: sqlite3.Connection, urls: Iterable[str]) -> None:
    update = "UPDATE urls SET error_msg = ? WHERE url = ? AND status = 'pending'"
    db.executemany(update, ((_LEFT_FOR_ITS_NAME, url) for url in urls))


def take_back_failures(db: sqlite3.Connection, urls: Iterable[str]) -> None:
    """Takes back failures that were the fault of our own network, also where the URL kept its earlier article."""
    query = f"""UPDATE urls SET {_BACK_TO_PENDING}
        WHERE url = ? AND (status = 'failed' OR status = 'success' AND error_msg IS NOT NULL)"""
    db.executemany(query, ((url,) for url in urls))
