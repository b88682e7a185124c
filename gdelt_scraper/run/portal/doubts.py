"""Answers that may be our network's, and the sites whose answers were not."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gdelt_scraper.net.likeness import BAD_CERTIFICATE, Likeness
from gdelt_scraper.urls import site_of

_SUSPECT_SITES, _SUSPECT_SITES_IF_CERTIFIED, _SUSPECT_URLS = 2, 3, 3


class Witness(NamedTuple):
    """A site that has answered for itself. If `is_known`, `robots_txt` is how its robots.txt looked in this run."""

    url: str
    is_known: bool = False
    robots_txt: Likeness | None = None
    # It has not answered yet, and is asked only for want of a site that has.
    is_stranger: bool = False


@dataclass(eq=False, slots=True)
class Doubt:
    """Answers that are all alike, with no other answer since."""

    likeness: Likeness
    first_seen: float
    last_seen: float = 0
    # The seeds whose outcomes depend on it.
    urls: set[str] = field(default_factory=set)
    # By site: what was asked for.
    targets: dict[str, str] = field(default_factory=dict)
    robots_urls: set[str] = field(default_factory=set)
    # Whether it is known as the network's, from earlier in the run.
    is_back: bool = False
    # Whether it was seen without the browser, and so can be asked for again.
    is_plain: bool = False
    # Whether a different page has come since it began.
    is_among_others: bool = False
    # Whether one of its sites gave a different page earlier in the run.
    follows_own_page: bool = False
    # For each URL that it gave as an article: the hash of the longest paragraph.
    stories: dict[str, int] = field(default_factory=dict)

    @property
    def may_be_one_sites_shell(self) -> bool:
        """A site that is built by scripts sends one page for every path, robots.txt included, as a login page does."""
        is_forgeable_page = self.likeness.status == 200 and not self.likeness.is_certified
        return is_forgeable_page and len(self.targets) == 1 and bool(self.robots_urls)

    @property
    def repeats_a_story(self) -> bool:
        return len(set(self.stories.values())) < len(self.stories)

    @property
    def listed_targets(self) -> dict[str, str]:
        """Those at the seeds' own sites. A redirect's target may be the login page itself."""
        return {site: self.targets[site] for site in map(site_of, self.urls) if site in self.targets}

    @property
    def is_suspected(self) -> bool:
        if self.is_back or self.likeness.demands_login:
            return True
        if self.likeness.is_certified:
            return len(self.targets) >= _SUSPECT_SITES_IF_CERTIFIED
        return len(self.targets) >= _SUSPECT_SITES or len(self.urls) >= _SUSPECT_URLS

    @property
    def may_have_passed(self) -> bool:
        """Whether to ask again, once the network is known to work. Server errors have their own retries."""
        likeness = self.likeness
        if not self.is_suspected or (likeness.is_error_page and (likeness.status or 0) >= 500):
            return False
        if self.robots_urls or likeness == BAD_CERTIFICATE:
            return True
        # A site's first answer follows its robots.txt, which a login page would have taken over too.
        is_sudden = self.follows_own_page and not likeness.is_error_page
        return self.is_plain and (self.is_back or is_sudden or not likeness.is_certified)
