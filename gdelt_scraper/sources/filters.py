"""Which seeds are loaded."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.countries import code_of
from gdelt_scraper.sources.misses import Misses
from gdelt_scraper.sources.tables.columns import Columns
from gdelt_scraper.sources.themes import is_listed
from gdelt_scraper.topics.query import Query
from gdelt_scraper.urls import is_at, site_of, stable_hash

_OFFSET = re.compile(r",\d+")
_PLACE_COUNTRY = re.compile(r"(?:^|;)\d#[^#]*#([A-Z]{2})#")


def theme_names(cell: str) -> str | None:
    """Distinct names split by `;`, from either of GKG's spellings."""
    names = map(str.strip, _OFFSET.sub("", cell).split(";"))
    return ";".join(dict.fromkeys(filter(None, names))) or None


def countries_in(cell: str) -> Iterator[str]:
    """FIPS codes, from GKG's list of places or from a cell with one code or name."""
    if "#" in cell:
        yield from _PLACE_COUNTRY.findall(cell)
    elif code := code_of(cell):
        yield code


@dataclass(frozen=True)
class Shard:
    number: int
    count: int

    def holds(self, site: str) -> bool:
        return stable_hash(site) % self.count == self.number - 1


@dataclass(frozen=True)
class SeedFilter:
    countries: frozenset[str] = frozenset()
    themes: frozenset[str] = frozenset()
    domains: frozenset[str] = frozenset()
    since: str | None = None
    until: str | None = None
    shard: Shard | None = None
    title: Query | None = None

    @cached_property
    def misses(self) -> Misses:
        """What `accepts` has seen so far."""
        return Misses(self.themes)

    @property
    def key(self) -> str:
        """Equal for equal filters, in any run. Databases hold these keys, so a filter that is not used adds nothing."""
        lists = (",".join(sorted(names)) for names in (self.countries, self.themes, self.domains))
        shard = f"{self.shard.number}/{self.shard.count}" if self.shard else ""
        title = [self.title.text] if self.title else []
        return "|".join([*lists, self.since or "", self.until or "", shard, *title])

    def check_columns(self, found: Columns, file: object) -> None:
        needs = {
            "country=": (self.countries, found.places, "places"),
            "theme=": (self.themes, found.themes, "themes"),
            "title=": (self.title, found.title or found.extras, "titles"),
            "since= or until=": (self.since or self.until, found.date, "dates"),
        }
        for argument, (asked, column, content) in needs.items():
            if asked and not column:
                raise UserError(f"{file} has no column of {content} for {argument}. Leave that filter out.")

    def accepts(self, seed: Seed, countries: Iterable[str]) -> bool:
        self.misses.note_themes(seed.themes)
        return (
            (not self.countries or not self.countries.isdisjoint(countries))
            and (not self.themes or any(is_listed(theme, seed.themes or "") for theme in self.themes))
            and (not self.domains or is_at(seed.url, self.domains))
            and (not (self.since or self.until) or self._in_period(seed.publish_date))
            and (not self.shard or self.shard.holds(site_of(seed.url)))
            and (not self.title or self._has_title(self.title, seed.title))
        )

    def _has_title(self, query: Query, title: str | None) -> bool:
        matches = bool(title and query.matches(title))
        self.misses.note_title(title, matches)
        return matches

    def _in_period(self, date: str | None) -> bool:
        """Dates are compared as far as the less exact one goes, so a day includes all its hours."""
        if not date:
            return False
        since, until = self.since or date, self.until or date
        return date[: len(since)] >= since[: len(date)] and date[: len(until)] <= until[: len(date)]
