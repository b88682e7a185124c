"""From a corpus to a data set: topics, joins, losses and manifests."""

import argparse
import csv
import importlib
import json

import openpyxl
import pyarrow.parquet
import pytest
from scrapy.settings import Settings

from gdelt_scraper.corpus.export.data_set import COLUMNS
from gdelt_scraper.errors import UserError
from gdelt_scraper.frontier.wayback import stamp_for
from gdelt_scraper.ingest import door
from gdelt_scraper.items import Outcome, Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.search import index
from gdelt_scraper.store.search.ranking import search
from tests import corpora, feed
from tests.released.make import FOLDER, copy_corpus
from tests.sources.test_tables import raw

TEXTS = [
    "The climate is warming, and a climate fund opens.",
    "The business climate is poor, or so they say.",
    "Warming seas flood the café. It is not a party.",
    "新iPhone在洪水中丢失。",
    "Her 401(k) holds art.",
]
A, B, C, D, E = URLS = [f"http://site{n}.example/a" for n in range(1, 6)]
GONE, WAITING, STRANGE = (f"http://lost.example/{name}" for name in ("gone", "waiting", "strange"))
SEEN, TONE = "2024-03-02T08:00:00Z", "-1.5,1,2.5,3.5,20,0,300"


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with database.opened(path := tmp_path / "articles.db", create=True) as db:
        seeds.add_seeds(db, [Seed(url, None, SEEN, "TAX", TONE) for url in (*URLS, GONE, WAITING)], lambda: None)
        for url, text in zip(URLS, TEXTS, strict=True):
            article = corpora.article(url, text)
            article.headline, article.publish_date = "News", "2023-12-31T23:30:00-05:00"
            corpora.store(db, url, article)
        door.record(db, Outcome(GONE, Failure(Reason.NOT_FOUND, "HTTP 404")), None)
    return path


def run(name, *words):
    """A command's output, without the second that a new process takes."""
    command = importlib.import_module(f"gdelt_scraper.commands.{name}").Command()
    command.settings = Settings()
    command.add_options(parser := argparse.ArgumentParser())
    opts, args = parser.parse_known_args(words)
    return "\n".join(command.lines(args, opts))


def exported(*options, name="out.jsonl"):
    run("export", name, *options)
    if name.endswith(".parquet"):
        return pyarrow.parquet.read_table(name).to_pylist()
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))


def table(corpus, content, name="table.csv"):
    (corpus.parent / name).write_bytes(content.encode())
    return name


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ('(climate OR warming) NOT "business climate"', [1, 3]),
        ("climate or", [2]),
        ("not party", [3]),
        ("climate fund OR cafe", [1, 3]),
        ("NOT(climate OR warming)", [4, 5]),
        ('"business clim"* OR floo*', [2, 3]),
        ("401(k)", [5]),
        ("洪水 OR art", [4, 5]),
        ("iphone 洪水", [4]),
        ("(cafe OR 丢失) NOT 洪水", [3]),
        (" OR ".join(["art", *(f"w{n}" for n in range(440))]), [5]),
    ],
    ids=range(11),
)
def test_a_topic_is_the_same_with_no_index_a_stale_one_and_a_whole_one(corpus, monkeypatch, query, ids):
    def answers():
        assert [row["article_id"] for row in exported("--match", query)] == ids
        return json.loads(run("search", query, "--json", "--limit", "2"))

    monkeypatch.setattr(index, "_BATCH_SIZE", 2)
    with monkeypatch.context() as patch:
        patch.setattr(index, "catch_up", lambda db: None)
        unindexed = answers()
    assert unindexed["total"] == len(ids)
    search(corpus, "index", 0)
    assert answers() == unindexed
    with database.opened(corpus) as db:
        db.execute("DELETE FROM search_index_entries WHERE article_id > 2")
    monkeypatch.setattr(index, "catch_up", lambda db: None)
    assert answers() == unindexed


def test_a_released_file_is_matched_and_joined_and_left_as_it_is(tmp_path, monkeypatch):
    (folder := tmp_path / "old").mkdir()
    copy_corpus(FOLDER, folder)
    monkeypatch.chdir(tmp_path)
    before, db = corpora.files_in(folder), ("--db", str(folder / "articles.db"))
    assert len(exported("--match", "percent OR 洪水", "--no-text", *db, name="m.csv")) == 5
    assert len(exported("--join", "m.csv", "--include-lost", *db)) == 5
    assert len(exported("--include-lost", *db)) == 11
    assert run("verify", "m.csv", *db) == "5 identical, 0 changed, 0 missing"
    assert json.loads(run("search", "percent NOT zebra", "--json", *db))["total"] == 5
    assert corpora.files_in(folder) == before


def test_a_search_saves_its_index_in_a_released_file_that_is_too_large_to_read_each_time(tmp_path, monkeypatch):
    copy_corpus(FOLDER, tmp_path)
    path = tmp_path / "articles.db"
    for many, backlog in ((5, 5), (4, 0)):
        monkeypatch.setattr("gdelt_scraper.store.search.ranking._MANY_UNINDEXED", many)
        assert search(path, "percent", 0).total == 5
        with database.read_only(path) as db:
            assert len(index.unindexed_ids(db)) == backlog


@pytest.mark.parametrize("query", ["a~2", '"a b"~', '"a b" ~3', '"a b"~1.5', '"a"~3', '"a b~3"', '"=a b"', "=(a OR b)"])
def test_a_misplaced_sign_is_refused_by_search_too(corpus, query):
    with pytest.raises(UserError, match=r"The query has (a )?[~=]"):
        run("search", query)


@pytest.mark.parametrize("query", ["", "*", "a OR", "OR a", "a NOT", "(a", "a)", "a ()", '"a b', "(" * 999 + "a"])
def test_a_bad_query_writes_nothing(corpus, query):
    with pytest.raises(UserError, match="The query"):
        run("export", "out.csv", "--match", query)
    assert not list(corpus.parent.glob("*out*"))


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("climate AND fund", "Leave it out"),
        ("climate -business", "Write NOT"),
        ('climate -"business climate"', "Write NOT"),
        ("(climate|warming)", "Write OR"),
        ("climate NOT 'business climate'", "double quotes"),
        ("«business climate»", "double quotes"),
        ("wom?n", "wildcard"),
        ('"young wom*n"', "wildcard"),
        ("immigra! OR asylum", "write immigra*"),
        ('"immigra! debate"', "write immigra*"),
        ('"climate * change"', "on its own"),
        ('"climate change" ~ 5', "on its own"),
        *((f"immigration {near} debate", '"immigration debate"~10') for near in ("w/10", "W/s", "pre/3", "NEAR/5")),
        ('*flood *klima* =AI ="AI Act" "immigra* debate"~10 *"sea level"* 24/7 E=mc2', None),
        ("""covid-19 -5 flood* farmers' o'neill's "AND -a | b" why?""", None),
    ],
)
def test_another_search_languages_operator_gets_a_warning(corpus, caplog, query, advice):
    run("export", "out.csv", "--match", query)
    assert [advice in message for message in caplog.messages] == [True] * bool(advice)


def test_search_counts_all_and_refuses_a_broken_operator(corpus):
    assert run("search", "climate", "OR", "warming seas", "--limit", "1").endswith("1 of 3 matching articles.")
    with pytest.raises(UserError, match="never closed"):
        run("search", "(climate OR warming")


def test_export_counts_after_each_filter_and_names_the_one_that_leaves_nothing(corpus):
    lines = run("export", "a.csv", "--language", "English,de-AT", "--match", "climate").splitlines()
    counts = ["5  articles in the database", "5  after --language", "2  after --match"]
    assert [line.strip() for line in lines[:3]] == counts
    assert "after --language. The database's commonest languages are: en." in run(
        "export", "a.csv", "--language=french"
    )
    with pytest.raises(UserError, match="such as en"):
        run("export", "a.csv", "--language", "englsh")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_a_join_keeps_the_rows_their_order_and_their_cells(corpus, name):
    header = ["EventCode", "URL", "Tone", "tone_article", "note"]
    notes = [" spaced", 'two\r\n\r\n"paragraphs", here', "NA", "=1+1", "", "x"]
    rows = [["010", url, "-1.50", "", note] for url, note in zip([C, A, GONE, C, "", STRANGE], notes, strict=True)]
    with open("table.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    rows[3][4] = "'=1+1" if name == "out.csv" else "=1+1"
    joined = exported("--join", "table.csv", "--include-lost", name=name)
    renamed = {"url": "url_article", "tone": "tone_article_article"}
    ours = [*COLUMNS[: (later := COLUMNS.index("description"))], "status", "reason", *COLUMNS[later:]]
    assert list(joined[0]) == [*header, *(renamed.get(column, column) for column in ours)]
    assert [list(row.values())[:5] for row in joined] == rows
    assert [(row["status"], row["reason"] or row["full_text"]) for row in joined] == [
        *[("success", TEXTS[2]), ("success", TEXTS[0]), ("failed", "not_found")],
        *[("success", TEXTS[2]), ("absent", "no_url"), ("absent", "not_loaded")],
    ]
    assert str(joined[0]["publish_day"]) == "2023-12-31"
    assert [row["URL"] for row in exported("--join", "table.csv", name=name)] == [C, A, C]
    assert [row["URL"] for row in exported("--join", "table.csv", "--match", "seas", name=name)] == [C, C]


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        (raw(61, c26="010", c59="20190121", c60=A), {"EventCode": "010", "SOURCEURL": A}),
        (raw(58, c5='"x', c56="20130402", c57=A), {"Actor1Code": '"x', "DATEADDED": "20130402"}),
        (raw(16, c2="20190121", c3="1", c5=A, c11="090"), {"Confidence": "090"}),
        (feed.row(A), {"DocumentIdentifier": A}),
        (raw(11, c0="20130402", c1="2", c10=f"{GONE}<UDIV>{A}"), {"NUMARTS": "2"}),
        (json.dumps([{"id": 1}, {"url": A, "n": [1.5], "ok": True}]), {"id": None, "n": [1.5], "ok": True}),
        (f"{A}\n", {"url": A, "url_article": A}),
        (f"007;{A}\n", {"column_1": "007"}),
        (f"My table\n\nx,x,link\n1,2,{A},extra\n", {"x": "1", "x_2": "2", "column_4": "extra"}),
    ],
    ids=range(9),
)
def test_any_table_of_seeds_can_be_joined(corpus, content, cells):
    (row,) = exported("--join", table(corpus, content))
    assert {name: row[name] for name in [*cells, "full_text"]} == {**cells, "full_text": TEXTS[0]}
    assert len(exported("--join", "table.csv", name="out.parquet")) == 1


def test_a_join_never_overwrites_its_table(corpus):
    with pytest.raises(UserError, match="would be overwritten"):
        run("export", "table.csv", "--join", table(corpus, A))
    assert (corpus.parent / "table.csv").read_text() == A


def test_the_losses_follow_the_articles_and_obey_the_filters_that_can_judge_them(corpus):
    rows = exported("--include-lost", "--match", "art")
    assert [(row["url"], row["status"], row["reason"], row["seen_at"]) for row in rows] == [
        (E, "success", None, SEEN),
        (GONE, "failed", "not_found", SEEN),
        (WAITING, "pending", None, SEEN),
    ]
    assert [row["url"] for row in exported("--include-lost", "--site", "site1.example")] == [A]
    assert [row["url"] for row in exported("--include-lost", "--since", "2024-01-01")] == [GONE, WAITING]


@pytest.mark.parametrize("name", ["manifest.csv", "manifest.jsonl"])
def test_a_manifest_loads_as_the_seeds_that_it_came_from(corpus, name):
    assert "full_text" not in exported("--no-text", "--include-lost", name=name)[0]
    loaded = list(read_table(SeedFile(corpus.parent / name), SeedFilter()))
    assert loaded == [Seed(url, url.split("/")[2], SEEN, "TAX", TONE) for url in (*URLS, GONE, WAITING)]
    assert stamp_for(loaded[0].publish_date) == "20240302080000"


@pytest.mark.parametrize("options", [[], ["--no-text"]])
def test_an_export_gives_the_pages_date_where_the_seed_had_none(corpus, options):
    with database.opened(corpus) as db:
        db.execute("UPDATE articles SET seen_at = NULL, publish_date = '2024-02-01' WHERE url = ?", (A,))
    run("export", "seeds.csv", *options)
    first, second, *_ = read_table(SeedFile(corpus.parent / "seeds.csv"), SeedFilter())
    assert (first.publish_date, second.publish_date) == ("2024-02-01", SEEN)


def test_a_seeds_fact_that_looks_like_a_formula_comes_back_from_a_manifest(corpus):
    with database.opened(corpus) as db:
        db.execute("UPDATE articles SET source = ?, gdelt_persons = ?", ("+972 Magazine", "'t hooft"))
    run("export", "manifest.csv", "--no-text")
    seed, *_ = read_table(SeedFile(corpus.parent / "manifest.csv"), SeedFilter())
    assert (seed.source, seed.gdelt_persons) == ("+972 Magazine", "'t hooft")


def test_a_manifest_that_is_joined_to_an_earlier_export_holds_no_text(corpus):
    run("export", "first.csv", "--join", table(corpus, f"url,Full Text,code\n{A},Copied by hand,010\n"))
    (row,) = exported("--no-text", "--join", "first.csv")
    assert row["code"] == "010"
    assert {TEXTS[0], "Copied by hand"}.isdisjoint(map(str, row.values()))


@pytest.mark.parametrize(("name", "cause"), [("", "name of the {} is empty"), ("absent.csv", "There is no {} at")])
def test_a_table_that_is_not_there_is_named_for_what_it_is(corpus, name, cause):
    run("export", "manifest.csv", "--no-text")
    with pytest.raises(UserError, match=cause.format("manifest")):
        run("verify", name)
    with pytest.raises(UserError, match=cause.format("table to join")):
        run("export", "out.csv", "--join", name)


def test_the_command_that_records_a_sheets_marks_names_its_database(corpus):
    assert run("audit", "sheet.html").endswith("scrapy audit --marks marks.csv")
    other = corpus.rename(corpus.with_name("my study.db"))
    assert run("audit", "sheet.html", "--db", other.name).endswith(f"--marks marks.csv --db '{other}'")


def test_a_sheet_of_one_per_story_needs_the_stories(corpus):
    with pytest.raises(UserError, match="Run `scrapy stories` first"):
        run("audit", "sheet.html", "--one-per-story")
    assert not (corpus.parent / "sheet.html").exists()


def test_list_may_stand_before_the_manifest(corpus, project):
    manifest = corpus.parent / table(corpus, f"url,text_hash\n{GONE},{'a' * 64}\n")
    listed = project.run("verify", "--db", corpus, "--list", manifest).out
    assert listed == f"missing  {GONE}\n0 identical, 0 changed, 1 missing\n"
    assert "--list takes one of" in project.run("verify", manifest, "--list", "chnaged", status=2).err


def test_verify_counts_each_text_once_and_lists_those_that_differ(corpus):
    joined = table(corpus, "SOURCEURL,text_hash\n" + "".join(f"{url},theirs\n" for url in (*URLS, A, GONE)))
    run("export", "manifest.csv", "--no-text", "--include-lost", "--join", joined)
    with database.opened(corpus) as db:
        db.execute("UPDATE articles SET full_text = 'Corrected.' WHERE url = ?", (B,))
        db.execute("DELETE FROM articles WHERE url = ?", (D,))
    counts = {"identical": 3, "changed": 1, "missing": 1, "nearly_same": 0}
    assert json.loads(run("verify", "manifest.csv", "--json")) == counts
    assert run("verify", "manifest.csv", "--list").splitlines() == [
        f"changed  {B}",
        f"missing  {D}",
        "Nearly the same: 0 of 1 changed text",
        "3 identical, 1 changed, 1 missing",
    ]
    assert json.loads(run("verify", "manifest.csv", "--json", "--list", "missing"))["urls"] == {"missing": [D]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"url\n{A}", "no column text_hash"),
        (f"url,text_hash\n{A},1.2E+63", "row 1: .* is not a text_hash"),
        (f"url,text_hash\n,{'a' * 64}", "no URL"),
        ("url,text_hash\n", "lists no text"),
    ],
)
def test_a_bad_manifest_names_the_cause(corpus, content, cause):
    with pytest.raises(UserError, match=cause):
        run("verify", table(corpus, content))


def test_several_tables_are_joined_one_after_the_other(corpus):
    first, second = table(corpus, f"url,x\n{C},1\n", "z.csv"), table(corpus, f"y,link\n2,{A}\n", "a.csv")
    rows = exported("--join", first, "--join", second)
    assert [(row["x"], row["y"], row["url_article"]) for row in rows] == [("1", None, C), (None, "2", A)]


def test_a_table_to_join_is_read_in_the_named_encoding(corpus):
    (corpus.parent / "t.csv").write_bytes(f"url,note\n{A},水库\n".encode("gbk"))
    assert exported("--join", "t.csv", "--encoding", "gbk")[0]["note"] == "水库"


def test_themes_counts_in_each_file_that_is_named(corpus, monkeypatch):
    monkeypatch.setattr("gdelt_scraper.config.options.cache_folder", lambda settings: corpus.parent)
    monkeypatch.setattr("gdelt_scraper.sources.feed.client.Feed", lambda *args: None)
    first, second = (table(corpus, f"url,themes\n{A},TAX\n", name) for name in ("a.csv", "b.csv"))
    assert json.loads(run("themes", "tax", "--gkg", first, "--gkg", second, "--json"))["themes"] == {"TAX": 2}


@pytest.mark.parametrize("name", ["m.parquet", "m.xlsx"])
def test_a_manifest_in_any_format_loads_and_verifies(corpus, name):
    run("export", name, "--no-text")
    loaded = read_table(SeedFile(corpus.parent / name), SeedFilter())
    assert [(seed.url, seed.publish_date, seed.tone_scores) for seed in loaded] == [(url, SEEN, TONE) for url in URLS]
    listed = json.loads(run("verify", name, "--list", "identical", "--list", "missing", "--json"))["urls"]
    assert listed == {"identical": URLS, "missing": []}


def test_text_stays_text_in_a_workbook(corpus):
    notes = ["=1+1", "{=A1}", "010", A, "a\x00b\x1bc\r\nd", "_x0041_", "<r><t>x</t></r>", " 1e5 "]
    table(corpus, json.dumps([{"url": A, "note": note, "id": 10**18 + 1} for note in notes]), "t.json")
    run("export", "out.xlsx", "--join", "t.json")
    header, *rows = openpyxl.load_workbook("out.xlsx").active.iter_rows()
    assert {(row[1].data_type, row[1].hyperlink) for row in rows} == {("s", None)}
    cells = {name.value: cell.value for name, cell in zip(header, rows[0], strict=True)}
    assert (cells["id"], cells["word_count"], str(cells["publish_day"])) == (str(10**18 + 1), 9, "2023-12-31 00:00:00")
    assert [row["note"] for row in exported("--join", "out.xlsx")] == notes


def test_a_workbook_says_which_texts_are_past_the_limit_of_a_cell(corpus):
    table(corpus, f"url,note\n{A},{'x' * 32_767}\n{B},{'😀' * 16_384}\n")
    said = run("export", "out.xlsx", "--join", "table.csv")
    assert f"row 3, note: {B}" in said and A not in said
    whole, cut = (row["note"] for row in exported("--join", "out.xlsx"))
    assert whole == "x" * 32_767
    assert cut.endswith("😀 [cut at Excel's limit]") and len(cut.encode("utf-16-le")) <= 2 * 32_767


def test_too_many_rows_for_a_workbook_are_refused(corpus, monkeypatch):
    monkeypatch.setattr("gdelt_scraper.corpus.export.workbook.MAX_ROWS", 5)
    run("export", "fits.xlsx")
    with pytest.raises(UserError, match="more than the 5 rows"):
        run("export", "out.xlsx", "--include-lost")
    assert not (corpus.parent / "out.xlsx").exists()
