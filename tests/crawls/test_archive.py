import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from demo import pages
from demo.web import Reply, redirect
from gdelt_scraper import __version__
from gdelt_scraper.config.delays import ARCHIVE
from gdelt_scraper.frontier.site import Site
from gdelt_scraper.frontier.visits import Contact, Result, Visit
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.urls import stable_hash
from tests.harness import gaps

CAPTURED = {"Memento-Datetime": "Sat, 02 Mar 2024 10:00:00 GMT"}
STAMP = "20240302100000"


class StandInArchive:
    index_seconds = 0

    def __init__(self, web):
        self.web, self.url, self.captures, self.troubles = web, web.url("archive.example/"), {}, []
        # By URL: what every request for a capture gets, and what every query of the index gets.
        self.errors, self.index_errors = {}, {}
        web.otherwise = self._answer

    def capture(self, url, body="", status=200, stamp=STAMP, **headers):
        self.captures.setdefault(url, {})[stamp] = Reply(body, status, CAPTURED | headers)

    def crawl(self, project, *arguments, **settings):
        return project.crawl(*arguments, GDELT_ARCHIVE_URL=self.url, **settings)

    @property
    def hits(self):
        return self.web.visits("archive.example")

    def _answer(self, hit):
        if hit.host != "archive.example" or hit.path == "/robots.txt":
            return Reply(status=404)
        if self.troubles:
            return self.troubles.pop(0)
        if hit.path.startswith("/cdx/"):
            (url,) = parse_qs(urlsplit(hit.path).query)["url"]
            if url in self.index_errors:
                return self.index_errors[url]
            rows = [[stamp, url, str(reply.status)] for stamp, reply in self.captures[url].items()]
            index = json.dumps([["timestamp", "original", "statuscode"], *rows])
            return Reply(index, content_type="application/json", after_seconds=self.index_seconds)
        stamp, url = re.fullmatch(r"/web/(\d{14})id_/(.*)", hit.path).groups()
        if url in self.errors:
            return self.errors[url]
        if url not in self.captures:
            return Reply("No capture", 404)
        nearest = min(self.captures[url], key=lambda other: abs(int(other) - int(stamp)))
        return self.captures[url][stamp] if stamp == nearest else redirect(f"/web/{nearest}id_/{url}")


@pytest.fixture
def archive(web):
    return StandInArchive(web)


def test_lost_urls_come_back_without_asking_their_sites_again(project, web, archive):
    web.add("home.example/", pages.front_page())
    lost = [web.url("a.example/gone?id=1"), "http://dead.invalid/a", web.add("home.example/news/a", redirect("/"))]
    web.add("strict.example/robots.txt", Reply("User-agent: *\nDisallow: /", content_type="text/plain"))
    withheld = [web.url("strict.example/a"), web.add("paid.example/a", pages.teaser(1))]
    for url in lost + withheld:
        archive.capture(url, pages.article(url))
        archive.capture(url, pages.article("years later"), stamp="20300101000000")
    result = archive.crawl(project, project.seeds([f"{url},2024-03-01" for url in lost + withheld], "url,date"))
    assert "3 URLs may be in the Wayback Machine. To look there, run the same command with -a archive=yes" in result.out
    assert not archive.hits
    web.hits.clear()
    archive.crawl(project, "archive=yes")
    assert web.hits == archive.hits
    assert project.texts() == {url: "\n\n".join(pages.story(url)) for url in lost}
    assert project.sql("SELECT DISTINCT fetched_via, captured_at, final_url = url FROM articles") == [
        ("archive", "2024-03-02T10:00:00Z", 1)
    ]
    assert not any("strict" in hit.path or "paid" in hit.path for hit in archive.hits)


def test_refused_urls_are_looked_for_only_on_request_and_never_past_a_paywall(project, web, archive):
    refused = [web.add(f"abroad.example/{status}", Reply(status=status)) for status in (403, 451)]
    paid = web.add("paid.example/a", Reply(status=403))
    never = [paid, web.add("short.example/a", redirect(paid))]
    never += [web.add(f"members.example/{status}", Reply(status=status)) for status in (401, 402)]
    for url in refused + never:
        archive.capture(url, pages.article(url))
    archive.crawl(project, project.seeds(refused[:1] + never), "archive=yes", RETRY_TIMES=0)
    known = {"GDELT_PAYWALLED_DOMAINS": "paid.example"}
    summary = archive.crawl(project, **known).out
    assert not archive.hits
    assert "1 URL that a site would not show" in summary and "with -a archive=yes,blocked\n" in summary
    assert "-a archive=yes,blocked" in project.run("why", refused[0]).out
    assert "archive=" not in project.run("why", paid, "-sGDELT_PAYWALLED_DOMAINS=paid.example").out

    archive.crawl(project, project.seeds(refused), "archive=yes,blocked,consent_wall", **known)
    assert set(project.texts()) == set(refused)
    assert all("abroad.example" in hit.path for hit in archive.hits)


def test_a_capture_gets_a_verdict_and_no_capture_is_remembered(project, web, archive):
    none, error, soft, moved, home = (
        web.url(f"a.example/news/{name}") for name in ("none", "error", "soft", "moved", "home")
    )
    archive.capture(error, status=503)
    archive.capture(soft, pages.page("Page not found", "<h1>Page not found</h1>"))
    archive.capture(soft, pages.article("soft"), stamp="20240401000000")
    archive.capture(moved, status=301, Location=web.url("a.example/new"))
    archive.capture(web.url("a.example/new"), pages.article("moved"))
    archive.capture(home, status=302, Location=f"/web/{STAMP}/{web.url('a.example/')}")
    archive.capture(web.url("a.example/"), pages.front_page())
    archive.crawl(project, project.seeds([none, error, soft, moved, home]), "archive=yes")
    assert project.endings() == dict.fromkeys([none, error, home], "not_found") | {soft: "success", moved: "success"}
    assert project.sql("SELECT DISTINCT error_msg, http_status FROM urls WHERE reason NOT NULL") == [("HTTP 404", 404)]
    assert len(web.visits("a.example")) == 5
    web.hits.clear()
    archive.crawl(project, "archive=yes")
    assert not web.hits


def test_a_429_pauses_the_archive_but_not_the_live_crawl(project, web, archive, articles):
    lost = [web.url(f"gone{n}.example/a") for n in range(2)]
    for url in lost:
        archive.capture(url, pages.article(url))
    archive.troubles = [Reply(status=429, headers={"Retry-After": "4"})]
    archive.crawl(project, project.seeds(lost + articles(12)), "archive=yes", DOWNLOAD_DELAY=0.3)
    assert project.count() == 14
    assert gaps(archive.hits)[0] >= 4
    assert any(archive.hits[0].time < hit.time < archive.hits[1].time for hit in web.visits("site0.example"))


def test_an_outage_of_the_archive_is_not_remembered(project, web, archive):
    lost = [web.url(f"a.example/{n}") for n in range(6)]
    for url in lost:
        archive.capture(url, pages.article(url))
    archive.troubles = [Reply(status=503, headers={"Retry-After": "0"})] * 99
    result = archive.crawl(project, project.seeds(lost), "archive=yes")
    assert set(project.endings().values()) == {"not_found"}
    assert len(archive.hits) == 5
    assert "Left for a later run: the Wayback Machine" in result.out
    archive.troubles = []
    archive.crawl(project, "archive=yes")
    assert project.count() == 6


def test_the_lasting_errors_of_the_first_urls_are_their_answers_and_block_no_other(project, web, archive):
    lost = sorted((web.url(f"a.example/{n}") for n in range(9)), key=stable_hash)
    for url in lost:
        archive.capture(url, pages.article(url))
    archive.errors = dict.fromkeys(lost[:5], Reply(status=500, headers={"Retry-After": "0"}))
    archive.errors[lost[5]] = Reply(status=403, headers={"X-Archive-Wayback-Runtime-Error": "Blocked By Robots"})
    archive.capture(lost[6], status=404)
    archive.index_errors[lost[6]] = Reply("This type of CDX query requires authorization.", 403)
    result = archive.crawl(project, project.seeds(lost), "archive=yes", GDELT_DOMAIN_DELAYS='{"archive.example": 0}')
    assert project.endings() == dict.fromkeys(lost[:7], "not_found") | dict.fromkeys(lost[7:], "success")
    assert project.sql("SELECT url FROM urls WHERE archive_checked IS NULL") == []
    assert "Wayback Machine" not in result.out
    assert sum(hit.path.endswith(lost[5]) for hit in archive.hits) == 1


def test_a_slow_capture_is_found_without_tracking_parameters_and_under_our_own_name(project, web, archive):
    plain, none = web.url("a.example/story?id=7&ref=12"), web.url("a.example/none?utm_source=x")
    url = f"{plain}&utm_source=feed&fbclid=abc#top"
    archive.captures[plain] = {STAMP: Reply(pages.article(1), 200, CAPTURED, after_seconds=3)}
    archive.crawl(project, project.seeds([url, none]), "archive=yes", DOWNLOAD_TIMEOUT=2)
    assert project.endings() == {url: "success", none: "not_found"}
    assert sum("/none" in hit.path for hit in archive.hits) == 2
    assert {hit.headers["User-Agent"] for hit in archive.hits} == {f"gdelt-scraper/{__version__}"}
    assert all("Mozilla" in hit.headers["User-Agent"] for hit in web.visits("a.example"))

    web.hits.clear()
    archive.crawl(project, project.seeds([web.url("a.example/b")]), "archive=yes", USER_AGENT="a study")
    assert {hit.headers["User-Agent"] for hit in archive.hits} == {"a study"}


def test_an_excluded_url_is_an_answer(project, web, archive):
    lost = [web.url(f"a.example/{n}") for n in range(7)]
    notice = "<p>Sorry. This URL has been excluded from the Wayback Machine.</p>"
    archive.troubles = [Reply(notice, 403)] * 5 + [Reply(notice, 200)]
    for url in lost:
        archive.capture(url, pages.article(url))
    archive.crawl(project, project.seeds(lost), "archive=yes")
    assert sorted(project.endings().values()) == [*["not_found"] * 6, "success"]
    assert project.sql("SELECT count(*) FROM urls WHERE archive_checked IS NULL") == [(0,)]


def test_a_captured_redirect_to_nowhere_and_a_slow_index_do_not_end_the_search(project, web, archive):
    url = web.url("a.example/a")
    archive.capture(url, status=301, Location=web.url("a.example/never-captured"))
    archive.capture(url, pages.article(1), stamp="20250101000000")
    archive.index_seconds = 3
    archive.crawl(project, project.seeds([url]), "archive=yes", DOWNLOAD_TIMEOUT=2)
    assert project.endings() == {url: "success"}
    assert sum(hit.path.startswith("/cdx/") for hit in archive.hits) == 1


def test_a_capture_that_is_cut_is_no_trouble_of_the_archives(project, web, archive):
    lost = [web.url(f"a.example/{n}") for n in range(2)]
    for url in lost:
        archive.capture(url, gzip.compress(pages.article(url).encode())[:400], **{"Content-Encoding": "gzip"})
        archive.capture(url, pages.article(url), stamp="20250101000000")
    archive.crawl(project, project.seeds(lost), "archive=yes")
    assert project.endings() == dict.fromkeys(lost, "success")


def test_the_archive_is_asked_over_one_connection(project):
    class KeepsAlive(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            clients.append(self.client_address)
            self.wfile.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 4\r\n\r\nNone")

    clients = []
    with ThreadingHTTPServer(("127.0.0.1", 0), KeepsAlive) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seeds = project.seeds(f"http://dead.invalid/{n}" for n in range(5))
        project.crawl(seeds, "archive=yes", RETRY_TIMES=0, GDELT_ARCHIVE_URL=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    assert (len(clients), len(set(clients))) == (5, 1)


@pytest.mark.parametrize("contact", [Contact.SILENCE, Contact.HUNG_UP])
def test_a_refused_connection_leaves_the_archive_alone_for_a_minute(contact):
    site = Site(ARCHIVE, 0.25, 0)
    site.heed(Result(Visit("a", "a", Via.ARCHIVE), contact, Failure(Reason.DEAD_HOST, "refused")), now=100)
    assert site.due_at >= 160


def test_a_list_of_dead_sites_alone_still_reaches_the_archive(project, archive):
    lost = [f"http://site{n}.invalid/a" for n in range(22)]
    archive.capture(lost[0], pages.article(1))
    # The delay holds back the retries, so the network is in doubt before any URL has failed.
    archive.crawl(project, project.seeds(lost), "archive=yes", DOWNLOAD_DELAY=1)
    assert archive.web.hits[0].path == "/robots.txt"
    assert project.endings() == dict.fromkeys(lost, "dead_host") | {lost[0]: "success"}
