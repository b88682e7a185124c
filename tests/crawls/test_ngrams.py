"""Lost articles come back from a stand-in for GDELT's Web NGrams, and are always told apart."""

import json
import signal
import threading
from datetime import UTC, datetime, timedelta

import pytest

import gdelt_scraper
from demo import ngrams, pages
from demo.web import Reply
from gdelt_scraper.corpus.audit.sheet import write_sheet
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.corpus.why import why
from gdelt_scraper.ingest import door
from gdelt_scraper.ingest.ngrams.texts import outcome_of
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.reading import Selection
from tests.corpora import store
from tests.harness import wait_until

NOON = datetime(2024, 3, 1, 12)
GONE = Failure(Reason.NOT_FOUND, "HTTP 404", 404)


def text_of(url):
    return " ".join(pages.story(url))


class Gdelt:
    def __init__(self, project, web):
        self.project, self.web, self.settings = project, web, {"GDELT_NGRAMS_URL": web.url(ngrams.FOLDER)}
        project.constants = {"sources.feed.client.RETRY_WAITS_SECONDS": (0, 0, 0)}

    def lose(self, name, count=1, hours=0, failure=GONE, site="post.example", published=True):
        """URLs that an earlier run lost."""
        urls, seen = [self.web.url(f"{site}/{name}-{n}") for n in range(count)], NOON + timedelta(hours=hours)
        with database.opened(self.project.db, create=True) as db:
            seeds.add_seeds(db, [Seed(url, publish_date=f"{seen.isoformat()}Z") for url in urls], lambda: None)
            for url in urls:
                store(db, url, failure)
        if published:
            ngrams.publish(self.web, seen, {url: text_of(url) for url in urls})
        return urls

    def serve(self, hours, *replies):
        self.web.add(ngrams.place_of(NOON + timedelta(hours=hours, minutes=-14)), *replies)

    def crawl(self, *arguments, **settings):
        self.web.hits.clear()
        return self.project.crawl("ngrams=yes", *arguments, **self.settings, **settings)

    def asked(self):
        return [hit.path.rpartition("/")[2][8:12] for hit in self.web.hits if "webngrams" in hit.path]


@pytest.fixture
def gdelt(project, plain_web):
    return Gdelt(project, plain_web)


def test_a_crawl_ends_by_rebuilding_what_it_lost_and_says_so_everywhere(project, plain_web, gdelt):
    dead, holed, wall, absent, late = (plain_web.url(f"post.example/{n}") for n in ("dead", "a", "b", "c", "d"))
    live = plain_web.add("post.example/live", pages.article("live"))
    records = [
        *ngrams.records_of(dead, text_of(dead), wraps=True),
        *ngrams.records_of(dead, text_of("a later version"), "2024-03-01T11:47:00Z"),
        *ngrams.records_of(live, text_of("live")),
        *ngrams.records_of(holed, text_of(holed))[1:],
        *ngrams.records_of(wall, " ".join(pages.story(wall, 2)) + " Subscribe to continue reading."),
    ]
    gdelt.serve(0, Reply(ngrams.file_of(records[::2])))
    plain_web.add(ngrams.place_of(NOON - timedelta(minutes=13)), Reply(ngrams.file_of(records[1::2])))
    ngrams.publish(plain_web, NOON - timedelta(minutes=15), {late: text_of(late)})
    rows = [f"{url},20240301120000,Title of {url[-4:]}" for url in (dead, holed, wall, absent, late, live)]
    times = ("20190301120000", "2024-03-01", f"{datetime.now(UTC):%Y%m%d%H%M%S}")
    rows += [f"{dead}-{number},{time}," for number, time in enumerate(times)]

    out = gdelt.crawl(project.seeds(rows, "url,date,title"), FEEDS=json.dumps({"o.jl": {"format": "jl"}})).out
    assert "Finished: this run stored 3 articles (2 rebuilt from Web NGrams)" in out
    assert "3 files held 4 of 5 lost URLs, and 2 gave an article" in out
    assert all(words in out for words in ("before 2020", "no time of day", "under two hours old", "was 100.0%"))
    assert len(gdelt.asked()) == len(set(gdelt.asked())) == 15
    query = "SELECT full_text, headline, language, captured_at FROM articles WHERE fetched_via = 'ngrams' AND url = ?"
    assert project.sql(query, dead) == [(text_of(dead), "Title of dead", "en", "2024-03-01T11:46:00Z")]
    assert project.texts()[live] == "\n\n".join(pages.story("live"))
    assert {project.endings()[url] for url in (holed, wall, absent)} == {"not_found"}
    assert {json.loads(line)["url"] for line in (project.folder / "o.jl").read_text().splitlines()} == {
        live,
        dead,
        late,
    }

    for url, words in (
        (dead, "GDELT's extraction"),
        (holed, "record is missing"),
        (wall, "paywall"),
        (absent, "not in"),
    ):
        assert words in "\n".join(why(project.db, url, None))
    write_report(project.db, project.folder / "r.html")
    report = (project.folder / "r.html").read_text()
    assert report.count("For 2 articles (66.7%) we had no page") == report.count("our texts was 100.0%") == 2
    write_sheet(project.db, project.folder / "s.html", Selection(), 9, 1)
    assert (project.folder / "s.html").read_text().count("This text was rebuilt") == 2
    assert "Wrote 2 articles" in project.run("export", "o.csv", "--via", "NGrams").out
    assert "Choose from http" in project.run("export", "o.csv", "--via", "ngram", status=1).err

    gdelt.crawl()
    assert plain_web.hits == []


def test_the_plan_asks_nothing_and_no_paywalled_site_is_looked_for(project, gdelt):
    wanted = gdelt.lose("few", 1) + gdelt.lose("many", 3, hours=1)
    blocked = gdelt.lose("blocked", hours=2, failure=Failure(Reason.BLOCKED, "HTTP 403", 403))
    gdelt.lose("known", hours=3, site="paid.example")
    gdelt.lose("gone", hours=4, site="walled.example")
    gdelt.lose("teaser", hours=5, site="www.walled.example", failure=Failure(Reason.PAYWALL, "a gate", 200))
    gdelt.lose("robots", hours=6, failure=Failure(Reason.ROBOTS, "forbidden"))
    gdelt.settings["GDELT_PAYWALLED_DOMAINS"] = "paid.example"
    assert "Web NGrams: 4 URLs lost so far, in about 4 files (0.07 GB" in gdelt.crawl("limit=0").out
    assert gdelt.web.hits == []
    gdelt.crawl()
    assert set(project.texts()) == set(wanted)
    assert gdelt.asked()[::5] == ["1245", "1145"]
    gdelt.crawl("ngrams=yes,blocked")
    assert set(project.texts()) == {*wanted, *blocked}


def test_limit_and_shard_narrow_it(project, gdelt):
    for number in range(8):
        gdelt.lose("story", hours=number, site=f"site{number}.example")
    # The shard comes first, since what `limit=` draws depends on the server's port, and may be that very shard.
    gdelt.crawl("shard=1/2")
    in_shard = project.count()
    assert 0 < in_shard < 6
    gdelt.crawl("limit=2")
    assert project.count() == in_shard + 2


def test_a_cut_file_is_tried_again_and_an_outage_is_blamed_on_no_url(project, gdelt):
    first, *_ = [gdelt.lose(f"story{hours}", 4 - hours, hours) for hours in range(4)]
    whole = ngrams.file_of(record for url in first for record in ngrams.records_of(url, text_of(url)))
    gdelt.serve(0, Reply(whole[:-9]), Reply(whole))
    gdelt.serve(1, Reply(whole[:-9]))
    gdelt.serve(2, Reply(status=503))
    gdelt.serve(3, Reply(status=503))
    assert "Check the network and GDELT_NGRAMS_URL" in gdelt.crawl(status=1).err
    assert set(project.texts()) == {url for (url,) in project.sql("SELECT url FROM ngram_answers")} == set(first)
    assert set(project.endings().values()) == {"success", "not_found"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda record: {"word": record["ngram"], "link": record["url"]}, "not as we expect"),
        (lambda record: record | {"ngram": record["ngram"].strip(",.")}, "not as we expect"),
        (lambda record: record | {"url": f"{record['url']}/other"}, "held only 0 of the 21 URLs"),
        (None, "has no file for the times of 21 URLs"),
    ],
)
def test_files_that_are_not_as_expected_stop_it_early_and_nothing_is_remembered(project, gdelt, change, words):
    for hours in range(5):
        urls = gdelt.lose(f"story{hours}", 7, hours, published=False)
        if change:
            gdelt.serve(hours, Reply(ngrams.file_of(change(r) for u in urls for r in ngrams.records_of(u, text_of(u)))))
    assert words in gdelt.crawl(status=1).err
    assert len(gdelt.asked()) == 15
    assert project.count() == project.count("ngram_answers") == project.count("steps") == 0


def test_odd_files_that_follow_sound_ones_are_blamed_on_no_url(project, gdelt):
    sound = gdelt.lose("sound", 6)
    for hours, change in enumerate([{"type": 3}, {"ngram": "word"}], 1):
        urls = gdelt.lose(f"odd{hours}", 5, hours, published=False)
        gdelt.serve(hours, Reply(ngrams.file_of(r | change for u in urls for r in ngrams.records_of(u, text_of(u)))))
    assert "The files of 2 quarters of an hour could not be read" in gdelt.crawl().out
    assert {url for (url,) in project.sql("SELECT url FROM ngram_answers")} == set(sound)


def test_a_search_that_is_resumed_in_a_folder_with_no_files_remembers_nothing(project, gdelt):
    [url] = gdelt.lose("story", published=False)
    with database.opened(project.db) as db, database.transaction(db):
        door.record(db, outcome_of(Seed(url), None, "2024-03-01T11:45:00Z", 300))
    assert "had no file for these times" in gdelt.crawl().out
    assert project.count("ngram_answers") == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_loses_only_the_file_in_hand(project, gdelt, ending):
    done, [waiting] = gdelt.lose("done", 2), gdelt.lose("waiting", 1, hours=1)
    whole, release = ngrams.file_of(ngrams.records_of(waiting, text_of(waiting))), threading.Event()
    gdelt.serve(1, lambda hit: Reply(whole[:99] if release.wait(100) else b""), Reply(whole))
    process = project.start("ngrams=yes", **gdelt.settings)
    wait_until(lambda: "1246" in gdelt.asked())
    process.send_signal(ending)
    project.finish(process, status=None)
    release.set()
    assert ending == signal.SIGKILL or "Paused: this run stored 2 articles" in process.out
    assert set(project.texts()) == set(done)
    gdelt.crawl()
    assert (project.count(), gdelt.asked()[::5]) == (3, ["1245"])


def test_the_archive_goes_first_and_a_later_page_replaces_a_rebuilt_text(project, plain_web, gdelt):
    captured, later, revived = gdelt.lose("story", 3)
    archive, with_capture = {"GDELT_ARCHIVE_URL": plain_web.url("archive.example/")}, {captured}

    def answer(hit):
        url = next((url for url in with_capture if hit.path.endswith(url)), None)
        headers = {"Memento-Datetime": "Fri, 01 Mar 2024 12:00:00 GMT"}
        return Reply(pages.article(url), headers=headers) if url else Reply("[]", 200 if "cdx" in hit.path else 404)

    def vias():
        return [
            project.sql("SELECT fetched_via FROM articles WHERE url = ?", u)[0][0] for u in (captured, later, revived)
        ]

    plain_web.otherwise = answer
    gdelt.crawl("archive=yes", **archive)
    assert vias() == ["archive", "ngrams", "ngrams"]
    ids = project.sql("SELECT url, article_id FROM articles ORDER BY url")

    with_capture.add(later)
    project.sql("UPDATE urls SET archive_checked = NULL")
    project.crawl("archive=yes", **archive)
    assert vias() == ["archive", "archive", "ngrams"]
    plain_web.add("post.example/story-2", pages.article(revived))
    assert "Queued again: 1 URL" in project.crawl("retry=ngrams").out
    assert vias() == ["archive", "archive", "http"]
    assert project.sql("SELECT url, article_id FROM articles ORDER BY url") == ids


def test_the_python_api_takes_the_argument_and_the_filter(project, gdelt):
    urls = gdelt.lose("story", 2)
    corpus = gdelt_scraper.crawl(
        db=project.db, ngrams=True, settings={**gdelt.settings, "GDELT_BROWSER_ENABLED": False}
    )
    assert sorted(corpus.to_pandas(via="ngrams")["url"]) == urls
    assert corpus.to_pandas(via=["http", "archive"]).empty
