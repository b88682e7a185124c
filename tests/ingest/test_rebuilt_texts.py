"""A rebuilt text gets a verdict, and never stands in the way of a page's."""

from contextlib import closing

import pytest

from demo import pages
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.verdict import bare_text
from gdelt_scraper.ingest import door
from gdelt_scraper.ingest.kept.reextract import reextract
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.ingest.ngrams.texts import Rebuilt, agreement, outcome_of
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.sources.ngrams.records import Sighting
from gdelt_scraper.store import database, seeds
from tests.corpora import begin, page, store, url_of

URL, TEXT = url_of(1), " ".join(pages.story("rebuilt"))
BRIEF = " ".join(pages.story("brief", 2))
GONE = Failure(Reason.NOT_FOUND, "HTTP 410", 410)
ENDING = "SELECT status, reason, error_msg, http_status FROM urls"


def rebuild(db, url=URL, text=TEXT, kept=()):
    store(db, url, GONE, kept)
    with database.transaction(db):
        door.record(db, outcome_of(Seed(url), Rebuilt(text, Sighting(url, "")), "2024-03-01T11:45:00Z", 300))


@pytest.fixture
def db(project):
    with database.opened(project.db, create=True) as connection:
        yield connection


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (BRIEF, None),
        (f"{TEXT} {TEXT} We use cookies on this site. Subscribe to continue reading.", None),
        (f'"Page not found" is all that visitors saw. {BRIEF}', None),
        ("Too little.", Reason.TOO_SHORT),
        (f"{BRIEF} Subscribe to continue reading.", Reason.PAYWALL),
        (f"{TEXT} {TEXT} Il vous reste 70% de cet article à lire.", Reason.PAYWALL),
        (f"Sorry, page not found. {BRIEF}", Reason.NOT_FOUND),
        ("We and our partners store cookies on your device, with your consent. " * 6, Reason.CONSENT_WALL),
    ],
)
def test_the_verdict_from_text_alone(text, reason):
    refusal = bare_text.refusal_of(text, 300)
    assert (refusal and refusal.reason) == reason


def test_a_long_text_that_ends_at_a_gate_is_flagged(project, db):
    rebuild(db, text=f"{TEXT} {TEXT} Subscribe to continue reading.")
    assert project.sql("SELECT flags FROM articles") == [("maybe_teaser",)]


def test_agreement_counts_what_is_missing_and_ignores_paragraphs():
    assert agreement("a b c\n\nd e f", "a b c d e f") == 1
    assert agreement("a b c d e f", "a b c d") == pytest.approx(2 / 3)


def test_one_text_at_many_paths_leaves_each_its_sites_own_reason(project, db):
    for number in range(6):
        rebuild(db, url_of(number))
    assert project.count() == 0
    assert project.sql(ENDING) == [("failed", "not_found", "HTTP 410", 410)] * 6
    assert project.sql("SELECT DISTINCT answer FROM ngram_answers") == [("refused",)]


def test_it_never_replaces_a_pages_text(project, db):
    text = store(db, URL).full_text
    rebuild(db)
    assert project.texts() == {URL: text}


def test_a_title_that_is_loaded_later_becomes_its_headline(project, db):
    rebuild(db)
    seeds.add_seeds(db, [Seed(URL, title="Bridge reopens")], lambda: None)
    assert project.sql("SELECT headline, flags FROM articles") == [("Bridge reopens", None)]


def test_reextract_leaves_it_alone(project, db):
    with closing(begin(db, project.db)) as keeper:
        rebuild(db, kept=[keeper.keep(page(URL, pages.front_page()))])
    reextract(project.db, Options(), None, dry_run=False, remove=True)
    assert project.texts() == {URL: TEXT}


@pytest.mark.parametrize("order", [("rebuilt", "page", "lost"), ("page", "rebuilt"), ("lost", "rebuilt", "page")])
def test_a_merge_carries_it_and_prefers_a_page_in_any_order(project, order):
    with database.opened(project.folder / "rebuilt", create=True) as db:
        rebuild(db)
        rebuild(db, url_of(2), BRIEF)
    with database.opened(project.folder / "page", create=True) as db:
        text = store(db, URL).full_text
    with database.opened(project.folder / "lost", create=True) as db:
        store(db, url_of(2), GONE)
    merge(project.db, [project.folder / name for name in order])
    assert project.texts() == {URL: text, url_of(2): BRIEF}
    assert project.sql("SELECT status, extractor FROM urls ORDER BY url") == [
        ("success", "test"),
        ("success", "ngrams"),
    ]
    assert project.count("ngram_answers") == 2
    again = merge(project.db, [project.folder / name for name in order])
    assert (again.urls, again.articles) == (0, 0)


def test_an_imported_page_replaces_it(project, db):
    rebuild(db)
    head = f'<head><link rel="canonical" href="{URL}">'
    (project.folder / "saved.html").write_text(pages.article("saved").replace("<head>", head))
    project.run("import", "saved.html")
    assert project.sql("SELECT article_id, fetched_via FROM articles") == [(1, "import")]
