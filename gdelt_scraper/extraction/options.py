"""What the user can set about extraction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gdelt_scraper.urls import domains_of

MODEL = "model"
EXTRACTOR_NAMES = (MODEL, "trafilatura", "newspaper3k")


@dataclass(frozen=True)
class SiteRule:
    """CSS selectors for one site's story, and for what is no part of it."""

    body: str | None = None
    remove: tuple[str, ...] = ()


@dataclass(frozen=True)
class Options:
    min_length: int = 300
    extractors: tuple[str, ...] = EXTRACTOR_NAMES
    site_rules: Mapping[str, SiteRule] = field(default_factory=dict)
    # Where the rules were read from, as the user named it.
    rules_file: Path | None = None

    def rule_for(self, url: str) -> SiteRule | None:
        """The rule of the URL's host, or else of the nearest domain above it."""
        domains = domains_of(url) if self.site_rules else ()
        return next((self.site_rules[domain] for domain in domains if domain in self.site_rules), None)
