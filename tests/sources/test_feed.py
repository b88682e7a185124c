import os
import signal
import time

import pytest

from demo import pages
from demo.web import Reply
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.sources.feed.listing import BadDownloadError, FeedDownError, Listing, MissingSlotError
from gdelt_scraper.sources.feed.slots import Slot, parse_period
from tests.feed import PARIS, StandInFeed, row, zipped
from tests.harness import wait_until

NOON = "20240301120000"


@pytest.fixture
def server(plain_web):
    return StandInFeed(plain_web)


@pytest.fixture
def feed(server, tmp_path, time_machine):
    time_machine.move_to(time.time())
    waits = []

    def sleep(seconds):
        waits.extend([seconds] if seconds else [])
        time_machine.shift(seconds)

    client = Feed(server.url, FileCache(tmp_path / "cache"), sleep)
    client.waits = waits
    return client


def test_a_bad_checksum_is_retried_with_jitter_and_leaves_nothing_in_the_cache(feed, server):
    good = server.publish(NOON, [row("https://a.example/")])
    server.serve(f"{NOON}.gkg.csv.zip", *[Reply(zipped("other"))] * 3, Reply(good[:50]), Reply(good))
    listing = feed.latest()
    with pytest.raises(BadDownloadError, match="MD5"):
        feed.fetch(listing)
    assert feed.waits == pytest.approx([5, 10, 20], rel=0.1)
    assert feed.waits != [5, 10, 20]
    assert not list(feed.cache.folder.iterdir())
    assert feed.fetch(listing) == feed.fetch(listing) != []
    assert len(server.downloads()) == 5


def test_the_feed_gets_the_wait_that_it_asks_for(feed, server):
    good = server.publish(NOON, [row("https://a.example/")])
    refusals = (Reply(status=429, headers={"Retry-After": seconds}) for seconds in ("90", "1"))
    server.serve(f"{NOON}.gkg.csv.zip", *refusals, Reply(good))
    assert feed.fetch(feed.latest())
    assert feed.waits == [90, pytest.approx(10, rel=0.1)]


@pytest.mark.parametrize("seconds", ["7200", "9" * 400])
def test_a_very_long_wait_is_left_to_the_user(feed, server, seconds):
    server.serve("lastupdate.txt", Reply(status=503, headers={"Retry-After": seconds}))
    with pytest.raises(FeedDownError, match="asked us to wait"):
        feed.latest()
    assert (feed.waits, len(server.web.hits)) == ([], 1)


@pytest.mark.parametrize("stamp", ["20240230120000", "20241301250000", "00010101000000", "99991231234500"])
def test_an_impossible_date_is_a_bad_answer_that_is_asked_again(feed, server, stamp):
    server.publish(stamp, [])
    with pytest.raises(FeedDownError, match=f"lastupdate.txt lists an impossible date, {stamp}"):
        feed.latest()
    assert len(feed.waits) == 3
    server.publish(NOON, [])
    assert feed.latest().slot == Slot.at(NOON)


@pytest.mark.parametrize(
    "reply",
    [Reply(f"{'9' * 5000} {'a' * 32} {NOON}.gkg.csv.zip"), Reply(b"\xff", content_type="text/plain; charset=utf-16")],
    ids=["absurd size", "wrong charset"],
)
def test_an_unreadable_listing_is_a_bad_answer(feed, server, reply):
    server.serve("lastupdate.txt", reply)
    with pytest.raises(FeedDownError, match="lists no GKG file"):
        feed.latest()


def test_gaps_are_not_retried_and_do_not_open_the_breaker(feed, server):
    for slot in parse_period("2024-03-01T00:00..2024-03-01T02:00").slots(False):
        with pytest.raises(MissingSlotError):
            feed.fetch(Listing(slot))
    assert (len(server.downloads()), feed.waits, feed.breaker.current_state) == (9, [], "closed")


def test_the_breaker_opens_after_5_failures_tests_after_300_s_and_closes_after_2_successes(feed, server, plain_web):
    server.serve("lastupdate.txt", Reply(status=500))
    for _ in range(3):
        with pytest.raises(FeedDownError):
            feed.latest()
    assert (len(plain_web.hits), feed.breaker.current_state) == (5, "open")
    server.publish(NOON, [])
    feed.sleep(280)
    with pytest.raises(FeedDownError):
        feed.latest()
    feed.sleep(20)
    assert [feed.latest() and feed.breaker.current_state for _ in range(2)] == ["half-open", "closed"]


def test_the_cache_is_trimmed_by_count_age_and_free_space(feed, server, plain_web, monkeypatch, caplog):
    caplog.set_level("INFO")
    plain_web.otherwise = Reply(zipped("x"))
    slots = parse_period("2024-03-01").slots(False)

    def download(count=1):
        for _ in range(count):
            feed.fetch(Listing(slot := next(slots)))
            os.utime(feed.cache.folder / slot.file_name, (time.time(), time.time()))
        return len(feed.cache.files())

    assert download(12) == 10
    assert "20240301001500.gkg.csv.zip from the cache: over 10 files" in caplog.text
    feed.sleep(6 * 3600 + 1)
    assert download(3) == 3
    monkeypatch.setattr(FileCache, "free_bytes", lambda _: 2**29)
    assert download() == 1


@pytest.mark.parametrize(
    ("text", "count", "first"),
    [
        ("2024-03-01", 96, "20240301000000"),
        ("2024-03-01..2024-03-02", 192, "20240301000000"),
        ("2024-03-01T00:05..2024-03-01T00:45", 3, "20240301001500"),
        ("20240301001500", 1, "20240301001500"),
        ("20240301..202403020030", 99, "20240301000000"),
        ("2015-02-18", 4, "20150218230000"),
    ],
)
def test_periods(text, count, first):
    slots = list(parse_period(text).slots(False))
    assert (len(slots), slots[0]) == (count, Slot.at(first))


@pytest.mark.parametrize("text", ["2024-03", "2024-03-01...2024-03-02", "2024-03-01 to 2024-03-02", "01/03/2024"])
def test_slots_in_another_spelling_are_not_taken_for_a_missing_file(text):
    with pytest.raises(UserError, match="Write slots as"):
        parse_period(text)


def test_a_folder_may_be_named_like_a_day(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "20240301").mkdir()
    assert [parse_period(text) for text in ("20240301", "20240301*.zip")] == [None, None]


def test_a_range_lists_its_gaps_and_loads_a_slot_once_for_the_same_filters(project, server):
    project.env["TZ"] = "Asia/Tokyo"
    server.publish("20240301000000", [row("https://a.example/"), row("https://b.example/", places=PARIS)])
    server.serve("20240301003000.gkg.csv.zip", Reply(zipped("")))
    server.publish("20240301004500", ["junk\n", row("https://c.example/")])
    arguments = ("gkg=2024-03-01T00:00..2024-03-01T00:45", "limit=0")
    result = project.crawl(*arguments, "country=gm", GDELT_BASE_URL=server.url)
    assert list(project.endings()) == ["https://a.example/"]
    for line in ("Germany (FIPS GM)", "Missing slots (1): 2024-03-01T00:15", "Empty slots (1)", "Unreadable slots (1)"):
        assert line in result.out
    project.crawl(*arguments, "country=gm", GDELT_BASE_URL=server.url)
    server.publish("20240301004500", [row("https://c.example/")])
    project.crawl(*arguments, "country=Germany", GDELT_BASE_URL=server.url, GDELT_CACHE_DIR="second")
    assert server.downloads().count("20240301000000") == 1
    project.crawl(*arguments, GDELT_BASE_URL=server.url)
    assert project.count("urls") == 3


def test_latest_steps_back_from_a_file_that_is_listed_before_it_exists(project, server):
    server.publish("20240301114500", [row("https://a.example/")])
    server.publish(NOON, [row("https://b.example/")], exists=False)
    server.publish(NOON, [row("https://c.example/")], translated=True)
    result = project.crawl("gkg=latest", "translated=yes", "limit=0", GDELT_BASE_URL=server.url)
    assert set(project.endings()) == {"https://a.example/", "https://c.example/"}
    assert "Missing slots (1): 2024-03-01T12:00" in result.out


def test_follow_loads_new_slots_while_it_crawls_and_catches_up_after_a_pause(project, server, web):
    project.constants["run.loading.POLL_SECONDS"] = 0.5

    def publish(stamp):
        server.publish(stamp, [row(web.add(f"post.example/{stamp}", pages.article(stamp)))])

    publish(NOON)
    crawl = project.start("gkg=follow", GDELT_BASE_URL=server.url)
    wait_until(lambda: project.count() == 1)
    publish("20240301121500")
    wait_until(lambda: project.count() == 2)
    crawl.send_signal(signal.SIGINT)
    project.finish(crawl)
    for stamp in ("20240301123000", "20240301124500", "20240301130000"):
        publish(stamp)
    project.crawl("gkg=follow", "limit=3", GDELT_BASE_URL=server.url)
    assert project.count() == len(server.downloads()) == 5


def test_follow_goes_on_after_an_impossible_date(project, server, plain_web):
    def listings_read():
        return sum(hit.path.endswith("lastupdate.txt") for hit in plain_web.hits)

    project.constants |= {"run.loading.POLL_SECONDS": 1, "sources.feed.client.RETRY_WAITS_SECONDS": (1, 2, 4)}
    server.publish(NOON, [row(plain_web.add("post.example/1", pages.article(1)))])
    project.start("gkg=follow", GDELT_BASE_URL=server.url)
    wait_until(lambda: project.count() == 1)
    server.publish("20240230120000", [])
    before = listings_read()
    wait_until(lambda: listings_read() > before)
    server.publish("20240301121500", [row(plain_web.add("post.example/2", pages.article(2)))])
    wait_until(lambda: project.count() == 2)
