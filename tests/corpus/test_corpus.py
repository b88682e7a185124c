import csv
import json
import sys
from datetime import date

import pandas
import pyarrow.parquet
import pytest

from demo import pages
from gdelt_scraper.corpus.export.data_set import export
from gdelt_scraper.corpus.stories import find_stories
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest import door
from gdelt_scraper.items import Article, Outcome, Seed
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.reading import Selection
from gdelt_scraper.store.search.ranking import search
from gdelt_scraper.text import count_words, hash_text
from tests.harness import wait_until

MARKUP = '<img src=x onerror=alert(1)><b>Bold</b> & "quoted"'


@pytest.fixture
def add(project):
    """Stores an article or a failure as a crawl would, and returns the article's id."""
    with database.opened(project.db, create=True) as db:

        def add(url, verdict, headline="Headline", day="2024-03-01T23:30:00-05:00", language="en", **seed):
            seeds.add_seeds(db, [Seed(url, **seed)], lambda: None)
            if isinstance(verdict, str):
                measures = (
                    count_words(verdict),
                    hash_text(verdict),
                    True,
                    "trafilatura",
                    "http",
                    "2024-03-05T10:00:00Z",
                )
                verdict = Article(url, url, verdict, headline, ["Zoë Li"], day, language, *measures)
            return getattr(door.record(db, Outcome(url, verdict)).verdict, "article_id", None)

        add.db = db
        yield add


@pytest.mark.parametrize(
    "command", [["status"], ["report", "r.html"], ["export", "a.csv"], ["search", "x"], ["stories"]]
)
def test_commands_name_a_missing_or_foreign_database(project, command):
    assert "no database" in project.run(*command, status=1).err
    assert not project.db.exists()
    project.sql("CREATE TABLE songs (title)")
    assert "not a gdelt-scraper database" in project.run(*command, status=1).err


def test_commands_work_while_a_crawl_runs(project, web, articles):
    crawl = project.start(project.seeds([*articles(3), web.url("lossy.example/a")]), DOWNLOAD_DELAY=500)
    wait_until(lambda: project.count() and "not_found" in project.endings().values())
    facts = json.loads(project.run("status", "--json").out)
    assert (facts["statuses"]["pending"], facts["reasons"], facts["seconds_left"]) == (2, {"not_found": 1}, 500)
    assert facts["sites_losing_most"] == [{"site": "lossy.example", "lost": 1, "urls": 1, "main_reason": "not_found"}]
    assert "[percent]" in project.run("search", "percent").out
    assert "1 article" in project.run("stories").out
    assert "1 article" in project.run("export", "a.jsonl", "--site", "www.site0.example", "--one-per-story").out
    project.run("report", "r.html")
    assert "left 500 s between visits" in (project.folder / "r.html").read_text()
    assert crawl.poll() is None


def test_each_export_reads_back_to_the_same_rows(project, add):
    texts = ['One, "two"\n\nthree;=4', "日本語の記事\n\nNA"]
    for n, text in enumerate(texts):
        add(f"http://a.example/{n}", text, tone_scores="-1.5")
    readers = {
        "csv": pandas.read_csv,
        "jsonl": lambda p: pandas.read_json(p, lines=True),
        "parquet": pandas.read_parquet,
    }
    for suffix, read in readers.items():
        project.run("export", f"a.{suffix}")
        frame = read(project.folder / f"a.{suffix}")
        assert frame[["article_id", "full_text", "tone"]].values.tolist() == [[1, texts[0], -1.5], [2, texts[1], -1.5]]
    typed = pyarrow.parquet.read_table(project.folder / "a.parquet").to_pylist()[0]
    assert (typed["authors"], typed["publish_day"], typed["captured_at"].hour) == (["Zoë Li"], date(2024, 3, 1), 10)


@pytest.mark.parametrize(
    "cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1,2+A1", "-1;=2", "-1e5*2", "-E5", "-1\n=2"]
)
def test_no_csv_cell_is_a_formula_and_json_keeps_the_text(project, add, cell):
    add("http://a.example/", cell, cell)
    for name in ("a.csv", "a.jsonl"):
        export(project.db, project.folder / name, Selection())
    with (project.folder / "a.csv").open(newline="") as file:
        assert [(line["headline"], line["full_text"]) for line in csv.DictReader(file)] == [("'" + cell,) * 2]
    assert json.loads((project.folder / "a.jsonl").read_text())["full_text"] == cell


@pytest.mark.parametrize("tone", ["-2.5,1.5,4,5.5,20,0.5,300", "-1e-05", "-1.5E+2,3e-05", "-.5", "+3", "-1.5, -2"])
def test_numbers_stay_numbers_in_csv(project, add, tone):
    add("http://a.example/", "text", tone_scores=tone)
    export(project.db, project.folder / "a.csv", Selection())
    with (project.folder / "a.csv").open(newline="") as file:
        (line,) = csv.DictReader(file)
    assert (line["gdelt_tone"], float(line["tone"])) == (tone, float(tone.split(",")[0]))


@pytest.mark.parametrize(
    ("selection", "ids"),
    [
        (Selection(until="2024-03-01"), [1]),
        (Selection(since="2024-03-02"), [2, 3]),
        (Selection(sites=["b.example"], languages=["de"]), [3]),
        (Selection(one_per_story=True), [1, 3]),
        (Selection(one_per_story=True, sites=["b.example"]), [2, 3]),
    ],
)
def test_export_filters(project, add, selection, ids):
    add("http://a.example/", "the same story as the next one")
    add("http://b.example/1", "the same story as the next one", day="2024-03-02")
    add("http://b.example/2", "eine ganz andere Geschichte", day="2024-03-03", language="de")
    find_stories(project.db)
    export(project.db, output := project.folder / "a.jsonl", selection)
    assert [json.loads(line)["article_id"] for line in output.read_text().splitlines()] == ids


def test_parquet_without_its_library_says_what_to_install(project, add, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UserError, match=r"pip install pyarrow"):
        export(project.db, project.folder / "a.parquet", Selection())
    assert not list(project.folder.glob("*parquet*"))


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("flood", [2, 1]),
        ('"barriers flood"', []),
        ('"flood barriers" cafe', [1]),
        ("barr*", [1]),
        ("covid-19 (don't \"", [2]),
        ("AND OR: ^ NEAR(", []),
        ("?!", []),
        ("洪水", [3]),
        ("น้ำท่วม", [4]),
        ("बाढ़", [5]),
    ],
)
def test_search(project, add, words, ids):
    add("http://a.example/1", "New flood barriers stand by the café.")
    add("http://a.example/2", "A flood of covid-19 cases, so don't go.", "Flood")
    for n, text in enumerate(["昨日の洪水で橋が流された。", "เกิดน้ำท่วมในเมือง", "शहर में बाढ़ आई"]):
        add(f"http://b.example/{n}", text)
    assert [hit.article_id for hit in search(project.db, words, 10).hits] == ids


def test_the_search_index_follows_every_change(project, add):
    def found(word):
        return [hit.article_id for hit in search(project.db, word, 10).hits]

    add("http://a.example/1", "apples")
    assert found("apples") == [1]
    add("http://a.example/2", "pears")
    add("http://a.example/3", "pears")
    project.sql("UPDATE articles SET full_text = 'plums' WHERE article_id < 3")
    assert (found("apples"), found("pears"), found("plums")) == ([], [3], [1, 2])
    project.sql("DELETE FROM articles WHERE article_id = 1")
    assert found("plums") == [2]
    add.db.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")


def test_copies_share_a_story_and_ids_stay_unless_stories_join(project, add):
    def story_ids():
        find_stories(project.db)
        return [story for (story,) in project.sql("SELECT story_id FROM articles ORDER BY article_id")]

    wire, closing = pages.story("wire", 12), "Our reporters will follow this story, and we will add to it tomorrow."
    texts = [wire[:6], pages.story("other", 12), wire[4:]]
    for n, paragraphs in enumerate(texts):
        add(f"http://site{n}.example/", "\n\n".join([*paragraphs, closing]))
    assert story_ids() == [1, 2, 3]
    add("http://copy.example/1", "\n\n".join(["OSLO (Wire) -", *texts[1][:9]]))
    add("http://copy.example/2", "\n\n".join(pages.story("new")))
    assert story_ids() == [1, 2, 3, 2, 5]
    add("http://whole.example/", "\n\n".join(wire))
    assert story_ids() == [1, 2, 1, 2, 5, 1]
