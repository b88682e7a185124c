"""Gives a corpus's outlets their countries, from GDELT's list or the user's table, and says which are still unknown."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from scrapy.settings import BaseSettings

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.config.options import cache_folder
from gdelt_scraper.corpus.files import files_at
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.countries import Codes, describe_iso
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.origin import sha256_of
from gdelt_scraper.sources.tables.outlets import OutletTable
from gdelt_scraper.store import database, outlets
from gdelt_scraper.store.outlets import Origin
from gdelt_scraper.store.steps import record_step

_MOST_COUNTRIES, _MOST_UNKNOWN, _MOST_DISPUTED = 10, 20, 5


@dataclass(frozen=True)
class Outlets:
    # How the tables were read.
    notes: list[str]
    # The number of URLs for each ISO code, largest first. None stands for an unknown country.
    by_country: dict[str | None, int]
    # The largest outlets of no known country, with the number of their URLs.
    unknown: dict[str, int]


def add_tables(path: Path, patterns: Sequence[str], codes: str | None = None, encoding: str | None = None) -> Outlets:
    """For a domain that an earlier table has too, the later one counts."""
    if codes and codes.upper() not in list(Codes):
        raise UserError(f"Countries' codes are iso or fips, and not {codes!r}.")
    files = [file for pattern in patterns for file in files_at(pattern, "table of outlets", encoding)]
    with database.opened(path) as db, database.exclusive(path), database.transaction(db):
        notes = [
            note for file in files for note in _add(db, file, Origin.USER, Codes(codes.upper()) if codes else None)
        ]
        return _standing(db, notes)


def add_gdelts_list(path: Path, settings: BaseSettings) -> Outlets:
    """The database keeps the list, and so does the cache, for other databases."""
    with database.read_only(path) as db:
        if outlets.has_list(db, Origin.GDELT):
            return _standing(db, ["The database has GDELT's list already."])
    file = SeedFile(_downloaded(settings))
    with database.opened(path) as db, database.exclusive(path), database.transaction(db):
        return _standing(db, _add(db, file, Origin.GDELT, Codes.FIPS))


def _downloaded(settings: BaseSettings) -> Path:
    from gdelt_scraper.sources.feed.outlet_list import fetch_outlet_list  # its libraries would slow the other uses

    return fetch_outlet_list(settings["GDELT_OUTLETS_URL"], cache_folder(settings))


def _add(db: sqlite3.Connection, file: SeedFile, origin: Origin, codes: Codes | None) -> list[str]:
    table, name = OutletTable(file, codes), "GDELT's list" if origin is Origin.GDELT else str(file)
    taken = outlets.take_table(db, table, origin, datetime.now(UTC).isoformat(timespec="microseconds"))
    notes = list(table.notes()) if origin is Origin.USER else []
    if taken.disputed:
        examples = ", ".join(taken.disputed[:_MOST_DISPUTED])
        notes.append(f"Left out, with more than one country: {count_of(len(taken.disputed), 'domain')} ({examples}).")
    if not taken.domains:
        raise UserError(" ".join([f"{name} gives no domain a country.", *notes]))
    changed = outlets.refresh(db)
    if taken.is_news:
        details = {"origin": origin, "file": file.path.name, "sha256": sha256_of(file.path), "domains": taken.domains}
        record_step(db, "outlets", details)
    read = f"{name}: {count_of(taken.domains, 'domain')}, which changed the country of {count_of(changed, 'URL')}"
    return [read, *(f"  {note}" for note in notes)]


def _standing(db: sqlite3.Connection, notes: list[str]) -> Outlets:
    return Outlets(notes, outlets.count_by_country(db), outlets.largest_unknown(db, _MOST_UNKNOWN))


def describe(found: Outlets) -> Iterator[str]:
    yield from found.notes
    known = [(code, count) for code, count in found.by_country.items() if code]
    total = count_of(sum(found.by_country.values()), "URL")
    yield f"The outlet's country is known for {sum(count for _, count in known):,} of {total}."
    yield from (f"{count:>9,}  {describe_iso(code)}" for code, count in known[:_MOST_COUNTRIES])
    if others := known[_MOST_COUNTRIES:]:
        yield f"{sum(count for _, count in others):>9,}  in other countries ({len(others):,})"
    if found.unknown:
        yield "The largest outlets whose country is still unknown:"
        yield from (f"{count:>9,}  {outlet}" for outlet, count in found.unknown.items())
        yield f"To add them, list them in a table of domains and countries, and run: {program()} outlets TABLE"
