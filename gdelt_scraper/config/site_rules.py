"""The file of `GDELT_SITE_RULES`, checked."""

import tomllib
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from gdelt_scraper.config.arguments import parse_domain
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.options import SiteRule

_KEYS = ("body", "remove")
_EXAMPLE = '["example.com"]'


def read_site_rules(path: Path) -> dict[str, SiteRule]:
    from bs4.dammit import UnicodeDammit  # slow to load, and most commands are given no rules

    try:
        text = UnicodeDammit(path.read_bytes() or b" ", user_encodings=["utf-8", "windows-1252"]).unicode_markup
        tables = tomllib.loads(text or "")
    except OSError as error:
        raise UserError(f"Cannot read the site rules {path}: {error.strerror}. Check GDELT_SITE_RULES.") from error
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}. Put each site and selector in straight quotes.") from error
    if not tables:
        raise UserError(f"{path} holds no rule. Start each site with a line such as {_EXAMPLE}.")
    rules: dict[str, SiteRule] = {}
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise UserError(f"{path}: {name!r} is not a site's table. Start each site with a line such as {_EXAMPLE}.")
        rule = _rule(f"{path}, table {name!r}", table)
        if "/" in name.split("://")[-1].rstrip("/"):
            raise UserError(f"{path}: {name!r} has a path, but a rule is for a whole site. Write it like {_EXAMPLE}.")
        domain = parse_domain(f"{path}: ", name.strip())
        if domain in rules:
            raise UserError(f"{path} has two tables for {domain}. Join them.")
        rules[domain] = rule
    return rules


def _rule(place: str, table: dict[str, object]) -> SiteRule:
    for key, value in table.items():
        if isinstance(value, dict):
            raise UserError(f"{place} holds another table, {key!r}. Put a site's name in quotes, as in {_EXAMPLE}.")
        if key not in _KEYS:
            raise UserError(f"{place} has the unknown key {key!r}. The keys are {' and '.join(_KEYS)}.")
    body, remove = table.get("body"), table.get("remove", [])
    return SiteRule(
        body=None if body is None else _selector(f"{place}: body", body),
        remove=tuple(_selector(f"{place}: remove", one) for one in (remove if isinstance(remove, list) else [remove])),
    )


def _selector(place: str, value: object) -> str:
    error = UserError(f'{place} has {value!r}, which is not a CSS selector. Write one like "div.story".')
    if not isinstance(value, str):
        raise error
    try:
        LexborHTMLParser("<p>").css(value)
    except SelectolaxError:
        raise error from None
    return value
