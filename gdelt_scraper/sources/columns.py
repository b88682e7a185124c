"""Works out which column of a table holds what."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from gdelt_scraper.urls import locate

Row = Sequence[str]

# Headers without case, spaces or punctuation, best first.
_URL = "url documentidentifier v2documentidentifier sourceurl mentionidentifier articleurl link urls links"
# In our own exports `seen_at` is the seed's date, by which the archive is asked, and `publish_date` is the page's.
_DATE = """seenat publishdate mentiontimedate dateadded datedocument seendate published publishedat publisheddate
    publicationdate pubdate datepublished date v21date datetime timestamp sqldate dateevent eventdate day"""
_SOURCE = "sourcecommonname v2sourcecommonname mentionsourcename source domain outlet sourcename publisher"
_THEMES = "v2themes v2enhancedthemes themes v1themes gdeltthemes theme"
_TONE = "tonescores v2tone v15tone mentiondoctone avgtone gdelttone tone"
_PLACES = """v2locations v2enhancedlocations locations v1locations actiongeocountrycode actor1geocountrycode
    actor2geocountrycode countrycode country"""
_OUTLET_COUNTRY = "sourcecountry"
_COLLECTION = "sourcecollectionidentifier v2sourcecollectionidentifier mentiontype"
_NOT_THE_ARTICLE = re.compile("image|img|mobile|video|embed|thumb|photo|logo|icon|extras|^amp|amp$")


@dataclass(frozen=True)
class Columns:
    """For each fact, the columns that may hold it: the first with a value counts."""

    url: int
    date: tuple[int, ...] = ()
    source: tuple[int, ...] = ()
    themes: tuple[int, ...] = ()
    tone: tuple[int, ...] = ()
    places: tuple[int, ...] = ()
    collection: tuple[int, ...] = ()

    def shifted(self, offset: int) -> "Columns":
        url, *others = astuple(self)
        return Columns(url + offset, *(tuple(index + offset for index in indexes) for indexes in others))


# GDELT's own files have no header, and are known by their width.
RAW_LAYOUTS = {
    61: Columns(url=60, date=(59, 1), tone=(34,), places=(37, 45, 53)),
    58: Columns(url=57, date=(56, 1), tone=(34,), places=(37, 44, 51)),
    27: Columns(url=4, date=(1,), source=(3,), themes=(8, 7), tone=(15,), places=(10, 9), collection=(2,)),
    16: Columns(url=5, date=(2,), source=(4,), tone=(13,), collection=(3,)),
}


def is_url(cell: str) -> bool:
    cell = cell.strip()
    return "/" in cell and locate(cell) is not None


def _find(header: Row, names: str) -> tuple[int, ...]:
    keys = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    return tuple(keys.index(name) for name in names.split() if name in keys)


def named_url_column(header: Row) -> int | None:
    return next(iter(_find(header, _URL)), None)


def columns_with_urls(header: Row, rows: Sequence[Row]) -> list[int]:
    """The columns that mostly hold URLs, and whose names do not speak of images or the like."""
    found = []
    for index, name in enumerate(header):
        cells = [row[index] for row in rows if len(row) > index and row[index].strip() not in ("", "NA")]
        if 2 * sum(map(is_url, cells)) > len(cells) and not _NOT_THE_ARTICLE.search(name.lower()):
            found.append(index)
    return found


def from_header(header: Row, url: int) -> Columns:
    def find(names: str) -> tuple[int, ...]:
        return tuple(index for index in _find(header, names) if index != url)

    return Columns(
        url=url,
        date=find(_DATE),
        source=find(_SOURCE),
        themes=find(_THEMES),
        tone=find(_TONE),
        places=find(_PLACES) or find(_OUTLET_COUNTRY),
        collection=find(_COLLECTION),
    )
