"""Notices site rules that do nothing in a re-extraction, and earlier ones that it lacks."""

import sqlite3
from collections.abc import Iterator, Sequence

from gdelt_scraper.advice import some_of
from gdelt_scraper.extraction.body.ruled import RULE
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.ingest.last_reading import covers_any, last_readings, rules_of
from gdelt_scraper.items import Article, Page, Verdict


class RuleUse:
    """A misspelt site or selector is no error, and would otherwise look like a corpus that needs no repair."""

    def __init__(self, db: sqlite3.Connection, options: Options, sites: Sequence[str]) -> None:
        self._options = options
        lacking = rules_of(last_readings(db)).keys() - options.site_rules.keys()
        self._dropped = sorted(domain for domain in lacking if covers_any(domain, sites))
        self._has_rule = False
        # For each rule with a body that an article came under: whether the body ever matched.
        self._has_matched: dict[str, bool] = {}

    def note(self, pages: list[Page], verdict: Verdict) -> None:
        self._has_rule = self._has_rule or any(self._options.rule_for(page.final_url) for page in pages)
        if isinstance(verdict, Article) and (rule := self._options.rule_for(verdict.final_url)) and rule.body:
            domain = next(domain for domain, other in self._options.site_rules.items() if other is rule)
            self._has_matched[domain] = self._has_matched.get(domain, False) or verdict.extractor == RULE

    def warnings(self) -> Iterator[str]:
        if self._dropped:
            yield f"The rules used earlier for {some_of(self._dropped)} are missing. Set GDELT_SITE_RULES to keep them."
        if self._options.site_rules and not self._has_rule:
            yield f"None of these pages is from a site that has a rule ({some_of(self._options.site_rules)})."
        for domain, has_matched in self._has_matched.items():
            if not has_matched:
                body = self._options.site_rules[domain].body
                yield f"The body {body!r} matched no text in any article of {domain}, so they were read as usual."
