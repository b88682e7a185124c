"""From a topic to URLs: titles, themes, ranges of slots and the query for BigQuery."""

import pytest

from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.sources.feed.slots import parse_period
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.seeds import read_table
from tests.feed import StandInFeed, row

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
