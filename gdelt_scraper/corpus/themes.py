"""Counts the themes of a corpus, of seed files or of the feed's slots."""

import logging
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gdelt_scraper.advice import count_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.sources.feed.listing import Listing, MissingSlotError
from gdelt_scraper.sources.feed.slots import Period, parse_period, size_in_words
from gdelt_scraper.sources.files import SeedFile, find_files
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.names import names_in_list
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.sources.themes import containing, names_in, suggestion
from gdelt_scraper.store import database, seeds

logger = logging.getLogger(__name__)


@dataclass
class ThemeCounts:
    rows: int = 0
    by_name: Counter[str] = field(default_factory=Counter)


def themes_of_corpus(path: Path) -> ThemeCounts:
    with database.read_only(path) as db:
        # An adopted database may still have GKG's offsets in its lists.
        return _count((names_in_list(str(cell or "")) for cell in seeds.themes_of_urls(db)), str(path))


def themes_of_gkg(places: list[str], feed: Feed, encoding: str | None = None) -> ThemeCounts:
    """Each place is `latest`, slots, or a path."""
    files = (file for place in places for file in _files_at(place, feed, encoding))
    return _count((seed.themes for file in files for seed in read_table(file, SeedFilter())), " or ".join(places))


def _files_at(place: str, feed: Feed, encoding: str | None) -> Iterable[SeedFile]:
    if place == "latest":
        return _newest_files(feed)
    period = parse_period(place)
    return _files_of(period, feed) if period else find_files(place, encoding)


def _newest_files(feed: Feed) -> Iterator[SeedFile]:
    for listing in feed.latest().and_earlier():
        if (yield from _slot_files(listing, feed)):
            return


def _files_of(period: Period, feed: Feed) -> Iterator[SeedFile]:
    slots = list(period.slots(translated=False))
    logger.info("To read: %s", size_in_words(len(slots)))
    for slot in slots:
        yield from _slot_files(Listing(slot), feed)


def _slot_files(listing: Listing, feed: Feed) -> Generator[SeedFile, None, bool]:
    """Returns whether the feed has the slot."""
    with feed.cache.holding(listing.slot.file_name):
        try:
            yield from feed.fetch(listing)
        except MissingSlotError:
            logger.warning("The feed has no file for the slot %s.", listing.slot)
            return False
    return True


def _count(lists: Iterable[str | None], place: str) -> ThemeCounts:
    counts = ThemeCounts()
    for themes in lists:
        counts.rows += 1
        counts.by_name.update(set(names_in(themes)))
    if not counts.by_name:
        raise UserError(f"There are no themes in {place}. They come with GKG's rows: try --gkg latest or another slot.")
    return counts


def matching(words: str, counts: ThemeCounts) -> dict[str, int]:
    return {name: counts.by_name[name] for name in containing(words, counts.by_name)}


def describe(words: str, counts: ThemeCounts) -> list[str]:
    found, rows = matching(words, counts), count_of(counts.rows, "row")
    if not found:
        return [f"No theme in {rows} matches {words}. {suggestion(words, counts.by_name)}"]
    lines = [f"{count:>9,}  {name}" for name, count in found.items()]
    return [*lines, f"{count_of(len(found), 'matching theme')} in {rows}."]
