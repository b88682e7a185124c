"""What follows when an article is stored or changes, whatever came before."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from demo import pages
from demo.web import Reply
from gdelt_scraper.corpus.exclude import exclude, undo
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.corpus.stories import find_stories
from gdelt_scraper.extraction.options import Options, SiteRule
from gdelt_scraper.ingest.kept.reextract import reextract, rehearse
from gdelt_scraper.ingest.kept.revision import Changes, Revision
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.items import Outcome, Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database, queue, seeds
from gdelt_scraper.store.kept.reader import PageReader
from tests.corpora import add_urls, article, begin, page, store, url_of
from tests.released.make import FOLDER, copy_corpus

URLS = [url_of(number) for number in range(10)]
GONE = Failure(Reason.NOT_FOUND, "HTTP 404", 404)


@pytest.fixture
def db(project):
    with database.opened(project.db, create=True) as connection:
        yield connection


def wall(url):
    return article(url, "Please come back later.", has_markup=False)


def story_ids(project):
    return [story_id for (story_id,) in project.sql("SELECT story_id FROM articles ORDER BY article_id")]


def test_texts_that_lose_a_shared_promo_are_grouped_afresh(project, db):
    promo = pages.story("promo", 12)
    with closing(begin(db, project.db)) as keeper:
        for url in URLS:
            html = pages.article(url, 3).replace("</article>", f"<section>{pages.as_html(promo)}</section></article>")
            text = "\n\n".join([*pages.story(url, 3), *promo])
            store(db, url, article(url, text), [keeper.keep(page(url, html))])
    assert find_stories(project.db).stories == 1
    options = Options(site_rules={"site.example": SiteRule(remove=("section",))})
    reextract(project.db, options, None, dry_run=False, remove=False)
    assert story_ids(project) == [None] * 10
    assert find_stories(project.db).stories == 10


def test_a_story_keeps_its_id_when_its_first_article_leaves_it(project, db):
    for url in URLS[:3]:
        store(db, url, article(url, "\n\n".join(pages.story("wire"))))
    find_stories(project.db)
    store(db, URLS[0])
    find_stories(project.db)
    store(db, URLS[3])
    find_stories(project.db)
    assert story_ids(project) == [4, 1, 1, 5]


@pytest.mark.parametrize("means", ["sql", "exclusion"])
def test_stories_split_when_the_article_that_joined_them_is_gone(project, db, means):
    wire = pages.story("wire", 12)
    for url, paragraphs in zip(URLS, (wire[:6], wire[6:], wire), strict=False):
        store(db, url, article(url, "\n\n".join(paragraphs)))
    assert find_stories(project.db).stories == 1
    if means == "sql":
        db.execute("UPDATE articles SET full_text = 'Something else' WHERE article_id = 3")
    else:
        exclude(project.db, [URLS[2]], "a round-up")
    find_stories(project.db)
    assert story_ids(project)[:2] == [1, 2]
    if means == "exclusion":
        undo(project.db, [URLS[2]])
        assert story_ids(project) == [1, 2, None]


@pytest.mark.parametrize("opened", [database.read_only, database.opened])
def test_an_earlier_releases_articles_gain_the_facts_that_were_loaded_after_them(project, opened):
    copy_corpus(FOLDER, project.folder)
    facts = "gdelt_themes, gdelt_tone, tone, seen_at, publish_date, date_source"
    project.sql("UPDATE articles SET gdelt_themes = 'MINE' WHERE article_id = 1")
    project.sql(f"UPDATE articles SET ({facts}) = (NULL, NULL, NULL, NULL, NULL, NULL) WHERE article_id = 2")
    project.sql("UPDATE urls SET themes = 'FLOOD', tone_scores = '-3,1', publish_date = '2024-03-09'")
    with opened(project.db) as db:
        first, second = db.execute(f"SELECT {facts} FROM articles WHERE article_id < 3 ORDER BY article_id")
    assert first["gdelt_themes"] == "MINE"
    assert tuple(second) == ("FLOOD", "-3,1", -3, "2024-03-09", "2024-03-09", "seed")


def test_a_pages_own_date_outlasts_any_seed(project, db):
    store(db, URLS[0], replace(article(URLS[0]), publish_date="2024-02-02"))
    store(db, URLS[1])
    for day in ("2024-03-09", "2024-03-01"):
        seeds.add_seeds(db, [Seed(url, publish_date=day) for url in URLS[:2]], lambda: None)
    assert project.sql("SELECT publish_date, date_source, seen_at FROM articles") == [
        ("2024-02-02", "page", "2024-03-01"),
        ("2024-03-01", "seed", "2024-03-01"),
    ]


@pytest.mark.parametrize(("ours", "theirs"), [(URLS[:6], URLS[4:8]), (URLS[4:8], URLS[:6]), (URLS[:3], URLS[3:6])])
def test_both_sides_walls_hold_in_a_merge_and_a_second_changes_nothing(project, db, ours, theirs):
    other = project.folder / "other.db"
    with database.opened(other, create=True) as other_db:
        for side, urls in ((db, ours), (other_db, theirs)):
            for url in urls:
                store(side, url, wall(url))
    assert merge(project.db, [other]).articles == 0
    assert (project.endings(), project.count()) == (dict.fromkeys([*ours, *theirs], "repeated_text"), 0)
    before = list(db.iterdump())
    merge(project.db, [other])
    assert list(db.iterdump()) == before


def test_a_text_that_a_wall_replaced_comes_back_after_a_merge(project, db):
    for url in URLS[1:5]:
        store(db, url, wall(url))
    with database.opened(project.folder / "other.db", create=True) as other:
        store(other, URLS[0])
        store(other, URLS[0], wall(URLS[0]))
    merge(project.db, [project.folder / "other.db"])
    assert project.texts() == {URLS[0]: article(URLS[0]).full_text}


def test_a_real_article_takes_the_place_of_a_wall_that_the_merge_reveals(project, db):
    for url in URLS[:4]:
        store(db, url, wall(url))
    with database.opened(project.folder / "other.db", create=True) as other:
        store(other, URLS[0])
        store(other, URLS[4], wall(URLS[4]))
    assert merge(project.db, [project.folder / "other.db"]).articles == 1
    assert project.texts() == {URLS[0]: article(URLS[0]).full_text}
    assert project.endings() == {**dict.fromkeys(URLS[1:5], "repeated_text"), URLS[0]: "success"}


def test_an_excluded_text_that_was_found_to_be_a_wall_does_not_come_back(project, db):
    store(db, URLS[0], wall(URLS[0]))
    exclude(project.db, URLS[:1], "odd")
    for url in URLS[1:6]:
        store(db, url, wall(url))
    undo(project.db, URLS[:1])
    assert project.endings() == dict.fromkeys(URLS[:6], "repeated_text")


@pytest.mark.parametrize("remove", [False, True])
@pytest.mark.parametrize("step", [1, -1])
def test_a_wall_that_reextract_finds_is_counted_alike_in_a_dry_run_and_in_any_order(project, db, remove, step):
    """Two articles have the wall's text already, two get it now, and three URLs would gain it."""
    add_urls(db, URLS[:8])
    for url in URLS[:4]:
        store(db, url, wall(url) if url in URLS[:2] else None)
    texts = project.texts()
    outcomes = [Outcome(url, wall(url) if url != URLS[7] else article(url), is_rereading=True) for url in URLS[:8]]
    dry, real = Changes(), Changes()
    with database.read_only(project.db) as corpus:
        rehearse(corpus, outcomes[::step], dry, remove=remove)
    assert project.texts() == texts
    revision = Revision(db, real, remove=remove)
    for outcome in outcomes[::step]:
        revision.apply(outcome)
    assert dry == real
    assert (+real.counts, list(real.examples["added"]), set(real.failing)) == ({"added": 1}, URLS[7:8], set(URLS[:4]))
    assert project.texts() == ({} if remove else texts) | {URLS[7]: article(URLS[7]).full_text}


def test_an_article_points_to_its_own_page_among_two_of_the_same_second(project, db):
    url = URLS[0]
    with closing(begin(db, project.db)) as keeper:
        kept = [keeper.keep(page(url)), keeper.keep(page(url, pages.consent_wall()))]
    store(db, url, kept=kept)
    reextract(project.db, Options(), None, dry_run=False, remove=True)
    (found,), _ = PageReader(db, project.db, None).of_article(db.execute("SELECT * FROM articles").fetchone())
    assert found.place == kept[0]


@pytest.mark.parametrize("means", ["retry", "outage", "sql"])
def test_urls_that_wait_for_another_try_stand_as_they_did(project, db, means):
    for url in URLS[:9]:
        store(db, url, GONE if url in URLS[:3] else None)
    add_urls(db, URLS[9:])
    if means == "sql":
        db.execute("UPDATE urls SET status = 'pending'")
    else:
        assert queue.requeue(db, ["failed"], lambda url: True) == 3
    if means == "outage":
        store(db, URLS[0], Failure(Reason.DEAD_HOST, "no such name"))
        queue.take_back_failures(db, URLS[:1])
    write_report(project.db, report := project.folder / "report.html")
    assert "Of 9 URLs tried, 6 (66.7%) gave an article" in report.read_text()
    assert "We lost 3 (33.3%): not found 3. Not tried: 1 URL still pending." in report.read_text()


def test_a_retry_with_no_fetching_says_how_many_it_queued(project, web):
    url = web.add("a.example/a", Reply(status=404), pages.article(1))
    project.crawl(project.seeds([url]))
    assert "Queued again: 1 URL." in project.crawl("retry=failed", "limit=0").out
    assert project.endings() == {url: "pending"}
    assert json.loads(project.run("status", "--json").out)["queued_again"] == {"not_found": 1}
    project.crawl()
    assert project.sql("SELECT status, former_reason FROM urls") == [("success", None)]
