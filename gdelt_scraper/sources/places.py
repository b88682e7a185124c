"""Which countries a row of GDELT's mentions."""

import re
from collections.abc import Iterator

from gdelt_scraper.sources.countries import country_of

_PLACE = re.compile(r"(?:^|;)\d#([^#]*)#([A-Z]{2})#")
_IN_GAZA = re.compile(
    r"(?:Gaza(?: City| Strip)?|Rafah|Khan Y[ou]+ni[sz]|Jabal[iy]+ah?|Deir [AE]l[- ]Balah|Dayr Al[- ]Balah"
    r"|Be?[ai]y?t (?:Hano?un|Lahi?y?a)|(?:An )?Nus[ea][iy]rat), .*Israel$",
    re.IGNORECASE,
)
# What `country=` takes besides the places that have the country's own code.
ALSO_TAKEN = {
    "GZ": "Gaza and its towns count too where GDELT files them under Israel.",
    "RI": "Serbia's towns count too, which GDELT files under the code RB.",
}


def countries_in(cell: str) -> Iterator[str]:
    """FIPS codes, from GKG's list of places or from a cell with one code or name."""
    for name, code in _PLACE.findall(cell) if "#" in cell else [("", cell)]:
        if country := country_of(code):
            yield country.code
        yield from countries_by_name(name)


def countries_by_name(place: str) -> Iterator[str]:
    """What a place's full name shows, and its code hides."""
    if _IN_GAZA.match(place):
        yield "GZ"
