"""Whole crawls through a line, or a rate limit, that many sites share."""

import threading
import time
from collections import Counter

from demo import pages
from demo.slow_line import SlowLine, article_of_size
from demo.web import Reply, Web
from tests.harness import AUTHORITY, gaps


def test_a_slow_line_costs_no_url_a_try_and_one_that_hangs_still_times_out(project):
    with Web(AUTHORITY.context_for_any_name()) as web, SlowLine(web, 250_000) as line:
        good = [line.to(web.add(f"site{n}.example/story", Reply(article_of_size(n, 50_000)))) for n in range(40)]
        hanging = line.to(web.add("site0.example/hangs", Reply(after_seconds=60)))
        result = project.crawl(project.seeds([*good, hanging]), DOWNLOAD_TIMEOUT=4, RETRY_TIMES=0)
    assert project.endings() == dict.fromkeys(good, "success") | {hanging: "timeout"}
    assert (result.out + result.err).count("Your connection was slow") == 1


def test_sites_behind_one_rate_limit_are_paced_together(project, web):
    lock, allowed = threading.Lock(), [0.0]

    def five_a_second(hit):
        with lock:
            if time.monotonic() < allowed[-1] + 0.2:
                return Reply(status=429, headers={"Retry-After": "1"})
            allowed.append(time.monotonic())
        return pages.article(hit.host)

    project.crawl(project.seeds(web.add(f"paper{n}.example/story", five_a_second) for n in range(20)), RETRY_TIMES=3)
    assert Counter(project.endings().values()) == {"success": 20}
    assert len(web.visits()) <= 2 * 20 + 5


def test_a_retry_after_date_is_read_by_the_sites_clock(project, web):
    dates = {"Date": "Fri, 01 Jan 2100 00:00:00 GMT", "Retry-After": "Fri, 01 Jan 2100 00:00:02 GMT"}
    url = web.add("ahead.example/story", Reply(status=429, headers=dates), pages.article(1))
    project.crawl(project.seeds([url]))
    assert project.endings() == {url: "success"}
    assert gaps(web.visits())[0] >= 2
