"""The database as a crawl's job: taken at the start of a run, and put in order at its end."""

import asyncio
import sqlite3
from collections.abc import Collection, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database, endings, presence, queue, runs, seeds
from gdelt_scraper.store.kept import pages, repair
from gdelt_scraper.store.writer import Writer


def put_in_order(db: sqlite3.Connection, path: Path, pages_folder: Path) -> None:
    """Repairs what a killed run or a user's edits left behind."""
    repair.repair_killed_runs(db, pages.folders_of(db, path, str(pages_folder)))
    endings.reconcile(db)
    queue.reset(db)


class Job:
    def __init__(self, path: Path, pages_folder: Path, *, may_create: bool) -> None:
        self.path, self.pages_folder = path, pages_folder
        self.is_new = not path.exists()
        if self.is_new and not may_create:
            raise UserError(f"There is no database at {path}. Give seeds with csv= or gkg=, or name one with db=.")
        with ExitStack() as stack:
            stack.enter_context(database.exclusive(path))
            stack.enter_context(presence.crawling(path))
            self.writer = stack.enter_context(closing(Writer(database.connect(path, create=True), path)))
            self.reader = stack.enter_context(closing(database.connect(path)))
            self._resources = stack.pop_all()
        self.run = runs.RunIds(0, "")
        self.keeper: pages.PageKeeper | None = None

    async def begin(self, arguments: Mapping[str, object], settings: Mapping[str, object], keep_pages: bool) -> None:
        def begin(db: sqlite3.Connection) -> runs.RunIds:
            put_in_order(db, self.path, self.pages_folder)
            return runs.begin_run(db, arguments, settings)

        self.run = await self.writer.write_alone(begin)
        if keep_pages:
            self.keeper = self._resources.enter_context(closing(pages.PageKeeper(self.pages_folder, self.run.uid)))
            self.writer.before_commit = self.keeper.sync

    def note_turn(self, url: str) -> "asyncio.Future[None]":
        def note(db: sqlite3.Connection) -> None:
            queue.mark_processing(db, url)
            runs.note_visit(db, self.run)

        return self.writer.write(note)

    async def end(self, ending: runs.Ending, wrongly_failed: Collection[str], left_for_names: Collection[str]) -> None:
        def end(db: sqlite3.Connection) -> None:
            queue.reset(db)
            queue.take_back_failures(db, wrongly_failed)
            queue.note_left_for_their_names(db, left_for_names)
            runs.end_run(db, self.run, ending)

        await self.writer.drain()
        await self.writer.write_alone(end)

    def close(self, *, failed: bool) -> None:
        is_half_made = failed and self.is_new and not seeds.count_urls(self.reader)
        self._resources.close()
        if is_half_made:
            database.remove(self.path)
