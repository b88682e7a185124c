"""What a URL is, and which site it belongs to."""

import hashlib
import ipaddress
import logging
import re
import socket
from functools import lru_cache
from urllib.parse import SplitResult, urlsplit

import idna
from tldextract import TLDExtract

MAX_URL_BYTES = 8 * 1024

# The bundled public suffix list: no download, and the same sites on every machine.
split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None)

_HOST_FIRST = re.compile(
    r"(?://)?(?:localhost|\d+(?:\.\d+){3}|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?)(?::\d+)?(?:[/?#]|$)"
)
_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*\.?", re.ASCII)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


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


def locate(url: str) -> tuple[str, str] | None:
    """The URL's host and site, or None if it cannot be fetched."""
    if len(url.encode(errors="replace")) > MAX_URL_BYTES:
        return None
    scheme, _, rest = with_scheme(url).partition("://")
    return _locate_origin(scheme.lower(), rest.partition("/")[0].partition("?")[0])


def host_of(url: str) -> str:
    place = locate(url)
    return place[0] if place else ""


def site_of(url: str) -> str:
    """The registered domain; for an IP address or localhost, host and port. Empty for an invalid URL."""
    place = locate(url)
    return place[1] if place else ""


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
    return host, split_domain(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])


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


def is_within(host: str, domains: frozenset[str]) -> bool:
    labels = host.split(".")
    return any(".".join(labels[start:]) in domains for start in range(len(labels)))


def stable_hash(text: str) -> int:
    """63 bits that are the same on every machine. They order a site's URLs, and assign sites to shards."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def correlation_id(url: str) -> str:
    return f"{stable_hash(url):016x}"[-10:]


def log_about(url: str, logger: logging.Logger, level: int, message: str, error: BaseException | None = None) -> None:
    """Every line about a URL starts with its correlation id."""
    if logger.isEnabledFor(level):
        logger.log(level, "[%s] %s: %s", correlation_id(url), url, message, exc_info=error)
