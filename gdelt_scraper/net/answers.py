"""Reads how a request ended, a response or an error, as the visit's result."""

import re
from dataclasses import replace
from urllib.parse import urljoin

from scrapy import Request
from scrapy.http import Response
from w3lib.url import canonicalize_url, safe_url_string

from gdelt_scraper.config.options import Policy
from gdelt_scraper.extraction.page.sniff import may_be_html
from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.visits import Captures, Contact, History, Redirect, Result, Visit, Wanted
from gdelt_scraper.items import Page
from gdelt_scraper.net.requests import VisitError, header, route_of
from gdelt_scraper.net.robot_checks import is_robot_check
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.retry_after import seconds_to_wait
from gdelt_scraper.urls import MAX_URL_BYTES, locate, without_credentials, without_login

_BY_STATUS = {
    **dict.fromkeys((404, 410), Reason.NOT_FOUND),
    **dict.fromkeys((401, 403, 406, 451), Reason.BLOCKED),
    429: Reason.RATE_LIMITED,
}
_THROUGH_A_PROXY = {407: Contact.DEAD_PROXY, **dict.fromkeys((502, 503, 504), Contact.GATEWAY_ERROR)}
# Only a capture can have led to these, though the download ended before its headers could tell us.
_CAPTURE_AT_FAULT = (Reason.TOO_LARGE, Reason.REDIRECT_LOOP, Reason.INVALID_URL)
# How the archive, and its index, say that a site's owner had the URL removed.
_EXCLUDED = re.compile(rb"has\s+been\s+excluded|AdministrativeAccessControlException|Blocked Site Error", re.IGNORECASE)
# With a 403, this header gives the archive's reason for withholding one URL, such as its site's robots.txt.
_URLS_OWN_ERROR = "X-Archive-Wayback-Runtime-Error"
# The index has nothing for the URL, or refuses the query, as it does for some publishers.
_NO_INDEX = (400, 401, 403, 404, 414, 451)


def failure(reason: Reason, evidence: str, url: str, status: int | None = None) -> Failure:
    return Failure(reason, " ".join(without_credentials(evidence).split())[:500], status, without_login(url))


def contact_of(request: Request, response: Response) -> Contact:
    proxy = route_of(request).proxy
    # In a tunnel, and through SOCKS, only the site itself can have sent a status.
    proxy_may_have_answered = proxy and proxy.server.startswith("http:") and request.url.startswith("http:")
    if proxy_may_have_answered and response.status in _THROUGH_A_PROXY and not is_robot_check(response):
        return _THROUGH_A_PROXY[response.status]
    return Contact.ANSWER


def read_error(visit: Visit, request: Request, error: VisitError) -> Result:
    verdict = failure(error.reason, error.evidence, visit.target, error.status)
    is_cut_capture = error.reason is Reason.HTTP_ERROR and wayback.CAPTURE_HEADER in error.headers
    capture = _capture_stamp(visit) if is_cut_capture or error.reason in _CAPTURE_AT_FAULT else None
    return Result(visit, error.contact, verdict, route_of(request), error.status, error.wait, capture)


def read_response(visit: Visit, request: Request, response: Response, policy: Policy) -> Result:
    """The result has no verdict if the response holds what was wanted. Its body is then the caller's to judge."""
    glance = verdict_at_a_glance(visit, response, policy)
    verdict: Failure | Redirect | Captures | None = glance
    is_capture = wayback.CAPTURE_HEADER in response.headers
    if visit.via is Via.ARCHIVE and not is_capture:
        verdict = _archives_own_answer(visit, response, glance)
        is_capture = isinstance(verdict, Failure) and verdict.reason in _CAPTURE_AT_FAULT
    if visit.is_check and not verdict:
        verdict = Captures(())  # that it came is all that matters
    is_error = response.status >= 400
    wait = seconds_to_wait(header(response, "Retry-After"), header(response, "Date")) if is_error else None
    capture = _capture_stamp(visit) if is_capture else None
    return Result(visit, contact_of(request, response), verdict, route_of(request), response.status, wait, capture)


def page_in(response: Response, visit: Visit) -> Page:
    page = Page(visit.url, response.url, response.body, header(response, "Content-Type"), visit.via)
    if visit.via is Via.ARCHIVE and (capture := wayback.split_capture(response.url)):
        stamp, original = capture
        captured_at = wayback.captured_at(header(response, wayback.CAPTURE_HEADER), stamp)
        page = replace(page, final_url=original, captured_at=captured_at)
    return replace(page, http_status=response.status)


def refresh(visit: Visit, response: Response, url: str, history: History, policy: Policy) -> Redirect | Failure:
    """A meta refresh to where we have been is a loop, except once with a new cookie."""
    found = _redirect(visit, response, url.encode(), policy)
    if isinstance(found, Failure):
        return found
    earlier = [result.visit for result in history.results if isinstance(result.verdict, Redirect)]
    asked = [canonicalize_url(one.target) for one in (*earlier, visit) if one.via is visit.via]
    if asked.count(canonicalize_url(found.target)) <= ("Set-Cookie" in response.headers):
        return found
    loop = failure(Reason.REDIRECT_LOOP, "a meta refresh leads back to the same page", response.url, response.status)
    # Only a script could make the next load differ.
    return replace(loop, is_final=b"<script" not in response.body.lower())


def _redirect(visit: Visit, response: Response, location: bytes, policy: Policy) -> Redirect | Failure:
    target = _resolve(visit, response.url, location, policy)
    if not target:
        evidence = f"redirects to {location[:200].decode('latin-1')}"
        return failure(Reason.INVALID_URL, evidence, response.url, response.status)
    if visit.redirects >= policy.redirects:
        evidence = f"no page was reached after {visit.redirects} redirects"
        return failure(Reason.REDIRECT_LOOP, evidence, response.url, response.status)
    return Redirect(target)


def verdict_at_a_glance(visit: Visit, response: Response, policy: Policy) -> Failure | Redirect | None:
    status, content_type = response.status, header(response, "Content-Type")
    if is_robot_check(response):
        return failure(Reason.BLOCKED, f"HTTP {status}, with a robot check", response.url, status)
    if 300 <= status < 400 and "Location" in response.headers:
        return _redirect(visit, response, response.headers.get("Location") or b"", policy)
    if status not in (200, 202, 203):
        return failure(_BY_STATUS.get(status, Reason.HTTP_ERROR), f"HTTP {status}", response.url, status)
    if visit.wanted is Wanted.PAGE and not may_be_html(content_type):
        return failure(Reason.NOT_HTML, f"the content type is {content_type}", response.url, status)
    return None


def _archives_own_answer(
    visit: Visit, response: Response, verdict: Failure | Redirect | None
) -> Failure | Redirect | Captures:
    is_excluded = response.status in (200, 403) and _EXCLUDED.search(response.body)
    is_withheld = response.status == 403 and _URLS_OWN_ERROR in response.headers
    if is_excluded or is_withheld or (visit.wanted is Wanted.INDEX and response.status in _NO_INDEX):
        return Captures(())
    if visit.wanted is Wanted.INDEX and not verdict:
        try:
            return Captures(wayback.good_captures(response.body))
        except ValueError:
            pass
    return verdict or failure(
        Reason.HTTP_ERROR, "the archive's answer was not a saved page", response.url, response.status
    )


def _capture_stamp(visit: Visit) -> str | None:
    capture = wayback.split_capture(visit.target) if visit.via is Via.ARCHIVE else None
    return capture[0] if capture else None


def _resolve(visit: Visit, current: str, location: bytes, policy: Policy) -> str | None:
    if len(location) > MAX_URL_BYTES:
        return None
    try:
        reference = safe_url_string(location)
        target = urljoin(current, reference)
        if visit.via is Via.ARCHIVE:
            target = wayback.redirect_inside(policy.archive_url, current, reference)
    except ValueError:
        return None
    return target if target.startswith(("http://", "https://")) and locate(target) else None
