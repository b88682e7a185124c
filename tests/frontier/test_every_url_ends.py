"""Whatever its visits meet, a URL ends."""

import random
from dataclasses import replace

import pytest

from gdelt_scraper.config.options import Policy
from gdelt_scraper.config.proxies import Proxy
from gdelt_scraper.frontier import wayback
from gdelt_scraper.frontier.next_step import MOST_SPOILT, Later, next_step
from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.frontier.visits import Captures, Contact, History, Redirect, Result, Route, Visit
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason, Via
from tests.frontier.test_next_step import ARTICLE, GONE, MOVED, URL, met, steps

PROXIES = [Proxy(f"http://proxy{number}.example:1") for number in range(3)]
STAMPS = [f"{year}0301000000" for year in range(2018, 2025)]
# Far more than any story here needs. A URL that never ends gets past any number.
TOO_MANY = 3000


def some_answer(draw, policy):
    """A way for visits to end, which a server may keep up for ever."""
    kind = draw.choice(["failure"] * 4 + ["redirect", "part", "spoilt", "index"])
    route = Route(draw.choice([None, *PROXIES]), draw.random() < 0.3, draw.random() < 0.8)
    failure = Failure(draw.choice(list(Reason)), "", is_shell=draw.random() < 0.2)
    contact, status = draw.choice([Contact.ANSWER] * 6 + list(Contact)), draw.choice([None, 200, 403, 404, 503])
    stamp = draw.choice([None, *STAMPS])

    def answer(visit):
        capture = stamp if visit.via is Via.ARCHIVE else None
        if kind == "spoilt":
            return Result(visit, Contact.NOT_SENT, None)
        if kind == "part" and not visit.is_check:  # the page that answers a check is never read
            article = replace(ARTICLE, full_text=f"Another part of the story, {draw.random()}. " * 12)
            return Result(visit, Contact.ANSWER, article, route, 200, capture=capture, next_url=f"{URL}?page=2")
        if kind == "redirect" and visit.redirects < policy.redirects:
            target = wayback.capture_url(policy.archive_url, stamp, URL) if capture else MOVED.target
            return Result(visit, Contact.ANSWER, Redirect(target), route, 302, capture=capture)
        if kind == "index" and visit.via is Via.ARCHIVE:
            return Result(visit, Contact.ANSWER, Captures(tuple((one, URL) for one in STAMPS)), route, 200)
        return Result(visit, contact, failure, route, status, capture=capture)

    return answer


@pytest.mark.parametrize("lost_as", [None, GONE], ids=["live", "archive"])
def test_any_run_of_answers_comes_to_an_end(lost_as):
    for seed in range(1500):
        draw = random.Random(seed)
        policy = replace(Policy(), retries=draw.randrange(3), proxies=draw.randrange(4), redirects=draw.randrange(4))
        answers = [some_answer(draw, policy) for _ in range(draw.randint(1, 4))]
        history, site = History(Seed(URL), lost_as=lost_as), SiteRecord(needed_renders=draw.choice([0, 5]))
        browser_goes_at, settles_at = draw.randrange(12), draw.randrange(12)
        for made in range(TOO_MANY):
            policy = replace(policy, has_browser=made < browser_goes_at)
            if not isinstance(visit := next_step(history, site, policy), Visit):
                break
            assert policy.has_browser or visit.via is not Via.BROWSER, f"seed {seed}"
            result = (draw.choice(answers) if made < settles_at or seed % 2 else answers[0])(visit)
            history = history.after(result)
            if not result.is_spoilt:
                site = site.after_contact(result, 0).after_verdict(history)
        else:
            pytest.fail(f"seed {seed} never ends: {[result.note() for result in history.results[-4:]]}")


def test_a_url_whose_visits_are_all_spoilt_is_left_for_a_later_run():
    *visits, last = steps([met(None, Contact.NOT_SENT)] * MOST_SPOILT)
    assert len(set(visits)) == 1
    assert isinstance(last, Later)
    assert "spoilt" in last.because


def test_a_long_list_of_dead_proxies_costs_no_url():
    routes = (Route(Proxy(f"http://proxy{number}.example:1")) for number in range(50))
    dead = [met("dead_host", Contact.DEAD_PROXY, route=route) for route in routes]
    assert steps([*dead, met(ARTICLE)])[-1].verdict == ARTICLE
