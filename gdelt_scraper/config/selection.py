"""The filters that choose among a corpus's articles, checked."""

from collections.abc import Iterable

from gdelt_scraper.config.arguments import parse_date, parse_domain, split_list
from gdelt_scraper.config.languages import parse_language
from gdelt_scraper.store.reading import Selection
from gdelt_scraper.urls import site_of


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
        since=parse_date(name("since"), since),
        until=parse_date(name("until"), until),
        sites=[site_of(parse_domain(name("site"), site)) for site in split_list(",".join(sites))],
        languages=[parse_language(name("language"), language) for language in split_list(",".join(languages))],
        one_per_story=one_per_story,
        match=match,
    )
