"""A cluster's logic that needs no cluster: planning batches, and storing their results."""

from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from gdelt_scraper.cluster.job import MOST_BATCHES_PER_URL, ClusterJob
from gdelt_scraper.cluster.messages import BatchResult, Pace, Report
from gdelt_scraper.cluster.planner import MOST_URLS, Planner
from gdelt_scraper.config.delays import Delays
from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.ingest import batches, door
from gdelt_scraper.items import Article, Outcome, Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database, exclusions, seeds
from gdelt_scraper.text import hash_text

URLS = [f"https://post.example/{n}" for n in range(8)]
GONE = Failure(Reason.NOT_FOUND, "HTTP 404", 404)


class Clock:
    now = 0

    def __call__(self):
        return self.now


def counts_in(plans):
    return [plan.counts for plan in plans]


def test_a_site_is_in_one_batch_with_as_many_urls_as_its_delay_has_time_for():
    planner = Planner({"big": 1000, "small": 3, "tiny": 2}, Delays(3, {}), 120)
    assert counts_in(planner.plan_batches(2)) == [{"big": 40}, {"small": 3, "tiny": 2}]
    assert planner.plan_batches(5) == []
    planner.take_back("small", 0, None)
    planner.take_back("big", 10, Pace(delay=6))
    assert counts_in(planner.plan_batches(5)) == [{"big": 20}]


def test_every_url_is_planned_once_and_no_batch_is_too_large():
    pending = {f"site{n}": n * 7 for n in range(1, 200)}
    planner, planned = Planner(pending, Delays(0.1, {}), 120), Counter()
    while plans := planner.plan_batches(3):
        for plan in plans:
            assert sum(plan.counts.values()) <= MOST_URLS
            planned.update(plan.counts)
            for site in plan.counts:
                planner.take_back(site, 0, None)
    assert planned == pending and not planner.has_work


def test_a_very_slow_site_holds_up_no_other():
    planner = Planner({"slow": 50, "usual": 5}, Delays(3, {"slow": 300}), 120)
    assert [(plan.counts, plan.seconds) for plan in planner.plan_batches(1) + planner.plan_batches(1)] == [
        ({"usual": 5}, 120),
        ({"slow": 3}, 900),
    ]


def test_a_wait_holds_its_site_and_reaches_batches_that_may_redirect_there():
    planner = Planner({"busy": 50, "other": 50}, Delays(3, {}), 120, clock := Clock())
    planner.plan_batches(2)
    planner.note_waits({"busy": (asked := Pace(3, wait=100, refusals=2))})
    planner.take_back("busy", 1, asked)
    planner.take_back("other", 0, None)
    clock.now = 40
    (plan,) = planner.plan_batches(2)
    assert planner.paces_for(plan) == {"other": Pace(3), "busy": Pace(3, wait=60)}
    clock.now = 100
    (plan,) = planner.plan_batches(2)
    assert planner.paces_for(plan) == {"busy": Pace(3, refusals=2)}


def test_a_site_that_a_task_left_is_left_for_the_run():
    planner = Planner({"cross": 50}, Delays(3, {}), 120)
    planner.plan_batches(1)
    planner.take_back("cross", 40, Pace(3, record=SiteRecord(left_because="it turned us away")))
    assert not planner.has_work and planner.left == {"cross": "it turned us away"}


@pytest.fixture
def job(tmp_path):
    with database.opened(tmp_path / "a.db", create=True) as db:
        seeds.add_seeds(db, (Seed(url, publish_date="2026-01-02") for url in URLS), lambda: None)
        db.execute("ALTER TABLE urls ADD COLUMN my_note TEXT")
        job = ClusterJob(db, tmp_path / "a.db", tmp_path / "pages")
        job.begin({})
        yield job


def story(text):
    return Article("", "", text, "Headline", ["Ann Lee"], None, "en", 3, hash_text(text), False, "model", "http", "")


def crawl(job, verdicts, meanwhile=lambda: None):
    """A task that gives its URLs these verdicts. With None, it visits and does not finish."""
    rows = job.take_urls({"post.example": len(verdicts)})
    with closing(database.scratch()) as db:
        batches.lay_out(db, rows)
        for row, verdict in zip(rows, verdicts, strict=True):
            if isinstance(verdict, Article):
                verdict = replace(verdict, url=row["url"], final_url=row["url"])
            if verdict:
                with database.transaction(db):
                    door.record(db, Outcome(row["url"], verdict, attempts=1), None)
        tables = batches.gather(db)
    meanwhile()
    report = Report(
        unfinished=frozenset(row["url"] for row, verdict in zip(rows, verdicts, strict=True) if not verdict)
    )
    job.store_result({row["url"]: row["site"] for row in rows}, BatchResult("a worker", report, tables))
    return [row["url"] for row in rows]


def ask(job, query):
    return [tuple(row) for row in job.db.execute(query)]


@pytest.mark.parametrize("sizes", [(2, 2, 2), (1, 5), (5, 1)])
def test_a_wall_is_found_across_batches(job, sizes):
    for size in sizes:
        crawl(job, [story("Please accept")] * size)
    assert ask(job, "SELECT reason, count(*) FROM urls WHERE status != 'pending' GROUP BY 1") == [("repeated_text", 6)]
    assert ask(job, "SELECT * FROM articles") == []


def test_an_article_arrives_as_a_crawl_would_store_it(job):
    crawl(job, [story("The first text"), GONE])
    columns = "authors, articles.publish_date, date_source, run_id, extractor, attempt_count"
    query = f"SELECT {columns} FROM articles JOIN urls USING (url)"
    assert ask(job, query) == [('["Ann Lee"]', "2026-01-02", "seed", 1, "model", 1)]
    assert ask(job, "SELECT reason, http_status FROM urls WHERE reason NOT NULL") == [("not_found", 404)]


def test_a_url_that_is_fetched_again_keeps_its_id_and_on_a_failure_its_text(job):
    crawl(job, [story("The first text"), story("The second text")])
    job.db.execute("UPDATE urls SET status = 'pending'")
    crawl(job, [story("A new text"), GONE])
    query = "SELECT article_id, full_text, status, attempt_count FROM articles JOIN urls USING (url) ORDER BY 1"
    assert ask(job, query) == [(1, "A new text", "success", 2), (2, "The second text", "success", 2)]


def test_a_url_that_is_excluded_while_it_is_out_stays_excluded(job):
    def exclude_all():
        for url in URLS:
            exclusions.exclude(job.db, url, "off topic")

    crawl(job, [story("The first text"), GONE, None], exclude_all)
    assert ask(job, "SELECT DISTINCT reason FROM urls") == [("excluded",)]
    assert ask(job, "SELECT * FROM articles") == []


def test_a_url_that_never_finishes_is_left_for_a_later_run(job):
    tried = [crawl(job, [None]) for _ in range(MOST_BATCHES_PER_URL + 1)]
    assert tried[:-1] == [tried[0]] * MOST_BATCHES_PER_URL and tried[-1] != tried[0]


def test_an_article_that_cannot_be_stored_costs_its_batch_only_its_own_url(job):
    job.db.execute("""CREATE TRIGGER refuse BEFORE INSERT ON articles WHEN new.full_text = 'bad'
        BEGIN SELECT raise(ABORT, 'refused'); END""")
    crawl(job, [story("one"), story("bad"), story("three")])
    assert ask(job, "SELECT full_text FROM articles") == [("one",), ("three",)]
    ended = ask(job, "SELECT reason, attempt_count FROM urls WHERE status != 'pending' ORDER BY reason")
    assert ended == [(None, 1), (None, 1), ("internal_error", 1)]
