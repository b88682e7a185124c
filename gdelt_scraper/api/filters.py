"""The commands' filters, as keywords."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, TypedDict

from gdelt_scraper.api.values import Names, as_text
from gdelt_scraper.errors import UserError

if TYPE_CHECKING:
    from gdelt_scraper.store.reading import Selection


class Filters(TypedDict, total=False):
    match: str | None
    since: str | date | None
    until: str | date | None
    site: Names | None
    outlet_country: Names | None
    language: Names | None
    via: Names | None
    in_sample: bool
    no_flags: bool
    one_per_outlet: bool
    one_per_story: bool


def checked_query(name: str, query: object) -> str | None:
    """Other filters take lists. Joined by commas, a list of words would be read as one phrase."""
    if not isinstance(query, str | None):
        raise UserError(f'{name}= takes one query as text, such as "flood* OR storm".')
    return query


def selection_of(given: Mapping[str, object], *, changes_corpus: bool = False) -> "Selection":
    """Each value takes the form that the command line would give it."""
    from gdelt_scraper.config.selection import FILTERS, Takes, parse_selection, refuse_empty_filters

    checked_query("match", given.get("match"))
    values: dict[str, object] = {}
    for one in FILTERS.values():
        value = given.get(one.name)
        if one.takes is Takes.NOTHING:
            values[one.name] = bool(value)
        elif one.takes is Takes.A_LIST:
            values[one.name] = [] if value is None else [as_text(value)]
        else:
            values[one.name] = None if value is None else as_text(value)
    if unknown := sorted(given.keys() - values.keys()):
        raise UserError(f"{unknown[0]}= is not known. The filters are {', '.join(values)}.")
    if changes_corpus:
        refuse_empty_filters(values, as_options=False)
    return parse_selection(values, as_options=False)
