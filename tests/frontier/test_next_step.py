"""What follows each history, as a table."""

from dataclasses import replace

import pytest

from gdelt_scraper.config.options import Policy
from gdelt_scraper.config.proxies import Proxy
from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.next_step import Later, next_step
from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.frontier.visits import Captures, Contact, History, Redirect, Result, Route, Visit, Wanted
from gdelt_scraper.items import Article, Seed
from gdelt_scraper.outcomes import Failure, Reason

URL = "https://post.example/a"
ARTICLE = Article(URL, URL, "Text", None, [], None, None, 1, "", True, "", "http", "")
GONE = Failure(Reason.NOT_FOUND, "HTTP 404", 404)


def met(found, contact=Contact.ANSWER, **facts):
    """How a visit ends. A name stands for a failure with that reason."""
    verdict = Failure(Reason(found), "", facts.get("status")) if isinstance(found, str) else found
    return lambda visit: Result(visit, contact, verdict, **facts)


def by_proxy(found, contact=Contact.ANSWER, has_answered=False, has_spare=True):
    def result(visit):
        proxy = Proxy(f"http://proxy{len(visit.refused_proxies | visit.silent_proxies)}.example:1")
        return met(found, contact, route=Route(proxy, has_answered, has_spare))(visit)

    return result


def captured(found):
    return lambda visit: met(found, capture=wayback.split_capture(visit.target)[0])(visit)


def steps(answers, site=None, lost_as=None, **policy):
    """Every step of a URL whose visits end in these ways."""
    history, taken = History(Seed(URL, publish_date="2024-03-01"), lost_as=lost_as), []
    for answer in [*answers, None]:
        taken.append(next_step(history, site or SiteRecord(), replace(Policy(), **policy)))
        if answer:
            history = history.after(answer(taken[-1]))
    return taken


def in_words(step):
    if isinstance(step, Visit):
        return "index" if step.wanted is Wanted.INDEX else step.cause
    return "later" if isinstance(step, Later) else getattr(step.verdict, "reason", "article")


def part(number, **facts):
    """A page that leads on to another."""
    return met(replace(ARTICLE, full_text=f"Part {number}"), next_url=f"{URL}?page={number + 1}", **facts)


MOVED = Redirect("https://other.example/b")
CRASH = met("internal_error", Contact.BROWSER_CRASH)
HANGS = met("timeout", Contact.SILENCE)
SILENT = by_proxy("timeout", Contact.SILENCE)


@pytest.mark.parametrize(
    ("answers", "given", "expected"),
    [
        ([met(ARTICLE)], {}, "article"),
        ([met(MOVED), met(ARTICLE)], {}, "redirect, article"),
        ([met("not_found")], {}, "not_found"),
        ([met("robots", Contact.NOT_SENT)], {}, "robots"),
        # Retries
        ([met("http_error")] * 3, {}, "retry, retry, http_error"),
        ([met("http_error"), met(MOVED), met("http_error")], {"retries": 1}, "retry, redirect, http_error"),
        ([met("dead_host", Contact.NO_SUCH_NAME)], {"retries": 0}, "dead_host"),
        ([met("rate_limited")], {"site": SiteRecord(left_because="it asked")}, "rate_limited"),
        # The browser
        ([met("too_short"), met(ARTICLE)], {}, "render, article"),
        ([met("too_short")], {"has_browser": False}, "too_short"),
        ([met("timeout")] * 4, {}, "retry, retry, render, timeout"),
        ([HANGS] * 3, {}, "retry, retry, timeout"),
        ([met("blocked", Contact.HUNG_UP)] * 4, {}, "retry, retry, render, blocked"),
        ([met(Failure(Reason.REDIRECT_LOOP, "", is_final=True))], {}, "redirect_loop"),
        ([met("too_short"), met("http_error"), met(ARTICLE)], {}, "render, render, article"),
        ([met("too_short"), met("http_error"), met("http_error")], {}, "render, render, http_error"),
        ([met(Failure(Reason.NOT_ARTICLE, "", is_shell=True)), met("redirect_loop")], {}, "render, redirect_loop"),
        ([met("blocked"), met("too_short")], {}, "render, blocked"),
        ([met("too_short"), met("not_found")], {}, "render, not_found"),
        ([met("too_short"), met("http_error", status=500)], {}, "render, too_short"),
        ([met("too_short"), CRASH, met(ARTICLE)], {}, "render, render, article"),
        ([met("too_short"), CRASH, CRASH], {}, "render, render, too_short"),
        # Further pages
        ([part(1), part(2), met(ARTICLE)], {}, "further page, further page, article"),
        ([part(1), part(1)], {}, "further page, article"),
        ([part(1), met("not_found")], {}, "further page, not_found"),
        ([met("timeout"), part(1), met("timeout")], {"retries": 1}, "retry, further page, retry"),
        ([met("too_short"), part(1), met("too_short"), met("too_short")], {}, "render, render, first try, too_short"),
        ([part(n) for n in range(1, 21)], {}, "further page, " * 19 + "too_large"),
        # Paywalls
        ([met("blocked")] * 2, {"paywalled": frozenset(["post.example"])}, "render, paywall"),
        ([met("not_found")], {"paywalled": frozenset(["post.example"])}, "not_found"),
        # Proxies
        ([by_proxy("blocked")] * 3, {"proxies": 2}, "another proxy, another proxy, render"),
        ([by_proxy("blocked", has_spare=False)], {}, "render"),
        ([by_proxy("not_found")], {}, "not_found"),
        ([SILENT, SILENT], {"proxies": 1}, "another proxy, retry"),
        ([by_proxy("timeout", Contact.SILENCE, has_answered=True)], {}, "retry"),
    ],
)
def test_a_live_url(answers, given, expected):
    first, *others = map(in_words, steps(answers, **given))
    assert (first, ", ".join(others)) == ("first try", expected)


WALL = captured("blocked")
ERROR, WORKS = met("http_error", status=503), met(Captures(()))
CHECK = "check of the archive"
THREE_TRIES = f"{CHECK}, retry, {CHECK}, retry, {CHECK}"
INDEX = met(Captures(tuple((f"{year}0301000000", URL) for year in (2020, 2024, 2025, 2026))))


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([captured(ARTICLE)], "article"),
        ([part(1, capture="20240301000000"), captured(ARTICLE)], "further page, article"),
        ([part(1, capture="20240301000000"), WALL, met(Captures(()))], "further page, index, not_found"),
        ([met(Captures(()), status=403)], "not_found"),
        ([captured(MOVED), met("not_found", status=404), INDEX], "redirect, index, another capture"),
        ([met("not_found", status=404)], "not_found"),
        ([ERROR, ERROR] * 3, f"{THREE_TRIES}, later"),
        ([ERROR, WORKS] * 3, f"{THREE_TRIES}, not_found"),
        ([HANGS, WORKS] * 3, f"{THREE_TRIES}, not_found"),
        ([ERROR, ERROR, ERROR, ERROR, ERROR, WORKS], f"{THREE_TRIES}, later"),
        ([met("rate_limited", status=429), WORKS] * 3, f"{THREE_TRIES}, later"),
        ([ERROR, met(MOVED), WORKS, captured(ARTICLE)], f"{CHECK}, redirect, retry, article"),
        ([met(MOVED), *[ERROR, WORKS] * 3, INDEX], f"redirect, {THREE_TRIES}, index, another capture"),
        ([WALL, *[ERROR, WORKS] * 3], "index, " * 6 + "not_found"),
        ([WALL, *[ERROR, ERROR] * 3], "index, " * 6 + "later"),
        ([captured("too_short"), met(Captures(()))], "index, not_found"),
        ([captured("too_short"), INDEX, captured(ARTICLE)], "index, another capture, article"),
        ([WALL, INDEX, WALL, WALL], "index, another capture, another capture, not_found"),
    ],
)
def test_a_url_that_is_asked_of_the_archive(answers, expected):
    assert ", ".join(map(in_words, steps(answers, lost_as=GONE)[1:])) == expected


def test_a_refused_url_is_not_followed_to_a_paywalled_site_in_the_archive():
    moved = captured(Redirect(wayback.capture_url(Policy().archive_url, "20240301000000", "https://paid.example/a")))
    ends = [
        steps([moved], lost_as=lost, paywalled={"paid.example"})[-1] for lost in (GONE, Failure(Reason.BLOCKED, ""))
    ]
    assert list(map(in_words, ends)) == ["redirect", "blocked"]


def test_other_captures_are_tried_nearest_first_and_none_twice():
    visits = steps([captured("too_short"), INDEX, captured("too_short")], lost_as=GONE)
    assert [wayback.split_capture(visits[n].target)[0][:4] for n in (0, 2, 3)] == ["2024", "2025", "2026"]


@pytest.mark.parametrize(("reason", "target"), [("blocked", URL), ("consent_wall", URL), ("too_short", MOVED.target)])
def test_a_render_starts_again_at_the_seed_if_a_wall_may_have_redirected_us(reason, target):
    assert steps([met(MOVED), met(reason)])[-1].target == target


def test_a_further_page_starts_again_at_its_own_url_and_still_as_a_link():
    public = {"route": Route(is_public=True)}
    render = steps([part(1, **public), met(MOVED, **public), met("blocked", **public)])[-1]
    assert (render.target, render.from_public_page) == (f"{URL}?page=2", True)


def test_a_redirect_is_no_attempt():
    assert steps([met(MOVED), met("http_error"), met(ARTICLE)])[-1].attempts == 2
