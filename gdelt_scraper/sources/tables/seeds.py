"""Reads a table of URLs, of any kind that GDELT's users bring, as a stream of seeds."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property

from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.languages import code_of_language
from gdelt_scraper.outlets import outlet_of
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date, shows_day_first
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.gkg import records as gkg
from gdelt_scraper.sources.names import distinct, names_in_list, place_names
from gdelt_scraper.sources.places import countries_by_name, countries_in
from gdelt_scraper.sources.tables.columns import FORMULA, GKG, Columns, Row
from gdelt_scraper.sources.tables.country_codes import AmbiguousCodeError, CountryColumn
from gdelt_scraper.sources.tables.rows import TableReader, value_in

logger = logging.getLogger(__name__)

_DOC_API_MOST_ARTICLES = 250
_ONE_NUMBER = re.compile(r"(?P<before>[-−(]?)(?P<digits>\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)(?P<after>[-)]?)")


def read_table(file: SeedFile, wanted: SeedFilter) -> Iterator[Seed]:
    return gkg.read_seeds(file, wanted) if gkg.is_gkg_file(file) else _Table(file, wanted).seeds()


def read_gkg(file: SeedFile, wanted: SeedFilter) -> Iterator[Seed]:
    """A GKG file that a spreadsheet has saved again is one more kind of table."""
    gkg.check_size(file, file.declared_size())
    return read_table(file, wanted)


def gdelt_table_of(file: SeedFile) -> str | None:
    """Which of GDELT's tables the file comes from, if its columns show that."""
    if gkg.is_gkg_file(file):
        return GKG
    return next((row.columns.table for row in TableReader(file).rows() if row.columns), None)


def _tone(cell: str | None) -> str | None:
    """GKG's seven numbers stay as they are. One number loses a spreadsheet's decimal comma or way of writing minus."""
    match = _ONE_NUMBER.fullmatch(cell or "")
    return "-" * bool(match["before"] or match["after"]) + match["digits"].replace(",", ".") if match else cell


def _cell(row: Row, indexes: tuple[int, ...]) -> str:
    """As it stands, since NA may be Namibia."""
    return row[indexes[0]] if indexes and indexes[0] < len(row) else ""


def _unguarded(row: Row) -> Row:
    return [cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell for cell in row]


def _values(row: Row, indexes: tuple[int, ...]) -> Iterator[str]:
    return filter(None, (value_in(row, (index,)) for index in indexes))


def _places(row: Row, found: Columns) -> str | None:
    if locations := value_in(row, found.locations):
        return place_names(locations)
    # Under the header of another version of Events, a place's type or id (-562560) stands where its name should.
    names = (name for name in _values(row, found.place_names) if any(map(str.isalpha, name)))
    return distinct(names) if found.place_names else None


def _countries(row: Row, found: Columns) -> Iterator[str]:
    for cell in _values(row, found.places):
        yield from countries_in(cell)
    for name in _values(row, found.place_names):
        yield from countries_by_name(name)


def _language(row: Row, found: Columns) -> str | None:
    if named := value_in(row, found.language):
        return code_of_language(named)
    if found.translation:
        return gkg.language_in(value_in(row, found.translation) or "", value_in(row, found.record_id) or "")
    return None


class _Table:
    def __init__(self, file: SeedFile, wanted: SeedFilter) -> None:
        self.file = file
        self.reader = TableReader(file)
        self.wanted = wanted
        self.ambiguous_date: str | None = None
        self.outlet_countries: CountryColumn | None = None

    def seeds(self) -> Iterator[Seed]:
        count = 0
        for found, header, row in self._rows():
            url = value_in(row, (found.url,))
            if not url or value_in(row, found.collection) not in (None, "1", "1.0"):
                continue
            count += 1
            seed = Seed(
                url=url,
                source=value_in(row, found.source),
                publish_date=self._date(row, found),
                themes=names_in_list(value_in(row, found.themes) or ""),
                tone_scores=_tone(value_in(row, found.tone)),
                title=value_in(row, found.title) or gkg.title_in(value_in(row, found.extras) or ""),
                gdelt_persons=names_in_list(value_in(row, found.persons) or ""),
                gdelt_organisations=names_in_list(value_in(row, found.organisations) or ""),
                gdelt_places=_places(row, found),
                seed_language=_language(row, found),
                seed_country=self._outlet_country(url, header, row, found),
            )
            if self.wanted.accepts(seed, _countries(row, found)):
                yield seed
        for note in self.outlet_countries.notes() if self.outlet_countries else ():
            self.file.warn(note)
        if not count:
            logger.warning("%s holds no URL. (Events files have them only from April 2013.)", self.file)
        if count == _DOC_API_MOST_ARTICLES:
            logger.warning("%s has 250 rows. If it is from the DOC API, it was probably cut short.", self.file)

    def _rows(self) -> Iterator[tuple[Columns, Row, Row]]:
        is_checked = False
        for row in self.reader.rows():
            if row.columns and not row.is_comment:
                if not is_checked:
                    self.wanted.check_columns(row.columns, self.file)
                    is_checked = True
                yield row.columns, row.names, _unguarded(row.texts) if row.columns.is_our_export else row.texts

    def _outlet_country(self, url: str, header: Row, row: Row, found: Columns) -> str | None:
        if not (cell := _cell(row, found.outlet_country)):
            return None
        if not self.outlet_countries:
            self.outlet_countries = CountryColumn(_cell(header, found.outlet_country), self._outlets_and_countries)
        try:
            return self.outlet_countries.iso_code(outlet_of(url), cell)
        except AmbiguousCodeError as error:
            fix = "Write countries' names, or call the column outlet_country_iso or outlet_country_fips"
            if self.wanted.outlet_countries:
                raise UserError(f"{self.file}: {error}. {fix}.") from error
            self.file.warn(f"{error}, so such codes are not read. {fix}", kind="ambiguous code")
            return None

    def _outlets_and_countries(self) -> Iterator[tuple[str | None, str]]:
        for found, _, row in self._rows():
            yield outlet_of(value_in(row, (found.url,)) or ""), _cell(row, found.outlet_country)

    def _date(self, row: Row, found: Columns) -> str | None:
        for index in found.date:
            text = value_in(row, (index,))
            try:
                date = text and iso_date(text)
            except AmbiguousDateError:
                date = self._settle(text or "")
            if date:
                return date
        return None

    def _settle(self, text: str) -> str | None:
        if self._day_first is not None:
            return iso_date(text, self._day_first)
        problem = f"{self.file}: cannot tell the day from the month in {text!r}. Save dates as YYYY-MM-DD."
        if self.wanted.since or self.wanted.until:
            raise UserError(problem)
        if not self.ambiguous_date:
            logger.warning("%s These URLs are loaded without a date.", problem)
        self.ambiguous_date = text
        return None

    @cached_property
    def _day_first(self) -> bool | None:
        """The order of day and month, from the first date in the file that shows it."""
        orders = (shows_day_first(value_in(row, found.date) or "") for found, _, row in self._rows())
        return next((order for order in orders if order is not None), None)
