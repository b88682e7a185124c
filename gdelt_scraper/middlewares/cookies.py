"""Scrapy's cookies, with a jar for each site and a bound on their number."""

from typing import Any

from cachetools import LRUCache
from scrapy import Request
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from gdelt_scraper.urls import domain_splitter, site_of

_MOST_JARS = 5000
# As in browsers. Each request goes through all of its site's cookies.
MOST_COOKIES, _LONGEST_COOKIE = 180, 4096

# Scrapy's own copy would download the public suffix list.
cookies._split_domain = domain_splitter()


class _Jars(LRUCache[str, CookieJar]):
    def __missing__(self, site: str) -> CookieJar:
        self[site] = jar = CookieJar()
        return jar


class CookiesMiddleware(cookies.CookiesMiddleware):
    """Some sites set a cookie and redirect to the same URL, so cookies stay on."""

    jars: Any

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self.jars = _Jars(_MOST_JARS)

    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        request.meta.setdefault("cookiejar", site_of(request.url))
        return super().process_request(request)

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if sent := response.headers.getlist("Set-Cookie"):
            response.headers.setlist("Set-Cookie", [cookie for cookie in sent if len(cookie) <= _LONGEST_COOKIE])
            jar = self.jars[request.meta.get("cookiejar")]
            if len(jar) > MOST_COOKIES:
                jar.clear()
        return super().process_response(request, response)
