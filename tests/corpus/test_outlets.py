"""Outlets' countries, from tables, lists and seeds, and the filters that use them."""

import json
import sqlite3
from contextlib import closing
from itertools import permutations

import pytest
from openpyxl import Workbook
from scrapy.settings import Settings

from demo.web import Reply
from gdelt_scraper import Corpus
from gdelt_scraper.corpus.exclude import exclude, undo
from gdelt_scraper.corpus.export.data_set import export
from gdelt_scraper.corpus.outlets import add_gdelts_list, add_tables, describe
from gdelt_scraper.corpus.stories import find_stories
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.feed import client
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.reading import Selection
from tests import corpora, feed
from tests.released.make import copy_corpus
from tests.released.schema_3.make import FOLDER

LIST = "mine.de\tFR\tFrance\nseeds.de\tFR\tFrance\nlisted.de\tAU\tAustria\nwordpress.com\tUS\tUnited States\n"


def load(path, found):
    with database.opened(path, create=True) as db, database.transaction(db):
        seeds.add_seeds(db, found, lambda: None)


def store(path, urls, text=None):
    with database.opened(path, create=True) as db:
        for url in urls:
            corpora.store(db, url, corpora.article(url, text))


def exported(path, selection=None, **options):
    export(path, output := path.with_name("out.jsonl"), selection or Selection(), include_lost=True, **options)
    return [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]


def countries(path):
    return {row["outlet"]: row["outlet_country"] for row in exported(path)}


def add_table(path, text, **options):
    (table := path.with_name("table.csv")).write_text(text, encoding="utf-8")
    return add_tables(path, [str(table)], **options)


@pytest.fixture
def settings(plain_web, tmp_path):
    return Settings(
        {"GDELT_OUTLETS_URL": plain_web.add("127.0.0.1/list.txt", Reply(LIST)), "GDELT_CACHE_DIR": str(tmp_path)}
    )


def test_each_source_keeps_its_rank_in_any_order_and_through_a_merge(tmp_path, settings, plain_web):
    expected = {"a.mine.de": "KE", "seeds.de": "NG", "a.listed.de": "AT", "ending.de": "DE", "a.wordpress.com": None}
    urls = [f"https://m.{outlet}/1" for outlet in expected]
    steps = {
        "table": lambda path: add_table(path, "domain,country\nwww.mine.de,Kenya\n"),
        "list": lambda path: add_gdelts_list(path, settings),
        "seeds": lambda path: load(path, [Seed(url, seed_country="NG") for url in urls[:2]]),
        "crawl": lambda path: (store(path, urls[:3]), load(path, map(Seed, urls))),
    }
    for number, order in enumerate(permutations(steps)):
        load(path := tmp_path / f"{number}.db", [])
        for place, name in enumerate(order):
            is_elsewhere = (number + place) % 3 == 0
            load(where := tmp_path / f"{number}-{name}.db" if is_elsewhere else path, [])
            steps[name](where)
            if is_elsewhere:
                merge(path, [where])
        assert countries(path) == expected, order
    assert len(plain_web.hits) == 1


@pytest.mark.parametrize("order", list(permutations(["KE", "UG", None])))
def test_seeds_that_disagree_say_nothing(tmp_path, order):
    store(path := tmp_path / "a.db", ["https://a.de/1"])
    for country in order:
        load(path, [Seed("https://a.de/1", seed_country=country, seed_language={"KE": "en", "UG": "sw"}.get(country))])
    assert [(row["outlet_country"], row["seed_language"]) for row in exported(path)] == [("DE", "sw")]


def test_the_later_table_counts_also_for_an_excluded_article_and_after_a_merge(tmp_path):
    store(old := tmp_path / "old.db", [url := "https://a.com/1"])
    store(new := tmp_path / "new.db", [url])
    add_table(old, "a.com,Kenya\n")
    add_table(new, "a.com,Uganda\n")
    exclude(new, [url], "a trial")
    add_table(new, "a.com,Ghana\n")
    undo(new, [url])
    merge(new, [old])
    merge(old, [new])
    assert countries(old) == countries(new) == {"a.com": "GH"}


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("domain,country\na.com,CH\nb.com,DE\n", ("CH", "DE"), "ISO codes, so CH is Switzerland"),
        ("domain,country\na.com,CH\nb.com,JA\n", ("CN", "JP"), "FIPS codes, so CH is China"),
        ("domain,country\na.com,AU\nb.com,UK\nabc.net.au,AU\n", ("AU", "GB"), "ISO codes"),
        ("domain,country\na.com,GM\nb.com,UK\nspiegel.de,GM\n", ("DE", "GB"), "FIPS codes"),
        ("domain,FIPS\na.com,AU\nb.com,us\n", ("AT", "US"), "FIPS codes"),
        ("outlet,outlet_country\na.com,AU\nb.com,NA\n", ("AU", None), "write Namibia"),
        ("a.com\tCH\tChina\nb.com\tCF\tCongo\nc.com\tJA\t\n", ("CN", "CG"), ""),
        ("Our outlets\n\nName;Website;lang;Land\nA;https://www.A.com/;de;KEN\nB;b.com;fr;Namibia\n", ("KE", "NA"), ""),
        ('"domain","country"\n"1","a.com","St. Lucia"\n"2","b.com","Atlantis"\n', ("LC", None), "'Atlantis'"),
        ("a.com,Kenya\nm.a.com,Ghana\nb.com,Kenya\nwww.b.com,Ghana\n", ("KE", None), "more than one country"),
        ('[{"domain": "a.com", "country": "Gaza"}, {"domain": "b.com", "country": null}]', ("PS", None), "no country"),
    ],
)
def test_a_table_is_read_as_it_was_meant_and_says_how(tmp_path, text, expected, note):
    load(path := tmp_path / "a.db", [Seed("https://a.com/1"), Seed("https://b.com/1")])
    assert note in "\n".join(add_table(path, text).notes)
    assert tuple(countries(path).values()) == expected


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("domain,country\nb.com,Kenya\na.com,CH\n", "CH is Switzerland as an ISO code, and China as"),
        ("domain,country\nb.com,DE\nc.com,JA\na.com,AU\n", "--codes"),
        ("domain,visits\na.com,7\n", "needs one column of domains and one of countries"),
        ("domain,country\na.com,Atlantis\n", "gives no domain a country"),
        ('domain,country,note\nc.com,Kenya,"odd\na.com,Ghana,x\nd.com,Mali,y"\n', "quote"),
        ("", "empty"),
    ],
)
def test_a_doubtful_table_is_refused_whole(tmp_path, text, problem):
    load(path := tmp_path / "a.db", [Seed("https://a.com/1"), Seed("https://b.com/1")])
    with pytest.raises(UserError, match=problem):
        add_table(path, text)
    assert countries(path) == {"a.com": None, "b.com": None}


def test_a_workbook_with_named_codes_and_the_largest_unknown_outlets(tmp_path):
    load(path := tmp_path / "a.db", [Seed(f"https://{name}.com/{n}") for n, name in enumerate("abccc")])
    book = Workbook()
    for row in (["Domain", "Country"], ["a.com", "CH"]):
        book.active.append(row)
    book.save(table := tmp_path / "t.xlsx")
    lines = [line.strip() for line in describe(add_tables(path, [str(table)], codes="fips"))]
    assert lines[2:4] == ["The outlet's country is known for 1 of 5 URLs.", "1  China (ISO CN)"]
    assert lines[5:7] == ["3  c.com", "1  b.com"]


@pytest.mark.parametrize("reply", [Reply("<html>Log in</html>"), Reply(status=404), Reply(status=503)])
def test_a_failed_download_is_not_kept(tmp_path, settings, plain_web, monkeypatch, reply):
    monkeypatch.setattr(client, "RETRY_WAITS_SECONDS", (0,))
    load(path := tmp_path / "a.db", [Seed("https://listed.de/1")])
    plain_web.add("127.0.0.1/list.txt", reply)
    with pytest.raises(UserError, match=r"GDELT_OUTLETS_URL|other than a list"):
        add_gdelts_list(path, settings)
    plain_web.add("127.0.0.1/list.txt", Reply(LIST))
    assert add_gdelts_list(path, settings).by_country == {"AT": 1}


def test_the_filter_takes_lost_urls_too_and_counts_the_unknown(tmp_path, caplog):
    store(path := tmp_path / "a.db", ["https://a.co.ke/1", "https://a.ch/1", "https://a.com/1"])
    load(path, [Seed("https://lost.co.ke/1"), Seed("https://lost.ch/1")])
    assert [row["outlet"] for row in exported(path, Selection(outlet_countries=["KE"]))] == ["a.co.ke", "lost.co.ke"]
    assert "not known for 1 of 3 articles" in caplog.text
    assert list(Corpus(path).to_pandas(outlet_country=["Kenya", "CH"]).outlet) == ["a.co.ke", "a.ch"]
    assert "read as Switzerland (ISO CH), and not as China" in caplog.text
    with pytest.raises(UserError, match=r"Did you mean Japan \(ISO JP\)"):
        Corpus(path).to_pandas(outlet_country="JA")


def test_each_outlet_keeps_a_storys_cleanest_url(tmp_path):
    cleanest = ["https://www.a.com/news/the-story", "https://b.com/?id=7", "https://de.a.com/x"]
    others = "https://m.a.com/1 https://a.com/1/amp https://a.com/1?utm_source=x http://www.a.com/news/the-story"
    store(
        path := tmp_path / "a.db",
        [*others.split(), "https://b.com/?id=7&fbclid=1", *cleanest],
        corpora.article("x").full_text,
    )
    store(path, [own := "https://m.a.com/another"])
    find_stories(path)
    assert list(Corpus(path).to_pandas(one_per_outlet=True).url) == [*cleanest, own]


def test_a_released_file_shows_outlets_and_its_user_keeps_columns_of_those_names(tmp_path):
    copy_corpus(FOLDER, tmp_path)
    with closing(sqlite3.connect(path := tmp_path / "articles.db")) as db, db:
        db.execute("INSERT INTO urls (url, source) VALUES ('https://m.lost.de/1', '')")
        for table in ("urls", "articles"):
            for column in ("Outlet", "outlet_country", "seed_country", "gdelt_persons"):
                db.execute(f"ALTER TABLE {table} ADD COLUMN {column} DEFAULT 'mine'")
    only_read = countries(path)
    assert only_read["lost.de"] == "DE"
    assert not {"mine", None} & only_read.keys()
    merge(plain := tmp_path / "plain.db", [path])
    load(path, [])
    assert countries(path) == countries(plain) == only_read
    seed = Seed(url := "https://new.com/1", gdelt_persons="Ada King", seed_country="KE")
    load(plain, [seed, other := seed._replace(url="https://other.com/1")])
    store(plain, [url])
    merge(path, [plain])
    store(path, [other.url])
    add_table(path, "other.com,Ghana\n")
    find_stories(path)
    rows = exported(path, Selection(outlet_countries=["KE", "GH"], one_per_outlet=True))
    assert [(row["outlet_country"], row["gdelt_persons"]) for row in rows] == [("KE", "Ada King"), ("GH", "Ada King")]
    with closing(sqlite3.connect(path)) as db:
        own = "SELECT outlet, outlet_country, seed_country, gdelt_persons FROM"
        assert db.execute(f"{own} urls UNION {own} articles").fetchall() == [("mine",) * 4]


def test_slots_are_filtered_by_outlet_and_loaded_again_once_more_outlets_are_known(project, plain_web):
    stand_in = feed.StandInFeed(plain_web)
    stand_in.publish("20240301120000", [feed.row(f"https://{host}/1") for host in ("a.co.ke", "b.com", "c.de")])

    def load_slot(*filters):
        return project.crawl("gkg=latest", "limit=0", *filters, GDELT_BASE_URL=stand_in.url).out

    plan = load_slot("outlet_country=Kenya")
    assert "Countries: Kenya (ISO KE), taken as the outlet's country" in plan
    assert "left out 1 row whose outlet's country is not known" in plan
    (project.folder / "t.csv").write_text("domain,country\nb.com,Kenya\n")
    assert "t.csv: 1 domain" in project.run("outlets", "t.csv").out
    load_slot("outlet_country=Kenya")
    assert countries(project.db) == {"a.co.ke": "KE", "b.com": "KE"}
    assert "taken as a country that the article mentions" in load_slot("outlet_country=DE", "country=Germany")
    assert countries(project.db)["c.de"] == "DE"


def test_a_joined_row_that_was_never_loaded_must_be_from_the_country_too(tmp_path):
    store(path := tmp_path / "a.db", ["https://a.de/1"])
    add_table(path, "domain,country\nlisted.com,Germany\n")
    wanted = ["https://a.de/1", "https://b.de/1", "https://listed.com/1"]
    (table := tmp_path / "own.csv").write_text("\n".join(["url", *wanted, "https://c.co.ke/1", "https://d.com/1"]))
    assert [row["url"] for row in exported(path, Selection(outlet_countries=["DE"]), join=[str(table)])] == wanted


@pytest.mark.parametrize("missing", ["<NA>", "n/a", "#N/A"])
def test_a_missing_value_among_the_countries_is_not_namibia(tmp_path, missing):
    store(path := tmp_path / "a.db", ["https://a.de/1", "https://b.na/1"])
    assert list(Corpus(path).to_pandas(outlet_country="NA").outlet) == ["b.na"]
    with pytest.raises(UserError, match="Unknown country"):
        Corpus(path).to_pandas(outlet_country=["DE", missing])
