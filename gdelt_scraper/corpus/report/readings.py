"""Says which settings the stored texts were read with. A change of settings within a corpus can pass for a trend."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator

from gdelt_scraper.advice import count_of, percent, some_of
from gdelt_scraper.corpus.report.history import HASH_DIGITS
from gdelt_scraper.extraction.options import MODEL, SiteRule
from gdelt_scraper.ingest.occasions import Occasion, Occasions
from gdelt_scraper.outcomes import Via
from gdelt_scraper.urls import domains_of


class Readings:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._occasions = Occasions(db)
        self._ruled = {domain for each in self._occasions.latest_first for domain in each.options.site_rules}
        # These count articles. None stands for no record, and for no rule.
        self._counts = Counter[Occasion | None]()
        self._rules_by_site: defaultdict[str, Counter[SiteRule | None]] = defaultdict(Counter)

    def add(self, article: sqlite3.Row) -> None:
        if article["fetched_via"] == Via.NGRAMS:
            return
        occasion, url = self._occasions.last_to_read(article), article["final_url"] or article["url"]
        self._counts[occasion] += 1
        if occasion and self._ruled and (site := next((name for name in domains_of(url) if name in self._ruled), None)):
            self._rules_by_site[site][occasion.options.rule_for(url)] += 1

    @property
    def _used(self) -> list[Occasion]:
        return [occasion for occasion, _ in self._counts.most_common() if occasion]

    @property
    def _mixed_sites(self) -> list[str]:
        return sorted(site for site, rules in self._rules_by_site.items() if len(rules) > 1)

    @property
    def differ(self) -> bool:
        has_older_texts = any(each.passed_over for each in self._used)
        return len(set(map(_in_words, self._used))) > 1 or bool(self._mixed_sites) or has_older_texts

    def sentences(self) -> Iterator[str]:
        is_unsure = any(
            later.is_doubtful and later.time > used.time and _are_unlike(later, used)
            for later in self._occasions.latest_first
            for used in self._used
        )
        if self.differ or is_unsure:
            were = "may have been" if is_unsure or any(each.passed_over for each in self._used) else "were"
            yield f"Parts of the corpus {were} read with different settings, which can pass for a trend."
        alike = defaultdict(list)
        for occasion in self._used:
            alike[_in_words(occasion)].append(occasion)
        for how, occasions in alike.items():
            yield self._read_with(how, occasions)
        if unrecorded := self._counts[None]:
            yield f"For {count_of(unrecorded, 'article')} there is no record of how the page was read."
        yield from self._site_rules()
        if is_unsure:
            yield (
                "A re-extraction was interrupted or came before a merge, so we cannot tell which texts it read and "
                "left unchanged. They are counted under their earlier settings."
            )

    def _read_with(self, how: str, occasions: list[Occasion]) -> str:
        count, total = sum(self._counts[each] for each in occasions), self._counts.total()
        articles = count_of(count, "article")
        if count < total:
            articles += f" ({percent(count / total)} of those from pages)"
        if older := min(count, sum(each.passed_over for each in occasions)):
            rejected = f"That rejected up to {older:,}, whose earlier texts stay."
            return f"We last read the pages of {articles} with {how}. {rejected}"
        return f"The text of {articles} was extracted with {how}."

    def _site_rules(self) -> Iterator[str]:
        by_site = sorted(self._rules_by_site.items())
        if ruled := {site: count for site, rules in by_site if (count := rules.total() - rules[None])}:
            yield f"Our own rules for {some_of(ruled)} were in force for {count_of(sum(ruled.values()), 'article')}."
        if self._mixed_sites:
            yield f"The articles of {some_of(self._mixed_sites)} were not all read with the same site rule."


def _are_unlike(one: Occasion, other: Occasion) -> bool:
    return _in_words(one) != _in_words(other) or one.options.site_rules != other.options.site_rules


def _in_words(occasion: Occasion) -> str:
    versions, names = occasion.settings.get("versions", {}), occasion.options.extractors
    model = f"its learned model (SHA-256 {versions.get(MODEL, '')[:HASH_DIGITS]})"
    text = ", then ".join(model if name == MODEL else f"{name} {versions.get(name, '')}".strip() for name in names)
    if not versions:
        text += " (versions not recorded)"
    elif MODEL not in names:
        text += f", checked by {model}"
    return f"gdelt-scraper {occasion.version}, using {text}, and a minimum of {occasion.options.min_length} characters"
