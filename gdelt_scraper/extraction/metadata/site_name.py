"""The site's own name, which templates put in titles and bylines."""

from gdelt_scraper.extraction.page.document import Document, key, plain
from gdelt_scraper.urls import site_of

# Some templates fill the site's name with the headline.
_LONGEST_NAME = 50


def site_names(document: Document) -> set[str]:
    """The site's names, as keys."""
    site = site_of(document.page.final_url)
    publisher = plain(document.resolve(document.article.get("publisher")))
    names = (document.meta("og:site_name"), document.meta("application-name"), publisher, site, site.split(".")[0])
    return {key(name) for name in names if len(name) <= _LONGEST_NAME} - {""}


def is_the_site(text: str, names: set[str]) -> bool:
    if len(text) > _LONGEST_NAME:
        return False
    name = key(text)
    return name in names or name.removeprefix("the") in names or f"the{name}" in names


def is_like_the_site(text: str, names: set[str]) -> bool:
    """For the end of a title, where a site often shortens its name or adds a word to it."""
    part = key(text)
    is_short = len(part) > 2 and len(text.split()) <= 4
    return part in names or (is_short and any(len(name) > 2 and (name in part or part in name) for name in names))
