"""Which outlet a URL belongs to, and what an outlet's name says of its country."""

import re
from functools import lru_cache

from gdelt_scraper.urls import domain_splitter, host_of, is_tracking, literal_address, locate

# Parts of a host that name a way of reading it, and not an edition.
_SAME_OUTLET = re.compile(r"www\d*|m|mobile?|mobi|movil|amp|wap|touch")
_OTHER_VERSION = re.compile(r"[/._?&=-](?:amp|amphtml|print|mobile)(?:[/.?&=]|$)", re.IGNORECASE)
# Anyone can publish under these, whatever the ending. The public suffix list knows many more.
_PLATFORMS = frozenset(
    """blogspot wordpress substack medium tumblr livejournal typepad weebly wixsite over-blog canalblog blogfa
    hatenablog tistory beehiiv squarespace altervista ucoz""".split()
)
# Sold worldwide for how they read, or of no one country.
_ENDINGS_OF_NO_COUNTRY = frozenset(
    "ac ag ai as bz cc cf co cx dj eu fm ga gg gl gq im io la ly me ml ms nu pw sc sh so st su tk to tv vc ws".split()
)
_ENDINGS_UNLIKE_THEIR_CODE = {
    ending.encode("idna").decode(): code
    for ending, code in (
        pair.split(":")
        for pair in "uk:GB рф:RU укр:UA бел:BY срб:RS мкд:MK қаз:KZ бг:BG ελ:GR 中国:CN 台灣:TW 한국:KR ไทย:TH".split()
    )
}


def outlet_of(url: str) -> str | None:
    """The host without `www.`, `m.`, `amp.` and their like. None for an invalid URL."""
    place = locate(url)
    return outlet_at(*place) if place else None


@lru_cache(maxsize=4096)
def outlet_at(host: str, site: str) -> str:
    if not host.endswith(f".{site}"):
        return host
    labels = host.removesuffix(f".{site}").split(".")
    kept = [label for label in labels if not _SAME_OUTLET.fullmatch(label)]
    # On a platform, `amp` is somebody's blog.
    if not kept and labels[-1] != "www" and _platform_of(host):
        kept = labels[-1:]
    return ".".join([*kept, site])


def names_to_look_up(outlet: str) -> list[str]:
    """The outlet, then its parent domains, short of a public suffix or a platform."""
    if literal_address(outlet):
        return [outlet]
    labels = outlet.split(".")
    shared = _platform_of(outlet) or domain_splitter()(outlet).suffix
    parents = range(1, len(labels) - shared.count(".") - 1)
    return [outlet, *(".".join(labels[start:]) for start in parents)]


@lru_cache(maxsize=4096)
def country_by_ending(outlet: str | None) -> str | None:
    """The ISO code of a national ending. `.co` says nothing, but `.com.co` does."""
    ending = (outlet or "").rpartition(".")[2]
    if not outlet or (len(ending) != 2 and ending not in _ENDINGS_UNLIKE_THEIR_CODE):
        return None
    parts = domain_splitter()(outlet)
    if not parts.suffix or parts.suffix in _ENDINGS_OF_NO_COUNTRY:
        return None
    if parts.domain in _PLATFORMS:  # Blogger gave each blog the ending of its reader's country
        return None
    return _ENDINGS_UNLIKE_THEIR_CODE.get(ending, ending.upper())


def _platform_of(host: str) -> str | None:
    """The domain that this host shares with strangers."""
    parts = domain_splitter()(host, include_psl_private_domains=True)
    if parts.is_private:
        return parts.suffix
    return parts.top_domain_under_public_suffix if parts.domain in _PLATFORMS else None


def clutter_in(url: str) -> int:
    """How far a URL is from a story's plain address: a mobile host, an AMP or print version, a query, a fragment."""
    host, outlet = host_of(url), outlet_of(url)
    address, has_fragment, _ = url.partition("#")
    parameters = address.partition("?")[2].split("&")
    signs = (host not in (outlet, f"www.{outlet}"), _OTHER_VERSION.search(address.partition(host)[2]), has_fragment)
    return sum(map(bool, (*signs, any(parameters), any(map(is_tracking, parameters)))))
