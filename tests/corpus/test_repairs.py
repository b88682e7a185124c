"""`why`, `exclude`, and `reextract` for one site."""

import shutil
from contextlib import closing

import pytest

from demo import pages
from demo.web import Reply
from gdelt_scraper.corpus.exclude import exclude, undo
from gdelt_scraper.corpus.why import why
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.options import Options, SiteRule
from gdelt_scraper.ingest.kept.reextract import reextract
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database, endings, queue, steps
from gdelt_scraper.store.search.ranking import search
from tests import corpora
from tests.released.make import FOLDER, copy_corpus

ONE, TWO = corpora.url_of(1), corpora.url_of(2)
OUT = [("skipped", "excluded", "an advert", None)]


@pytest.fixture
def path(tmp_path):
    corpora.make(tmp_path / "a.db", [1, 2, 3])
    return tmp_path / "a.db"


def sql(path, query, *values):
    with database.opened(path) as db:
        return [tuple(row) for row in db.execute(query, values)]


def dump(path):
    with database.opened(path) as db:
        return list(db.iterdump())


def state(path, url=ONE):
    query = "SELECT status, reason, error_msg, article_id FROM urls LEFT JOIN articles USING (url) WHERE url = ?"
    return sql(path, query, url)


def recorded(path):
    with database.read_only(path) as db:
        return {step.kind: step.details for step in steps.all_steps(db)}


def test_an_excluded_article_stays_out_and_comes_back_whole(path):
    sql(path, "ALTER TABLE articles ADD COLUMN embedding BLOB")
    sql(path, "UPDATE articles SET embedding = x'00ff', story_id = 7")
    rows = sql(path, "SELECT * FROM articles WHERE url = ?", ONE)
    assert search(path, "percent", 9).total == 3
    assert exclude(path, [ONE, "site.example/story-1/"], "an advert") == {ONE: True}
    assert exclude(path, [ONE], "again") == {ONE: False}
    assert search(path, "percent", 9).total == 2
    sql(path, "UPDATE urls SET status = 'pending'")
    assert state(path) == OUT
    with database.opened(path) as db:
        queue.requeue(db, ["skipped", "excluded"], lambda url: True)
        # Visits that were under way.
        assert corpora.store(db, ONE).reason is Reason.EXCLUDED
        corpora.store(db, ONE, Failure(Reason.TIMEOUT, "slow"))
        assert state(path) == OUT
        db.execute("DELETE FROM urls WHERE url = ?", (ONE,))
        corpora.add_urls(db, [ONE])
        endings.reconcile(db)
    assert state(path) == OUT
    assert undo(path, [ONE, TWO]) == {ONE: True, TWO: False}
    assert sql(path, "SELECT * FROM articles WHERE url = ?", ONE) == rows
    assert state(path) == [("success", None, None, 1)]
    assert search(path, "percent", 9).total == 3
    before = sql(path, "SELECT * FROM urls WHERE url = ?", ONE)
    exclude(path, [ONE], "an advert")
    undo(path, [ONE])
    assert sql(path, "SELECT * FROM urls WHERE url = ?", ONE) == before
    assert recorded(path) == {
        "exclude": {"why": "an advert", "urls": 1, "articles": 1},
        "undo_exclude": {"urls": 1, "articles": 1},
    }


@pytest.mark.parametrize(("urls", "reason"), [([ONE, "http://site.example/other"], "x"), ([ONE], " ")])
def test_a_bad_exclusion_changes_nothing(path, urls, reason):
    before = dump(path)
    with pytest.raises(UserError):
        exclude(path, urls, reason)
    assert dump(path) == before


@pytest.mark.parametrize(
    ("numbers", "excluded_in", "article_id"), [([2, 1], "b.db", 2), ([2, 1], "a.db", 2), ([2], "a.db", 3)]
)
def test_a_merge_keeps_either_sides_exclusion_and_a_second_changes_nothing(path, numbers, excluded_in, article_id):
    target = path.with_name("b.db")
    corpora.make(target, numbers)
    exclude(path.with_name(excluded_in), [ONE], "an advert")
    sql(path, "UPDATE urls SET title = 'Seen'")
    sql(path, "INSERT INTO audit_marks VALUES ('sheet', ?, 'hash', 'cut', '2024')", TWO)
    merge(target, [path])
    before = dump(target)
    merge(target, [path])
    assert dump(target) == before
    assert state(target) == OUT
    assert sql(target, "SELECT DISTINCT title FROM urls") == [("Seen",)]
    assert sql(target, "SELECT flags FROM articles WHERE url = ?", corpora.url_of(3)) == [("unlike_title",)]
    assert sql(target, "SELECT mark FROM audit_marks") == [("cut",)]
    assert (set(recorded(target)), recorded(target)["merge"]["articles"]) == ({"exclude", "merge"}, 1)
    undo(target, [ONE])
    assert state(target) == [("success", None, None, article_id)]


def test_reextract_keeps_to_a_site_and_records_its_step(path):
    other = "http://other.example/story"
    with database.opened(path) as db, closing(corpora.begin(db, path)) as keeper:
        corpora.store(db, other, kept=[keeper.keep(corpora.page(other))])
    exclude(path, [ONE], "an advert")
    options = Options(site_rules=dict.fromkeys(("site.example", "other.example"), SiteRule("article p + p")))
    reextract(path, options, None, dry_run=False, remove=False, sites=["site.example"])
    assert sql(path, "SELECT url FROM urls WHERE extractor = 'rule' ORDER BY 1") == [(TWO,), (corpora.url_of(3),)]
    assert state(path) == OUT
    step = recorded(path)["reextract"]
    assert (step["updated"], step["added"], step["sites"], step["finished"]) == (2, 0, ["site.example"], True)
    assert step["settings"]["GDELT_SITE_RULES"]["site.example"]["body"] == "article p + p"


def test_reextract_tells_of_rules_that_do_nothing_and_of_earlier_ones_that_it_lacks(path, caplog):
    def warnings(rules, dry_run=True):
        caplog.clear()
        reextract(path, Options(site_rules=rules), None, dry_run=dry_run, remove=False, sites=["site.example"])
        return caplog.messages

    assert warnings({"stie.example": SiteRule("article")}) == [
        "None of these pages is from a site that has a rule (stie.example)."
    ]
    assert warnings({"site.example": SiteRule("artcle")}) == [
        "The body 'artcle' matched no text in any article of site.example, so they were read as usual."
    ]
    assert warnings(dict.fromkeys(("site.example", "other.example"), SiteRule("article")), dry_run=False) == []
    assert warnings({}, dry_run=False) == [
        "The rules used earlier for site.example are missing. Set GDELT_SITE_RULES to keep them."
    ]
    assert warnings({}) == []


def test_a_dry_run_and_why_leave_a_released_file_as_it_is(tmp_path):
    copy_corpus(FOLDER, tmp_path)
    path, flood = tmp_path / "articles.db", "http://daily.example/flood"
    before = path.read_bytes()
    options = Options(site_rules={"daily.example": SiteRule(remove=("p:last-of-type",))})
    changes = reextract(path, options, None, dry_run=True, remove=True, sites=["daily.example"])
    assert changes.counts["updated"] == 2
    assert changes.examples["updated"][flood][0].startswith("word_count: ")
    assert changes.examples["updated"][flood][1:] == ["full_text:", f"  - {pages.story('flood')[-1][:100]}…"]
    told = "\n".join(why(path, flood, None, tmp_path / "page.html"))
    assert "1 attempt, the last at" in told
    assert "Article: 1, of" in told
    assert pages.story("flood")[0] in (tmp_path / "page.html").read_text().replace("&#x27;", "'")
    assert "licensed source" in why(path, "paid.example/budget", None)[-1]
    with pytest.raises(UserError, match="part of the corpus"):
        why(path, flood, None, path)
    shutil.rmtree(tmp_path / "articles-pages")
    assert "missing or damaged" in "\n".join(why(path, flood, None))
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "typed", ["site.example/story-1", " <HTTPS://WWW.Site.example/story%2D1/#top>", f"{ONE}?utm_source=x&fbclid=1"]
)
def test_why_forgives_the_spelling(path, typed):
    assert why(path, typed, None)[0] == ONE


def test_a_url_that_is_unknown_or_could_be_several_is_not_guessed(path):
    with database.opened(path) as db:
        corpora.add_urls(db, [f"{ONE}/"])
    for typed, message in (("site.example/story-1", "may be any of"), (f"{TWO}?id=3", "no URL"), ("?", "no URL")):
        with pytest.raises(UserError, match=message):
            why(path, typed, None)


def test_a_crawl_follows_rules_records_visits_and_retries_one_domain(project, web):
    story = web.add("a.example/story", pages.article(1))
    moved = web.add("a.example/old", Reply(b"", status=301, headers={"Location": story}))
    gone, other = (web.add(f"{name}.example/gone", Reply(pages.article(2).encode(), status=404)) for name in "ab")
    (project.folder / "rules.toml").write_text('["a.example"]\nbody = "article p + p"')
    project.crawl(project.seeds([moved, gone, other]), GDELT_SITE_RULES="rules.toml")
    assert project.texts() == {moved: "\n\n".join(pages.story(1)[1:])}
    told = project.run("why", story).out
    assert f"http, first try: HTTP 301, on to {story}\n" in told
    assert f"http, redirect {story}: HTTP 200, an article of" in told
    assert project.run("exclude", moved, "--why", "an advert").out == f"Excluded: {moved}\n"
    project.crawl("retry=failed,skipped", "domain=a.example")
    assert dict(project.sql("SELECT url, attempt_count FROM urls")) == {moved: 1, gone: 2, other: 1}
    assert "\n".join(why(project.db, gone, None)).count("first try: HTTP 404, not_found\n") == 2
