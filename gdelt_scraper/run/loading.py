"""Loads a crawl's seeds into the database. Each file is one transaction: all of it, or none."""

import asyncio
import logging
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import BaseSettings

from gdelt_scraper.config.arguments import Arguments
from gdelt_scraper.config.options import cache_folder
from gdelt_scraper.errors import OverLimitError, UnusableStoreError, UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.run.background import in_background, started
from gdelt_scraper.run.downloads import RangeProgress, downloads
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.listing import FeedDownError, Listing, MissingSlotError
from gdelt_scraper.sources.feed.slots import Period, Slot, parse_period, size_in_words
from gdelt_scraper.sources.files import SeedFile, find_files
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.gkg.records import read_seeds
from gdelt_scraper.sources.origin import DateSpan, filters_in, sha256_of
from gdelt_scraper.sources.places import ALSO_TAKEN
from gdelt_scraper.sources.tables.seeds import gdelt_table_of, read_gkg, read_table
from gdelt_scraper.store import outlets, seeds
from gdelt_scraper.store.steps import record_step
from gdelt_scraper.store.writer import Writer

if TYPE_CHECKING:
    from gdelt_scraper.sources.feed.client import Feed

logger = logging.getLogger(__name__)
Reader = Callable[[SeedFile, SeedFilter], Iterator[Seed]]

POLL_SECONDS = 15
# A slot's file can appear late, so `follow` asks again for the recent ones that were missing.
_LATE_FILES_WITHIN = timedelta(hours=2)
MISSING, EMPTY, UNREADABLE = "missing", "empty", "unreadable"


class _StoppedError(Exception):
    pass


class Loader:
    """Building one finds the files, so that a wrong path is named before any database is made."""

    def __init__(self, arguments: Arguments, settings: BaseSettings, say: Callable[[list[str]], None]) -> None:
        self._say = say
        self.arguments, self.settings, self.wanted = arguments, settings, arguments.wanted
        gkg = arguments.gkg or ""
        self.period = parse_period(gkg)
        self.follows = gkg == "follow"
        self.uses_feed = bool(self.period) or gkg in ("latest", "follow")
        if arguments.translated and not self.uses_feed:
            raise UserError("translated=yes works on the feed. Give gkg=latest, gkg=follow or a range of slots.")
        if arguments.ngrams and self.follows and arguments.limit is None:
            raise UserError("ngrams= is a crawl's last step, and gkg=follow never ends. Run it later, on its own.")
        self.files: list[tuple[SeedFile, Reader]] = []
        for pattern, reader in ((arguments.csv, read_table), (None if self.uses_feed else gkg, read_gkg)):
            self.files += [(file, reader) for file in find_files(pattern, arguments.encoding)] if pattern else []
        if arguments.encoding and not self.files:
            raise UserError("encoding= says how your own files are read. Name them with csv= or gkg=, or leave it out.")
        self.gaps: dict[Slot, str] = {}
        self.seeds_read = 0
        self._slots_key = self.wanted.key
        self._hashes: dict[Path, Future[str]] = {}
        self._has_good_slot = False
        self._stopped = threading.Event()

    @cached_property
    def feed(self) -> "Feed":
        return self.client_for("GDELT_BASE_URL")

    def client_for(self, setting: str) -> "Feed":
        """For the folder of GDELT's that a setting names. It breaks off when the run stops."""
        from gdelt_scraper.sources.feed.client import Feed  # its libraries would slow every start

        return Feed(str(self.settings[setting]), FileCache(cache_folder(self.settings)), self._pause, setting)

    def stop(self) -> None:
        self._stopped.set()

    def gaps_by_kind(self) -> dict[str, list[Slot]]:
        kinds = defaultdict(list)
        for slot, kind in sorted(self.gaps.items()):
            kinds[kind].append(slot)
        return kinds

    async def load(self, writer: Writer) -> None:
        self._slots_key = await writer.write_alone(self._key_of_slots)
        refused = []
        for file, reader in self.files:
            try:
                self.seeds_read += await writer.write_alone(partial(self._add_file, file, reader))
            except OverLimitError as error:
                refused.append(error)
                if len(refused) == len(self.files):
                    raise
                logger.error("%s", error)
        if self.uses_feed:
            await self._load_feed(writer)
        if UNREADABLE in self.gaps.values() and not self._has_good_slot and not self.follows:
            raise UserError(
                f"The feed's file {min(self.gaps_by_kind()[UNREADABLE]).file_name} cannot be read. Try other slots."
            )

    def _key_of_slots(self, db: sqlite3.Connection) -> str:
        """A slot is loaded again once the same filters would take more of it."""
        versions = sorted(self.wanted.countries & ALSO_TAKEN.keys())
        versions += [outlets.lists_version(db)] if self.wanted.outlet_countries else []
        return seeds.BEFORE_VERSION.join([self.wanted.key, *versions])

    async def poll(self, writer: Writer) -> bool:
        """Waits, then loads the slots that have appeared. Returns whether they held any seeds."""
        await asyncio.sleep(POLL_SECONDS)
        before = self.seeds_read
        try:
            await self._load_feed(writer)
        except FeedDownError as error:
            logger.warning("%s The crawl goes on, and will catch up.", str(error).partition(" Check")[0])
        return self.seeds_read > before

    async def _load_feed(self, writer: Writer) -> None:
        streams = (False, True) if self.arguments.translated else (False,)
        if self.period:
            await self._load_range(writer, [slot for translated in streams for slot in self.period.slots(translated)])
            return
        for translated in streams:
            await self._load_newest(writer, await in_background(partial(self.feed.latest, translated)))

    async def _load_range(self, writer: Writer, slots: list[Slot]) -> None:
        loaded = await writer.write_alone(lambda db: seeds.loaded_slots(db, self._slots_key))
        new = [slot for slot in slots if (slot.translated, slot.stamp) not in loaded]
        earlier = len(slots) - len(new)
        self._has_good_slot = earlier > 0
        to_fetch = size_in_words(len(new)) if new else "nothing"
        self._say([f"To download: {to_fetch}" + (f" ({earlier:,} loaded before)" if earlier else "")])
        progress = RangeProgress(len(new))
        with closing(downloads(self.feed, new)) as in_order:
            for slot, download in in_order:
                await self._load_slot(writer, Listing(slot), download)
                logger.info("%s", progress.advance())

    async def _load_newest(self, writer: Writer, newest: Listing) -> None:
        translated = newest.slot.translated
        span = await writer.write_alone(lambda db: seeds.followed_span(db, self.wanted.key, translated))
        if span and self.follows:
            first, last = (Slot.at(stamp).time for stamp in span)
            for slot in Period(max(first, last - _LATE_FILES_WITHIN), newest.slot.time).slots(translated):
                await self._load_slot(writer, newest if slot == newest.slot else Listing(slot))
            return
        for listing in newest.and_earlier():
            await self._load_slot(writer, listing)
            if self.gaps.get(listing.slot) != MISSING:
                return

    async def _load_slot(self, writer: Writer, listing: Listing, download: Future[None] | None = None) -> None:
        slot = listing.slot
        key = (self._slots_key, slot.translated, slot.stamp)
        if self.gaps.get(slot) == UNREADABLE:
            return

        def add(db: sqlite3.Connection, files: list[SeedFile]) -> int:
            seeds.mark_loaded(db, *key, followed=self.follows)
            count = sum(self._add(self._read(read_seeds, file, db), db) for file in files)
            if files:
                details = {"file": slot.file_name, "sha256": sha256_of(files[0].path), "translated": slot.translated}
                record_step(db, "slot", {**details, "filters": filters_in(self.arguments.given), "seeds": count})
            return count

        if await writer.write_alone(lambda db: seeds.is_loaded(db, *key)):
            await writer.write_alone(partial(add, files=[]))
            self._has_good_slot = True
            return
        try:
            if download:
                await asyncio.wrap_future(download)
            with self.feed.cache.holding(slot.file_name):
                files = await in_background(partial(self.feed.fetch, listing))
                count = await writer.write_alone(partial(add, files=files))
        except MissingSlotError:
            self.gaps[slot] = MISSING
        except (FeedDownError, UnusableStoreError):
            raise
        except UserError as error:
            logger.error("%s", error)
            self.gaps[slot] = UNREADABLE
        else:
            logger.info("Loaded slot %s: %d seeds", slot, count)
            self.seeds_read += count
            self._has_good_slot = True
            self.gaps.pop(slot, None)
            if not files:
                self.gaps[slot] = EMPTY

    def _add_file(self, file: SeedFile, reader: Reader, db: sqlite3.Connection) -> int:
        if file.path not in self._hashes:  # a zip's members share one
            self._hashes[file.path] = started(partial(sha256_of, file.path))
        dates = DateSpan()
        count = self._add(dates.watching(self._read(reader, file, db)), db)
        details = {
            "file": file.path.name,
            "member": file.member,
            "sha256": self._hashes[file.path].result(),
            "table": gdelt_table_of(file),
            "first_date": dates.first,
            "last_date": dates.last,
            "filters": filters_in(self.arguments.given),
            "seeds": count,
        }
        record_step(db, "seeds", details)
        return count

    def _read(self, reader: Reader, file: SeedFile, db: sqlite3.Connection) -> Iterator[Seed]:
        found = reader(file, self.wanted)
        return self.wanted.from_outlets(found, outlets.Countries(db).of) if self.wanted.outlet_countries else found

    def _add(self, found: Iterator[Seed], db: sqlite3.Connection) -> int:
        return seeds.add_seeds(db, found, partial(self._pause, 0))

    def _pause(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise _StoppedError
