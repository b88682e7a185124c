"""The same pages give the same corpus by every way in, in any order, apart from ids, times and `fetched_via`."""

import random
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import pytest
from scrapy.settings import Settings

from demo import pages
from gdelt_scraper.config.options import read_config
from gdelt_scraper.corpus.exclude import exclude, undo
from gdelt_scraper.corpus.stories import find_stories
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.ingest import batches, door
from gdelt_scraper.ingest.kept import reextract
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.ingest.saved import importer
from gdelt_scraper.ingest.saved.inputs import Inputs
from gdelt_scraper.items import MAYBE_TEASER, Article, Outcome, Seed
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.kept.pages import PageKeeper, folder_for
from gdelt_scraper.store.kept.reader import PageReader
from gdelt_scraper.store.search.ranking import search
from tests import corpora


def without_markup(name):
    return pages.page(
        pages.headline(name), f"<div><h1>{pages.headline(name)}</h1>{pages.as_html(pages.story(name))}</div>"
    )


HTML = {
    **{f"http://a.example/story-{n}": pages.article(n) for n in range(4)},
    **{f"http://a.example/plain-{n}": without_markup(f"plain {n}") for n in range(2)},
    **{f"http://a.example/wall-{n}": without_markup("wall") for n in range(7)},
    # Too few for a wall, and on another site.
    **{f"http://b.example/alike-{n}": without_markup("wall") for n in range(3)},
    "http://b.example/copy": pages.article(1),
    "http://b.example/consent": pages.consent_wall(),
}
UNWANTED, RESTORED = "http://a.example/story-2", "http://a.example/story-3"
DOUBTFUL = (RESTORED, "http://a.example/plain-1")
EARLY_FACTS = [Seed(url, "The Paper", "2024-03-01T08:00:00Z", "FLOOD", "-2.5,1,1,1,1,1,900") for url in HTML]
EARLY_FACTS = [seed._replace(gdelt_persons="Ada King", seed_language="en") for seed in EARLY_FACTS]
LATE_FACTS = [Seed(url, None, "2024-03-04T08:00:00Z", "TAX", None, "A quiz for the weekend") for url in HTML]
LATE_FACTS = [seed._replace(gdelt_persons="Bo Li", seed_language="sw", seed_country="KE") for seed in LATE_FACTS]
EARLY_FACTS = [seed._replace(gdelt_places="Uganda;Kenya") for seed in EARLY_FACTS]
LATE_FACTS = [seed._replace(gdelt_places="Kenya;Chad") for seed in LATE_FACTS]


@cache
def read(page, min_length=300):
    found = extract(page, Options(min_length))
    return replace(found, flags=MAYBE_TEASER) if isinstance(found, Article) and page.url in DOUBTFUL else found


class Pool:
    """Real extraction, but in this process and once for each page."""

    size = 1

    def __init__(self, options, size):
        self.options = options

    def submit(self, page):
        future = Future()
        future.set_result(read(page, self.options.min_length))
        return future

    def close(self):
        pass


@pytest.fixture(autouse=True)
def quick_extraction(monkeypatch):
    for module in (reextract, importer):
        monkeypatch.setattr(module, "ExtractionPool", Pool)


def fetch(db, path, urls, min_length=300):
    corpora.add_urls(db, urls)
    with closing(PageKeeper(folder_for(path, None), f"run-{random.SystemRandom().random()}")) as keeper:
        for page in (corpora.page(url, HTML[url]) for url in urls):
            verdict, kept = read(page, min_length), [keeper.keep(page)]
            with database.transaction(db):
                door.record(db, Outcome(page.url, verdict, 1, kept, article_pages=kept))


def by_crawl(path, urls, draw):
    with database.opened(path, create=True) as db:
        fetch(db, path, urls)


def by_cluster(path, urls, draw):
    with database.opened(path, create=True) as db, closing(database.scratch()) as workers:
        corpora.add_urls(db, urls)
        rows = [dict(row) for row in db.execute("SELECT * FROM urls WHERE status = 'pending'") if row["url"] in urls]
        batches.lay_out(workers, rows)
        fetch(workers, path, [row["url"] for row in rows])
        with database.transaction(db):
            batches.take_in(db, batches.gather(workers), None)


def by_import(path, urls, draw):
    with closing(PageKeeper(path.with_name(f"saved-{draw.random()}"), "saved")) as keeper:
        for url in urls:
            keeper.keep(corpora.page(url, HTML[url]))
    settings = Settings()
    settings.setmodule("gdelt_scraper.settings")
    inputs = Inputs(list(keeper.folder.iterdir()), 2**20)
    importer.import_pages(path, inputs, read_config(settings), only_seeds=False)


def by_reextract(path, urls, draw):
    with database.opened(path, create=True) as db:
        fetch(db, path, urls, min_length=9000)
    reextract.reextract(path, Options(), None, dry_run=False, remove=True)


def by_merge(path, urls, draw):
    other = path.with_name(f"other-{draw.getrandbits(60)}.db")
    draw.choice([by_crawl, by_import, by_cluster])(other, urls, draw)
    if draw.random() < 0.5:
        load(other, [seed for seed in draw.choice([EARLY_FACTS, LATE_FACTS]) if seed.url in urls])
    merge(path, [other] * draw.randint(1, 2))


def load(path, facts):
    with database.opened(path, create=True) as db, database.transaction(db):
        seeds.add_seeds(db, facts, lambda: None)


def take_out(path, url, *, for_good):
    load(path, [Seed(url)])
    exclude(path, [url], "not news")
    if not for_good:
        undo(path, [url])


def corpus_at(path):
    find_stories(path)
    found = {hit.url for hit in search(path, "percent", 99).hits}
    varying = {"article_id", "extraction_ts", "captured_at", "run_id", "fetched_via", "story_id", "kept_pages"}
    endings = "SELECT url, source, site, publish_date, themes, tone_scores, title, status, reason, extractor FROM urls"
    with database.read_only(path) as db:
        rows = db.execute("SELECT * FROM articles").fetchall()
        reader = PageReader(db, path, None)
        assert all(row["kept_pages"] for row in rows)
        return {
            "urls": sorted(map(tuple, db.execute(endings))),
            "articles": {row["url"]: {name: row[name] for name in set(row.keys()) - varying} for row in rows},
            "pages": {row["url"]: [one.page.body for one in reader.of_article(row).found] for row in rows},
            "stories": {frozenset(o["url"] for o in rows if o["story_id"] == row["story_id"]) for row in rows},
            "search": found,
        }


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "a.db"
    load(path, EARLY_FACTS + LATE_FACTS)
    by_crawl(path, list(HTML), None)
    exclude(path, [UNWANTED], "not news")
    return corpus_at(path)


def test_the_plain_order_gives_the_right_corpus(expected):
    reasons = {row[0]: row[8] for row in expected["urls"] if row[8]}
    walls = {url: "repeated_text" for url in HTML if "/wall-" in url}
    assert reasons == walls | {UNWANTED: "excluded", "http://b.example/consent": "consent_wall"}
    assert expected["articles"].keys() == expected["search"] == HTML.keys() - reasons.keys()
    assert expected["pages"] == {url: [HTML[url].encode()] for url in expected["articles"]}
    assert {"http://a.example/story-1", "http://b.example/copy"} in expected["stories"]
    plain = expected["articles"]["http://a.example/plain-0"]
    facts = [plain[name] for name in ("source", "publish_date", "date_source", "gdelt_themes", "tone", "flags")]
    assert facts == ["The Paper", "2024-03-01T08:00:00Z", "seed", "FLOOD", -2.5, "unlike_title;short_text"]
    facts = [plain[name] for name in ("outlet", "outlet_country", "gdelt_persons", "gdelt_places", "seed_language")]
    assert facts == ["a.example", "KE", "Ada King", "Chad;Kenya;Uganda", "sw"]
    assert {expected["articles"][url]["flags"] for url in DOUBTFUL} == {"unlike_title;short_text;maybe_teaser"}


@pytest.mark.parametrize("seed", range(20))
def test_every_way_and_order_gives_the_same_corpus(tmp_path, expected, seed):
    draw, path = random.Random(seed), tmp_path / "a.db"
    urls = draw.sample(list(HTML), len(HTML))
    cuts = [0, *sorted(draw.sample(range(1, len(urls)), 4)), len(urls)]
    # Some pages come twice, and by different ways.
    shares = [urls[start:end] for start, end in pairwise(cuts)] + [draw.sample(urls, 5)]
    ways = [by_crawl, by_cluster, by_import, by_reextract, by_merge]
    steps = [partial(draw.choice(ways), path, share, draw) for share in shares]
    steps += [
        lambda: load(path, EARLY_FACTS),
        lambda: load(path, LATE_FACTS),
        lambda: take_out(path, UNWANTED, for_good=True),
        lambda: take_out(path, RESTORED, for_good=False),
        lambda: find_stories(path),
        lambda: search(path, "percent", 1),
    ]
    load(path, [])
    for step in draw.sample(steps, len(steps)):
        step()
    assert corpus_at(path) == expected


def test_a_real_crawl_gives_the_texts_and_reasons_that_the_door_is_tested_with(project, web, expected):
    urls = {web.add(url.removeprefix("http://"), html): url for url, html in HTML.items() if url != UNWANTED}
    project.crawl(project.seeds(list(urls)))
    texts = {urls[url]: text for url, text in project.texts().items()}
    assert texts == {url: article["full_text"] for url, article in expected["articles"].items()}
    with database.read_only(project.db) as db:
        reader = PageReader(db, project.db, None)
        rows = db.execute("SELECT * FROM articles WHERE kept_pages NOT NULL").fetchall()
        kept = {urls[row["url"]]: [one.page.body for one in reader.of_article(row).found] for row in rows}
    assert kept == expected["pages"]
