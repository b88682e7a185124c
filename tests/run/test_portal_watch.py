"""A login page that the browser meets, with the answers in an order of the test's choosing."""

import asyncio

import pytest

from gdelt_scraper.config.delays import Delays
from gdelt_scraper.frontier.frontier import Capacity, Frontier
from gdelt_scraper.frontier.visits import Visit, Wanted
from gdelt_scraper.items import Outcome, Seed
from gdelt_scraper.net.likeness import Likeness
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.run.portal.questions import Reply
from gdelt_scraper.run.portal.watch import PortalWatch
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.queue import Queue

LOGIN_PAGE, RENDERED_LOGIN_PAGE = (Likeness(False, 200, wording=wording) for wording in (1, 2))


class Crawl:
    def __init__(self, db):
        seeds.add_seeds(db, (Seed(f"http://site{n}.example/a") for n in range(6)), lambda: None)
        queue, self.now = Queue(db, None), 1000.0
        self.frontier = Frontier(queue, Delays(0, {}), Capacity(9), 999, clock=lambda: self.now)
        self.frontier.add_backlog(queue.pending_by_site())
        self.watch = PortalWatch(self.frontier, queue.untried_urls)
        url = self.frontier.take().history.url
        self.watch.note(Visit(url, f"{url[:-1]}robots.txt", wanted=Wanted.ROBOTS_TXT), None, self.now)

    def meet(self, likeness, via=Via.HTTP):
        self.now += 1
        turn = self.frontier.take()
        url = turn.history.url
        self.watch.note(Visit(url, url, via), likeness, self.now)
        self.frontier.release(turn)
        assert not self.watch.admit(Outcome(url, Failure(Reason.TOO_SHORT, "")), turn.history)

    def check_on_a_good_network(self):
        async def ask(url):
            return Reply.SITES_OWN

        self.now += 5
        asyncio.run(self.watch.check_to_make(ask))

    def count_visits_to_make_again(self):
        return sum(site.waiting - site.backlog for site in self.frontier.sites.values())


@pytest.fixture
def crawl(tmp_path):
    with database.opened(tmp_path / "a.db", create=True) as db:
        yield Crawl(db)


def test_the_plain_login_page_does_not_vouch_for_the_rendered_one(crawl):
    crawl.meet(RENDERED_LOGIN_PAGE, Via.BROWSER)
    crawl.meet(LOGIN_PAGE)
    assert not crawl.watch.cleared


@pytest.mark.parametrize("rendered", [LOGIN_PAGE, RENDERED_LOGIN_PAGE])
@pytest.mark.parametrize("renders", [1, 2])
def test_renders_are_made_again_too_once_the_login_page_has_gone(crawl, rendered, renders):
    for _ in range(renders):
        crawl.meet(rendered, Via.BROWSER)
    crawl.meet(LOGIN_PAGE)
    crawl.meet(LOGIN_PAGE)
    crawl.check_on_a_good_network()
    assert not crawl.watch.cleared
    assert crawl.count_visits_to_make_again() == renders + 2


def test_a_render_is_stored_once_the_network_is_seen_to_work(crawl):
    crawl.meet(RENDERED_LOGIN_PAGE, Via.BROWSER)
    crawl.check_on_a_good_network()
    assert len(crawl.watch.cleared) == 1
