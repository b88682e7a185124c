"""The groups whose losses are compared. They go by what the seeds say, since a lost URL has no text."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from sqlite3 import Row

from gdelt_scraper.languages import describe_language
from gdelt_scraper.sources.countries import describe_iso
from gdelt_scraper.sources.names import names_in_list
from gdelt_scraper.store.samples import UNKNOWN, period_of

TONES = ("below −5", "−5 to −2", "−2 to 0", "0 to 2", "2 and above")
_TONE_EDGES = (-5, -2, 0, 2)


@dataclass(frozen=True, eq=False)
class Grouping:
    # As JSON has it.
    name: str
    # What it goes by, and what one and several of its groups are called.
    title: str
    noun: str
    plural: str
    # These follow "URLs": for a group's label, and for the URLs that lack the value.
    with_value: str
    without_value: str
    groups_of: Callable[[Row], Iterable[str]]
    describe: Callable[[str], str] = str

    def label(self, group: str) -> str:
        return group if group == UNKNOWN else self.describe(group)

    def urls_of(self, group: str) -> str:
        return f"URLs {self.without_value if group == UNKNOWN else self.with_value.format(self.label(group))}"


def day_of(url: Row) -> str:
    """Or its month, if the seed is no more exact."""
    date = str(url["publish_date"])
    date = date[:10] if date[4:5] == "-" else date  # a time of day would defeat the cache
    day = period_of("day", date) or period_of("month", date)
    return day if day and day[:4].isdigit() else UNKNOWN  # a year before 1000 is a placeholder


def _themes(url: Row) -> Iterable[str]:
    cell = str(url["themes"] or "")
    # An adopted database may have them with their places in the text, as in PROTEST,120.
    names = names_in_list(cell) or "" if "," in cell else cell
    return set(names.split(";")) - {""} or [UNKNOWN]


def _tone(url: Row) -> list[str]:
    return [UNKNOWN if url["tone"] is None else TONES[bisect_right(_TONE_EDGES, url["tone"])]]


def _cell(column: str) -> Callable[[Row], list[str]]:
    return lambda url: [url[column] or UNKNOWN]


# Its groups are days until `periods.py` has seen them all.
DATE = Grouping("date", "date", "period", "periods", "dated {}", "with no date", lambda url: [day_of(url)])
SITE = Grouping("site", "site", "site", "sites", "from {}", "with no site", _cell("site"))
COUNTRY = Grouping(
    "outlet_country",
    "outlet's country",
    "country",
    "countries",
    "from outlets in {}",
    "from outlets of unknown country",
    _cell("outlet_country"),
    describe_iso,
)
LANGUAGE = Grouping(
    "language",
    "language",
    "language",
    "languages",
    "in {}",
    "of unknown language",
    _cell("seed_language"),
    describe_language,
)
THEME = Grouping("theme", "theme", "theme", "themes", "with the theme {}", "with no theme", _themes)
TONE = Grouping("tone", "tone", "band of tone", "bands of tone", "with a tone of {}", "with no tone", _tone)
GROUPINGS = (DATE, SITE, COUNTRY, LANGUAGE, THEME, TONE)
