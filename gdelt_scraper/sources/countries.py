"""Countries by FIPS 10-4 code, which is what GDELT uses, or by name."""

import difflib
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from gdelt_scraper.errors import UserError


@dataclass(frozen=True)
class Country:
    code: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} (FIPS {self.code})"


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold().replace("&", "and"))
    return re.sub(r"^the |[^a-z]", "", letters.strip())


@cache
def _countries() -> dict[str, Country]:
    table = files(__package__).joinpath("countries.txt").read_text(encoding="utf-8")
    rows = [line.split("|") for line in table.splitlines() if not line.startswith("#")]
    return {_key(spelling): Country(row[0], row[1]) for row in rows for spelling in row}


@lru_cache(maxsize=1024)
def code_of(text: str) -> str | None:
    country = _countries().get(_key(text))
    return country.code if country else None


def find_country(text: str) -> Country:
    known, key = _countries(), _key(text)
    if key in known:
        return known[key]
    near = difflib.get_close_matches(key, [name for name in known if len(name) > 2], n=3)
    near += [name for name in known if key and len(name) > 2 and (name.startswith(key) or key in name[3:])]
    matches = list(dict.fromkeys(str(known[name]) for name in near))[:4]
    hint = f" Did you mean {' or '.join(matches)}?" if matches else ""
    raise UserError(f"Unknown country {text!r}. Give a name or a FIPS code (not ISO).{hint}")
