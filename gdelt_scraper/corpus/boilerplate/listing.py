"""Lists each site's boilerplate, with its counts."""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper.corpus.boilerplate.finding import FEWEST_STORIES, find_boilerplate, read_text
from gdelt_scraper.corpus.boilerplate.paragraphs import normalised, text_without
from gdelt_scraper.corpus.stories import group_copies
from gdelt_scraper.store import database, reading, repeats
from gdelt_scraper.urls import site_of

# For each paragraph's key, the ids of the articles that have it.
Holders = dict[int, Sequence[int]]


@dataclass(frozen=True)
class Repeated:
    site: str
    stories: int
    articles: int
    text: str
    # The longest article that has it.
    example: str


def list_boilerplate(path: Path, sites: Sequence[str] = ()) -> list[Repeated]:
    """The commonest first. `sites` chooses which are listed, and changes no count."""
    with database.read_only(path) as db:
        by_site: dict[str, Holders] = defaultdict(dict)
        for keys, ids in find_boilerplate(db):
            by_site[site_of(read_text(db, ids[0]).url)] |= dict.fromkeys(keys, array("q", ids))
        found = [one for site, holders in by_site.items() for one in _of_site(db, site, holders, sites)]
    return sorted(found, key=lambda one: (-one.stories, one.site, one.text))


def _of_site(db: sqlite3.Connection, site: str, holders: Holders, wanted: Sequence[str]) -> list[Repeated]:
    ids = repeats.longest_first(db, list(set().union(*holders.values())))
    chosen = {row[0] for row in reading.Selected(db, reading.Selection(sites=wanted), ids).rows(["article_id"])}
    if site in wanted:  # also where short links or a feed's addresses led to it
        chosen = set(ids)
    if not chosen:
        return []
    groups = group_copies(len(ids), lambda place: text_without(read_text(db, ids[place]).paragraphs, holders))
    story_of, place_of = dict(zip(ids, groups, strict=True)), {one: place for place, one in enumerate(ids)}

    # A short line has a key for each paragraph that follows it.
    alike: dict[str, list[tuple[int, str, str, int]]] = defaultdict(list)
    for key, its_ids in holders.items():
        first = min(its_ids, key=place_of.__getitem__)
        example = read_text(db, first)
        text = dict(example.paragraphs)[key]
        alike[normalised(text)].append((place_of[first], text, example.url, key))
    found = []
    for spellings in alike.values():
        its_ids = list({one for *_, key in spellings for one in holders[key]})
        if not chosen.isdisjoint(its_ids):
            _, text, url, _ = min(spellings)
            stories = max(len({story_of[one] for one in its_ids}), FEWEST_STORIES)
            found.append(Repeated(site, stories, len(its_ids), text, url))
    return found
