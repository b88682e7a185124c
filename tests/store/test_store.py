import asyncio
import sqlite3

from demo import pages
from demo.web import Reply
from gdelt_scraper.store import database
from gdelt_scraper.store.writer import Writer

EARLY_SCHEMA = [
    """CREATE TABLE urls (url TEXT PRIMARY KEY, source TEXT NOT NULL, publish_date TEXT, themes TEXT, tone_scores TEXT,
    status TEXT NOT NULL DEFAULT 'pending', extractor TEXT, attempt_count INTEGER DEFAULT 0, last_attempt TEXT,
    error_msg TEXT)""",
    """CREATE TABLE articles (article_id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT UNIQUE NOT NULL, source TEXT,
    headline TEXT, authors TEXT, publish_date TEXT, full_text TEXT NOT NULL, word_count INTEGER NOT NULL,
    extraction_ts TEXT DEFAULT (datetime('now')), gdelt_themes TEXT, gdelt_tone TEXT)""",
]
TABLES = ("urls", "articles", "runs", "pages", "sqlite_sequence")


def test_an_earlier_scripts_database_is_adopted_with_its_rows_and_ids(project, web, articles):
    done, waiting, stuck, failed = articles(4)
    for statement in EARLY_SCHEMA:
        project.sql(statement)
    for url, status in {done: "success", waiting: "pending", stuck: "processing", failed: "failed"}.items():
        project.sql("INSERT INTO urls (url, source, status) VALUES (?, 'old', ?)", url, status)
    project.sql("INSERT INTO articles VALUES (41, ?, 'old', 'H', 'Ada', NULL, 'Old', 1, NULL, NULL, '1.5,2')", done)
    project.crawl()
    assert project.endings() == dict.fromkeys([done, waiting, stuck], "success") | {failed: "failed"}
    assert project.sql("SELECT article_id FROM articles ORDER BY 1") == [(41,), (42,), (43,)]
    assert project.sql("SELECT full_text, site, tone FROM articles WHERE article_id = 41") == [
        ("Old", "site0.example", 1.5)
    ]
    assert len(web.visits()) == 2
    for command in (["status"], ["report", "r.html"], ["export", "a.parquet"]):
        project.run(*command)


def test_rows_that_users_insert_or_reset_are_crawled_and_keep_their_ids(project, articles):
    first, second = articles(2)
    project.crawl(project.seeds([first]))
    project.sql("INSERT INTO urls (url, source) VALUES (?, 'mine')", second)
    project.sql("UPDATE urls SET status = 'pending'")
    project.crawl()
    assert project.sql("SELECT article_id, url FROM articles ORDER BY 1") == [(1, first), (2, second)]


def test_a_newer_schema_is_refused(project):
    project.crawl(project.seeds(["http://a.example/"]), "limit=0")
    project.sql("PRAGMA user_version = 99")
    assert "Upgrade" in project.crawl(status=1).err


def test_a_failed_batch_is_written_again_from_memory_and_only_once(tmp_path):
    faults = [sqlite3.OperationalError("disk I/O error")] * 2

    def flaky(db):
        if faults:
            raise faults.pop()

    async def write():
        insert = writer.write(lambda db: db.execute("INSERT INTO urls (url, source) VALUES ('a', 'a')").rowcount)
        return await asyncio.gather(insert, writer.write(flaky))

    writer = Writer(database.connect(tmp_path / "a.db", create=True), tmp_path / "a.db")
    assert asyncio.run(write()) == [1, None]
    assert not faults
    writer.close()


def test_merge_prefers_a_success_keeps_ids_brings_pages_and_repeats_without_change(project, web, articles):
    heals = web.add("a.example/heals", Reply(status=404), pages.article("heals"))
    rots = web.add("a.example/rots", pages.article("rots"), Reply(status=404))
    shared, only_theirs = articles(2)
    project.crawl(project.seeds([heals, rots, shared]))
    project.crawl(project.seeds([heals, rots, shared, only_theirs]), "db=other.db")
    ids = set(project.sql("SELECT article_id, url FROM articles"))
    project.run("merge", "other.db")
    assert project.endings() == dict.fromkeys([heals, rots, shared, only_theirs], "success")
    assert ids < set(project.sql("SELECT article_id, url FROM articles"))
    assert project.sql("SELECT run_id FROM articles WHERE url = ?", heals) == [(2,)]
    once = [project.sql(f"SELECT * FROM {table}") for table in TABLES]
    project.run("merge", "other.db")
    assert [project.sql(f"SELECT * FROM {table}") for table in TABLES] == once
    assert "4 unchanged" in project.run("reextract").out
    assert "no database" in project.run("merge", "absent.db", status=1).err
