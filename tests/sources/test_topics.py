"""From a topic to URLs: titles, themes, ranges of slots and the query for BigQuery."""

import json
import random
import re
import signal
import sqlite3
import threading
import zlib
from contextlib import closing

import pytest

from demo.web import Reply
from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.config.languages import parse_language
from gdelt_scraper.corpus import themes
from gdelt_scraper.errors import UserError
from gdelt_scraper.run.downloads import AT_ONCE, downloads
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.sources.feed.listing import Listing
from gdelt_scraper.sources.feed.slots import parse_period, size_in_words
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database, presence
from gdelt_scraper.store.search.matching import matching_ids
from gdelt_scraper.store.search.ranking import search
from gdelt_scraper.topics.query import Query
from tests import corpora
from tests.feed import PARIS, StandInFeed, row, zipped
from tests.harness import ROOT, wait_until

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


def test_a_crawls_filter_that_is_given_twice_is_not_dropped(project):
    seeds = project.seeds(["https://a.example/"])
    assert (
        "domain= is given twice"
        in project.crawl(seeds, "domain=a.example", "domain=b.example", "limit=0", status=2).err
    )


def test_the_key_of_filters_is_as_released_unless_there_is_a_title():
    assert wanted().key == "|||||"
    assert wanted(country="KE", theme="tax", since="2024", shard="1/2").key == "KE|TAX||2024||1/2"
    assert wanted(title="sea  level").key == wanted(title="sea level").key != wanted(title="sea").key != wanted().key


@pytest.mark.parametrize("theme", ["CLIMATE", "climate change", "CLIMATE*", "ENV_CLIMATCHANGE", "CLIMTE"])
def test_a_theme_that_matches_nothing_suggests_near_ones(tmp_path, theme):
    rows = row("https://a.example/", themes=CLIMATE) + row("https://b.example/")
    urls, notes = load(tmp_path, rows, theme=f"PROTEST,{theme}")
    assert urls == ["https://b.example/"]
    assert notes == [f"theme={theme.upper()} matches none of the 2 rows read. The nearest: ENV_CLIMATECHANGE (1)."]


def test_a_theme_is_not_blamed_for_what_another_filter_left_out(tmp_path):
    assert load(tmp_path, row("https://a.example/", places=PARIS), theme="TAX", country="GM") == ([], [])


def test_themes_are_counted_once_a_row_in_a_file_and_in_slots(tmp_path, server, feed):
    rows = [row("https://a.example/", themes=CLIMATE), row("https://b.example/", themes=f"CLIMATE_AID,1;{CLIMATE}")]
    (tmp_path / "a.gkg.csv").write_text("".join(rows))
    server.publish("20240301000000", rows)
    server.publish("20240301001500", [], exists=False)
    for place in (str(tmp_path / "a.gkg.csv"), "latest", "2024-03-01T00:00..2024-03-01T00:15"):
        counts = themes.themes_of_gkg([place], feed)
        lines = [line.strip() for line in themes.describe("climate", counts)]
        assert lines == ["2  ENV_CLIMATECHANGE", "1  CLIMATE_AID", "2 matching themes in 2 rows."]
    assert themes.describe("taxx", counts) == ["No theme in 2 rows matches taxx. The nearest: TAX (2)."]
    corpora.make(tmp_path / "a.db", [1])
    with pytest.raises(UserError, match="no themes in"):
        themes.themes_of_corpus(tmp_path / "a.db")


def test_a_few_slots_are_downloaded_at_once(server, feed):
    all_asked = threading.Barrier(AT_ONCE, timeout=30)

    def body():
        all_asked.wait()
        yield zipped("x")

    for slot in DAY[:AT_ONCE]:
        server.serve(slot.file_name, Reply(body()))
    for slot, download in downloads(feed, DAY[:AT_ONCE]):
        download.result()
        assert (feed.cache.folder / slot.file_name).exists()


def test_no_trimming_removes_a_file_that_waits_to_be_loaded(server, feed, plain_web, monkeypatch):
    plain_web.otherwise = Reply(zipped("x"))
    monkeypatch.setattr(FileCache, "free_bytes", lambda _: 0)
    another_crawls = Feed(server.url, FileCache(feed.cache.folder))
    for (slot, download), other in zip(downloads(feed, DAY[:6]), DAY[6:12], strict=True):
        download.result()
        with another_crawls.cache.holding(other.file_name):
            another_crawls.fetch(Listing(other))
        assert (feed.cache.folder / slot.file_name).exists()
    another_crawls.fetch(Listing(DAY[12]))
    assert [path.name for path in feed.cache.folder.iterdir()] == [DAY[12].file_name]


def test_a_short_fault_under_several_downloads_does_not_open_the_breaker(server, feed):
    for slot in DAY[:8]:
        server.serve(slot.file_name, Reply(status=503), Reply(zipped("x")))
    for slot, download in downloads(feed, DAY[:8]):
        download.result()
        assert feed.breaker.fail_counter == 0
        assert feed.fetch(Listing(slot))


def test_a_range_says_its_size_and_progress_pauses_on_ctrl_c_and_resumes(project, server):
    for number, slot in enumerate(DAY[:8]):
        rows = [titled(f"https://a.example/{number}", "Floods &amp; rain", themes=CLIMATE), row("https://c.example/")]
        server.publish(slot.stamp, [*rows, titled("https://b.example/", "Sport")])
    server.serve(DAY[5].file_name, Reply(after_seconds=600), Reply(status=404))
    arguments = ("gkg=2024-03-01T00:00..2024-03-01T01:45", "title=flood*", "theme=TAX,CLIMATE", "limit=0")
    crawl = project.start(*arguments, GDELT_BASE_URL=server.url)
    wait_until(lambda: re.search(r"5 of 8 files done, about .* left", crawl.log.with_suffix(".err").read_text()))
    assert presence.is_crawling(project.db)
    crawl.send_signal(signal.SIGINT)
    assert project.finish(crawl).out.startswith("To download: 8 files, roughly 72 MB\n")
    assert "Traceback" not in crawl.err
    assert not list(project.folder.glob("cache/*.hold"))

    out = project.crawl(*arguments, GDELT_BASE_URL=server.url).out
    for words in ("3 files, roughly 27 MB (5 loaded before)", "2 of 6 rows had no title", "ENV_CLIMATECHANGE (2)"):
        assert words in out
    assert server.downloads().count(DAY[7].stamp) == 1
    assert json.loads(project.run("themes", "climate", "--json").out) == {"rows": 7, "themes": {"ENV_CLIMATECHANGE": 7}}
    project.run("report", "r.html")
    assert "selected by theme=TAX,CLIMATE, title=flood*." in (project.folder / "r.html").read_text()


def test_a_weeks_size_is_in_gigabytes():
    assert size_in_words(672) == "672 files, roughly 6.0 GB"


def run_query(rows, country, limit):
    """In SQLite, with stand-ins for BigQuery's own functions."""
    query = (ROOT / "seeds" / "query.sql").read_text().replace("#KE#", f"#{country}#").replace(", r'", ", '")
    with closing(sqlite3.connect(":memory:")) as db:
        db.create_function("TIMESTAMP", 1, str)
        db.create_function("REGEXP_CONTAINS", 2, lambda text, pattern: bool(re.search(pattern, text)))
        db.create_function("FARM_FINGERPRINT", 1, lambda text: zlib.crc32(text.encode()))
        db.execute("""CREATE TABLE `gdelt-bq.gdeltv2.gkg_partitioned` (DocumentIdentifier, V2Locations, DATE, V2Themes,
            V2Tone, SourceCommonName, SourceCollectionIdentifier DEFAULT 1, _PARTITIONTIME DEFAULT '2024-03-02')""")
        db.executemany(
            "INSERT INTO `gdelt-bq.gdeltv2.gkg_partitioned` (DocumentIdentifier, V2Locations) VALUES (?, ?)", rows
        )
        return [url for url, *_ in db.execute(query.replace("LIMIT 10000", f"LIMIT {limit}"))]


def test_the_query_takes_a_country_and_not_the_us_state_with_its_letters():
    state, country = "2#Georgia, United States#US#USGA##32.9#-83.6#GA#10", "1#Gambia#GA#GA##13.5#-15.5#GA#70"
    rows = [("state", state), ("first", country), ("later", f"{state};{country}")]
    assert set(run_query(rows, "GA", 10)) == {"first", "later"}


def test_the_querys_sample_does_not_depend_on_the_order_of_the_table():
    rows = [(f"https://a.example/{number:03}", PARIS) for number in range(200)]
    assert run_query(rows, "FR", 10) == run_query(rows[::-1], "FR", 10) != [url for url, _ in rows[:10]]


@pytest.mark.parametrize(
    ("given", "code"), [("eng", "en"), ("FRA", "fr"), ("ger", "de"), ("zho", "zh"), ("nob", "no"), ("Lao", "lo")]
)
def test_a_language_may_be_given_by_gdelts_code(given, code):
    assert parse_language("--language ", given) == code
