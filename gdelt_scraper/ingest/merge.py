"""Joins databases, such as a crawl's shards. Ids in the target never change, and the sources are only read."""

import json
import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest import door, last_reading
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import (
    articles,
    database,
    endings,
    exclusions,
    former_texts,
    ngrams,
    outlets,
    own_columns,
    queue,
    reading,
    samples,
    seeds,
    steps,
    walls,
)
from gdelt_scraper.store.kept import pages
from gdelt_scraper.store.marks import repeat_removals
from gdelt_scraper.store.runs import Ending
from gdelt_scraper.store.schema import columns_of, quoted
from gdelt_scraper.whole_files import written_whole

logger = logging.getLogger(__name__)

_OUTCOME = (
    *("status", "extractor", "attempt_count", "last_attempt", "error_msg", "reason"),
    *("http_status", "final_url", "archive_checked", "visits", "former_reason"),
)
_RANK = """CASE WHEN {0}.status = 'success' THEN 2
    WHEN {0}.status IN ('failed', 'skipped') AND {0}.reason IS NOT 'not_sampled' THEN 1
    WHEN {0}.former_reason NOT NULL THEN 0 ELSE -1 END"""
_IS_BETTER = f"""{_RANK.format("excluded")} > {_RANK.format("urls")}
    OR {_RANK.format("excluded")} = 1 AND {_RANK.format("urls")} = 1 AND excluded.last_attempt > urls.last_attempt"""
# A success that lacks its article must not beat the target's reason.
_INCOMING_STATUS = """CASE
    WHEN status = 'processing' THEN 'pending'
    WHEN status = 'success' AND NOT EXISTS (SELECT 1 FROM articles WHERE articles.url = urls.url) THEN 'pending'
    ELSE status END"""
_NOT_AMONG = "url NOT IN (SELECT value FROM json_each(?))"


@dataclass
class Merged:
    urls: int = 0
    articles: int = 0
    files: int = 0
    exclusions: int = 0
    audit_marks: int = 0


@dataclass(frozen=True)
class _Source:
    path: Path
    db: sqlite3.Connection

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with database.explaining(self.path):
            yield from self.db.execute(query, values)

    def shared_columns(self, target: sqlite3.Connection, table: str, *left_out: str) -> tuple[str, str]:
        """The columns that both sides have, and a placeholder for each."""
        theirs = columns_of(self.db, table)
        names = [quoted(name) for name in columns_of(target, table) if name in theirs and name not in left_out]
        return ", ".join(names), ", ".join("?" * len(names))

    def paired_columns(self, target: sqlite3.Connection, table: str) -> Mapping[str, str]:
        """Those that both sides have, each with its name in the target."""
        return own_columns.counterparts(table, columns_of(self.db, table), columns_of(target, table))


def merge(target: Path, sources: list[Path], warc_dir: str | None = None) -> Merged:
    for path in sources:
        with database.read_only(path, leave_no_trace=True):
            if target.exists() and path.samefile(target):
                raise UserError(f"{path} is the database to merge into. Name only the others, or another with --db.")
    merged = Merged()
    with database.exclusive(target), database.opened(target, create=True) as db:
        for path in sources:
            # The commit comes last, once the source is known not to have changed under us.
            with (
                database.transaction(db),
                database.read_only(path, leave_no_trace=True) as other,
                database.explaining(target),
            ):
                counts = _merge_source(db, _Source(path, other), pages.folder_for(target, warc_dir))
                if counts != Merged():
                    steps.record_step(db, "merge", {"source": path.name, **asdict(counts)})
            merged = Merged(*map(sum, zip(astuple(merged), astuple(counts), strict=True)))
    return merged


def _merge_source(db: sqlite3.Connection, source: _Source, folder: Path) -> Merged:
    merged, was_unsampled = Merged(), seeds.count_urls(db) > 0 and not samples.exists(db)
    _check_samples(db, source)
    _compare_readings(db, source)
    _merge_pages(db, source, folder, merged)
    _merge_runs(db, source)
    merged.exclusions = _merge_exclusions(db, source)
    outlets.add_listed(db, source.rows("SELECT domain, origin, country, listed_at FROM outlet_countries"))
    _merge_seeds(db, source)
    for wall in source.rows("SELECT site, text_hash FROM repeated_texts"):
        door.learn_wall(db, walls.Wall(*wall))
    _merge_ngram_answers(db, source)
    known_walls = None
    # A wall that only both sides together reveal frees its URLs here for the source's real articles.
    while known_walls != (known_walls := walls.count(db)):
        refused = _refused_before(db, source)
        _make_way_for_pages(db, source)
        merged.urls += _merge_urls(db, source, refused)
        merged.articles += _merge_articles(db, source, refused)
    outlets.refresh(db)
    _merge_samples(db, source, was_unsampled)
    _merge_steps(db, source)
    merged.audit_marks = _merge_marks(db, source)
    _add_rows(db, source, "slots")
    return merged


def _check_samples(db: sqlite3.Connection, source: _Source) -> None:
    if url := samples.first_clash(db, source.db):
        raise UserError(
            f"{source.path} and the database that it is merged into have different samples of some of the same URLs, "
            f"such as {url}, so no weights would be right. Run `{program()} sample --undo` on the one whose sample "
            "should go, and merge again. Its articles stay."
        )


def _merge_samples(db: sqlite3.Connection, source: _Source, was_unsampled: bool) -> None:
    samples.take_over(db, source.db)
    if was_unsampled and samples.exists(db):
        logger.warning(
            "%s brings its sample with it, so crawls will leave out the URLs that were not drawn.", source.path
        )
    if later := samples.count_loaded_later(db):
        logger.warning(
            "After merging %s, the sample was not drawn from %s. They have no weight until you run `%s sample`.",
            source.path,
            count_of(later, "URL"),
            program(),
        )


def _compare_readings(db: sqlite3.Connection, source: _Source) -> None:
    if not last_reading.are_alike(last_reading.last_readings(db), last_reading.last_readings(source.db)):
        logger.warning(
            "%s was read with other site rules, settings or extractors than the database that it is merged into. "
            "Run `%s reextract` afterwards, so that all pages are read alike.",
            source.path,
            program(),
        )


def _add_rows(db: sqlite3.Connection, source: _Source, table: str, where: str = "true", *values: object) -> None:
    columns, marks = source.shared_columns(db, table)
    rows = source.rows(f"SELECT {columns} FROM {table} WHERE {where}", *values)
    db.executemany(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})", rows)


def _merge_pages(db: sqlite3.Connection, source: _Source, folder: Path, merged: Merged) -> None:
    folders = pages.folders_of(source.db, source.path, None)
    for name, known_length in source.rows("SELECT file, max(offset + length) FROM pages GROUP BY file"):
        # A snapshot's file and its original may both be there.
        found, copy = max((place / name for place in folders), key=_size_of), folder / name
        if _size_of(copy) < (length := min(known_length, _size_of(found))):
            _copy_start(found, copy, length)
            merged.files += 1
        if copy.exists():
            _add_rows(db, source, "pages", "file = ?", name)
        else:
            logger.warning("%s is missing, so its pages are left out. Put it there, then merge again.", found)


def _size_of(path: Path) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0


def _copy_start(found: Path, copy: Path, length: int) -> None:
    """What lies past `length` may be a record that is half written."""
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(copy) as partial:
            shutil.copyfile(found, partial)
            os.truncate(partial, length)
    except OSError as error:
        raise UserError(f"Cannot copy {found}: {error}. Free some space, then merge again.") from error


def _merge_runs(db: sqlite3.Connection, source: _Source) -> None:
    """A run that has not ended arrives as killed, so that no crawl of the target repairs its files."""
    columns, marks = source.shared_columns(db, "runs", "run_id", "ending")
    for row in source.rows(f"SELECT {columns}, coalesce(ending, ?) AS ending FROM runs ORDER BY run_id", Ending.KILLED):
        if not db.execute("SELECT 1 FROM runs WHERE uid = ?", (row["uid"],)).fetchone():
            db.execute(f"INSERT INTO runs ({columns}, ending) VALUES ({marks}, ?)", row)
        elif row["ended_at"]:
            update = "UPDATE runs SET ended_at = :ended_at, ending = :ending, last_visit = :last_visit WHERE uid = :uid"
            db.execute(update, dict(row))


def _merge_seeds(db: sqlite3.Connection, source: _Source) -> None:
    """What both sides know of one URL is joined as when seeds are loaded again."""
    if seeds.count_urls(db):
        columns = own_columns.selecting(source.db, Seed._fields, "urls")
        theirs = map(Seed._make, source.rows(f"SELECT {columns} FROM urls"))
        seeds.add_seeds(db, (seed for seed in theirs if reading.is_loaded(db, seed.url)), lambda: None)


def _refused_before(db: sqlite3.Connection, source: _Source) -> str:
    """As JSON, the source's articles that have already ended here as walls. So a second merge changes nothing."""
    refused = []
    for (url,) in db.execute("SELECT url FROM urls WHERE status = 'failed' AND reason = 'repeated_text'"):
        query = "SELECT site_of(final_url), text_hash FROM articles WHERE url = ? AND NOT has_markup"
        refused += [url for wall in source.rows(query, url) if walls.is_known(db, walls.Wall(*wall))]
    return json.dumps(refused)


def _merge_ngram_answers(db: sqlite3.Connection, source: _Source) -> None:
    """Of two answers, the one that gave a text counts."""
    rebuilt = source.rows("SELECT url, quarter FROM ngram_answers WHERE answer = ?", ngrams.REBUILT)
    db.executemany(f"DELETE FROM ngram_answers WHERE url = ? AND quarter = ? AND answer != '{ngrams.REBUILT}'", rebuilt)
    _add_rows(db, source, "ngram_answers")


def _make_way_for_pages(db: sqlite3.Connection, source: _Source) -> None:
    """A rebuilt text gives way, with its id, to one that the source read from a page. It returns if that is a wall."""
    query = "SELECT site_of(final_url), text_hash, has_markup FROM articles WHERE url = ? AND fetched_via IS NOT ?"
    for (url,) in db.execute(ngrams.REBUILT_URLS).fetchall():
        for site, text_hash, has_markup in source.rows(query, url, Via.NGRAMS):
            if has_markup:
                articles.remove(db, url)
            elif walls.is_known(db, walls.Wall(site, text_hash)):
                continue
            else:
                former_texts.keep(db, url, text_hash, remove=True)
            queue.mark_pending(db, url)


def _merge_urls(db: sqlite3.Connection, source: _Source, refused: str) -> int:
    names = {a: b for a, b in source.paired_columns(db, "urls").items() if a != "status"}
    theirs, columns = (", ".join(map(quoted, side)) for side in (names, names.values()))
    marks = ", ".join("?" * len(names))
    upsert = f"""INSERT INTO urls ({columns}, status) VALUES ({marks}, ?)
        ON CONFLICT (url) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _OUTCOME)}
        WHERE ({_IS_BETTER}) AND urls.url NOT IN (SELECT url FROM exclusions)"""
    rows = source.rows(f"SELECT {theirs}, {_INCOMING_STATUS} FROM urls WHERE {_NOT_AMONG}", refused)
    return db.executemany(upsert, rows).rowcount


def _merge_articles(db: sqlite3.Connection, source: _Source, refused: str) -> int:
    """Their rows are copied whole, with their times and their user's own columns, and then pass the door."""
    urls = source.rows(f"SELECT url FROM articles WHERE {_NOT_AMONG} ORDER BY article_id", refused)
    absent = """SELECT value FROM json_each(?)
        WHERE value NOT IN (SELECT url FROM articles) AND value NOT IN (SELECT url FROM exclusions)"""
    new = [url for (url,) in db.execute(absent, (json.dumps([url for (url,) in urls]),))]
    is_new, listed = "url IN (SELECT value FROM json_each(?))", json.dumps(new)
    # A story's id means something only in the database that gave it.
    names = {
        a: b for a, b in source.paired_columns(db, "articles").items() if a not in ("article_id", "run_id", "story_id")
    }
    theirs, columns = (", ".join(map(quoted, side)) for side in (names, names.values()))
    marks = ", ".join("?" * len(names))
    query = f"""SELECT {theirs}, (SELECT uid FROM runs WHERE runs.run_id = articles.run_id), url
        FROM articles WHERE +{is_new} ORDER BY article_id"""
    insert = f"""INSERT INTO articles ({columns}, run_id, article_id)
        VALUES ({marks}, (SELECT run_id FROM runs WHERE uid = ?), ({articles.FORMER_ID}))"""
    db.executemany(insert, source.rows(query, listed))
    _add_rows(db, source, "former_texts", is_new, listed)
    endings.reconcile(db)
    door.admit(db, new)
    return int(db.execute(f"SELECT count(*) FROM articles WHERE {is_new}", (listed,)).fetchone()[0])


def _merge_exclusions(db: sqlite3.Connection, source: _Source) -> int:
    """A URL that either side excluded is excluded."""
    count, names, url_names = 0, source.paired_columns(db, "articles"), source.paired_columns(db, "urls")
    for row in source.rows("SELECT url, why, excluded_at, former FROM exclusions"):
        former = json.loads(row["former"] or "{}")
        if article := former.get("article"):
            (uid,) = next(source.rows("SELECT (SELECT uid FROM runs WHERE run_id = ?)", article.get("run_id")))
            (run_id,) = db.execute("SELECT (SELECT run_id FROM runs WHERE uid = ?)", (uid,)).fetchone()
            article.update(article_id=None, story_id=None, run_id=run_id)
            former["article"] = {names[name]: cell for name, cell in article.items() if name in names}
        if cells := former.get("url"):
            former["url"] = {url_names[name]: cell for name, cell in cells.items() if name in url_names}
        count += exclusions.exclude(db, row["url"], row["why"], row["excluded_at"], former)
    return count


def _merge_marks(db: sqlite3.Connection, source: _Source) -> int:
    """Of two marks for one text on one sheet, the later counts. So does a removal, among either side's steps."""
    repeat_removals(db)
    columns, marks = source.shared_columns(db, "audit_marks")
    upsert = f"""INSERT INTO audit_marks ({columns}) VALUES ({marks}) ON CONFLICT DO UPDATE
        SET text_hash = excluded.text_hash, mark = excluded.mark, marked_at = excluded.marked_at
        WHERE excluded.marked_at > marked_at"""
    taken = db.executemany(upsert, source.rows(f"SELECT {columns} FROM audit_marks")).rowcount
    return taken - repeat_removals(db)


def _merge_steps(db: sqlite3.Connection, source: _Source) -> None:
    """A step that was under way at an earlier merge gets its last counts."""
    columns, marks = source.shared_columns(db, "steps")
    upsert = f"""INSERT INTO steps ({columns}) VALUES ({marks})
        ON CONFLICT (uid) DO UPDATE SET details = excluded.details
        WHERE json_extract(excluded.details, '$.finished') > json_extract(details, '$.finished')"""
    db.executemany(upsert, source.rows(f"SELECT {columns} FROM steps"))
