"""Gives every error of libcurl its reason, and says how far the request got."""

import re

from curl_cffi import Curl, CurlECode, CurlError, CurlInfo

from gdelt_scraper.errors import UserError
from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.requests import VisitError
from gdelt_scraper.outcomes import Reason

_BY_CODE: dict[int, tuple[Reason, Contact]] = {
    CurlECode.URL_MALFORMAT: (Reason.INVALID_URL, Contact.NOT_SENT),
    CurlECode.UNSUPPORTED_PROTOCOL: (Reason.HTTP_ERROR, Contact.ANSWER),
    CurlECode.WEIRD_SERVER_REPLY: (Reason.HTTP_ERROR, Contact.ANSWER),
    CurlECode.TOO_LARGE: (Reason.TOO_LARGE, Contact.ANSWER),
    CurlECode.COULDNT_RESOLVE_HOST: (Reason.DEAD_HOST, Contact.NO_SUCH_NAME),
    CurlECode.COULDNT_CONNECT: (Reason.DEAD_HOST, Contact.SILENCE),
    CurlECode.OPERATION_TIMEDOUT: (Reason.TIMEOUT, Contact.SILENCE),
    CurlECode.PEER_FAILED_VERIFICATION: (Reason.TLS_ERROR, Contact.ANSWER),
    CurlECode.SSL_CONNECT_ERROR: (Reason.TLS_ERROR, Contact.ANSWER),
}
# libcurl gives a reset several codes, by the stage at which it comes.
_RESET = re.compile(r"connection (?:was )?reset|reset by|ECONNRESET|forcibly closed|not closed cleanly", re.IGNORECASE)
_CLOSED_IN_HANDSHAKE = re.compile(r"SSL_ERROR_SYSCALL|closed abruptly")
# The SOCKS5 replies by which a working proxy says that it cannot reach the site.
# In libcurl's CURLproxycode they are LONG_HOSTNAME, and those from RECV_CONNECT to REPLY_TTL_EXPIRED.
_SOCKS_CANNOT_REACH = {9, *range(15, 26)}


def as_error(error: CurlError, curl: Curl, *, has_proxy: bool) -> Exception:
    """For a transfer that ended before the site's headers."""
    evidence = describe(error)
    if error.code == CurlECode.ABORTED_BY_CALLBACK:  # see one_request.py
        return VisitError(Reason.HTTP_ERROR, "the server refused the request over HTTP/2", Contact.BROKEN_HTTP2)
    if error.code in (CurlECode.HTTP2, CurlECode.HTTP2_STREAM) and "Invalid HTTP header" in evidence:
        return VisitError(Reason.HTTP_ERROR, evidence, Contact.BROKEN_HTTP2)
    if error.code == CurlECode.SSL_CACERT_BADFILE:
        return UserError(f"Cannot read the root certificates: {evidence}. Check SSL_CERT_FILE.")
    reason, contact = (has_proxy and _at_the_proxy(error, curl)) or _at_the_site(error, evidence)
    return VisitError(reason, evidence, contact)


def describe(error: CurlError) -> str:
    match = re.search(r"curl: \(\d+\) (.*?)\.*(?: See https|$)", str(error))
    return match[1] if match else str(error)


def _at_the_site(error: CurlError, evidence: str) -> tuple[Reason, Contact]:
    if error.code != CurlECode.COULDNT_CONNECT and _RESET.search(evidence):
        return Reason.BLOCKED, Contact.HUNG_UP
    if error.code == CurlECode.SSL_CONNECT_ERROR and _CLOSED_IN_HANDSHAKE.search(evidence):
        return Reason.TLS_ERROR, Contact.HUNG_UP
    return _BY_CODE.get(error.code, (Reason.HTTP_ERROR, Contact.HUNG_UP))


def _at_the_proxy(error: CurlError, curl: Curl) -> tuple[Reason, Contact] | None:
    """None if the proxy did its part."""
    tunnel_status = curl.getinfo(CurlInfo.HTTP_CONNECTCODE)
    assert isinstance(tunnel_status, int)
    if tunnel_status == 403:
        return Reason.BLOCKED, Contact.ANSWER
    if tunnel_status >= 300:
        return Reason.DEAD_HOST, Contact.DEAD_PROXY if tunnel_status == 407 else Contact.GATEWAY_ERROR
    if error.code == CurlECode.PROXY and curl.getinfo(CurlInfo.PROXY_ERROR) in _SOCKS_CANNOT_REACH:
        return Reason.DEAD_HOST, Contact.GATEWAY_ERROR
    if error.code in (CurlECode.COULDNT_RESOLVE_PROXY, CurlECode.COULDNT_CONNECT, CurlECode.PROXY):
        return Reason.DEAD_HOST, Contact.DEAD_PROXY
    return None
