"""Finds copies of one story. MinHash proposes pairs, and their own texts decide."""

import sqlite3
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rensa import RMinHash
from tqdm import tqdm

from gdelt_scraper.store import database, reading
from gdelt_scraper.store.steps import record_step
from gdelt_scraper.text import tokens

_SHINGLE_WORDS = 4
# Texts that share 45% of their shingles meet in some band 99 times in 100.
_BANDS, _ROWS = 48, 3
_SEED = 42
# A copy holds this much of the shorter text. It must also be a fair part of both together,
# or a round-up would join all the briefs that it quotes.
_LEAST_CONTAINED, _LEAST_SHARED = 0.6, 0.4
# Shared boilerplate makes crowded bands. Trying only a few of their stories keeps the work linear.
_MOST_TRIED_PER_BAND = 4


@dataclass(frozen=True)
class Stories:
    articles: int
    stories: int
    most_copied: list[sqlite3.Row]


class _Groups:
    """Disjoint sets of the numbers below a size."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def find(self, member: int) -> int:
        while self._parents[member] != member:
            self._parents[member] = self._parents[self._parents[member]]
            member = self._parents[member]
        return member

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.find(one), self.find(other)))
        self._parents[second] = first


def shingles(text: str) -> set[str]:
    words = tokens(text)
    return set(map(" ".join, zip(*(words[start:] for start in range(_SHINGLE_WORDS)), strict=False))) or {text}


def are_copies(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    is_contained = shared >= _LEAST_CONTAINED * min(len(one), len(other))
    return is_contained and shared >= _LEAST_SHARED * (len(one) + len(other) - shared)


def _bands(text: str) -> Iterator[int]:
    sketch = RMinHash(num_perm=_BANDS * _ROWS, seed=_SEED)
    sketch.update(list(shingles(text)))
    return map(hash, zip(*[iter(sketch.digest())] * _ROWS, strict=True))


def _join_copies(bands: "array[int]", groups: _Groups, is_copy: Callable[[int, int], bool]) -> None:
    for band in range(_BANDS):
        seen: dict[int, list[int]] = {}
        for member, value in enumerate(bands[band::_BANDS]):
            earlier = seen.setdefault(value, [])
            for other in earlier:
                if groups.find(other) != groups.find(member) and is_copy(other, member):
                    groups.join(other, member)
            if all(groups.find(other) != groups.find(member) for other in earlier):
                earlier[:] = [*earlier, member][-_MOST_TRIED_PER_BAND:]


def find_stories(path: Path, most_listed: int = 10) -> Stories:
    """Gives every article a story_id. An id that was given before stays, unless its story joins an older one."""
    with database.opened(path) as db:
        ids, old_stories, bands = [], [], array("q")
        rows = reading.select_articles(db, ("article_id", "story_id", "full_text"), reading.Selection())
        for article_id, story_id, text in tqdm(rows, total=reading.count_articles(db), disable=None, leave=False):
            ids.append(article_id)
            old_stories.append(story_id)
            bands.extend(_bands(text))

        groups, first_of_story = _Groups(len(ids)), dict[int, int]()
        for member, story_id in enumerate(old_stories):
            if story_id is not None:
                groups.join(member, first_of_story.setdefault(story_id, member))
        shingles_of = lru_cache(256)(lambda member: shingles(reading.text_of(db, ids[member])))
        _join_copies(bands, groups, lru_cache(2**18)(lambda a, b: are_copies(shingles_of(a), shingles_of(b))))

        # A new story takes its first article's id, which no other story can have.
        story_of = {root: ids[root] for root in map(groups.find, range(len(ids)))}
        for story_id in sorted(first_of_story, reverse=True):
            story_of[groups.find(first_of_story[story_id])] = story_id
        new_stories = (story_of[groups.find(member)] for member in range(len(ids)))
        changes = ((new, id_) for new, old, id_ in zip(new_stories, old_stories, ids, strict=True) if new != old)
        reading.set_story_ids(db, changes)
        with database.transaction(db):
            record_step(db, "stories", {"articles": len(ids), "stories": len(story_of)})
        return Stories(len(ids), len(story_of), reading.most_copied(db, most_listed))
