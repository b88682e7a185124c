"""The spider's `-a` arguments, checked."""

import difflib
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gdelt_scraper.errors import UserError
from gdelt_scraper.outcomes import Reason, Status, Via
from gdelt_scraper.sources.countries import Country, country_of, describe_iso, find_countries, find_iso_code
from gdelt_scraper.sources.dates import iso_date
from gdelt_scraper.sources.filters import SeedFilter, Shard
from gdelt_scraper.store import lost
from gdelt_scraper.topics.query import Query
from gdelt_scraper.urls import is_at, locate, site_of

logger = logging.getLogger(__name__)

DEFAULT_DB = "articles.db"
_FILTERS = ("country", "outlet_country", "theme", "title", "domain", "since", "until")
# Every argument, with its line in `crawl -h`.
HELP = {
    "csv": "a table of URLs (CSV, JSON, .xlsx or .parquet): a path, glob or folder",
    "gkg": "GKG files, or GDELT's feed: latest, follow, or days such as 2024-03-01..2024-03-07",
    "encoding": "the encoding of files that are not UTF-8, such as gbk",
    "translated": "yes also loads the feed's news in languages other than English",
    "country": "load only URLs that mention one of these countries, split by commas",
    "outlet_country": "load only URLs whose outlet is in one of these countries",
    "theme": "load only URLs with one of these GDELT themes, such as ECON_*",
    "title": "load only URLs whose title matches a query, such as flood* NOT sport",
    "domain": "load only URLs on these domains; with retry=, try only these again",
    "since": "load only URLs of this date or later",
    "until": "load only URLs of this date or earlier",
    "db": f"the database (default: {DEFAULT_DB})",
    "limit": "fetch a fair sample of this many URLs; 0 only loads them and prints the plan",
    "retry": "try again the lost URLs with these statuses or reasons, such as failed",
    "shard": "crawl only one share of the sites; 1/4 is the first of four shares",
    "archive": "yes asks the Wayback Machine for URLs that are gone; yes,blocked,consent_wall adds those",
    "ngrams": "yes rebuilds the texts of URLs that are gone from GDELT's Web NGrams; it adds reasons as archive= does",
}
NAMES = tuple(HELP)
# Given twice, these would seem to add up.
_HOW_TO_COMBINE = {
    **dict.fromkeys(("csv", "gkg"), "give a pattern such as 'seeds/*.csv', or load one after the other with limit=0"),
    **dict.fromkeys(
        ("country", "outlet_country", "theme", "domain", "retry"), "give it once, with commas between the values"
    ),
    "title": "give one query, with OR between its parts",
}
_ANSWERS = dict.fromkeys(("yes", "true", "on", "1"), True) | dict.fromkeys(("no", "false", "off", "0"), False)


@dataclass(frozen=True)
class Arguments:
    given: dict[str, str]
    db: Path
    csv: str | None
    gkg: str | None
    encoding: str | None
    translated: bool
    wanted: SeedFilter
    countries: list[Country]
    limit: int | None
    retry: list[str]
    # The reasons of the lost URLs that the archive is asked for.
    archive: frozenset[Reason]
    # Likewise for GDELT's Web NGrams.
    ngrams: frozenset[Reason]

    def in_shard(self, site: str) -> bool:
        return not self.wanted.shard or self.wanted.shard.holds(site)

    def may_retry(self, url: str) -> bool:
        return self.in_shard(site_of(url)) and (not self.wanted.domains or is_at(url, self.wanted.domains))


def parse_arguments(raw: Mapping[str, object]) -> Arguments:
    # scrapyd adds arguments of its own, such as _job.
    given = {name: str(value).strip() for name, value in raw.items() if not name.startswith("_")}
    _check_names(given)
    countries = find_countries(split_list(given.get("country")))
    since, until = (parse_date(f"{name}=", given.get(name)) for name in ("since", "until"))
    if since and until and since[: len(until)] > until:
        raise UserError(f"since={since} is later than until={until}. Swap them.")
    wanted = SeedFilter(
        countries=frozenset(country.code for country in countries),
        outlet_countries=frozenset(parse_outlet_countries("outlet_country=", split_list(given.get("outlet_country")))),
        themes=frozenset(theme.upper() for theme in split_list(given.get("theme"))),
        domains=frozenset(parse_domains("domain=", split_list(given.get("domain")), parse_domain)),
        since=since,
        until=until,
        shard=_shard(given.get("shard")),
        title=_title(given.get("title")),
    )
    return Arguments(
        given=given,
        db=Path(given.get("db", DEFAULT_DB)).expanduser().absolute(),
        csv=given.get("csv"),
        gkg=given.get("gkg"),
        encoding=given.get("encoding"),
        translated=_yes_or_no(given, "translated"),
        wanted=wanted,
        countries=countries,
        limit=_limit(given.get("limit")),
        retry=[_retry_name(name.lower()) for name in split_list(given.get("retry"))],
        archive=_lost_reasons(given, "archive"),
        ngrams=_lost_reasons(given, "ngrams"),
    )


def warn_of_repeats(typed: list[str]) -> None:
    """Of each `name=value` on a command line the last counts, so that a script can override its defaults."""
    for name, fix in _HOW_TO_COMBINE.items():
        given = [argument for argument in typed if argument.startswith(f"{name}=")]
        if len(set(given)) > 1:
            logger.warning("%s= is given more than once, and only %s counts. To use all, %s.", name, given[-1], fix)


def db_option(path: Path) -> list[str]:
    """For a hint: the words that name this database to a command, if it needs any."""
    return [] if path.absolute() == Path(DEFAULT_DB).absolute() else ["--db", str(path)]


def split_list(text: str | None) -> list[str]:
    return [entry.strip() for entry in (text or "").split(",") if entry.strip()]


def parse_date(name: str, text: str | None) -> str | None:
    if text is None or re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):
        return text
    try:
        datetime.fromisoformat(text)
        date = iso_date(text)
    except ValueError:
        date = iso_date(text) if re.fullmatch(r"\d{14}", text) else None
    if not date:
        raise UserError(f"{name}{text} is not a date. Write it as YYYY-MM-DD.")
    return date


def parse_domain(name: str, text: str) -> str:
    """For what a crawl is told. Even `www.gov.uk` loses its `www.`, so a stored command fetches the same URLs."""
    return parse_site(name, text).removeprefix("www.")


def parse_site(name: str, text: str) -> str:
    """A host without `www.`; for an IP address or localhost, the site."""
    place = locate(text.removeprefix("*").removeprefix(".").lower())
    if not place:
        raise UserError(f"{name}{text} is not a domain. Write it like example.com.")
    host, site = place
    # In www.gov.uk, the www is the site's own name.
    return host.removeprefix("www.") if host.endswith(f".{site}") else site


def parse_domains(name: str, texts: list[str], parse: Callable[[str, str], str] = parse_site) -> list[str]:
    """For a filter. It says so where a name selects more than it seems to."""
    domains = [parse(name, text) for text in texts]
    for text, domain in zip(texts, domains, strict=True):
        host, _, path = text.lower().split("://", 1)[-1].strip("/").partition("/")
        if path or (host.startswith("www.") and not domain.startswith("www.")):
            logger.warning("%s%s stands for all of %s, with its subdomains.", name, text, domain)
    return domains


def parse_outlet_countries(name: str, texts: list[str]) -> list[str]:
    """As ISO codes. It says so where a code would mean another country to GDELT."""
    codes = [find_iso_code(text) for text in texts]
    for text, code in zip(texts, codes, strict=True):
        if (other := country_of(text)) and other.iso != code:
            logger.warning("%s%s is read as %s, and not as %s.", name, text, describe_iso(code), other)
    return codes


def _check_names(given: dict[str, str]) -> None:
    for name, value in given.items():
        if name not in NAMES:
            near = difflib.get_close_matches(name.lower(), NAMES, n=1)
            fix = f"Did you mean {near[0]}=?" if near else f"The arguments are {', '.join(NAMES)}."
            raise UserError(f"Unknown argument {name}=. {fix}")
        if not split_list(value):
            raise UserError(f"{name}= has no value. Give one, or leave the argument out.")
        narrows_retry = name == "domain" and "retry" in given
        if name in _FILTERS and not narrows_retry and "csv" not in given and "gkg" not in given:
            other_use = " With retry=, it chooses which URLs are queued again." * (name == "domain")
            raise UserError(f"{name}= chooses which seeds are loaded, so it needs csv= or gkg= too.{other_use}")


def _yes_or_no(given: dict[str, str], name: str) -> bool:
    answer = _ANSWERS.get(given.get(name, "no").lower())
    if answer is None:
        raise UserError(f"{name}={given[name]} is not understood. Write yes or no.")
    return answer


def _lost_reasons(given: dict[str, str], name: str) -> frozenset[Reason]:
    """For an argument that looks for lost URLs elsewhere: no, or yes with any reasons that may be added."""
    words = split_list(given.get(name, "no").lower())
    if all(_ANSWERS.get(word) is False for word in words):
        return frozenset()
    added = [word for word in words if not _ANSWERS.get(word)]
    fix = f"Write yes or no. To add the URLs that a site would not show, write yes,{','.join(lost.ON_REQUEST)}."
    for word in added:
        if word in [reason for reason in Reason if reason.status is Status.SKIPPED]:
            raise UserError(f"{name}= can never add {word}, since those URLs were withheld on purpose. {fix}")
        if word in lost.GONE:
            raise UserError(f"{name}=yes already covers {word}, and cannot be narrowed to it. {fix}")
        if word not in lost.ON_REQUEST:
            raise UserError(f"{name}={given[name]} is not understood. {fix}")
    return lost.GONE | {Reason(word) for word in added}


def _limit(text: str | None) -> int | None:
    if text is not None and not re.fullmatch(r"[0-9]{1,18}", text):
        raise UserError(f"limit={text} is not a count. Give a whole number, 0 or more.")
    return None if text is None else int(text)


def _shard(text: str | None) -> Shard | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UserError(f"shard={text} is not understood. Write it like 1/4, for the first of four shares.")
    return Shard(int(match[1]), int(match[2]))


def _title(text: str | None) -> Query | None:
    try:
        return None if text is None else Query(text)
    except UserError as error:
        raise UserError(f"title= is not understood. {error}") from error


def _retry_name(name: str) -> str:
    names = [Status.FAILED, Status.SKIPPED, *Reason, Via.NGRAMS]
    if name not in names:
        raise UserError(f"retry={name} is no status or reason that can be retried. Choose from {', '.join(names)}.")
    return name
