"""A rebuilt text gets a verdict, and never stands in the way of a page's."""

import re
from collections import Counter
from contextlib import closing

import pytest

from demo import pages
from gdelt_scraper.corpus.why import why
from gdelt_scraper.extensions.summary import standing
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.verdict import bare_text
from gdelt_scraper.ingest import door
from gdelt_scraper.ingest.kept.reextract import reextract
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.ingest.ngrams.texts import Rebuilt, agreement, outcome_of
from gdelt_scraper.items import Outcome, Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.sources.ngrams.records import Sighting
from gdelt_scraper.store import database, exclusions, lost, ngrams, samples, seeds
from gdelt_scraper.store.runs import Ending
from tests.corpora import article, begin, page, store, url_of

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


@pytest.mark.parametrize(
    ("text", "is_flagged"),
    [
        (BRIEF, False),
        (f'{BRIEF} "We shall see... one day," she said.', False),
        (f"{BRIEF} Déjà abonné ? Se connecter", True),
        (f"{BRIEF} The mayor then proposed an alt... Photo: City Archive", True),
        (f"{BRIEF} Subscribe to continue reading. {' '.join(map(pages.headline, range(15)))}", True),
        (f"{TEXT} {TEXT} Already a subscriber? Thank you.", False),
    ],
)
def test_a_short_text_is_flagged_wherever_it_seems_to_be_cut(text, is_flagged):
    assert bare_text.may_be_teaser(text) == is_flagged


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


@pytest.mark.parametrize("walls_here", [0, 2])
def test_it_comes_back_if_the_merged_page_that_replaced_it_is_a_wall(project, walls_here):
    def store_walls(name, numbers):
        with database.opened(project.folder / name, create=True) as db:
            for url in map(url_of, numbers):
                store(db, url, article(url, BRIEF, has_markup=False))
        return project.folder / name

    with database.opened(store_walls(project.db, range(10, 10 + walls_here)), create=True) as db:
        rebuild(db)
    sources = [store_walls("first", [1, 2, 3]), *([] if walls_here else [store_walls("second", [4, 5])])]
    for _ in range(2):
        merge(project.db, sources)
        assert project.texts() == {URL: TEXT}
        query = "SELECT fetched_via, extractor, status FROM articles JOIN urls USING (url)"
        assert project.sql(query) == [("ngrams", "ngrams", "success")]


def lose(db, url, failure=GONE, seen_at="2024-03-01T12:00:00Z"):
    seeds.add_seeds(db, [Seed(url, publish_date=seen_at)], lambda: None)
    store(db, url, failure)


def looked_for(db):
    return {row["url"] for row in ngrams.lost_urls(db, lost.at_most(frozenset()))}


def test_a_paywall_verdict_spares_its_site_even_if_its_url_was_excluded(db):
    lose(db, URL)
    lose(db, url_of(2), Failure(Reason.PAYWALL, "a gate", 200))
    exclusions.exclude(db, url_of(2), "off the topic")
    assert looked_for(db) == set()


def test_a_paywall_verdict_on_the_archives_capture_spares_its_site(db):
    lose(db, URL)
    lose(db, url_of(2))
    visit = {"how": "archive", "answer": "HTTP 200, paywall (the page says 'subscribe to read')"}
    with database.transaction(db):
        door.record(db, Outcome(URL, GONE, 1, [], archive_lacks_it=True, visits=[visit]))
    assert looked_for(db) == set()


def test_urls_that_were_excluded_or_not_drawn_are_not_looked_for(project, db):
    for number in range(8):
        lose(db, url_of(number))
    seeds.add_seeds(db, [Seed(url_of(number)) for number in range(8, 16)], lambda: None)
    samples.draw(db, 8, 1, ())
    drawn = {url for (url,) in db.execute("SELECT url FROM urls WHERE status = 'failed' AND sample_weight")}
    assert 1 < len(drawn) < 8
    exclusions.exclude(db, drawn.pop(), "off the topic")
    assert looked_for(db) == drawn


@pytest.mark.parametrize(
    ("failure", "seen_at", "paywalled", "by_why", "by_summary"),
    [
        (GONE, "2024-03-01T12:00:00Z", (), ["ngrams=yes"], True),
        (Failure(Reason.BLOCKED, "HTTP 403", 403), "2024-03-01T12:00:00Z", (), ["ngrams=yes,blocked"], False),
        (GONE, "2024-03-01T12:00:00Z", ["site.example"], [], False),
        *((GONE, seen_at, (), [], False) for seen_at in ("2024-03-01", "2019-03-01T12:00:00Z", None)),
    ],
)
def test_it_is_suggested_only_where_it_may_help(project, db, failure, seen_at, paywalled, by_why, by_summary):
    def suggestions():
        summary = standing(db, project.db, Ending.FINISHED, Counter(), {}, "it", frozenset(paywalled))
        explained = why(project.db, URL, None, None, lambda: frozenset(paywalled))
        return re.findall(r"ngrams=\S+", "\n".join(explained)), "ngrams=yes" in "\n".join(summary)

    lose(db, URL, failure, seen_at)
    assert suggestions() == (by_why, by_summary)
    with database.transaction(db):
        door.record(db, outcome_of(Seed(URL), None, "2024-03-01T11:45:00Z", 300))
    assert suggestions() == ([], False)


def test_an_imported_page_replaces_it(project, db):
    rebuild(db)
    head = f'<head><link rel="canonical" href="{URL}">'
    (project.folder / "saved.html").write_text(pages.article("saved").replace("<head>", head))
    project.run("import", "saved.html")
    assert project.sql("SELECT article_id, fetched_via FROM articles") == [(1, "import")]
