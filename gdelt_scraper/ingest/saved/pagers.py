"""Tells which page of an article a saved page is, when all that it gives as its URL is the first page's."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gdelt_scraper.extraction.body import pager_words
from gdelt_scraper.extraction.body.page_numbers import Form, addresses_of
from gdelt_scraper.extraction.body.pager_words import PAGE_WORD

# "Page 2 of 3" as a text of its own, and "Ferry strike ends - Page 2" as a title.
_COUNTER = re.compile(rf">\s*{PAGE_WORD}\s*(\d\d?)\s*(?:/|[^\W\d]{{1,4}})\s*\d\d?\s*<")
_NUMBER_IN_TITLE = re.compile(rf"[-–—|(,:]\s*{PAGE_WORD}\s*(\d\d?)\s*(?:$|[-–—|)/]|\w{{1,4}} \d)")
_IS_CURRENT = re.compile(r"current|active|selected")
_ONE_THEN_ANOTHER = re.compile(r"\b1\W+(?:\w+ )?\d")
# A longer label is a headline.
_LONGEST_LABEL = 30
# A higher number at the end of a "next" link is more often an id than a page.
_HIGHEST_UNSHOWN = 9


class PagerLink(NamedTuple):
    """A link to a page of the same article."""

    url: str
    number: int
    shows_its_number: bool
    is_current: bool
    is_previous: bool
    is_next: bool


def page_number_in(url: str, first_url: str) -> int | None:
    """Which page of the article at `first_url` this URL is, if any."""
    unnumbered = (one for one in addresses_of(first_url) if not one.number or (one.number, one.form) == (1, Form.NAMED))
    own = {address.stem for address in unnumbered}
    return next((address.number or 1 for address in addresses_of(url) if address.stem in own), None)


def pager_links(tree: LexborHTMLParser, first_url: str) -> list[PagerLink]:
    path = addresses_of(first_url)[0].stem[1]
    longest_word = max(re.findall("[a-z0-9]+", path), key=len, default="")
    links = []
    for node in tree.css("a[href], link[rel=prev], link[rel=next]"):
        href = (node.attributes.get("href") or "#").strip()
        # A quick test spares most links from being parsed.
        may_be_own = not href.startswith(("/", "http")) or longest_word in href.lower()
        if may_be_own and (link := _link(node, href, first_url)):
            links.append(link)
    return links


def stated_number(tree: LexborHTMLParser, source: str) -> int | None:
    title = tree.css_first("title")
    stated = _NUMBER_IN_TITLE.search(title.text().lower() if title else "") or _COUNTER.search(source.lower())
    return int(stated[1]) if stated else None


def number_by_links(links: list[PagerLink]) -> int:
    """A pager marks the page that it is on, or links to those before and after it."""
    shown = {link.number for link in links if link.shows_its_number}
    onward = {link.number for link in links if link.is_next and link.number <= _HIGHEST_UNSHOWN}
    if current := [link.number for link in links if link.shows_its_number and link.is_current]:
        return current[0]
    if 2 in onward:  # on the first page, "previous" may lead to that page itself
        return 1
    if previous := [link.number for link in links if link.is_previous]:
        return max(previous) + 1
    if 1 in shown and not any(link.number == 1 and link.is_next for link in links):
        gaps = [number + 1 for number in sorted(shown) if number + 1 not in shown and number + 2 in shown]
        return gaps[0] if gaps else max(shown) + 1
    return min((number - 1 for number in shown | onward if number > 1), default=1)


def _link(node: LexborNode, href: str, first_url: str) -> PagerLink | None:
    label = _label(node)
    if href.startswith("#") or len(label) > _LONGEST_LABEL:
        return None
    url, number, names = "", None, _names(node)
    with suppress(ValueError):
        url = urljoin(first_url, href).partition("#")[0]
        number = page_number_in(url, first_url)
    if not number or pager_words.OTHER_PAGER.search(f"{href.partition('#')[2]} {names} {label}"):
        return None
    shown = pager_words.SAYS_NUMBER.fullmatch(label)
    if shown and int(shown[1]) == number + 1 and url != first_url:  # some sites count from 0
        number += 1
    says_next = pager_words.SAYS_NEXT.fullmatch(label) or pager_words.SAYS_NEXT_PAGE.search(label)
    return PagerLink(
        url,
        number,
        shows_its_number=bool(shown and int(shown[1]) == number and (number > 1 or _starts_a_row(node))),
        is_current=node.attributes.get("aria-current") == "page" or bool(_IS_CURRENT.search(names)),
        is_previous=bool(pager_words.SAYS_PREVIOUS.fullmatch(label) or re.search(r"prev(?!iew)", names)),
        is_next=bool(says_next or "next" in names),
    )


def _starts_a_row(link: LexborNode) -> bool:
    """A lone "1" may count comments."""
    row = link.parent.parent if link.parent and _label(link.parent) == _label(link) else link.parent
    return bool(row and _ONE_THEN_ANOTHER.search(_label(row)))


def _label(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").lower().split())


def _names(link: LexborNode) -> str:
    """Its relation and classes, and those of the list item that holds it."""
    nodes = [link, link.parent] if link.parent and link.parent.tag == "li" else [link]
    return " ".join(node.attributes.get(name) or "" for node in nodes for name in ("rel", "class")).lower()
