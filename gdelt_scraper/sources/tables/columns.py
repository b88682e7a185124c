"""Works out which column of a table holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gdelt_scraper.urls import locate

Row = Sequence[str]

NO_VALUE = {"", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "None", "NULL", "null", "<NA>"}
# How a cell starts that a spreadsheet would run. Our own CSV files put an apostrophe in front.
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")

# Headers without case, spaces or punctuation, best first.
_URL = "url documentidentifier v2documentidentifier sourceurl mentionidentifier articleurl link urls links"
# In our own exports `seen_at` is the seed's date, by which the archive is asked, and `publish_date` is the page's.
_DATE = """seenat publishdate mentiontimedate dateadded datedocument seendate published publishedat publisheddate
    publicationdate pubdate datepublished date v21date datetime timestamp sqldate dateevent eventdate day"""
_SOURCE = "sourcecommonname v2sourcecommonname mentionsourcename source domain outlet sourcename publisher"
_THEMES = "v2themes v2enhancedthemes themes v1themes gdeltthemes theme"
_TONE = "tonescores v2tone v15tone mentiondoctone avgtone gdelttone tone"
_LOCATIONS = "v2locations v2enhancedlocations locations v1locations"
_PLACES = f"{_LOCATIONS} actiongeocountrycode actor1geocountrycode actor2geocountrycode"
_ANY_COUNTRY = "countrycode country"
_PLACE_NAMES = "actor1geofullname actor2geofullname actiongeofullname"
_PERSONS = "v2persons v2enhancedpersons persons v1persons gdeltpersons"
_ORGANISATIONS = """v2organizations v2enhancedorganizations organizations v1organizations organisations
    gdeltorganisations"""
_OUTLET_COUNTRY = "outletcountry sourcecountry outletcountryiso outletcountryfips"
_TRANSLATION = "translationinfo v21translationinfo v2translationinfo mentiondoctranslationinfo"
_LANGUAGE = "language sourcelanguage sourcelang lang"
_COLLECTION = "sourcecollectionidentifier v2sourcecollectionidentifier mentiontype"
_TITLE = "pagetitle title articletitle seedtitle"
_EXTRAS = "extras v2extrasxml extrasxml"
_NOT_THE_ARTICLE = re.compile("image|img|mobile|video|embed|thumb|photo|logo|icon|extras|^amp|amp$")

# What `country=` is compared with, as the plan says it.
MENTIONED_COUNTRY, OUTLETS_COUNTRY = "a country that the article mentions", "the outlet's country"
_SOME_COUNTRY = "the country in the table's own column, whatever that stands for"

EVENTS, MENTIONS, GKG, DOC_API = "Events table", "Mentions table", "Global Knowledge Graph", "DOC API"
# Headers that show which of GDELT's tables a file comes from. A join goes by the table that gives its URLs.
_TABLES = {
    MENTIONS: "mentionidentifier",
    GKG: "documentidentifier v2documentidentifier",
    EVENTS: "sourceurl",
}
_EVENTS_ONLY = "globaleventid sqldate dateadded eventcode eventrootcode goldsteinscale avgtone"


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
    title: tuple[int, ...] = ()
    extras: tuple[int, ...] = ()
    persons: tuple[int, ...] = ()
    organisations: tuple[int, ...] = ()
    locations: tuple[int, ...] = ()
    # An event's places. All of these count, and not only the first.
    place_names: tuple[int, ...] = ()
    translation: tuple[int, ...] = ()
    record_id: tuple[int, ...] = ()
    language: tuple[int, ...] = ()
    outlet_country: tuple[int, ...] = ()
    meaning_of_places: str = MENTIONED_COUNTRY
    table: str | None = None
    is_our_export: bool = False

    def shifted(self, offset: int) -> "Columns":
        lists = {name: value for name, value in vars(self).items() if isinstance(value, tuple)}
        moved: dict[str, Any] = {name: tuple(index + offset for index in value) for name, value in lists.items()}
        return replace(self, url=self.url + offset, **moved)


# GDELT's own files have no header, and are known by their width.
RAW_LAYOUTS = {
    61: Columns(url=60, date=(59, 1), tone=(34,), places=(37, 45, 53), place_names=(36, 44, 52), table=EVENTS),
    58: Columns(url=57, date=(56, 1), tone=(34,), places=(37, 44, 51), place_names=(36, 43, 50), table=EVENTS),
    27: Columns(
        url=4,
        date=(1,),
        source=(3,),
        themes=(8, 7),
        tone=(15,),
        places=(10, 9),
        collection=(2,),
        extras=(26,),
        persons=(12, 11),
        organisations=(14, 13),
        locations=(10, 9),
        translation=(25,),
        record_id=(0,),
        table=GKG,
    ),
    16: Columns(url=5, date=(2,), source=(4,), tone=(13,), collection=(3,), translation=(14,), table=MENTIONS),
}


def is_url(cell: str) -> bool:
    cell = cell.strip()
    return "/" in cell and locate(cell) is not None


def find_named(header: Row, names: str) -> tuple[int, ...]:
    keys = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    return tuple(keys.index(name) for name in names.split() if name in keys)


def named_url_column(header: Row) -> int | None:
    return next(iter(find_named(header, _URL)), None)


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
        return tuple(index for index in find_named(header, names) if index != url)

    is_our_export = bool(find("texthash"))
    # A package's rebuild must have the authors' seeds, so there the page's date does not fill in for a missing one.
    is_package = find("textfingerprint") and find("samplegroup") and find("seenat")
    pages_date = find("publishdate") if is_package else ()
    mentioned, unexplained = find(_PLACES), find(_ANY_COUNTRY)
    return Columns(
        url=url,
        date=tuple(index for index in find(_DATE) if index not in pages_date),
        source=find(_SOURCE),
        themes=find(_THEMES),
        tone=find(_TONE),
        places=mentioned + unexplained or find("sourcecountry"),
        meaning_of_places=MENTIONED_COUNTRY if mentioned else _SOME_COUNTRY if unexplained else OUTLETS_COUNTRY,
        collection=find(_COLLECTION),
        # In our own exports, `headline` and `language` are the page's, and no evidence of what GDELT saw.
        title=find(_TITLE if is_our_export else f"{_TITLE} headline"),
        language=find("seedlanguage" if is_our_export else f"seedlanguage {_LANGUAGE}"),
        translation=find(_TRANSLATION),
        record_id=find("gkgrecordid"),
        persons=find(_PERSONS),
        organisations=find(_ORGANISATIONS),
        locations=find(f"{_LOCATIONS} gdeltplaces"),
        place_names=find(_PLACE_NAMES),
        outlet_country=find(_OUTLET_COUNTRY)[:1],
        extras=find(_EXTRAS),
        table=_table_of(header, url),
        is_our_export=is_our_export,
    )


def _table_of(header: Row, url: int) -> str | None:
    by_url = next((table for table, names in _TABLES.items() if url in find_named(header, names)), None)
    if by_url == EVENTS and not find_named(header, _EVENTS_ONLY):
        return None  # anyone may call a column source_url
    return by_url or (DOC_API if find_named(header, "seendate") and find_named(header, "sourcecountry") else None)
