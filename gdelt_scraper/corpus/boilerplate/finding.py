"""Finds a corpus's boilerplate from its texts alone, so that neither the order of steps nor a selection matters."""

import sqlite3
from collections.abc import Callable, Iterator
from functools import lru_cache

from tqdm import tqdm

from gdelt_scraper.advice import count_of
from gdelt_scraper.corpus.boilerplate.paragraphs import paragraphs_of, text_without
from gdelt_scraper.corpus.boilerplate.telling_apart import Text, are_one_story
from gdelt_scraper.store import reading, repeats
from gdelt_scraper.text import fair_length
from gdelt_scraper.urls import site_of

FEWEST_STORIES = 3
_CROWD = 8
_MOST_LISTED = 20
# With less than this left, the paragraphs that were taken for boilerplate may be the article's own story.
_SHORTEST_REST = 50
TEXT_COLUMNS = ("article_id", "url", "final_url", "headline", "full_text")


def text_in(row: sqlite3.Row) -> Text:
    """It belongs to the site that served it, which a short link or a feed's address does not name."""
    url = row["final_url"] or row["url"]
    return Text(url, str(row["headline"] or ""), paragraphs_of(str(row["full_text"]), site_of(url)))


def read_text(db: sqlite3.Connection, article_id: int) -> Text:
    return text_in(repeats.article_with_id(db, article_id, TEXT_COLUMNS))


def find_boilerplate(db: sqlite3.Connection) -> Iterator[tuple[list[int], list[int]]]:
    """The keys of some repeated paragraphs, with the ids of the articles that have them."""
    text_of = lru_cache(64)(lambda article_id: read_text(db, article_id))
    is_copy = lru_cache(2**14)(lambda a, b, crowd: are_one_story(text_of(a), text_of(b), in_a_crowd=crowd))
    rows = reading.select_articles(db, TEXT_COLUMNS, reading.Selection())
    counted = tqdm(rows, total=reading.count_articles(db), disable=None, leave=False)
    places = ((key, row["article_id"]) for row in counted for key in text_in(row).keys)
    for keys, ids in repeats.shared_keys(places, FEWEST_STORIES):
        if _are_enough_stories(repeats.longest_first(db, ids), is_copy):
            yield keys, ids


def _are_enough_stories(ids: list[int], is_copy: Callable[[int, int, bool], bool]) -> bool:
    """Each article is compared with a story's longest version and its latest found, which follows a story's updates."""
    stories: list[list[int]] = []
    for article_id in ids:
        for story in stories:
            if any(is_copy(version, article_id, len(ids) >= _CROWD) for version in story):
                story[1:] = [article_id]
                break
        else:
            stories.append([article_id])
        if len(stories) >= FEWEST_STORIES:
            return True
    return False


class Trimmer:
    """Takes the boilerplate out of texts, and counts what it did."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._keys = {key for keys, _ in find_boilerplate(db) for key in keys}
        self.trimmed = 0
        # The URLs of the articles that have hardly anything else, and so stay as they are.
        self.left_whole: list[str] = []

    def trim(self, text: str, url: str, final_url: str | None) -> str:
        paragraphs = paragraphs_of(text, site_of(final_url or url))
        if self._keys.isdisjoint(paragraph.key for paragraph in paragraphs):
            return text
        rest = text_without(paragraphs, self._keys)
        if fair_length(rest) < _SHORTEST_REST:
            self.left_whole.append(url)
            return text
        self.trimmed += 1
        return rest

    def notes(self) -> list[str]:
        """For the user, about the texts that were left whole."""
        if not (urls := list(dict.fromkeys(self.left_whole))):
            return []
        problem = f"Left whole, since hardly anything but boilerplate is in them: {count_of(len(urls), 'text')}"
        return [problem, *(f"  {url}" for url in urls[:_MOST_LISTED])]
