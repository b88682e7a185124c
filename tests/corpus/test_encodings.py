"""Every way to name a table's encoding reaches the reader."""

import json

import pytest

import gdelt_scraper
from gdelt_scraper.store import database
from tests import corpora, feed
from tests.corpus.test_data_sets import run

URL = "https://a.example/新闻"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with database.opened(tmp_path / "articles.db", create=True) as db:
        stored = corpora.store(db, URL)
    (tmp_path / "t.csv").write_text(f"url,text_hash,mark\n{URL},{stored.text_hash},whole\n", encoding="gbk")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("verify t.csv", "1 identical"),
        ("exclude t.csv --why x", f"Excluded: {URL}"),
        ("audit --marks t.csv", "1 mark recorded"),
    ],
)
def test_a_command_finds_the_url(words, said):
    assert said in run(*words.split(), "--encoding", "gbk")


def test_themes_are_read_in_the_named_encoding(project):
    (project.folder / "a.gkg.csv").write_text(feed.row(URL, themes="TAX_新闻,1"), encoding="gbk")
    out = project.run("themes", "tax", "--gkg", "a.gkg.csv", "--encoding", "gbk", "--json").out
    assert "TAX_新闻" in str(json.loads(out)["themes"])


def test_the_python_api_loads_the_url(tmp_path):
    corpus = gdelt_scraper.crawl(csv="t.csv", encoding="gbk", db=tmp_path / "new.db", limit=0)
    with database.read_only(corpus.path) as db:
        assert [row["url"] for row in db.execute("SELECT url FROM urls")] == [URL]
