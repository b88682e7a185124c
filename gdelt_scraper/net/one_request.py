"""Keeps libcurl to one request for a visit.

When an HTTP/2 server refuses a request, or asks for HTTP/1.1, libcurl asks again at once, up to five times. That
breaks the site's delay, and only a callback can stop it.
"""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any

from curl_cffi import Curl, CurlInfo, CurlOpt
from curl_cffi.curl import ffi, lib

logger = logging.getLogger(__name__)

_GO_ON, _ABORT = 0, 1


@contextmanager
def one_request(curl: Curl) -> Iterator[None]:
    """A second request ends the transfer with ABORTED_BY_CALLBACK. The transfer must end within the block."""
    if not (callback := _callback()):
        yield
        return
    has_asked = False

    def decide() -> int:
        nonlocal has_asked
        if has_asked:
            return _ABORT
        # A request on a kept connection does not count, since the server may have closed that long ago.
        has_asked = bool(curl.getinfo(CurlInfo.NUM_CONNECTS))
        return _GO_ON

    handle = ffi.new_handle(decide)
    # curl_cffi's own `setopt` does not know these two.
    lib._curl_easy_setopt(curl._curl, CurlOpt.PREREQFUNCTION, callback)
    lib._curl_easy_setopt(curl._curl, CurlOpt.PREREQDATA, handle)
    yield


def _before_request(handle: Any, *_addresses_and_ports: object) -> Any:
    return ffi.from_handle(handle)()


@cache
def _callback() -> Any:
    """None if curl_cffi's private names have changed, or the system forbids cffi the memory for a callback."""
    with suppress(MemoryError), closing(Curl()) as curl:
        if hasattr(lib, "_curl_easy_setopt") and hasattr(curl, "_curl"):
            return ffi.callback("int(void *, char *, char *, int, int)", _before_request)
    logger.warning("With this system or curl_cffi version, a request refused over HTTP/2 is repeated at once.")
    return None
