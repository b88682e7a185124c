"""From a topic to URLs: titles, themes, ranges of slots and the query for BigQuery."""

import random

import pytest

from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.sources.feed.slots import parse_period
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database
from gdelt_scraper.store.search.matching import matching_ids
from gdelt_scraper.store.search.ranking import search
from gdelt_scraper.topics.query import Query
from tests import corpora
from tests.feed import StandInFeed, row

TITLES = [
    *("Floods hit the coast", "Flood of complaints at SÃO PAULO sport club", "Sea-level rise: a 401(k) risk"),
    *("The business climate", "Climate fund's new head", "新iPhone发布", "기후변화가 심각", "Новый мой дом"),
    *("जलवायु परिवर्तन", "ΣΕΙΣΜΟΣ στην Κρήτη", "İstanbul Straße", "snake_case"),
]
QUERIES = [
    *("flood", "flood*", "flood* NOT sport", "NOT flood*", "sao paulo", '"sea level"', '"sea lev*"', "401(k)", "fund"),
    *('(climate OR coast) NOT "business climate"', "发布", "iphone 发布", "기후", "мой", "जलवायु", "σεισμος"),
    *("istanbul", "straße", "snake"),
]
NEAR_MISSES = ["iphone", "мои", "जल", '"level sea"', "lood"]
CLIMATE = "ENV_CLIMATECHANGE,5;TAX,9;ENV_CLIMATECHANGE,70"
DAY = list(parse_period("2024-03-01").slots(False))


def wanted(**filters):
    return parse_arguments({"csv": "any", **filters}).wanted


def titled(url, title, **cells):
    return row(url, c26=f"<PAGE_TITLE>{title}</PAGE_TITLE>", **cells)


def load(tmp_path, text, **filters):
    (path := tmp_path / "seeds.csv").write_text(text, encoding="utf-8")
    chosen = wanted(**filters)
    return [seed.url for seed in read_table(SeedFile(path), chosen)], list(chosen.misses.in_words())


@pytest.fixture
def server(plain_web):
    return StandInFeed(plain_web)


@pytest.fixture
def feed(server, tmp_path):
    return Feed(server.url, FileCache(tmp_path / "cache"), lambda _: None)


def test_a_title_matches_exactly_when_search_finds_the_same_text(tmp_path):
    with database.opened(tmp_path / "a.db", create=True) as db:
        for url, title in zip(map(corpora.url_of, range(len(TITLES))), TITLES, strict=True):
            corpora.store(db, url, corpora.article(url, title))
        db.execute("UPDATE articles SET headline = NULL")
        for query in QUERIES + NEAR_MISSES:
            found = [TITLES[number - 1] for number in sorted(matching_ids(db, Query(query)))]
            assert list(filter(Query(query).matches, TITLES)) == found, query
            assert bool(found) == (query in QUERIES), query


WORDS = """flood Floods FLOODING sea level São sao Sa\u0303o Việt viet Straße strasse İstanbul ıslak 5µg 5μg
    ΣΕΙΣΜΟΣ σεισμος Κρήτη мой мои мо\u0301й जलवायु जल مناخ 401(k) don't iPhone
    新iPhone发布 发布 기후변화가 기후 น้ำท่วม""".split()


def any_query(chance, depth):
    if not depth or chance.random() < 0.3:
        word, other = chance.sample(WORDS, 2)
        return chance.choice([word, word, f'"{word[:3]}*"', f'"{word} {other}"'])
    form = chance.choice(["({} OR {})", "({} OR {})", "{} {}", "{} NOT {}", "NOT ({})"])
    return form.format(any_query(chance, depth - 1), any_query(chance, depth - 1))


def test_title_match_and_search_agree_on_any_query_and_text(tmp_path):
    chance, path = random.Random(1), tmp_path / "a.db"
    gaps = [" ", " ", " ", "-", ", ", "_", "\n", "’", " (", ""]
    texts = ["".join(word + chance.choice(gaps) for word in chance.choices(WORDS, k=6)) for _ in range(60)]
    with database.opened(path, create=True) as db:
        for url, text in zip(map(corpora.url_of, range(60)), texts, strict=True):
            corpora.store(db, url, corpora.article(url, text))
        db.execute("UPDATE articles SET headline = NULL")
        queries = [any_query(chance, 3) for _ in range(200)]
        without_index = [sorted(matching_ids(db, Query(query))) for query in queries]
    for query, ids in zip(queries, without_index, strict=True):
        title = wanted(title=query).title
        assert [number for number, text in enumerate(texts, 1) if title.matches(text)] == ids, query
        found = search(path, query, 3)
        assert found.total == len(ids), query
        assert {hit.article_id for hit in found.hits} <= set(ids), query
    assert sum(0 < len(ids) < len(texts) for ids in without_index) > 100


def test_rows_with_no_title_are_counted_and_left_out_even_by_not(tmp_path):
    table = "url,title\nhttps://a.example/,Floods\nhttps://b.example/,Sport\nhttps://c.example/,NA\n"
    urls, notes = load(tmp_path, table, title="NOT sport")
    assert (urls, notes) == (["https://a.example/"], ["1 of 3 rows had no title, and title= leaves such rows out."])


def test_a_query_that_no_title_matches_is_named(tmp_path):
    urls, notes = load(tmp_path, "url,title\nhttps://a.example/,Floods\n", title="floods,storms")
    assert (urls, notes[-1]) == ([], "No title matches title=. To take any of several words, put OR between them.")


def test_a_bad_title_query_or_a_table_with_no_titles_is_named(tmp_path):
    with pytest.raises(UserError, match=r"title= is not understood.*never closed"):
        wanted(title="(flood OR rain")
    with pytest.raises(UserError, match="no column of titles for title="):
        load(tmp_path, "url\nhttps://a.example/\n", title="flood")


def test_a_script_can_override_a_crawls_arguments_and_is_told(project):
    seeds = project.seeds(["https://a.example/", "https://b.example/"])
    result = project.crawl("csv=default.csv", seeds, "domain=a.example", "domain=b.example", "limit=5", "limit=0")
    assert project.sql("SELECT url FROM urls") == [("https://b.example/",)]
    assert "only domain=b.example counts" in result.err
    assert "only csv=seeds.csv counts" in result.err
    assert result.err.count("more than once") == 2
