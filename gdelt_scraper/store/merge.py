"""Joins databases, such as a crawl's shards. Ids in the target never change."""

import logging
import shutil
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database, pages
from gdelt_scraper.store.job import mend_killed_runs
from gdelt_scraper.store.schema import columns_of

logger = logging.getLogger(__name__)

_OUTCOME = "status extractor attempt_count last_attempt error_msg reason http_status final_url archive_checked".split()
_RANK = "CASE {0}.status WHEN 'success' THEN 2 WHEN 'failed' THEN 1 WHEN 'skipped' THEN 1 ELSE 0 END"
_IS_BETTER = f"""{_RANK.format("excluded")} > {_RANK.format("urls")}
    OR {_RANK.format("excluded")} = 1 AND {_RANK.format("urls")} = 1 AND excluded.last_attempt > urls.last_attempt"""


@dataclass
class Merged:
    urls: int = 0
    articles: int = 0
    files: int = 0


def merge(target: Path, sources: list[Path], warc_dir: str | None = None) -> Merged:
    for source in sources:
        if source.resolve() == target.resolve():
            raise UserError(f"{source} is the database to merge into. Name only the others, or another with --db.")
        database.connect(source).close()
    merged = Merged()
    with database.exclusive(target), database.opened(target, create=True) as db:
        for source in sources:
            with database.exclusive(source):
                files = _copy_pages(source, pages.folder_for(target, warc_dir), merged)
                db.execute("ATTACH ? AS other", (str(source),))
                with database.transaction(db):
                    _merge_rows(db, files, merged)
                db.execute("DETACH other")
    return merged


def _copy_pages(source: Path, folder: Path, merged: Merged) -> list[str]:
    """Files go first, so that no row points to one that is not there. Returns those that the target now has."""
    with database.opened(source) as db:
        folders = pages.folders_of(db, source, None)
        with database.transaction(db):
            mend_killed_runs(db, folders)
        names = [name for (name,) in db.execute("SELECT DISTINCT file FROM pages")]
    for name in names:
        found, copy = pages.folder_with(name, folders) / name, folder / name
        if found.exists() and not (copy.exists() and copy.stat().st_size >= found.stat().st_size):
            try:
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(found, partial := copy.with_suffix(".part"))
                partial.replace(copy)
            except OSError as error:
                raise UserError(f"Cannot copy {found}: {error}. Free some space, then merge again.") from error
            merged.files += 1
        elif not copy.exists():
            logger.warning("%s is missing, so its pages are left out. Put it there, then merge again.", found)
    return [name for name in names if (folder / name).exists()]


def _shared_columns(db: sqlite3.Connection, table: str, *left_out: str) -> str:
    names = (name for name in columns_of(db, table) if name in columns_of(db, table, "other") and name not in left_out)
    return ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)


def _merge_rows(db: sqlite3.Connection, files: list[str], merged: Merged) -> None:
    columns = _shared_columns(db, "runs", "run_id")
    db.execute(f"INSERT INTO runs ({columns}) SELECT {columns} FROM other.runs WHERE uid NOT IN (SELECT uid FROM runs)")

    columns = _shared_columns(db, "urls", "status")
    merged.urls += db.execute(f"""
        INSERT INTO urls ({columns}, status)
        SELECT {columns}, replace(status, 'processing', 'pending') FROM other.urls WHERE true
        ON CONFLICT (url) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _OUTCOME)}
        WHERE {_IS_BETTER}""").rowcount

    # A story's id means something only in the database that gave it.
    columns = _shared_columns(db, "articles", "article_id", "run_id", "story_id")
    merged.articles += db.execute(f"""
        INSERT INTO articles ({columns}, run_id)
        SELECT {columns}, (
            SELECT ours.run_id FROM main.runs AS ours JOIN other.runs AS theirs USING (uid)
            WHERE theirs.run_id = incoming.run_id)
        FROM other.articles AS incoming WHERE url NOT IN (SELECT url FROM main.articles)
        ORDER BY article_id""").rowcount

    for table in ("repeated_texts", "slots"):
        db.execute(f"INSERT OR IGNORE INTO {table} SELECT * FROM other.{table}")
    db.executemany("INSERT OR IGNORE INTO pages SELECT * FROM other.pages WHERE file = ?", ((f,) for f in files))
