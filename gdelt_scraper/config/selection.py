"""The filters that choose among a corpus's articles, checked."""

import logging
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from gdelt_scraper.config.arguments import parse_date, parse_domains, parse_outlet_countries, split_list
from gdelt_scraper.errors import UserError
from gdelt_scraper.languages import code_of_language
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store.reading import Selection

logger = logging.getLogger(__name__)


class Takes(Enum):
    NOTHING = auto()
    ONE_VALUE = auto()
    A_LIST = auto()


class Filter(NamedTuple):
    # The keyword in Python. With hyphens, it is the option.
    name: str
    takes: Takes
    help: str
    metavar: str | None = None
    # Given the filter as the user wrote it, and its value.
    parse: Callable[[str, Any], Any] = lambda name, value: value

    @property
    def option(self) -> str:
        return f"--{self.name.replace('_', '-')}"


def parse_selection(values: Mapping[str, Any], *, as_options: bool) -> Selection:
    """`values` are by each filter's name. An error names the filter as an option, or else as a keyword."""
    fields = {
        field: one.parse(f"{one.option} " if as_options else f"{one.name}=", values[one.name])
        for field, one in FILTERS.items()
    }
    return Selection(**fields)


def _parse_languages(name: str, values: Iterable[str]) -> list[str]:
    return [_parse_language(name, entry) for entry in _entries(name, values)]


def _parse_language(name: str, text: str) -> str:
    if code := code_of_language(text):
        return code
    raise UserError(f"{name}{text} is not a language that we know. Give a two-letter code such as en, or a name.")


def _parse_outlet_countries(name: str, values: Iterable[str]) -> list[str]:
    return parse_outlet_countries(name, _entries(name, values))


def _parse_vias(name: str, values: Iterable[str]) -> list[str]:
    vias = [entry.lower() for entry in _entries(name, values)]
    for via in vias:
        if via not in list(Via):
            raise UserError(f"{name}{via} is not a way in which a text comes. Choose from {', '.join(Via)}.")
    return vias


def parse_sites(name: str, values: Iterable[str]) -> list[str]:
    return parse_domains(name, _entries(name, values))


def refuse_empty(name: str, values: Iterable[str]) -> None:
    """For commands that change the corpus. An unset shell variable would otherwise widen the change."""
    if not all(map(split_list, values)):
        raise UserError(f"{name} has no value. Give one, or leave the filter out.")


def refuse_empty_filters(values: Mapping[str, Any], *, as_options: bool) -> None:
    for one in FILTERS.values():
        if one.takes is Takes.A_LIST:
            refuse_empty(one.option if as_options else f"{one.name}=", values[one.name])


def _entries(name: str, values: Iterable[str]) -> list[str]:
    lists = [split_list(value) for value in values]
    if not all(lists):
        logger.warning("An empty value of %s is ignored.", name.strip())
    return [entry for entries in lists for entry in entries]


def _limit_of_period(name: str, text: str | None) -> str | None:
    """It ends in Z if it is an instant. A time with no offset is read on each publisher's own clock, as a day is."""
    date = parse_date(name, text)
    if text and date and "T" in date and not text.isdigit() and not datetime.fromisoformat(text).tzinfo:
        return date.removesuffix("Z")
    return date


# By the field of `Selection`. Each command that selects gets its options from here.
FILTERS = {
    "match": Filter("match", Takes.ONE_VALUE, 'a topic, such as: (flood* OR "sea level") NOT sport', "QUERY"),
    "since": Filter("since", Takes.ONE_VALUE, "published on or after this day", "DATE", _limit_of_period),
    "until": Filter("until", Takes.ONE_VALUE, "published on or before this day", "DATE", _limit_of_period),
    "sites": Filter("site", Takes.A_LIST, "domains with their subdomains, split by commas", "SITE", parse_sites),
    "outlet_countries": Filter(
        "outlet_country", Takes.A_LIST, "names or ISO codes, split by commas", "COUNTRY", _parse_outlet_countries
    ),
    "languages": Filter(
        "language", Takes.A_LIST, "codes such as en, or English names, split by commas", "LANGUAGE", _parse_languages
    ),
    "vias": Filter("via", Takes.A_LIST, f"how the text came: {', '.join(Via)}; split by commas", "WAY", _parse_vias),
    "in_sample": Filter("in_sample", Takes.NOTHING, "only the URLs that `sample` drew, which have a sample_weight"),
    "no_flags": Filter("no_flags", Takes.NOTHING, "only the articles that have no flag, such as maybe_teaser"),
    "one_per_outlet": Filter("one_per_outlet", Takes.NOTHING, "only one copy of each story for each outlet"),
    "one_per_story": Filter("one_per_story", Takes.NOTHING, "only the earliest copy of each story"),
}


def options_of(selection: Selection) -> dict[str, list[str]]:
    """For each filter that is set, by its field: the words that give it again on a command line."""
    return {field: _words(one, value) for field, one in FILTERS.items() if (value := getattr(selection, field))}


def _words(one: Filter, value: Any) -> list[str]:
    if one.takes is Takes.NOTHING:
        return [one.option]
    text = ",".join(value) if one.takes is Takes.A_LIST else value
    return [f"{one.option}={text}"] if text.startswith("-") else [one.option, text]
