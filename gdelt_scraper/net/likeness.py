"""Sums up an answer so that a login page looks the same for every URL, whatever token or URL it repeats."""

import os
import re
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urljoin

from scrapy.http import Response
from scrapy.settings import BaseSettings

from gdelt_scraper.frontier import wayback
from gdelt_scraper.net.requests import header
from gdelt_scraper.urls import site_of

# These speak of the URL, or of our pace. No login page is sent with them.
_SITES_OWN_STATUSES = (404, 410, 429)
_LOGIN_STATUSES = (407, 511)
_BYTES_READ, _TAGS_COMPARED, _WORDS_COMPARED = 16_384, 60, 8
_TAG_NAME = re.compile(rb"<([a-zA-Z]{1,12})")
_TITLE = re.compile(rb"<title[^<>]{0,100}>([^<]{1,300})", re.IGNORECASE)
_TEXT = re.compile(rb"(?:^|>)([^<>]+)")
# A URL, a host name or a token.
_VARIES = re.compile(rb"[0-9/%=_]|\.[a-zA-Z]|[a-z][A-Z]")


class Roots(Enum):
    """The root certificates that we trust, which decide whether a network can answer for a site over HTTPS."""

    PUBLIC = auto()
    USERS_OWN = auto()
    ANY = auto()

    @classmethod
    def of(cls, settings: BaseSettings) -> "Roots":
        if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            return cls.ANY
        return cls.USERS_OWN if os.environ.get("SSL_CERT_FILE") else cls.PUBLIC


class Likeness(NamedTuple):
    is_https: bool
    # None if the secure connection failed.
    status: int | None = None
    leads_to: str = ""
    wording: int = 0
    # It came with the site's certificate, so only a network whose root we trust can have forged it.
    is_certified: bool = False

    @property
    def demands_login(self) -> bool:
        return self.status in _LOGIN_STATUSES

    @property
    def is_error_page(self) -> bool:
        return self.status is not None and self.status >= 400 and not self.demands_login

    def __str__(self) -> str:
        if self.status is None:
            return "an invalid certificate"
        return f"a redirect to {self.leads_to}" if self.leads_to else f"the same page (HTTP {self.status})"


BAD_CERTIFICATE = Likeness(is_https=True)


def redirect_in(response: Response) -> str | None:
    if not 300 <= response.status < 400 or "Location" not in response.headers:
        return None
    try:
        return urljoin(response.url, header(response, "Location"))
    except ValueError:
        return None


def stays_on_site(response: Response) -> bool:
    """Such a redirect shows nothing yet of who is answering."""
    target = redirect_in(response)
    return target is not None and site_of(target) == site_of(response.url)


def likeness_of(response: Response, roots: Roots) -> Likeness | None:
    """None for an answer that cannot be a login page."""
    is_https, status = response.url.startswith("https:"), response.status
    if is_https and roots is Roots.PUBLIC:
        return None
    if status in _SITES_OWN_STATUSES or wayback.CAPTURE_HEADER in response.headers:
        return None
    is_certified, start = is_https and roots is Roots.USERS_OWN, response.body[:_BYTES_READ]
    if target := redirect_in(response):
        return Likeness(is_https, status, leads_to=site_of(target), is_certified=is_certified)
    if status < 400 and not start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return None
    wording = hash((*_TAG_NAME.findall(start)[:_TAGS_COMPARED], *_first_words(start)))
    return Likeness(is_https, status, wording=wording, is_certified=is_certified)


def _first_words(html: bytes) -> list[bytes]:
    title = _TITLE.search(html)
    words = (title[1] if title else b" ".join(_TEXT.findall(html))).split()
    return [word for word in words if not _VARIES.search(word)][:_WORDS_COMPARED]
