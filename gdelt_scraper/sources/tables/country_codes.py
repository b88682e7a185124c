"""Reads a column of outlets' countries as ISO codes. Its own two-letter codes may be ISO's or GDELT's (FIPS)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from gdelt_scraper.advice import count_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.outlets import country_by_ending
from gdelt_scraper.sources.countries import Codes, country_of, describe_iso, is_code
from gdelt_scraper.sources.tables.columns import NO_VALUE

_UNKNOWN = {"unknown", "-", "?", "."}
# A few slips do not make a table ambiguous.
_CLEAR_MAJORITY = 20
_MOST_EXAMPLES = 5
_MOST_REMEMBERED = 1000


class AmbiguousCodeError(UserError):
    pass


def _iso(cell: str, codes: Codes) -> str | None:
    country = country_of(cell, codes)
    return country.iso if country else None


def is_country(cell: str) -> bool:
    return any(_iso(cell, codes) for codes in Codes)


class CountryColumn:
    def __init__(
        self, header: str, all_cells: Callable[[], Iterable[tuple[str | None, str]]], codes: Codes | None = None
    ) -> None:
        """`all_cells` gives each row's outlet and cell. It is called only if a code can be read in two ways."""
        self._header, self._all_cells = re.sub(r"[\W_]", "", header).upper(), all_cells
        self._named_codes = codes or next((codes for codes in Codes if codes in self._header), None)
        self._example: str | None = None
        self._not_understood: Counter[str] = Counter()
        self._maybe_namibia = 0

    def iso_code(self, outlet: str | None, cell: str) -> str | None:
        cell = cell.strip()
        if cell.upper().replace(".", "") == "NA" and self._named_codes is not Codes.FIPS:
            return self._namibia_or_none(outlet)
        if cell in NO_VALUE or cell.lower() in _UNKNOWN:
            return None
        code = _iso(cell, Codes.ISO)
        if is_code(cell) and code != _iso(cell, Codes.FIPS):
            code = self._settle(cell)
        if not code and len(self._not_understood) < _MOST_REMEMBERED:
            self._not_understood[cell[:40]] += 1
        return code

    def _namibia_or_none(self, outlet: str | None) -> str | None:
        """R writes NA for a missing value."""
        if country_by_ending(outlet) == "NA":
            return "NA"
        self._maybe_namibia += 1
        return None

    def _settle(self, cell: str) -> str | None:
        as_iso, as_fips = (country_of(cell, codes) for codes in Codes)
        if self._codes:
            code = _iso(cell, self._codes)
            if code and as_iso and as_fips and not self._example:
                self._example = f", so {cell} is {describe_iso(code)}"
            return code
        if as_iso and as_fips:
            raise AmbiguousCodeError(f"{cell} is {as_iso.name} as an ISO code, and {as_fips.name} as GDELT's FIPS code")
        return _iso(cell, Codes.ISO) or _iso(cell, Codes.FIPS)

    @cached_property
    def _codes(self) -> Codes | None:
        """As the user or the header names them, else as the cells show them."""
        if self._named_codes:
            return self._named_codes
        votes = Counter(_shown_by(outlet, cell.strip()) for outlet, cell in self._all_cells())
        iso, fips = votes[Codes.ISO], votes[Codes.FIPS]
        if iso > _CLEAR_MAJORITY * fips or (not fips and self._header == "OUTLETCOUNTRY"):
            return Codes.ISO
        return Codes.FIPS if fips > _CLEAR_MAJORITY * iso else None

    def notes(self) -> Iterator[str]:
        """How the cells so far were read. Each note lacks its full stop."""
        if codes := vars(self).get("_codes"):
            yield f"its countries' codes were read as {codes} codes{self._example or ''}"
        if self._maybe_namibia:
            rows = count_of(self._maybe_namibia, "row")
            yield f"NA was read as a missing value in {rows}. If it means Namibia, write Namibia"
        if self._not_understood:
            examples = ", ".join(repr(cell) for cell, _ in self._not_understood.most_common(_MOST_EXAMPLES))
            rows = count_of(self._not_understood.total(), "row")
            yield f"the country was not understood in {rows}: {examples}. Write its English name or its code"


def _shown_by(outlet: str | None, cell: str) -> Codes | None:
    """A code may exist in one system only, or agree with the outlet's ending in one only."""
    if cell in NO_VALUE or not is_code(cell):
        return None
    possible = [codes for codes in Codes if _iso(cell, codes)]
    if len(possible) > 1:
        possible = [codes for codes in possible if _iso(cell, codes) == country_by_ending(outlet)]
    return possible[0] if len(possible) == 1 else None
