"""The frontier and the outage check, on a clock of the test's own."""

import asyncio

import pytest

from gdelt_scraper.config.delays import Delays
from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.extensions.progress import Forecast
from gdelt_scraper.frontier.frontier import Capacity, Frontier
from gdelt_scraper.frontier.visits import Cause, Contact, Result, Visit
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.run.ledger import RunCounts
from gdelt_scraper.run.outage import SITES_IN_A_ROW, TRUST_SECONDS, OutageWatch
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.queue import Queue

SLOW_DOWN = Failure(Reason.RATE_LIMITED, "HTTP 429")


class Clock:
    now = 1000.0
    interruptions = 0

    def seconds(self):
        return self.now

    def suspensions(self):
        return self.interruptions


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def frontier_of(tmp_path, clock):
    """A frontier over a real database, with so many URLs on each site, and a delay of 10 s."""

    def build(since_last_run=999, visits=9, renders=1, limit=None, **sizes):
        urls = [f"https://{site}.example/{n}" for site, size in sizes.items() for n in range(size)]
        seeds.add_seeds(db, map(Seed, urls), lambda: None)
        queue = Queue(db, None)
        capacity = Capacity(visits, renders, limit)
        frontier = Frontier(queue, Delays(10, {}), capacity, since_last_run, clock=clock.seconds)
        frontier.add_backlog(queue.pending_by_site())
        return frontier

    with database.opened(tmp_path / "a.db", create=True) as db:
        yield build


def visit_of(turn, via=Via.HTTP):
    return Visit(turn.history.url, turn.history.url, via)


def finish(frontier, turn, verdict=None, **facts):
    turn.note_result(Result(visit_of(turn), Contact.ANSWER, verdict, **facts))
    frontier.release(turn)
    frontier.close(turn.history.url, pass_over=True)


def test_a_site_gets_one_turn_at_a_time_and_its_delay_counts_from_the_start(frontier_of, clock):
    frontier = frontier_of(a=2)
    first = frontier.take()
    first.note_start()
    clock.now += 6
    assert frontier.take() is None
    finish(frontier, first)
    assert frontier.take() is None
    assert 4 <= frontier.seconds_to_next() < 4.5
    clock.now += 4.5
    second = frontier.take()
    assert second.history.url != first.history.url
    assert not frontier.is_finished
    finish(frontier, second)
    assert frontier.is_finished


def test_the_longest_queue_goes_first_and_no_more_visits_than_allowed(frontier_of):
    frontier = frontier_of(visits=2, a=1, b=5, c=3)
    assert [turn.site.name for turn in iter(frontier.take, None)] == ["b.example", "c.example"]


def test_the_last_runs_visit_counts(frontier_of, clock):
    frontier = frontier_of(since_last_run=4, a=1)
    assert frontier.take() is None
    clock.now += 7
    assert frontier.take()


def test_a_limit_ends_the_run(frontier_of):
    frontier = frontier_of(limit=2, a=1, b=1, c=1)
    turns = list(iter(frontier.take, None))
    for turn in turns:
        finish(frontier, turn)
    assert (len(turns), frontier.is_finished) == (2, True)


def test_a_wait_that_a_site_asks_for_holds_up_only_that_site(frontier_of, clock):
    frontier = frontier_of(a=3, b=2)
    busy, other = iter(frontier.take, None)
    finish(frontier, busy, SLOW_DOWN, wait=100)
    finish(frontier, other)
    clock.now += 99
    assert [turn.site.name for turn in iter(frontier.take, None)] == ["b.example"]
    clock.now += 1
    assert frontier.take().site.name == "a.example"


def test_a_site_that_asks_for_too_long_a_wait_is_left(frontier_of):
    frontier = frontier_of(a=3)
    finish(frontier, frontier.take(), SLOW_DOWN, wait=3600)
    assert frontier.is_finished
    assert frontier.site("a.example").record.left_because == "it asked us to wait 60 minutes"


def test_a_render_waits_for_a_browser_page_and_plain_visits_go_on(frontier_of, clock):
    frontier = frontier_of(a=1, b=2)
    for turn in list(iter(frontier.take, None)):
        frontier.release(turn)
        frontier.put_back(turn.history, visit_of(turn, Via.BROWSER))
    turns = []
    while turn := frontier.take():
        turns.append(turn)
        turn.end()
    assert sorted(turn.may_render for turn in turns) == [False, True]
    frontier.release(next(turn for turn in turns if turn.may_render))
    assert frontier.take().may_render


def come_back(frontier, turn, failure, contact=Contact.ANSWER, via=Via.HTTP):
    result = Result(visit_of(turn), contact, failure)
    frontier.release(turn)
    frontier.put_back(turn.history.after(result), result.then(Cause.RETRY, via=via))
    return turn.history.url


def test_first_tries_go_before_retries_and_urls_that_hung_go_last(frontier_of):
    frontier = frontier_of(a=3)
    hung = come_back(frontier, frontier.take(), Failure(Reason.TIMEOUT, ""), Contact.SILENCE)
    erred = come_back(frontier, frontier.take(), Failure(Reason.HTTP_ERROR, ""))
    order = []
    while turn := frontier.take():
        order.append(turn.history.url)
        frontier.release(turn)
    assert len(order) == 3
    assert order[1:] == [erred, hung]


def test_near_the_last_call_the_urls_in_hand_are_finished_and_no_other_is_begun(frontier_of, clock):
    frontier = frontier_of(a=5)
    frontier.last_call = clock.now + 5
    erred = come_back(frontier, frontier.take(), Failure(Reason.HTTP_ERROR, ""))
    retry = frontier.take()
    assert retry.history.url == erred
    finish(frontier, retry)
    assert frontier.is_finished


def test_a_wait_past_the_last_call_is_not_sat_out(frontier_of, clock):
    frontier = frontier_of(a=5)
    frontier.last_call = clock.now + 60
    turn = frontier.take()
    turn.note_result(Result(visit_of(turn), Contact.ANSWER, SLOW_DOWN, wait=100))
    url = come_back(frontier, turn, SLOW_DOWN)
    assert frontier.is_finished and frontier.unfinished == {url}


def test_the_next_free_page_of_the_browser_goes_to_a_likely_render(frontier_of):
    frontier = frontier_of(renders=2, a=1, b=1, z=1)
    turns = {turn.site.name[0]: turn for turn in iter(frontier.take, None)}
    for name in "ab":
        come_back(frontier, turns[name], Failure(Reason.BLOCKED, ""), via=Via.BROWSER)
    come_back(frontier, turns["z"], Failure(Reason.TOO_SHORT, "", is_shell=True), via=Via.BROWSER)
    assert [turn.site.name for turn in iter(frontier.take, None)] == ["a.example", "z.example"]


def test_the_forecast_gives_the_recent_rate_and_names_the_site_that_holds_things_up(frontier_of):
    tally = RunCounts(planned=1100)
    forecast = Forecast(tally, frontier_of(slow=90, quick=2), now=0)
    for now, tally.done in ((30, 900), (60, 970)):
        forecast.in_words(now)
    tally.done = 1008
    assert forecast.in_words(90) == "1.8 URLs a second, about 15.0 minutes left, held up by slow.example (90 URLs)"


def hear(watch, contact, *places):
    for place in places:
        watch.note(Result(Visit(f"https://{place}", f"https://{place}"), contact, None))


def check(watch, alive):
    async def answers(url):
        asked.append(url)
        return alive(url)

    asked = []
    asyncio.run(watch.check(answers))
    return asked


DEAD_SITES = [f"dead{n}.example/a" for n in range(SITES_IN_A_ROW)]


@pytest.fixture
def watch(clock):
    return OutageWatch({}, lambda has_witnesses: [] if has_witnesses else ["https://untried.example/"], clock)


def test_an_outage_is_suspected_only_after_many_silences_in_a_row(watch):
    hear(watch, Contact.SILENCE, *DEAD_SITES[1:])
    hear(watch, Contact.ANSWER, "live.example/a")
    hear(watch, Contact.SILENCE, *DEAD_SITES[1:])
    assert not watch.needs_check
    hear(watch, Contact.NO_SUCH_NAME, DEAD_SITES[0])
    assert watch.needs_check


def test_certificates_that_all_fail_are_an_outage(watch):
    for place in DEAD_SITES:
        watch.note(Result(Visit(place, place), Contact.ANSWER, Failure(Reason.TLS_ERROR, "")))
    assert watch.needs_check


@pytest.mark.parametrize(("earlier", "now", "is_suspected"), [("ab", "", False), ("abc", "", True), ("", "a", True)])
def test_a_long_tail_of_few_sites_needs_witnesses(watch, earlier, now, is_suspected):
    watch.witnesses = {f"{name}.example": f"https://{name}.example/" for name in earlier}
    hear(watch, Contact.ANSWER, *(f"{name}.example/" for name in now))
    hear(watch, Contact.SILENCE, *(f"a.example/{n}" for n in range(SITES_IN_A_ROW)))
    assert watch.is_suspected == is_suspected


def test_a_passed_check_asks_one_site_and_is_trusted_for_a_while(watch, clock):
    hear(watch, Contact.ANSWER, "old.example/", "new.example/")
    hear(watch, Contact.SILENCE, *DEAD_SITES)
    assert check(watch, lambda url: True) == ["https://new.example/"]
    hear(watch, Contact.SILENCE, *DEAD_SITES)
    assert not watch.needs_check
    clock.now += TRUST_SECONDS
    assert watch.needs_check


def test_a_failed_check_is_an_outage_unless_we_were_suspended_during_it(watch, clock):
    def suspended(url):
        clock.interruptions += 1

    hear(watch, Contact.SILENCE, *DEAD_SITES)
    assert check(watch, suspended) == ["https://untried.example/"]
    assert watch.needs_check
    with pytest.raises(NoNetworkError):
        check(watch, lambda url: False)
    assert watch.urls == {f"https://{place}" for place in DEAD_SITES}
