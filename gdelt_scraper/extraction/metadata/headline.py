"""The headline, without the site's name."""

import re

from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document, key, plain, text_of
from gdelt_scraper.urls import site_of

SEPARATOR = re.compile(r"\s+(?:[-–—·•»>/]|::|--)\s+|\s*[|｜]\s*|(?<=[^\x00-\u2e7f])[_-](?=[^\x00-\u2e7f])")
# Anything longer is a template's fault, such as a whole story put in the title.
LONGEST_HEADLINE = 1000


def site_names(document: Document) -> set[str]:
    """The site's names, as keys."""
    site = site_of(document.page.final_url)
    publisher = plain(document.resolve(document.article.get("publisher")))
    names = (document.meta("og:site_name"), document.meta("application-name"), publisher, site, site.split(".")[0])
    return {key(name) for name in names} - {""}


def _is_site_name(text: str, names: set[str]) -> bool:
    part = key(text)
    return any(
        name == part or (min(len(name), len(part)) > 2 and (name in part or part in name) and len(text.split()) <= 4)
        for name in names
    )


def _without_site(title: str, names: set[str]) -> str:
    if len(title) > LONGEST_HEADLINE:
        return ""
    for cut in reversed(list(SEPARATOR.finditer(title))):
        if cut.start() and _is_site_name(title[cut.end() :], names):
            title = title[: cut.start()]
    first = SEPARATOR.search(title)
    return title[first.end() :] if first and key(title[: first.start()]) in names else title


def _longest_part(title: str) -> str:
    return max(SEPARATOR.split(title), key=len)


def find_headline(document: Document) -> str:
    names = site_names(document)
    given = (plain(document.article.get("headline")), document.meta("og:title", "twitter:title"))
    declared = [title for text in given if (title := _without_site(text, names)) and key(title) not in names]
    declared = _editorial_first(declared, _without_site(document.title, names))
    titles = [*declared, _without_site(document.title, names)]
    headings = [text for h1 in document.tree.tags("h1") if (text := text_of(h1)) and key(text) not in names]
    for title in titles:
        for text in headings:
            if key(text) in map(key, _runs_of_parts(title)) and len(text) > len(title) / 3:
                return text if title is titles[0] else titles[0]
    return declared[0] if declared else max(headings, key=len, default=_longest_part(titles[0]))


def _editorial_first(declared: list[str], title: str) -> list[str]:
    """JSON-LD's headline comes first, unless it only repeats <title>, which is written for search engines."""
    repeats_title = len(declared) > 1 and key(declared[0]) == key(title)
    return declared[1:] if repeats_title and key(declared[0]) not in key(declared[1]) else declared


def _runs_of_parts(title: str) -> list[str]:
    cuts = list(SEPARATOR.finditer(title))
    return [title[start:end] for start in (0, *(c.end() for c in cuts)) for end in (*(c.start() for c in cuts), None)]


def lines_by(headline: str, blocks: list[Block]) -> list[str]:
    """Where the byline and the dateline stand: first the lines under the headline, then those just above."""
    headings = [index for index, block in enumerate(blocks) if block.tag == "h1"]
    places = [index for index, block in enumerate(blocks) if block.text == headline]
    place = next(iter([index for index in places if blocks[index].is_heading] or places or headings), None)
    if place is None:
        return []
    near = (*blocks[place + 1 : place + 9], *reversed(blocks[max(place - 3, 0) : place]))
    return [block.text for block in near if not block.is_heading]
