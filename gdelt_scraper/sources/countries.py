"""Countries by name or code. GDELT's places have FIPS 10-4 codes, and our outlets have ISO 3166 codes."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files

from gdelt_scraper.errors import UserError


class Codes(StrEnum):
    ISO = "ISO"
    FIPS = "FIPS"


@dataclass(frozen=True)
class Country:
    code: str  # FIPS
    iso: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} (FIPS {self.code})"


@dataclass(frozen=True)
class _Index:
    by_name: dict[str, Country]
    by_code: dict[Codes, dict[str, Country]]


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold().replace("&", "and"))
    return re.sub(r"^the |[^a-z]", "", re.sub(r"^st\b", "saint", letters.strip()))


@cache
def _index() -> _Index:
    table = files(__package__).joinpath("countries.txt").read_text(encoding="utf-8")
    rows = [line.split("|") for line in table.splitlines() if not line.startswith("#")]
    by_name = {_key(name): Country(*row[:3]) for row in rows for name in row[2:]}
    fips = {country.code: country for country in by_name.values()}
    iso = {country.iso: country for country in by_name.values()}
    # GDELT gives Serbia's towns a code of their own. People write UK among ISO codes, where nothing else has it.
    return _Index(by_name, {Codes.FIPS: fips | {"RB": fips["RI"]}, Codes.ISO: iso | {"UK": iso["GB"]}})


def is_code(text: str) -> bool:
    return len(_key(text)) == 2


@lru_cache(maxsize=1024)
def country_of(text: str, codes: Codes = Codes.FIPS) -> Country | None:
    """By name, by a two-letter code of this kind, or by ISO's three letters."""
    index, key = _index(), _key(text)
    if key == "na" and not text.strip().isalpha():  # such as n/a, or pandas's <NA>, which are not Namibia
        return None
    if len(key) == 2:
        return index.by_code[codes].get(key.upper())
    if len(key) == 3 and codes is Codes.ISO and key not in index.by_name:
        from babel.core import get_global  # few tables need it

        found = get_global("territory_aliases").get(key.upper(), ())
        return index.by_code[codes].get(found[0]) if len(found) == 1 else None
    return index.by_name.get(key)


def describe_iso(code: str) -> str:
    country = country_of(code, Codes.ISO)
    name = "Palestine" if code == "PS" else country.name if country else code
    return f"{name} (ISO {code})"


def find_country(text: str) -> Country:
    if country := country_of(text):
        return country
    raise UserError(f"Unknown country {text!r}. Give a name or a FIPS code (not ISO).{_hint(text, str)}")


def find_countries(names: Iterable[str]) -> list[Country]:
    """Palestine is two countries to GDELT."""
    found = []
    for name in names:
        found += [find_country(name), *[find_country("Gaza")] * _key(name).startswith("palestin")]
    return list(dict.fromkeys(found))


def find_iso_code(text: str) -> str:
    if country := country_of(text, Codes.ISO):
        return country.iso
    as_fips = country_of(text)
    hint = f" Did you mean {describe_iso(as_fips.iso)}?" if as_fips else _hint(text, lambda c: describe_iso(c.iso))
    raise UserError(f"Unknown country {text!r}. For an outlet's country, give a name or an ISO code (not FIPS).{hint}")


def _hint(text: str, describe: Callable[[Country], str]) -> str:
    known, key = _index().by_name, _key(text)
    near = difflib.get_close_matches(key, known, n=3)
    near += [name for name in known if key and (name.startswith(key) or key in name[3:])]
    matches = list(dict.fromkeys(describe(known[name]) for name in near))[:4]
    return f" Did you mean {' or '.join(matches)}?" if matches else ""
