"""What happens to a URL next. Every retry, change of proxy, render and giving up is decided here."""

from dataclasses import dataclass, replace

from gdelt_scraper.config.options import Policy
from gdelt_scraper.config.proxies import Proxy
from gdelt_scraper.extraction.body import joining
from gdelt_scraper.frontier import archive_checks, wayback
from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.frontier.visits import Captures, Cause, Contact, History, Redirect, Result, Visit, Wanted
from gdelt_scraper.items import Article, FurtherPage, Outcome
from gdelt_scraper.outcomes import Failure, Reason, Remedy, Via
from gdelt_scraper.urls import is_at, with_scheme, without_login, without_tracking

MOST_RENDERS = 2
# In a row. Each dead proxy has a count of its own, so that a long list of them does not use it up.
MOST_SPOILT = 12
MOST_OTHER_CAPTURES = 2
# These are often reached by a redirect that another client would not have been given.
_ASK_FROM_THE_START = (Reason.BLOCKED, Reason.CONSENT_WALL, Reason.REDIRECT_LOOP)
_PAYMENT_REQUIRED = 402
_NO_CAPTURE = 404


@dataclass(frozen=True)
class Later:
    """The URL is left as it is, for a later run."""

    # For the user, unless something else tells them.
    because: str = ""


Step = Visit | Outcome | Later


def next_step(history: History, site: SiteRecord, policy: Policy) -> Step:
    """The first rule that fits decides. `outcomes.RULES` has each reason's remedies, and record.py a site's habits.

    A visit that met a dead proxy, or that our own suspension spoilt, is no result, so it is made again.
    """
    if history.spoilt and history.spoilt.count(history.spoilt[-1]) >= MOST_SPOILT:
        return Later(f"{MOST_SPOILT} visits in a row were spoilt by this machine, its network or a proxy")
    step = _by_the_rules(history, site, policy)
    if isinstance(step, Visit) and step.via is Via.BROWSER and not policy.has_browser:
        step = replace(step, via=Via.HTTP)
    if isinstance(step, Visit) and step.http1_only != site.needs_http1:
        return replace(step, http1_only=site.needs_http1)
    return step


def _by_the_rules(history: History, site: SiteRecord, policy: Policy) -> Step:
    if site.has_given_up_on(history.target):
        return _give_up_unasked(history, site)

    if not history.results:
        if history.lost_as:
            return _first_capture(history, policy)
        if site.always_needs_browser and policy.has_browser:
            return Visit(history.url, with_scheme(history.url), Via.BROWSER, Cause.RENDER)
        return Visit(history.url, with_scheme(history.url))

    last = history.results[-1]
    visit, verdict = last.visit, last.verdict
    if isinstance(verdict, Article):
        joined = joining.join(history.parts)
        return _turn_the_page(last, joined, policy) if isinstance(joined, FurtherPage) else history.outcome(joined)
    if isinstance(verdict, Redirect):
        if history.lost_as and _leads_past_a_paywall(history.lost_as, verdict, policy):
            return history.outcome(history.lost_as)
        return last.then(Cause.REDIRECT, target=verdict.target, redirects=visit.redirects + 1, proxy=last.route.proxy)

    if last.contact is Contact.BROKEN_HTTP2 and site.needs_http1 and not visit.http1_only:
        return last.then(Cause.HTTP1, proxy=last.route.proxy)

    # Silence through a proxy that has never answered: another proxy shows whose fault it was.
    may_ask_another = _has_room(visit.silent_proxies, last, policy) and visit.via is not Via.BROWSER
    if last.may_be_the_proxys_fault and may_ask_another:
        return last.then(Cause.OTHER_PROXY, silent_proxies=visit.silent_proxies | {last.route.proxy})

    if history.lost_as:
        return _search_archive(history, history.lost_as, policy)
    assert isinstance(verdict, Failure)

    if site.left_because:
        return Later() if last.contact.reached_nobody else _give_up(history, policy)

    renders = history.count(Cause.RENDER)
    if visit.via is Via.BROWSER:
        # Only a crash, or a body that was cut, earns a page a second render.
        deserves_another = last.contact is Contact.BROWSER_CRASH or last.was_cut
        if deserves_another and policy.has_browser and renders < MOST_RENDERS:
            return last.then(Cause.RENDER)
        # A URL that went straight to the browser still has its plain visit, unless the render left no doubt.
        if not history.last_plain and not verdict.is_conclusive:
            return _from_the_start(last.then(Cause.FIRST_TRY, via=Via.HTTP))
        return _give_up(history, policy)

    may_change_proxy = last.route.has_spare_proxy and _has_room(visit.refused_proxies, last, policy)
    if verdict.reason.allows(Remedy.PROXY) and may_change_proxy:
        refused = visit.refused_proxies | {last.route.proxy}
        return _from_the_start(last.then(Cause.OTHER_PROXY, refused_proxies=refused))

    # A server that hangs up may have had a bad moment, or may talk to real browsers only.
    hung_up = last.contact is Contact.HUNG_UP
    may_pass = (verdict.reason.allows(Remedy.RETRY) or hung_up) and not (last.stayed_silent and site.is_silent)
    if may_pass and history.count(Cause.RETRY) < policy.retries:
        return last.then(Cause.RETRY)

    may_render = verdict.reason.allows(Remedy.BROWSER) or verdict.is_shell or hung_up
    is_futile = last.stayed_silent or verdict.is_final or site.renders_keep_failing(last)
    if may_render and not is_futile and policy.has_browser and not renders:
        render = last.then(Cause.RENDER, via=Via.BROWSER, redirects=0)
        return _from_the_start(render) if verdict.reason in _ASK_FROM_THE_START else render

    return _give_up(history, policy)


def _has_room(tried: frozenset[Proxy], last: Result, policy: Policy) -> bool:
    """Whether one more proxy may be tried. The same one twice means that no other is alive."""
    return len(tried) < policy.proxies and last.route.proxy not in tried


def _from_the_start(visit: Visit) -> Visit:
    # A further page's URL came from a page, and not from the user.
    is_linked = visit.from_public_page and visit.further is not None
    return replace(visit, target=with_scheme(visit.page_url), redirects=0, from_public_page=is_linked)


def _turn_the_page(last: Result, further: FurtherPage, policy: Policy) -> Visit:
    """An article's next page is asked for in the way that gave this one."""
    url = further.url
    visit = last.then(Cause.FURTHER_PAGE, target=url, further=further, redirects=0, proxy=last.route.proxy)
    if last.capture:
        return replace(visit, target=wayback.capture_url(policy.archive_url, last.capture, _as_archived(url)))
    if visit.via is Via.BROWSER:
        return replace(visit, cause=Cause.RENDER) if policy.has_browser else replace(visit, via=Via.HTTP)
    return visit


def _give_up(history: History, policy: Policy) -> Outcome:
    """A render's reason replaces the site's own only if it says more. A known paywall is named as one."""
    last = history.results[-1]
    failure, plain = last.failure, history.last_plain
    assert failure
    explains_shell = plain and plain.fault == "shell" and failure.reason is Reason.REDIRECT_LOOP
    if plain and plain.failure and not (failure.says_more_than(plain.failure) or last.was_cut or explains_shell):
        failure = plain.failure
    return history.outcome(named_if_paywalled(failure, (history.url, last.visit.target), policy))


def named_if_paywalled(failure: Failure, urls: tuple[str, ...], policy: Policy) -> Failure:
    is_refusal = failure.reason in (Reason.BLOCKED, Reason.TOO_SHORT) or failure.http_status == _PAYMENT_REQUIRED
    if is_refusal and any(is_at(url, policy.paywalled) for url in urls):
        evidence = f"a known paywalled site still refused: {failure.evidence}"
        return replace(failure, reason=Reason.PAYWALL, evidence=evidence)
    return failure


def _give_up_unasked(history: History, site: SiteRecord) -> Outcome:
    assert site.silence
    last = site.silence.last
    evidence = (
        f"{history.site} answered none of {site.silence.visits} visits, so this run gave up on it: {last.evidence}"
    )
    return history.outcome(Failure(last.reason, evidence[:500]))


def _leads_past_a_paywall(lost_as: Failure, redirect: Redirect, policy: Policy) -> bool:
    """A URL that refused us may turn out, in the archive, to have led to a known paywalled site."""
    capture = wayback.split_capture(redirect.target)
    return not lost_as.reason.allows(Remedy.ARCHIVE) and capture is not None and is_at(capture[1], policy.paywalled)


def _as_archived(url: str) -> str:
    return without_login(with_scheme(url)).partition("#")[0]


def _first_capture(history: History, policy: Policy) -> Visit:
    stamp = wayback.stamp_for(history.seed.publish_date)
    return Visit(history.url, wayback.capture_url(policy.archive_url, stamp, _as_archived(history.url)), Via.ARCHIVE)


def _search_archive(history: History, lost_as: Failure, policy: Policy) -> Step:
    """After a capture that held no article, the index names the others, and the nearest are tried."""
    last, stamp = history.results[-1], wayback.stamp_for(history.seed.publish_date)
    if last.is_archive_trouble or last.visit.is_check:
        if visit := archive_checks.next_visit(history.results, policy.archive_url, stamp, policy.retries):
            return visit
        if not archive_checks.is_the_urls_own(history.results):
            return Later()
        # The error is this request's answer, and the search goes on from there.
    history_of_url = replace(history, results=tuple(one for one in history.results if not one.visit.is_check))
    return _search_on(history_of_url, stamp, policy) or history.outcome(lost_as)


def _search_on(history: History, stamp: str, policy: Policy) -> Visit | None:
    last = history.results[-1]
    if last.was_cut and not last.is_archive_trouble and history.count(Cause.RETRY) < policy.retries:
        return last.then(Cause.RETRY)

    url = _as_archived(last.visit.page_url)
    if history.count(Cause.WITHOUT_TRACKING):
        url = without_tracking(url)
    index = next((result.verdict for result in history.results if isinstance(result.verdict, Captures)), None)
    if index is None and not history.count(Cause.OTHER_CAPTURE):
        # The archive redirects only to a capture that it has, even if it then cannot show it.
        if any(result.capture for result in history.results) or (last.is_archive_trouble and last.visit.redirects):
            return _ask_archive(last, wayback.index_url(policy.archive_url, url), Wanted.INDEX)
        if last.status == _NO_CAPTURE and without_tracking(url) != url:
            target = wayback.capture_url(policy.archive_url, stamp, without_tracking(url))
            return last.then(Cause.WITHOUT_TRACKING, target=target, redirects=0)

    others_tried = history.count(Cause.OTHER_CAPTURE) - 1  # the first of them asked the index
    if index and others_tried < MOST_OTHER_CAPTURES and (capture := _nearest_untried(index, history)):
        return _ask_archive(last, wayback.capture_url(policy.archive_url, *capture), Wanted.PAGE)
    return None


def _ask_archive(last: Result, target: str, wanted: Wanted) -> Visit:
    return last.then(Cause.OTHER_CAPTURE, target=target, wanted=wanted, redirects=0)


def _nearest_untried(index: Captures, history: History) -> tuple[str, str] | None:
    asked = (wayback.split_capture(result.visit.target) for result in history.results)
    tried = {capture[0] for capture in asked if capture}
    untried = [capture for capture in index.entries if capture[0] not in tried]
    return wayback.nearest(untried, wayback.stamp_for(history.seed.publish_date))
