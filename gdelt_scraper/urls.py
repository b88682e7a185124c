"""What a URL is, which site it belongs to, and when two URLs are the same."""

import hashlib
import ipaddress
import logging
import re
import socket
from collections.abc import Collection, Set
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, unquote, unquote_plus, urlsplit

import idna
from w3lib.url import canonicalize_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_URL_BYTES = 8 * 1024

_HOST_FIRST = re.compile(
    r"(?://)?(?:localhost|\d+(?:\.\d+){3}|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?)(?::\d+)?(?:[/?#]|$)"
)
_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*\.?", re.ASCII)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
# Parameters that say how a reader came to a page. On a few sites, those in the last group number the page itself.
_TRACKING = re.compile(r"utm_|(?:\w*clid|ocid|cmpid|xtor|wt_mc|(?P<may_be_id>ref|from|source))=", re.IGNORECASE)

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


@cache
def domain_splitter() -> "TLDExtract":
    """With the bundled public suffix list: no download, and the same sites on every machine."""
    from tldextract import TLDExtract  # slow to load, and most commands never ask for a site

    return TLDExtract(suffix_list_urls=(), cache_dir=None)


def with_scheme(url: str) -> str:
    if not url.startswith(("http://", "https://")) and _HOST_FIRST.match(url):
        return "https://" + url.removeprefix("//")
    return url


def without_login(url: str) -> str:
    """The crawler logs in nowhere, so a user and password in a URL are not sent."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)


def without_credentials(text: str) -> str:
    """For logs and messages, in which URLs may stand anywhere."""
    return _CREDENTIALS.sub("", text)


def robots_url(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}/robots.txt"


def request_key(url: str) -> str:
    """Equal for the spellings of one request. A redirect to `https` or `www.` leads to another."""
    with suppress(ValueError):
        return canonicalize_url(with_scheme(url))
    return url


def page_key(url: str) -> tuple[str, ...]:
    """Equal for URLs that differ only in scheme, `www.`, closing slash, escapes, fragment or tracking parameters."""
    address, _, fragment = with_scheme(url).replace("&amp;", "&").partition("#")
    address, _, query = address.partition("?")
    path = _unescaped(address.partition("://")[2].partition("/")[2]).rstrip("/")
    parameters = (_unescaped(pair.replace("+", " ")) for pair in query.split("&") if _chooses_page(pair))
    # After `#/` or `#!`, a page's script reads which story to show.
    route = fragment if fragment.startswith(("/", "!")) else ""
    return next(iter(domains_of(url)), url).removeprefix("www."), path, route, *sorted(parameters)


def is_tracking(parameter: str) -> bool:
    """`parameter` is a part of a query, such as `utm_source=feed`."""
    return bool(_TRACKING.match(parameter))


def without_tracking(url: str) -> str:
    """For a URL with no fragment. The other parameters keep their order and spelling."""
    address, _, query = url.partition("?")
    pairs = query.replace("&amp;", "&").split("&")
    kept = [pair for pair in pairs if _chooses_page(pair)]
    if kept == [pair for pair in pairs if pair]:
        return url
    return f"{address}?{'&'.join(kept)}" if kept else address


def _chooses_page(parameter: str) -> bool:
    tracking = _TRACKING.match(parameter)
    return bool(tracking["may_be_id"] and re.search(r"\d", unquote_plus(parameter)) if tracking else parameter)


def _unescaped(text: str) -> str:
    """Bytes that are not UTF-8 stay distinct."""
    return unquote(text, errors="surrogateescape")


def locate(url: str) -> tuple[str, str] | None:
    """The URL's host and site, or None if it cannot be fetched."""
    if len(url.encode(errors="replace")) > MAX_URL_BYTES:
        return None
    scheme, _, rest = with_scheme(url).partition("://")
    return _locate_origin(scheme.lower(), rest.partition("/")[0].partition("?")[0])


def host_of(url: str) -> str:
    place = locate(url)
    return place[0] if place else ""


def source_of(url: str) -> str:
    """The `source` of a seed that names none."""
    place = locate(url)
    return place[0].removeprefix("www.") if place else ""


def site_of(url: str) -> str:
    """The registered domain; for an IP address or localhost, host and port. Empty for an invalid URL."""
    place = locate(url)
    return place[1] if place else ""


def domains_of(url: str) -> tuple[str, ...]:
    """The URL's host and every domain above it, nearest first. An IP address comes with its port, then without."""
    place = locate(url)
    return _domains_at(*place) if place else ()


def is_at(url: str, domains: Set[str]) -> bool:
    """Whether the URL is at one of these domains, or at a subdomain of one. SQL has a function of the same name."""
    return not domains.isdisjoint(domains_of(url))


def sites_holding(domains: Collection[str]) -> list[str] | None:
    """The only sites whose URLs can be at these domains. None if one spans many, as `co.uk` does."""
    sites = [domain_splitter()(domain).top_domain_under_public_suffix for domain in domains]
    return sites if all(sites) else None


@lru_cache(maxsize=4096)
def _domains_at(host: str, site: str) -> tuple[str, ...]:
    if not host.endswith(site):
        return site, host
    labels = host.split(".")
    return tuple(".".join(labels[start:]) for start in range(len(labels)))


@lru_cache(maxsize=4096)
def _locate_origin(scheme: str, netloc: str) -> tuple[str, str] | None:
    if scheme not in ("http", "https"):
        return None
    try:
        parts = urlsplit(f"//{netloc}")
        host, port = ascii_host(parts), parts.port
    except ValueError:
        return None
    if host == "localhost" or literal_address(host):
        name = f"[{host}]" if ":" in host else host
        return host, f"{name}:{port}" if port else name
    if not _HOST.fullmatch(host):
        return None
    # Under a suffix that the list lacks, the last two labels are the best guess.
    return host, domain_splitter()(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])


def ascii_host(parts: SplitResult) -> str:
    host = (parts.hostname or "").rstrip(".")
    return host if host.isascii() else idna.encode(host, uts46=True).decode()


def literal_address(host: str) -> Address | None:
    """The address that a host spells out, in any form that a resolver accepts, such as `0x7f.1`."""
    try:
        if ":" in host:
            address = ipaddress.IPv6Address(host)
            return address.ipv4_mapped or address
        return ipaddress.IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def address_without_lookup(host: str) -> Address | None:
    is_local = host == "localhost" or host.endswith(".localhost")
    return literal_address("127.0.0.1" if is_local else host)


def is_forbidden(address: Address, *, from_public_page: bool) -> bool:
    return address.is_link_local or (from_public_page and not address.is_global)


def stable_hash(text: str) -> int:
    """63 bits that are the same on every machine. They order a site's URLs, and assign sites to shards."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def correlation_id(url: str) -> str:
    return f"{stable_hash(url):016x}"[-10:]


def log_about(url: str, logger: logging.Logger, level: int, message: str, error: BaseException | None = None) -> None:
    """Every line about a URL starts with its correlation id."""
    if logger.isEnabledFor(level):
        logger.log(level, "[%s] %s: %s", correlation_id(url), url, message, exc_info=error)
