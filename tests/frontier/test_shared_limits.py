"""Sites behind one rate limit, through the real frontier on a clock of the test's own."""

from collections import Counter
from ipaddress import ip_address

import pytest

from gdelt_scraper.frontier.shared_limits import FEWEST_SITES
from gdelt_scraper.frontier.visits import Contact, Result, Route
from tests.frontier.test_frontier import SLOW_DOWN, clock, frontier_of, visit_of  # noqa: F401

ONE_ADDRESS = (ip_address("192.0.2.1"), ip_address("192.0.2.2"))


@pytest.fixture
def crawl(frontier_of, clock):  # noqa: F811
    """Visits every URL until it is not refused. Returns each visit's time, site and whether it was refused."""

    def run(sizes, refuses, addresses=lambda site: ONE_ADDRESS, wait=None):
        frontier, log, start = frontier_of(visits=100, **sizes), [], clock.now
        while not frontier.is_finished:
            turns = list(iter(frontier.take, None))
            clock.now += 0.05
            for turn in turns:
                site = turn.site.name
                is_refused = refuses(site, clock.now)
                log.append((clock.now - start, site, is_refused))
                result = Result(visit_of(turn), Contact.ANSWER, None, Route(addresses=addresses(site)))
                if is_refused:
                    result = Result(result.visit, Contact.ANSWER, SLOW_DOWN, result.route, 429, wait)
                turn.note_result(result)
                frontier.release(turn)
                if is_refused:
                    frontier.put_back(turn.history, result.visit)
                else:
                    frontier.close(turn.history.url, pass_over=True)
        return log

    return run


def limiter(each_second, burst=5):
    state = {"tokens": burst, "at": 0}

    def refuses(site, now):
        if site.startswith("free"):
            return False
        tokens = min(burst, state["tokens"] + (now - state["at"]) * each_second)
        state.update(tokens=tokens - (tokens >= 1), at=now)
        return tokens < 1

    return refuses


def sites(count, size, name="paper"):
    return {f"{name}{n}": size for n in range(count)}


@pytest.mark.parametrize("wait", [None, 2])
@pytest.mark.parametrize("each_second", [0.2, 1, 3])
def test_sixty_sites_find_the_pace_of_the_limit_that_they_share(crawl, each_second, wait):
    in_any_order = lambda site: ONE_ADDRESS[:: 1 if len(site) % 2 else -1]  # noqa: E731
    log = crawl(sites(60, 4), limiter(each_second), in_any_order, wait)
    after_first_wave = Counter(is_refused for _, _, is_refused in log[60:])
    assert sum(not is_refused for *_, is_refused in log) == 240
    assert after_first_wave[True] <= 0.12 * after_first_wave.total()
    assert log[-1][0] <= 1.6 * 240 / each_second


def test_sites_at_that_address_that_never_refuse_are_not_slowed(crawl):
    log = crawl(sites(60, 2) | sites(10, 5, "free"), limiter(0.5))
    assert max(time for time, site, _ in log if site.startswith("free")) < 4 * 10.5


@pytest.mark.parametrize(
    ("count", "addresses"),
    [
        (20, lambda site: ()),  # as through a proxy
        (20, lambda site: (ip_address(f"192.0.2.{site.removeprefix('paper').partition('.')[0]}"),)),
        (FEWEST_SITES - 1, lambda site: ONE_ADDRESS),
    ],
)
def test_sites_that_may_share_nothing_keep_their_own_pace(crawl, count, addresses):
    log = crawl(sites(count, 1), lambda site, now: now < 1001, addresses)
    assert len({time for time, *_ in log}) == 2


def test_a_few_refusals_among_many_answers_from_one_address_are_no_shared_limit(crawl):
    def every_twentieth_at_first(site, now):
        return now < 1001 and next(counter) % 20 == 0

    counter = iter(range(1000))
    log = crawl(sites(100, 1), every_twentieth_at_first)
    assert sum(is_refused for *_, is_refused in log) == FEWEST_SITES
    assert len({time for time, *_ in log}) == 2


def test_sites_that_refuse_at_any_pace_do_not_hold_each_other_up_for_long(crawl):
    log = crawl(sites(60, 1), lambda site, now: True)
    their_own_pauses = 10 + 20 + 40 + 80
    assert log[-1][0] < their_own_pauses + 60
