"""A resolver for Scrapy that sends the made-up sites to this machine, and knows no other name."""

from collections.abc import Sequence

from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer
from twisted.internet.error import DNSLookupError

# Settings that point the crawler, and its browser, at the made-up sites.
BROWSER_FLAG = "--host-resolver-rules=MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.*"
SETTINGS = {
    "TWISTED_DNS_RESOLVER": "demo.resolver.LoopbackResolver",
    "PLAYWRIGHT_LAUNCH_OPTIONS": f'{{"args": ["{BROWSER_FLAG}"]}}',
}


class LoopbackResolver(CachingThreadedResolver):
    def getHostByName(self, name: str, timeout: Sequence[int] = ()) -> "defer.Deferred[str]":
        if name.startswith("127."):
            return defer.succeed(name)
        return defer.succeed("127.0.0.1") if name.endswith(".example") else defer.fail(DNSLookupError(name))
