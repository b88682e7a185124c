"""Gives every error of a download its reason."""

import re

from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from twisted.internet import error as twisted

from gdelt_scraper.errors import BrowserCrashError
from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.outcomes import Reason

# The first row that fits counts. Chromium and OpenSSL name their errors only in the message.
_BY_MESSAGE = [
    (r"ERR_PROXY_|ERR_INVALID_AUTH|ERR_TOO_MANY_RETRIES|'status': 407", Reason.DEAD_HOST, Contact.DEAD_PROXY),
    (r"'status': 403", Reason.BLOCKED, Contact.ANSWER),
    (r"'status': 5\d\d|ERR_TUNNEL_", Reason.DEAD_HOST, Contact.GATEWAY_ERROR),
    (r"^invalid hostname", Reason.INVALID_URL, Contact.NOT_SENT),
    (r"ERR_NAME_", Reason.DEAD_HOST, Contact.NO_SUCH_NAME),
    (r"ERR_(CONNECTION_REFUSED|ADDRESS_|INTERNET_)", Reason.DEAD_HOST, Contact.SILENCE),
    (r"ERR_(CERT|SSL)_|OpenSSL\.|service_identity|VerificationError", Reason.TLS_ERROR, Contact.ANSWER),
    (r"ERR_TOO_MANY_REDIRECTS", Reason.REDIRECT_LOOP, Contact.ANSWER),
    (r"ERR_\w*TIMED_OUT|Timeout \d+ms", Reason.TIMEOUT, Contact.SILENCE),
    (r"net::ERR_|Download is starting", Reason.HTTP_ERROR, Contact.SILENCE),
]
_BY_TYPE: list[tuple[tuple[type[BaseException], ...], Reason, Contact]] = [
    ((exceptions.CannotResolveHostError, twisted.DNSLookupError), Reason.DEAD_HOST, Contact.NO_SUCH_NAME),
    ((exceptions.DownloadTimeoutError, twisted.TimeoutError, TimeoutError), Reason.TIMEOUT, Contact.SILENCE),
    ((exceptions.DownloadConnectionRefusedError, twisted.ConnectError, TunnelError), Reason.DEAD_HOST, Contact.SILENCE),
    ((exceptions.DownloadCancelledError,), Reason.TOO_LARGE, Contact.ANSWER),
    ((exceptions.ResponseDataLossError,), Reason.HTTP_ERROR, Contact.ANSWER),
    ((exceptions.DownloadFailedError, twisted.ConnectionClosed, OSError), Reason.HTTP_ERROR, Contact.SILENCE),
    ((BrowserCrashError,), Reason.INTERNAL_ERROR, Contact.BROWSER_CRASH),
]


def classify(error: Exception) -> tuple[Reason, Contact] | None:
    message = re.sub(r"https?://\S+", "", str(error))
    by_message = ((reason, contact) for pattern, reason, contact in _BY_MESSAGE if re.search(pattern, message))
    by_type = ((reason, contact) for types, reason, contact in _BY_TYPE if isinstance(error, types))
    return next(by_message, None) or next(by_type, None)


def describe(error: Exception) -> str:
    if isinstance(error, exceptions.ResponseDataLossError):
        return "the body was cut short"
    if isinstance(error, exceptions.DownloadCancelledError):
        return "the page is over the limit of size"
    return str(error).partition("\n")[0].replace("twisted.python.failure.Failure ", "") or type(error).__name__
