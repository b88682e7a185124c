"""What a page in the browser may load, and where it may go."""

from collections import Counter
from urllib.parse import urldefrag

from gdelt_scraper.urls import address_without_lookup, is_forbidden, locate, site_of

_MOST_LOADS = 11
# A cookie check needs two loads after the first. Some add a query to the URL, and need a few more.
_MOST_LOADS_OF_A_URL = 3
_MOST_LOADS_OF_A_PATH = 5


class Gate:
    def __init__(self, url: str, is_public: bool) -> None:
        self._site, self._is_public = site_of(url), is_public
        # Where the page tried to go on another site. That is a visit, and must wait its turn.
        self.leaves_to: str | None = None
        self.is_looping = False
        self._urls: Counter[str] = Counter()
        self._paths: Counter[str] = Counter()

    def is_forbidden(self, url: str) -> bool:
        place = locate("http" + url.removeprefix("ws") if url.startswith("ws") else url)
        address = address_without_lookup(place[0]) if place else None
        return address is not None and is_forbidden(address, from_public_page=self._is_public)

    def allows(self, url: str, is_top_navigation: bool) -> bool:
        if not is_top_navigation:
            return not self.is_forbidden(url)
        if site_of(url) != self._site:
            self.leaves_to = url
            return False
        self._count_load(urldefrag(url).url)
        return not self.is_looping and not self.is_forbidden(url)

    def _count_load(self, url: str) -> None:
        path = url.partition("?")[0]
        self._urls[url] += 1
        self._paths[path] += 1
        is_repeated = self._urls[url] > _MOST_LOADS_OF_A_URL or self._paths[path] > _MOST_LOADS_OF_A_PATH
        self.is_looping |= is_repeated or self._urls.total() > _MOST_LOADS
