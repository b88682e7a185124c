"""What a crawl learns from each site."""

from collections import Counter

import pytest

from demo import pages
from demo.web import Reply
from gdelt_scraper.config.options import Policy
from gdelt_scraper.frontier.next_step import next_step
from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.frontier.visits import Contact, History, Result, Visit
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason, Via
from tests.frontier.test_next_step import ARTICLE, URL

BLOCKED, SHELL = Failure(Reason.BLOCKED, ""), Failure(Reason.TOO_SHORT, "", is_shell=True)
HANGS = Reply(after_seconds=600)


def means_used(*kinds):
    """For a run of one site's URLs, each given as its plain and its rendered verdict: how each was asked for."""
    site, used = SiteRecord(), []
    for plain, rendered in kinds:
        history = History(Seed(URL))
        while isinstance(visit := next_step(history, site, Policy()), Visit):
            history = history.after(Result(visit, Contact.ANSWER, plain if visit.via is Via.HTTP else rendered))
            site = site.after_verdict(history)
        used.append("+".join(result.visit.via for result in history.results))
    return used


def test_renders_stop_where_they_keep_failing_but_for_a_probe_and_for_another_fault():
    used = means_used(*[(BLOCKED, BLOCKED)] * 30, (SHELL, ARTICLE))
    assert [number for number, means in enumerate(used) if "browser" in means] == [0, 1, 2, 22, 30]


def test_a_probe_that_works_brings_renders_back():
    used = means_used(*[(BLOCKED, BLOCKED)] * 3, *[(BLOCKED, ARTICLE)] * 21)
    assert used[-3:] == ["http", "http+browser", "http+browser"]


def test_a_site_that_always_needs_the_browser_goes_straight_there_but_for_a_probe():
    assert means_used(*[(SHELL, ARTICLE)] * 25) == [*["http+browser"] * 3, *["browser"] * 20, "http+browser", "browser"]


def test_a_page_that_fails_in_the_browser_still_gets_its_plain_visit():
    gone = Failure(Reason.NOT_FOUND, "")
    used = means_used(*[(SHELL, ARTICLE)] * 3, (gone, gone), (ARTICLE, SHELL), (ARTICLE, ARTICLE))
    assert used[3:] == ["browser", "browser+http", "http"]


def test_a_site_that_always_refuses_costs_few_renders(project, web, chromium):
    urls = [web.add(f"shut.example/{n}", Reply("Forbidden", 403)) for n in range(60)]
    project.crawl(project.seeds(urls), GDELT_BROWSER_ENABLED=True)
    assert project.endings() == dict.fromkeys(urls, "blocked")
    assert 60 < len(web.visits()) < len(web.hits) <= 72


def test_a_site_of_shells_is_soon_asked_only_by_the_browser(project, web, chromium):
    urls = [web.add(f"app.example/{n}", pages.filled_by_script(n)) for n in range(14)]
    project.crawl(project.seeds(urls), GDELT_BROWSER_ENABLED=True, DOWNLOAD_DELAY=0.7)
    assert project.endings() == dict.fromkeys(urls, "success")
    assert list(Counter(hit.path for hit in web.visits()).values())[-3:] == [1, 1, 1]


@pytest.mark.parametrize("others", [0, 3])
def test_a_site_that_never_answers_is_given_up_and_its_urls_fail(project, web, articles, others):
    hanging = [web.add(f"mute.example/{n}", HANGS) for n in range(40)]
    project.crawl(project.seeds(hanging + articles(others)), DOWNLOAD_TIMEOUT=0.7, GDELT_BROWSER_ENABLED=True)
    assert Counter(project.endings().values()) == Counter(timeout=40, success=others)
    assert 10 <= len(web.visits("mute.example")) <= 12
    assert project.sql("SELECT count(*) FROM urls WHERE error_msg LIKE 'mute.example answered none of%'") == [(40,)]


def test_a_site_that_falls_silent_is_left_for_a_later_run(project, web):
    web.otherwise = lambda hit: pages.article(hit.path) if len(web.visits()) <= 3 or "robots" in hit.path else HANGS
    result = project.crawl(project.seeds(web.url(f"tired.example/{n}") for n in range(40)), DOWNLOAD_TIMEOUT=0.7)
    assert Counter(project.endings().values()) == {"success": 3, "pending": 37}
    assert "tired.example, since it stopped answering" in result.out


def test_urls_that_hang_on_a_live_site_hold_up_no_good_one_and_end_as_timeouts(project, web, articles):
    hanging = [web.add(f"site0.example/hangs-{n}", HANGS) for n in range(2)]
    project.crawl(project.seeds(hanging + articles(10)), DOWNLOAD_TIMEOUT=0.7)
    assert Counter(project.endings().values()) == {"success": 10, "timeout": 2}
    assert len({hit.path for hit in web.visits()[:12]}) == 12


def test_a_robots_txt_that_hangs_is_not_asked_for_again_and_again(project, web, articles):
    web.add("mute0.example/robots.txt", HANGS)
    muted, good = articles(20, name="mute"), articles(1)
    project.crawl(project.seeds(muted + good), DOWNLOAD_TIMEOUT=1)
    assert project.endings() == dict.fromkeys(muted, "timeout") | dict.fromkeys(good, "success")
    assert [hit.path for hit in web.hits if hit.host == "mute0.example"] in (["/robots.txt"] * 3, ["/robots.txt"] * 4)


def test_a_short_outage_at_the_start_gives_up_no_site(project, web):
    def answer(hit):
        return HANGS if hit.time < web.hits[0].time + 2.6 else pages.article(hit.host + hit.path)

    web.otherwise = answer
    urls = [web.url(f"site{n % 3}.example/{n}") for n in range(30)]
    project.crawl(project.seeds(urls), DOWNLOAD_TIMEOUT=1)
    assert project.endings() == dict.fromkeys(urls, "success")


def test_a_dead_host_name_condemns_no_other_of_its_site_and_shortens_no_delay():
    site = SiteRecord()
    dead = Result(Visit(URL, "https://old.post.example/a"), Contact.NO_SUCH_NAME, Failure(Reason.DEAD_HOST, ""))
    for proofs in range(10):
        site = site.after_contact(dead, proofs)
    assert (site.has_given_up_on("https://old.post.example/b"), site.has_given_up_on(URL)) == (True, False)
    assert site.after_contact(Result(Visit(URL, URL), Contact.HUNG_UP, BLOCKED), 10).unresolved == 0
