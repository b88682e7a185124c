"""One answer, however it is built, costs only its own URL."""

import gzip

from demo import pages
from demo.web import Reply

# The parser opens each of these again in every paragraph that follows.
MISNESTED = "<p>" + "".join(f"<b id={number}>" for number in range(3000)) + "</p><p>a" * 6000


def test_the_crawl_goes_on_past_answers_that_are_costly_to_read(project, web):
    agents = "".join(f"User-agent: bot{number}\n" for number in range(12_000))
    rules = "".join(f"Disallow: /{number}\n" for number in range(12_000))
    web.add("agents.example/robots.txt", Reply(f"{agents}User-agent: *\n{rules}", content_type="text/plain"))
    members = Reply(gzip.compress(b"") * 450_000, headers={"Content-Encoding": "gzip"})
    expected = {
        web.add("agents.example/a", pages.article(1)): "success",
        web.add("agents.example/11", pages.article(2)): "robots",
        web.add("comments.example/a", pages.article(3) + "<!--" * 100_000): "success",
        web.add("members.example/a", members): "http_error",
        web.add("misnested.example/a", pages.page("Bold", MISNESTED)): "too_large",
        web.add("misnested.example/b", pages.article(4)): "success",
    }
    project.constants = {"extraction.pool.WORKER_MEGABYTES": 400}
    project.crawl(project.seeds(expected), RETRY_TIMES=0)
    assert project.endings() == expected
    assert "400 MB of memory" in project.sql("SELECT error_msg FROM urls WHERE reason = 'too_large'")[0][0]
