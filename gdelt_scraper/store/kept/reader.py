"""Reads a URL's kept pages, and knows which of them gave its article."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gdelt_scraper.items import KeptPage, Page
from gdelt_scraper.store.kept import pages


class Found(NamedTuple):
    page: Page
    place: KeptPage
    file: Path


class PagesOfUrl(NamedTuple):
    found: list[Found]
    # The WARC files that are missing, or in which one of the pages is damaged.
    unreadable: list[Path]


class PageReader:
    def __init__(self, db: sqlite3.Connection, path: Path, warc_dir: str | None) -> None:
        self._db, self._folders = db, pages.folders_of(db, path, warc_dir)

    def of_url(self, url: str) -> PagesOfUrl:
        """Those of all its visits."""
        return self._read(url, pages.kept_at(self._db, url))

    def of_article(self, article: sqlite3.Row) -> PagesOfUrl:
        """Those that its text came from, the first page first."""
        if article["kept_pages"]:
            return self._read(article["url"], pages.from_cell(article["kept_pages"]))
        # Earlier releases did not point to them. The capture time does, but may fit two answers for one page.
        found, unreadable = self.of_url(article["url"])
        via, time = article["fetched_via"], article["captured_at"]
        firsts = [one for one in found if not one.page.further and (one.page.via, one.page.captured_at) == (via, time)]
        return PagesOfUrl(firsts + further_pages(found, time) if firsts else [], unreadable)

    def _read(self, url: str, places: Iterable[KeptPage]) -> PagesOfUrl:
        read = PagesOfUrl([], [])
        for place in places:
            folder = next((folder for folder in self._folders if (folder / place.file).exists()), self._folders[0])
            try:
                read.found.append(Found(pages.read_page(folder, url, place), place, folder / place.file))
            except pages.UnreadablePageError:
                read.unreadable.append(folder / place.file)
        return read


def further_pages(found: Iterable[Found], first_captured_at: str) -> list[Found]:
    """The pages that followed a first page, in order."""
    following = (one for one in found if one.page.further and one.page.further.first_captured_at == first_captured_at)
    return last_answers(following)


def last_answers(found: Iterable[Found]) -> list[Found]:
    """In the order of the pages' numbers. Of a page that was asked for several times, the last answer counted."""
    by_number = {one.page.number: one for one in found}
    return [by_number[number] for number in sorted(by_number)]
