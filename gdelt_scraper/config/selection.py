"""The filters that choose among a corpus's articles, checked."""

from collections.abc import Iterable
from datetime import datetime

from gdelt_scraper.config.arguments import parse_date, parse_domains, split_list
from gdelt_scraper.config.languages import parse_language
from gdelt_scraper.errors import UserError
from gdelt_scraper.store.reading import Selection


def parse_selection(
    spelling: str,
    *,
    match: str | None,
    since: str | None,
    until: str | None,
    sites: Iterable[str],
    languages: Iterable[str],
    one_per_story: bool,
) -> Selection:
    """`spelling` is how the user writes a filter's name, such as `--{} `, for the errors."""
    name = spelling.format
    return Selection(
        since=_limit_of_period(name("since"), since),
        until=_limit_of_period(name("until"), until),
        sites=parse_sites(name("site"), sites),
        languages=[parse_language(name("language"), entry) for entry in _entries(name("language"), languages)],
        one_per_story=one_per_story,
        match=match,
    )


def parse_sites(name: str, values: Iterable[str]) -> list[str]:
    return parse_domains(name, _entries(name, values))


def _entries(name: str, values: Iterable[str]) -> list[str]:
    """An empty value, as an unset shell variable leaves, would otherwise select every article."""
    lists = [split_list(value) for value in values]
    if not all(lists):
        raise UserError(f"{name.strip()} has no value. Give one, or leave the filter out.")
    return [entry for entries in lists for entry in entries]


def _limit_of_period(name: str, text: str | None) -> str | None:
    """It ends in Z if it is an instant. A time with no offset is read on each publisher's own clock, as a day is."""
    date = parse_date(name, text)
    if text and date and "T" in date and not text.isdigit() and not datetime.fromisoformat(text).tzinfo:
        return date.removesuffix("Z")
    return date
