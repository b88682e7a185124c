"""An answer that Chromium does not show, such as an empty 404, means in a render what it means over plain HTTP."""

import pytest

from demo import pages
from demo.web import Reply

pytestmark = pytest.mark.usefixtures("chromium")
FORBIDS = "User-agent: *\nDisallow: /"
ROBOTS_TXT = {
    **{f"empty-{status}": (Reply(status=status), "success") for status in (200, 204, 404)},
    "asks-for-a-login": (Reply("Log in", 401, {"WWW-Authenticate": 'Basic realm="x"'}), "success"),
    "leads-to-an-empty-404": (Reply(status=301, headers={"Location": "/none"}), "success"),
    # Nothing may be fetched, so the first refusal stands.
    "empty-500": (Reply(status=500), "blocked"),
    "404-as-a-file": (Reply("None", 404, content_type="application/octet-stream"), "success"),
    "allows-as-a-file": (Reply("User-agent: *\nDisallow:", content_type="application/octet-stream"), "success"),
    "forbids-as-a-file": (Reply(FORBIDS, 200, {"Content-Disposition": "attachment"}, "text/plain"), "robots"),
}


def test_robots_txt_at_the_target_of_a_rendered_redirect(project, web):
    web.otherwise, expected = Reply(status=404), {}
    for name, (reply, ending) in ROBOTS_TXT.items():
        web.add(f"{name}.example/robots.txt", reply)
        onward = Reply(status=302, headers={"Location": web.add(f"{name}.example/a", pages.article(name))})
        expected[web.add(f"to-{name}.example/a", Reply(status=403), onward)] = ending
    project.crawl(project.seeds(expected), GDELT_BROWSER_ENABLED=True, RETRY_TIMES=0)
    assert project.endings() == expected


def test_a_page_that_is_empty_in_a_render_has_the_reason_of_its_status(project, web):
    shell = pages.page("Loading", "<div id='app'></div>")
    reasons = {404: "not_found", 410: "not_found"}
    expected = {web.add(f"s{status}.example/a", shell, Reply(status=status)): reasons[status] for status in reasons}
    project.crawl(project.seeds(expected), GDELT_BROWSER_ENABLED=True)
    assert project.endings() == expected
