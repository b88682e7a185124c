"""Sets up libcurl for one request."""

import ctypes
import os
import sys
from urllib.parse import urlsplit

import certifi
from curl_cffi import Curl, CurlHttpVersion, CurlOpt
from scrapy import Request
from scrapy.settings import BaseSettings

from gdelt_scraper.config.proxies import Proxy
from gdelt_scraper.net.imitation import Imitation
from gdelt_scraper.net.requests import imitation_for, route_of, visit_of
from gdelt_scraper.outcomes import Via
from gdelt_scraper.urls import Address

# The archive takes 15 to 36 s to search its index, and its own clients allow a capture this long.
ARCHIVE_TIMEOUT_SECONDS = 60
_PLAIN_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en",
    "Accept-Encoding": "gzip, deflate, br, zstd",
}
# Browsers send these over HTTPS only. An empty value makes libcurl leave a header out.
_WITHOUT_TLS = {
    **dict.fromkeys(("sec-ch-ua", "sec-ch-ua-mobile", "sec-ch-ua-platform", "Priority"), ""),
    **dict.fromkeys(("Sec-Fetch-Site", "Sec-Fetch-Mode", "Sec-Fetch-User", "Sec-Fetch-Dest"), ""),
    "Accept-Encoding": "gzip, deflate",
}


class CurlOptions:
    def __init__(self, settings: BaseSettings) -> None:
        self.timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self.verifies = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self.roots = _as_libcurl_opens(os.environ.get("SSL_CERT_FILE") or certifi.where())
        address = settings["DOWNLOAD_BIND_ADDRESS"]
        self.bind_address = address[0] if isinstance(address, tuple | list) else address

    def curl_for(self, request: Request) -> Curl:
        curl, visit, route, imitation = Curl(self.roots), visit_of(request), route_of(request), imitation_for(request)
        if imitation:
            curl.impersonate(imitation.target)
        timeout = float(request.meta.get("download_timeout", self.timeout))
        if visit and visit.via is Via.ARCHIVE:
            timeout = max(timeout, ARCHIVE_TIMEOUT_SECONDS)
        # When a kept connection drops, libcurl asks again at once, which would break the site's pace.
        # The archive limits new connections, so it alone keeps one.
        is_single_use = not (visit and visit.via is Via.ARCHIVE)
        options = {
            CurlOpt.URL: request.url,
            CurlOpt.HTTPHEADER: _header_lines(request, imitation),
            CurlOpt.HTTPHEADER_ORDER: "host",  # an imitation would send it last, as no browser does
            CurlOpt.HTTP_VERSION: CurlHttpVersion.V1_1 if visit and visit.http1_only else CurlHttpVersion.V2TLS,
            CurlOpt.HTTP_CONTENT_DECODING: 0,
            CurlOpt.TIMEOUT_MS: round(timeout * 1000),
            CurlOpt.SSL_VERIFYPEER: int(self.verifies),
            CurlOpt.SSL_VERIFYHOST: 2 if self.verifies else 0,
            CurlOpt.FRESH_CONNECT: int(is_single_use),
            CurlOpt.FORBID_REUSE: int(is_single_use),
            CurlOpt.BUFFERSIZE: 2**17,
            CurlOpt.NOSIGNAL: 1,
            **_method(request),
            **_through(route.proxy, request.meta.get("proxy")),
            **_pinned(request.url, route.addresses),
            **({CurlOpt.INTERFACE: self.bind_address} if self.bind_address else {}),
        }
        for option, value in options.items():
            curl.setopt(option, value)
        return curl


def _as_libcurl_opens(path: str) -> str:
    """On Windows it takes names in the system's code page, which may lack the letters of the user's own folder."""
    if sys.platform == "win32" and not path.isascii():
        short_name = ctypes.create_unicode_buffer(2**15)
        if ctypes.windll.kernel32.GetShortPathNameW(path, short_name, len(short_name)):
            path = short_name.value
        # If letters are still lacking, the file is not found, and the crawl says so.
        return path.encode("mbcs", "replace").decode("mbcs")
    return path


def _header_lines(request: Request, imitation: Imitation | None) -> list[bytes]:
    """An imitation brings its browser's other headers with it."""
    standing = _PLAIN_HEADERS
    if imitation:
        standing = imitation.client_hints if request.url.startswith("https:") else _WITHOUT_TLS
    lines = [f"{name}: {value}".strip().encode() for name, value in standing.items() if name not in request.headers]
    for name, values in request.headers.items():
        if name != b"Proxy-Authorization":  # the proxy's alone, never the site's
            lines += [name + b": " + b" ".join(value.splitlines()) for value in values]
    return lines


def _method(request: Request) -> dict[CurlOpt, object]:
    if request.method == "GET":
        return {}
    if request.method == "HEAD":
        return {CurlOpt.NOBODY: 1}
    body = request.body
    return {CurlOpt.CUSTOMREQUEST: request.method, CurlOpt.POSTFIELDSIZE: len(body), CurlOpt.POSTFIELDS: body}


def _through(proxy: Proxy | None, users_own: str | None) -> dict[CurlOpt, object]:
    """Empty values keep libcurl from reading `http_proxy` and `no_proxy`. With socks5h the proxy resolves names."""
    server = proxy.server.replace("socks5://", "socks5h://") if proxy else users_own or ""
    options: dict[CurlOpt, object] = {CurlOpt.PROXY: server, CurlOpt.NOPROXY: "", CurlOpt.SUPPRESS_CONNECT_HEADERS: 1}
    if proxy and proxy.user:
        options |= {CurlOpt.PROXYUSERNAME: proxy.user, CurlOpt.PROXYPASSWORD: proxy.password}
    return options


def _pinned(url: str, addresses: tuple[Address, ...]) -> dict[CurlOpt, object]:
    """libcurl connects to the addresses that the guard checked, and looks up nothing itself."""
    if not addresses:
        return {}
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    listed = ",".join(f"[{address}]" if address.version == 6 else str(address) for address in addresses)
    # The plus lets the entry expire, so that a long crawl does not hoard them.
    return {CurlOpt.RESOLVE: [f"+{parts.hostname}:{port}:{listed}"]}
