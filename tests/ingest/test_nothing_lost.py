"""No stored text, id or kept page is lost unasked, and `urls` and `articles` agree."""

import asyncio
import gzip
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
from scrapy.settings import Settings

from demo import pages
from demo.web import Reply
from gdelt_scraper.config.options import read_extraction
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.pool import ExtractionPool
from gdelt_scraper.ingest import door
from gdelt_scraper.ingest.kept import reextract as reextraction
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.items import KeptPage, Outcome
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.run.job import Job
from gdelt_scraper.store import database, queue
from gdelt_scraper.store.search.ranking import search
from gdelt_scraper.store.writer import Writer
from tests.corpora import add_urls, article, begin, files_in, keep, make, page, store, url_of
from tests.released.make import FOLDER, copy_corpus

GONE = Failure(Reason.NOT_FOUND, "HTTP 404", 404)
A, B, C = map(url_of, range(3))


@pytest.fixture
def db(project):
    with database.opened(project.db, create=True) as connection:
        yield connection


def reextract(project, **settings):
    defaults = Settings(settings)
    defaults.setmodule("gdelt_scraper.settings", "default")
    return reextraction.reextract(project.db, read_extraction(defaults), None, dry_run=False, remove=True)


def start_a_crawl(path):
    job = Job(path, path.with_name("unused"), may_create=False)
    asyncio.run(job.begin({}, {}, keep_pages=False))
    job.close(failed=False)


def ids(project):
    return dict(project.sql("SELECT url, article_id FROM articles"))


def snapshot(db, path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as copy:
        db.backup(copy)
    return path


def test_a_timeout_removes_no_article(project, monkeypatch):
    make(project.db, range(2))
    monkeypatch.setattr(reextraction, "ExtractionPool", partial(ExtractionPool, seconds=0))
    changes = reextract(project)
    assert (ids(project), changes.failing) == ({A: 1, B: 2}, {})
    assert {failure.reason for _, failure in changes.unjudged} == {Reason.TOO_LARGE}


DAMAGES = {
    "torn": lambda record: record[:-20],
    "empty": lambda record: gzip.compress(b""),
    "no WARC": lambda record: gzip.compress(b"something else"),
    "short body": lambda record: gzip.compress(gzip.decompress(record).partition(b"<p>")[0]),
    "no header": lambda record: gzip.compress(gzip.decompress(record).replace(b"GDELT-", b"Other-")),
}


def test_no_kind_of_damage_removes_an_article(project, db):
    with closing(begin(db, project.db)) as keeper:
        for number, damage in enumerate(DAMAGES.values()):
            url = url_of(number)
            good = keeper.keep(page(url))
            record = damage((keeper.folder / good.file).read_bytes()[good.offset :])
            (keeper.folder / f"{number}.warc.gz").write_bytes(record)
            # The site's first answer, in the same second, was no article.
            wall = keeper.keep(page(url, pages.consent_wall()))
            store(db, url, kept=[wall, KeptPage(f"{number}.warc.gz", 0, len(record))])
    changes = reextract(project)
    assert project.count() == len(changes.unreadable) == len(DAMAGES)


@pytest.mark.parametrize("means", ["reextract", "crawl", "merge"])
def test_an_article_that_comes_back_has_its_old_id(project, db, means):
    make(project.db, range(2))
    assert search(project.db, "percent", 9).hits
    reextract(project, GDELT_MIN_TEXT_LENGTH=9000)
    assert project.endings() == {A: "too_short", B: "too_short"}
    store(db, C)
    if means == "reextract":
        reextract(project)
    elif means == "crawl":
        queue.requeue(db, ["too_short"], lambda site: True)
        assert [store(db, url).article_id for url in (B, A)] == [2, 1]
    else:
        make(project.folder / "other.db", [1, 0])
        merge(project.db, [project.folder / "other.db"])
    assert ids(project) == {A: 1, B: 2, C: 3}
    assert set(project.endings().values()) == {"success"}
    assert len(search(project.db, "percent", 9).hits) == 3
    assert store(db, url_of(9)).article_id == 4


@pytest.mark.parametrize("goes_on", [True, False])
def test_a_snapshot_never_cuts_its_originals_pages(project, db, goes_on):
    shared, target = project.folder / "shared", project.folder / "target" / "all.db"
    target.parent.mkdir()
    with closing(begin(db, project.db, str(shared))) as keeper:
        keep(db, keeper, range(2))
        copy = snapshot(db, project.folder / "copy" / "copy.db")
        keep(db, keeper, range(2, 6))
        (file,) = shared.iterdir()
        if goes_on:
            file.write_bytes(file.read_bytes() + file.read_bytes()[:300])  # a record that is being written
        else:
            keeper.close()
        before = files_in(shared), files_in(copy.parent)
        merge(target, [copy])
        start_a_crawl(target)
        assert (files_in(shared), files_in(copy.parent)) == before
        start_a_crawl(copy)
        assert files_in(shared) == before[0]
    (merged,) = target.with_name("all-pages").iterdir()
    assert gzip.decompress(merged.read_bytes()).count(b"WARC-Target-URI") == 2
    merge(target, [project.db])
    assert gzip.decompress(merged.read_bytes()).count(b"WARC-Target-URI") == 6


def test_a_repair_cuts_only_past_the_last_whole_record(project):
    make(project.db, [0])
    (file,) = (project.folder / "articles-pages").iterdir()
    record = file.read_bytes()
    file.write_bytes((whole := record * 2 + record[:200] + record) + record[:300])
    start_a_crawl(project.db)
    assert file.read_bytes() == whole


def write_together(project, changes):
    async def write():
        return await asyncio.gather(*map(writer.write, changes), return_exceptions=True)

    with closing(Writer(database.connect(project.db), project.db)) as writer:
        return asyncio.run(write())


@pytest.mark.parametrize(
    "fault", [{"full_text": None}, {"headline": "\ud800"}, {"language": object()}, {"word_count": 2**70}]
)
def test_an_article_that_cannot_be_stored_costs_only_its_url(project, db, fault):
    add_urls(db, [A, B, C])
    verdicts = [article(A), replace(article(B), **fault), article(C)]
    kept = [KeptPage("file", 0, 9)]
    outcomes = [Outcome(verdict.url, verdict, 1, kept if verdict.url == B else []) for verdict in verdicts]
    results = write_together(project, [partial(door.record, outcome=o, run_id=None) for o in outcomes])
    assert results[1].verdict.reason is Reason.INTERNAL_ERROR
    assert project.endings() == {A: "success", B: "internal_error", C: "success"}
    assert project.sql("SELECT url, attempt_count FROM urls JOIN pages USING (url)") == [(B, 1)]


@pytest.mark.parametrize("error", [ValueError("odd"), sqlite3.IntegrityError("odd")])
def test_a_change_that_raises_is_undone_alone(project, db, error):
    def spoil(db):
        add_urls(db, [B])
        raise error

    changes = [partial(add_urls, urls=[A]), spoil, partial(add_urls, urls=[C])]
    assert write_together(project, changes) == [None, error, None]
    assert project.endings().keys() == {A, C}


def test_a_database_that_cannot_be_written_blames_no_url(project, db):
    add_urls(db, [A])
    db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0]}")
    with pytest.raises(UserError, match="Free some space"), database.explaining(project.db):
        store(db, A, article(A, "word " * 50_000))
    assert project.endings() == {A: "pending"}


def test_a_url_set_back_to_pending_that_then_fails_keeps_its_article(project, web):
    url = web.add("a.example/a", pages.article(1), Reply(status=404))
    project.crawl(project.seeds([url]))
    before = project.sql("SELECT * FROM articles")
    project.sql("UPDATE urls SET status = 'pending'")
    project.crawl()
    assert len(web.visits()) == 2
    assert project.sql("SELECT * FROM articles") == before
    assert project.sql("SELECT status, reason, http_status FROM urls") == [("success", None, 200)]
    assert "not_found" in project.sql("SELECT error_msg FROM urls")[0][0]


def test_an_outage_leaves_a_second_visit_still_to_be_made(project, db):
    for url in (A, B):
        store(db, url)
    store(db, A, Failure(Reason.DEAD_HOST, "no such name"))
    assert project.endings()[A] == "success"
    queue.take_back_failures(db, [A, B])
    assert (project.endings(), project.count()) == ({A: "pending", B: "success"}, 2)


def test_a_wall_that_a_second_visit_meets_costs_no_text(project, db):
    urls = [url_of(number) for number in range(7)]
    for url in urls:
        store(db, url)
    before = project.sql("SELECT * FROM articles")
    db.execute("UPDATE urls SET status = 'pending'")
    for url in [new := url_of("new"), *urls]:
        store(db, url, article(url, "Please come back later.", has_markup=False))
    assert project.sql("SELECT * FROM articles") == before
    assert project.endings() == dict.fromkeys(urls, "success") | {new: "repeated_text"}


@pytest.mark.parametrize("means", ["crawl", "merge"])
def test_a_released_file_whose_tables_disagree_is_put_right(project, means):
    copy_corpus(FOLDER, project.folder)
    failed, deleted, unlisted = (url for (url,) in project.sql("SELECT url FROM articles WHERE article_id <= 3"))
    project.sql("UPDATE urls SET status = 'failed', reason = 'not_found' WHERE url = ?", failed)
    project.sql("DELETE FROM articles WHERE url = ?", deleted)
    project.sql("DELETE FROM urls WHERE url = ?", unlisted)
    texts = project.texts()
    if means == "crawl":
        start_a_crawl(project.db)
    else:
        merge(project.folder / "all.db", [project.db])
        project.db = project.folder / "all.db"
    assert project.texts() == texts
    assert {url for url, ending in project.endings().items() if ending == "success"} == texts.keys()
    assert project.endings()[deleted] == "pending"


def test_a_merge_leaves_no_article_on_a_failed_url(project, db):
    store(db, A)
    store(db, B, GONE)
    with database.opened(project.folder / "other.db", create=True) as other:
        store(other, A, GONE)
        store(other, B)
        for side in (db, other):
            side.execute("UPDATE urls SET status = 'pending' WHERE status = 'success'")
    merge(project.db, [project.folder / "other.db"])
    assert (project.endings(), project.count()) == ({A: "success", B: "success"}, 2)
