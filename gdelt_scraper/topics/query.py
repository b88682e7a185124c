"""Decides which texts a query selects, for `title=`, `--match` and `search` alike."""

from collections.abc import Callable, Iterator

from gdelt_scraper.topics.finding import Finder, Span, finder_of
from gdelt_scraper.topics.folding import readings_of
from gdelt_scraper.topics.parsing import AllOf, AnyOf, Not, Term, Topic, parse, parse_leniently, terms_of

Ids = set[int]
# The texts that surely match, and those that may, which include the first.
Bounds = tuple[Ids, Ids]


class Query:
    def __init__(self, text: str, *, lenient: bool = False) -> None:
        self.text = " ".join(text.split())
        self._topic = parse_leniently(text) if lenient else parse(text)
        self._finders = {term: finder_of(term) for term, _ in terms_of(self._topic)}
        self._foldings = {finder.fold for finder in self._finders.values()}
        self._wanted = [self._finders[term] for term, is_wanted in terms_of(self._topic) if is_wanted]
        self._matches_without_terms = _holds(self._topic, set())  # as `NOT sport` does

    def matches(self, *texts: str) -> bool:
        """The texts, such as a headline and a body, count as one, but no phrase runs from one into the next."""
        found: set[Term] = set()
        for reading in (reading for text in texts for reading in readings_of(text)):
            folded = {folding: folding(reading) for folding in self._foldings}
            found.update(
                term
                for term, finder in self._finders.items()
                if finder.sure_part in folded[finder.fold] and finder.is_in(folded[finder.fold])
            )
        return _holds(self._topic, found) if found else self._matches_without_terms

    def narrow(self, ids: Ids, look_up: Callable[[Term, Finder], Bounds]) -> Bounds:
        """What follows for these ids from what an index knows of each term. `matches` must decide the rest."""

        def bounds(topic: Topic) -> Bounds:
            if isinstance(topic, Term):
                return look_up(topic, self._finders[topic])
            if isinstance(topic, Not):
                sure, possible = bounds(topic.part)
                return ids - possible, ids - sure
            combine = set.intersection_update if isinstance(topic, AllOf) else set.update
            sure, possible = (set(ids), set(ids)) if isinstance(topic, AllOf) else (set(), set())
            for part_sure, part_possible in map(bounds, topic.parts):
                combine(sure, part_sure)
                combine(possible, part_possible)
            return sure, possible

        sure, possible = bounds(self._topic)
        return sure & ids, possible & ids

    def mentions(self, text: str) -> Iterator[tuple[Finder, Span]]:
        """Where the wanted terms stand, each in the text as its finder folds it."""
        folded = {folding: folding(text) for folding in self._foldings}
        return ((finder, span) for finder in self._wanted for span in finder.mentions(folded[finder.fold]))


def _holds(topic: Topic, found: set[Term]) -> bool:
    match topic:
        case Term():
            return topic in found
        case Not():
            return not _holds(topic.part, found)
        case AllOf():
            return all(_holds(part, found) for part in topic.parts)
        case AnyOf():
            return any(_holds(part, found) for part in topic.parts)
