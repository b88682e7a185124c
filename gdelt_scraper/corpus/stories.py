"""Finds copies of one story. MinHash proposes pairs, and their own texts decide."""

import sqlite3
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rensa import RMinHash
from tqdm import tqdm

from gdelt_scraper.advice import count_of
from gdelt_scraper.store import database, exclusions, reading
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


class Member(NamedTuple):
    article_id: int
    story_id: int | None
    text_hash: str | None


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


def _groups_of(bands: "array[int]", text_at: Callable[[int], str]) -> _Groups:
    groups = _Groups(len(bands) // _BANDS)
    shingles_of = lru_cache(256)(lambda place: shingles(text_at(place)))
    _join_copies(bands, groups, lru_cache(2**18)(lambda a, b: are_copies(shingles_of(a), shingles_of(b))))
    return groups


def group_copies(size: int, text_at: Callable[[int], str]) -> list[int]:
    """For each of these texts, a number that its copies share."""
    bands = array("q", (band for place in range(size) for band in _bands(text_at(place))))
    return list(map(_groups_of(bands, text_at).find, range(size)))


def find_stories(path: Path, most_listed: int = 10) -> Stories:
    """Groups all articles afresh, so that the result depends on their texts alone and not on earlier runs."""
    with database.opened(path) as db:
        members, bands = [], array("q")
        rows = reading.select_articles(db, (*Member._fields, "full_text"), reading.Selection())
        for *member, text in tqdm(rows, total=reading.count_articles(db), disable=None, leave=False):
            members.append(Member(*member))
            bands.extend(_bands(text))

        groups = _groups_of(bands, lambda place: reading.text_of(db, members[place].article_id))
        story_of = _story_ids(members, groups)
        reading.set_story_ids(db, ((story_of[groups.find(place)], *member) for place, member in enumerate(members)))
        with database.transaction(db):
            exclusions.forget_stories(db)
            record_step(db, "stories", {"articles": len(members), "stories": len(story_of)})
        return Stories(len(members), len(story_of), reading.most_copied(db, most_listed))


def _story_ids(members: list[Member], groups: _Groups) -> dict[int, int]:
    """Each group's id. An earlier id stays with the first article that still has it, and the lower of two is kept."""
    heirs: dict[int, int] = {}
    for place, member in enumerate(members):
        if member.story_id is not None:
            heirs.setdefault(member.story_id, groups.find(place))
    story_of = {heirs[story_id]: story_id for story_id in sorted(heirs, reverse=True)}
    unused = count(max((*heirs, *(member.article_id for member in members)), default=0) + 1)
    for place, member in enumerate(members):
        if (group := groups.find(place)) not in story_of:
            story_of[group] = next(unused) if member.article_id in heirs else member.article_id
    return story_of


def describe(found: Stories) -> Iterator[str]:
    yield f"{count_of(found.articles, 'article')}; distinct stories: {found.stories:,}"
    for story in found.most_copied:
        where = f"{story['copies']:>7,} copies on {count_of(story['sites'], 'site')}"
        yield f"{where}, story {story['story_id']}: {story['headline'] or story['url']}"
