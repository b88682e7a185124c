"""Gives every error of a render its reason."""

import logging
import re

from scrapy.http import Response

from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.requests import VisitError
from gdelt_scraper.outcomes import Reason

logger = logging.getLogger(__name__)

# The first row that fits counts. Chromium names its errors only in the message.
_BY_MESSAGE = [
    (r"ERR_PROXY_|ERR_INVALID_AUTH|ERR_TOO_MANY_RETRIES", Reason.DEAD_HOST, Contact.DEAD_PROXY),
    (r"ERR_TUNNEL_|ERR_SOCKS_", Reason.DEAD_HOST, Contact.GATEWAY_ERROR),
    (r"ERR_NAME_", Reason.DEAD_HOST, Contact.NO_SUCH_NAME),
    (r"ERR_(CONNECTION_REFUSED|ADDRESS_|INTERNET_)", Reason.DEAD_HOST, Contact.SILENCE),
    (r"ERR_(CERT|SSL)_", Reason.TLS_ERROR, Contact.ANSWER),
    (r"ERR_TOO_MANY_REDIRECTS", Reason.REDIRECT_LOOP, Contact.ANSWER),
    (r"ERR_\w*TIMED_OUT|Timeout \d+ms", Reason.TIMEOUT, Contact.SILENCE),
    (r"(Page|Target) crashed", Reason.INTERNAL_ERROR, Contact.BROWSER_CRASH),
    (r"net::ERR_|Download is starting", Reason.HTTP_ERROR, Contact.HUNG_UP),
]
_BY_TYPE: list[tuple[type[Exception], Reason, Contact]] = [
    (TimeoutError, Reason.TIMEOUT, Contact.SILENCE),
    (OSError, Reason.HTTP_ERROR, Contact.HUNG_UP),
]
_NOT_SHOWN = re.compile(r"ERR_(HTTP_RESPONSE_CODE|ABORTED|INVALID_RESPONSE|INVALID_AUTH)|[Dd]ownload|did not load")
_PROXY_LOGIN = 407


def crash(evidence: str) -> VisitError:
    return VisitError(Reason.INTERNAL_ERROR, evidence, Contact.BROWSER_CRASH)


def was_not_shown(answer: Response, error: Exception) -> bool:
    """Chromium takes an answer with no page in it, such as an empty 404, for a failure. Its status says all."""
    is_bare = answer.status in (204, 205) or (answer.status >= 400 and answer.status != _PROXY_LOGIN)
    return is_bare and bool(_NOT_SHOWN.search(str(error)))


def as_visit_error(error: Exception) -> VisitError:
    if isinstance(error, VisitError):
        return error
    message = re.sub(r"https?://\S+", "", str(error))
    kinds = [(reason, contact) for pattern, reason, contact in _BY_MESSAGE if re.search(pattern, message)]
    kinds += [(reason, contact) for kind, reason, contact in _BY_TYPE if isinstance(error, kind)]
    evidence = str(error).partition("\n")[0] or type(error).__name__
    if not kinds:
        logger.debug("Unexpected error in the browser", exc_info=error)
        return crash(evidence)
    reason, contact = kinds[0]
    return VisitError(reason, evidence, contact)
