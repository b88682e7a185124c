"""Finds the URLs of the saved pages that no table names.

The program that saved a page may have noted its URL. Otherwise there is only the page's own word, which may be wrong:
some sites give many articles one canonical link, and many give the first page's to every page of an article.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from gdelt_scraper.extraction.body.page_numbers import addresses_of
from gdelt_scraper.ingest.saved import pagers
from gdelt_scraper.ingest.saved.page_files import PageFile
from gdelt_scraper.urls import locate, page_key, with_scheme

# The notes of Chromium and Internet Explorer, SingleFile, monolith and WebScrapBook. Save Page WE's is a meta tag.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: |Saved from (?=\S+ at .* using monolith))(\S+)"
    r'|<html[^<>]* data-scrapbook-source="([^"]+)'
)
_OG_URL = "meta[property='og:url'], meta[name='og:url']"
_FRONT_PAGE = re.compile(r"\w+://[^/?]+/?(?:index\.\w+)?")


@dataclass(frozen=True, slots=True)
class OwnUrl:
    """What a page says of where it is."""

    url: str
    # Whether the program that saved the page noted it.
    is_certain: bool = False
    og_url: str | None = None
    # Which page of its article it is, and the URLs that it gives for the others.
    number: int = 1
    pages: dict[int, str] = field(default_factory=dict)


def own_url(page: PageFile) -> OwnUrl | None:
    source = page.source
    tree = LexborHTMLParser(source)
    notes = ["".join(groups) for groups in _SAVED_FROM.findall(source[:2000])]
    if noted := _web_addresses(page.location, *notes, _value(tree, "meta[name='savepage-url']", "content")):
        return OwnUrl(noted[0], is_certain=True)
    named = _web_addresses(_value(tree, "link[rel='canonical' i]", "href"), _value(tree, _OG_URL, "content"))
    if not (named := [url for url in named if not _FRONT_PAGE.fullmatch(url)]):
        return None
    url, og_url = named[0], named[-1]
    links, by_og_url = pagers.pager_links(tree, url), pagers.page_number_in(og_url, url) or 1
    number = by_og_url if by_og_url > 1 else pagers.stated_number(tree, source) or pagers.number_by_links(links)
    pages = {link.number: link.url for link in sorted(links, key=lambda link: link.shows_its_number)}
    own_number = addresses_of(url)[0].number
    if own_number == number or (own_number and page_key(pages.get(1, url)) != page_key(url)):
        pages[number] = url  # it is not the first page's link after all
    return OwnUrl(url, False, og_url, number, {by_og_url: og_url} | pages)


def settle_urls(pages: dict[Path, OwnUrl]) -> Iterator[tuple[Path, str | None]]:
    """Each file's URL, in the light of the others. None for a later page to which no other page links."""
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path, page in pages.items():
        groups[page_key(page.url)].append(path)
    for paths in groups.values():
        group = [pages[path] for path in paths]
        last_first = sorted(group, key=lambda page: -page.number)
        by_number = {number: url for page in last_first for number, url in page.pages.items()}
        og_urls_differ = len({page_key(page.og_url or page.url) for page in group if page.number == 1}) > 1
        for path, page in zip(paths, group, strict=True):
            if page.number > 1:
                yield path, by_number.get(page.number)
            else:
                yield path, page.og_url if og_urls_differ and page.og_url else page.url


def _value(tree: LexborHTMLParser, selector: str, attribute: str) -> str:
    node = tree.css_first(selector)
    return (node.attributes.get(attribute) or "").strip() if node else ""


def _web_addresses(*texts: str) -> list[str]:
    return [with_scheme(text) for text in texts if "//" in text[:8] and locate(text)]
