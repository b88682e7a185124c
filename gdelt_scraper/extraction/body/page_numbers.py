"""Reads a URL as a story's address and a page number."""

import re
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from gdelt_scraper.extraction.body.pager_words import PAGE_WORD
from gdelt_scraper.urls import is_tracking

_NUMBER = r"(?P<number>\d\d?)"
_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?|cms|jsp)$")
_IN_QUERY = re.compile(rf"(?:(?P<word>{PAGE_WORD})|p|pn|cp)={_NUMBER}")
_NAMED_IN_PATH = re.compile(rf"[/_,-](?P<word>{PAGE_WORD})[/_,-]?{_NUMBER}$")
_BARE_IN_PATH = re.compile(rf"(?P<mark>[/_,-])p?{_NUMBER}$")


class Form(Enum):
    """How a URL gives its page number."""

    NONE = auto()
    # `?page=2`, `/seite-2`
    NAMED = auto()
    # `/2/`, `_2.html`, `,2`, `?p=2`: it may also be an id or a day.
    BARE = auto()
    # `-2`: it may also end another story's name.
    DASHED = auto()


class PageAddress(NamedTuple):
    # Equal for all pages of a story: the host, the path and the query's parts.
    stem: tuple[str, ...]
    number: int | None = None
    form: Form = Form.NONE


def addresses_of(url: str) -> list[PageAddress]:
    """The ways to read a URL. The last takes no part of it for a page number."""
    parts = urlsplit(url)
    host = parts.netloc.lower().removeprefix("www.")
    path = _EXTENSION.sub("", unquote(parts.path).lower().rstrip("/")).removesuffix("/index")
    query = sorted(pair for pair in unquote(parts.query).lower().split("&") if pair and not is_tracking(pair))
    addresses = []
    for pair in query:
        if match := _IN_QUERY.fullmatch(pair):
            stem = (host, path, *(other for other in query if other != pair))
            addresses.append(PageAddress(stem, int(match["number"]), Form.NAMED if match["word"] else Form.BARE))
    for pattern in (_NAMED_IN_PATH, _BARE_IN_PATH) if path[-1:].isdigit() else ():
        if match := pattern.search(path):
            form = Form.NAMED if pattern is _NAMED_IN_PATH else Form.DASHED if match["mark"] == "-" else Form.BARE
            stem = (host, path[: match.start()].removesuffix("/index"), *query)
            addresses.append(PageAddress(stem, int(match["number"]), form))
    return [*addresses, PageAddress((host, path, *query))]


def without_number(url: str) -> str | None:
    """The first page's URL, where this one names its page in a way that can simply be left out."""
    parts = urlsplit(url)
    pairs = parts.query.split("&")
    others = [pair for pair in pairs if not _IN_QUERY.fullmatch(pair.lower())]
    if others != pairs:
        # In `index.php?page=12` the number is all that names the story.
        names_a_story = others or not re.search(r"^/?$|/\w+\.(?:php|aspx?|jsp)$", parts.path)
        return parts._replace(query="&".join(others), fragment="").geturl() if names_a_story else None
    path = re.sub(rf"(?<=.)/{PAGE_WORD}[/_-]?\d\d?(?=/?$)", "", parts.path)
    return parts._replace(path=path, fragment="").geturl() if path != parts.path else None
