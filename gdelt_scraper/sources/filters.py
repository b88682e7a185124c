"""Which seeds are loaded."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.outlets import outlet_of
from gdelt_scraper.sources.misses import Misses
from gdelt_scraper.sources.tables.columns import Columns
from gdelt_scraper.sources.themes import is_listed
from gdelt_scraper.topics.query import Query
from gdelt_scraper.urls import is_at, site_of, stable_hash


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
    # ISO codes. `accepts` leaves them to `from_outlets`, which needs the database's lists.
    outlet_countries: frozenset[str] = frozenset()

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
        outlets = [f"outlets in {','.join(sorted(self.outlet_countries))}"] if self.outlet_countries else []
        return "|".join([*lists, self.since or "", self.until or "", shard, *title, *outlets])

    def check_columns(self, found: Columns, file: object) -> None:
        needs = {
            "country=": (self.countries, found.places, "places"),
            "theme=": (self.themes, found.themes, "themes"),
            "title=": (self.title, found.title or found.extras, "titles"),
            "since= or until=": (self.since or self.until, found.date, "dates"),
        }
        self.misses.note_meaning_of_country(found.meaning_of_places, file)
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

    def from_outlets(
        self, seeds: Iterable[Seed], country_of: Callable[[str | None, str | None], str | None]
    ) -> Iterator[Seed]:
        """`country_of` is given an outlet, and the country that its seed names."""
        for seed in seeds:
            country = country_of(outlet_of(seed.url), seed.seed_country)
            self.misses.note_outlet_country(country)
            if country in self.outlet_countries:
                yield seed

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
