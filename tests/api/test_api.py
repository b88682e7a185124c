"""The Python API, as far as it needs no crawl."""

import io
import subprocess
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas
import pytest

import gdelt_scraper
from demo import pages
from gdelt_scraper.api import values
from gdelt_scraper.api.crawling import SpiderArguments
from gdelt_scraper.api.seeds import write_table
from gdelt_scraper.config import arguments
from gdelt_scraper.corpus.export.data_set import COLUMNS
from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Article
from gdelt_scraper.sources.files import find_files
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database
from tests import corpora
from tests.extraction.test_further_pages import SITE, STORY, numbered
from tests.harness import ROOT

URL = SITE + STORY
ODD_URL = "https://post.example/a,b;c/café?q=1"


def test_importing_the_package_loads_nothing_else_and_shows_three_names():
    code = """import sys, gdelt_scraper
print([name for name in sys.modules if name.startswith(("scrapy", "twisted", "numpy", "pandas", "gdelt_scraper."))])
print(dir(gdelt_scraper))"""
    printed = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["[]", "['Corpus', '__version__', 'crawl', 'extract']"]


def test_every_argument_of_the_spider_has_a_type():
    assert set(arguments.NAMES) - set(SpiderArguments.__annotations__) == {"csv"}


def test_python_values_become_arguments_and_settings():
    given = [Path("a b.db"), True, False, 0, ["Kenya", "Uganda"], date(2024, 3, 1)]
    assert [values.as_text(value) for value in given] == ["a b.db", "yes", "no", "0", "Kenya,Uganda", "2024-03-01"]
    setting = {Path("out.jsonl"): {"fields": ("url",), "batch": pandas.Series([5]).max(), "overwrite": True}}
    assert values.as_setting("FEEDS", setting) == {"out.jsonl": {"fields": ["url"], "batch": 5, "overwrite": True}}


def seeds_in(given, folder):
    return list(read_table(*find_files(str(write_table(given, folder))), SeedFilter()))


@pytest.mark.parametrize("kind", [list, iter, pandas.Series, lambda urls: pandas.DataFrame({"link": urls})])
def test_urls_come_in_any_container(kind, tmp_path):
    assert [seed.url for seed in seeds_in(kind([URL, None, ODD_URL]), tmp_path)] == [URL, ODD_URL]
    untidy = [f" {URL}\n", pandas.NA, float("nan"), f"\r\n{ODD_URL}"]
    assert [seed.url for seed in seeds_in(kind(untidy), tmp_path)] == [URL, ODD_URL]


@pytest.mark.parametrize("opened", [io.StringIO, lambda text: io.BytesIO(text.encode())])
def test_an_open_file_is_read_as_a_table(opened, tmp_path):
    [seed] = seeds_in(opened(f'url,date\n"{ODD_URL}",2024-03-01\n'), tmp_path)
    assert (seed.url, seed.publish_date) == (ODD_URL, "2024-03-01")


def test_a_data_frame_keeps_its_facts(tmp_path):
    columns = {"url": [URL], "date": [pandas.Timestamp("2024-03-01T09:30+01:00")], "themes": [["FLOOD", "RAIN"]]}
    [seed] = seeds_in(pandas.DataFrame(columns).set_index("url"), tmp_path)
    assert (seed.url, seed.publish_date, seed.themes) == (URL, "2024-03-01T08:30:00Z", "FLOOD;RAIN")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"urls": [URL], "csv": "a.csv"}, "given twice"),
        ({"urls": []}, "holds no URL"),
        ({"urls": pandas.DataFrame({"url": []})}, "has no rows"),
        ({"csv": [Path("a.csv")]}, "folder or a glob"),
        ({"csv": [__file__]}, "holds the file"),
        ({"csv": "http://127.0.0.1/20240301.export.CSV.zip", "limit": 0}, "Download it"),
        ({"csv": "a.csv", "title": ["flood", "storm"]}, "one query as text"),
        ({"urls": {"url": [URL]}}, "are a dict"),
        ({"urls": URL, "limt": 3}, "Did you mean limit="),
        ({"settings": ["DOWNLOAD_DELAY=5"]}, "must be a dict"),
        ({"settings": {"ITEM_PIPELINES": {Article: 500}}}, "name a class by its path"),
        ({"urls": pandas.DataFrame({"name": ["Ada"]})}, r"(?<!/)data-frame\.csv"),
    ],
)
def test_a_wrong_call_raises_one_line_and_leaves_nothing(given, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=words) as raised:
        gdelt_scraper.crawl(**given)
    assert "\n" not in str(raised.value)
    assert capsys.readouterr() == ("", "")
    assert not (tmp_path / "articles.db").exists()


@pytest.fixture
def corpus(tmp_path):
    first = corpora.article("http://one.example/a", "Floods reach the town. " * 20)
    second = corpora.article("http://two.example/b", "Le conseil se réunit. " * 20)
    with database.opened(tmp_path / "a.db", create=True) as db:
        corpora.store(db, first.url, replace(first, authors=["Ada", "Bo"], publish_date="2024-03-01T00:30:00+01:00"))
        corpora.store(db, second.url, replace(second, language="fr"))
    return gdelt_scraper.Corpus(tmp_path / "a.db")


def test_a_frame_has_real_types_even_when_it_is_empty(corpus):
    frame = corpus.to_pandas()
    assert list(frame.columns) == COLUMNS
    assert frame.authors.tolist() == [["Ada", "Bo"], []]
    assert frame.publish_date.tolist() == [pandas.Timestamp("2024-02-29T23:30Z"), pandas.NaT]
    assert frame.publish_day[0] == pandas.Timestamp("2024-03-01")
    assert frame.captured_at[1] == pandas.Timestamp(corpora.CAPTURED)
    assert frame.story_id.dtype == "Int64" and frame.story_id.isna().all()
    empty = corpus.to_pandas(match="volcano")
    assert empty.empty and empty.dtypes.equals(frame.dtypes)


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"match": "flood*"}, [1]),
        ({"language": "French"}, [2]),
        ({"site": ["www.one.example", "two.example"]}, [1, 2]),
        ({"since": date(2024, 3, 1), "until": "2024-03"}, [1]),
    ],
)
def test_a_frame_takes_the_filters_of_export(corpus, filters, ids):
    assert corpus.to_pandas(**filters).article_id.tolist() == ids


def test_a_corpus_stands_for_its_path(corpus):
    assert values.as_text(corpus) == str(gdelt_scraper.Corpus(corpus).path) == str(corpus.path)


def test_a_corpus_names_what_is_wrong(corpus, monkeypatch, caplog):
    with pytest.raises(UserError, match=r"absent\.db"):
        gdelt_scraper.Corpus(corpus.path.with_name("absent.db"))
    with pytest.raises(UserError, match="since=soon is not a date"):
        corpus.to_pandas(since="soon")
    with pytest.raises(UserError, match="match= takes one query"):
        corpus.to_pandas(match=["flood", "storm"])
    assert len(corpus.to_pandas(site=[])) == len(corpus.to_pandas())
    assert "An empty value of site= is ignored." in caplog.messages
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(UserError, match="pip install pandas"):
        corpus.to_pandas()
    assert corpus.status()["statuses"]["success"] == 2


@pytest.mark.parametrize("encode", [str, lambda html: html.encode("cp1252")])
def test_text_and_bytes_give_the_same_article(encode):
    story = [*pages.story(1), "The café by the harbour will stay open until the new barriers are built."]
    html = pages.page("Barriers", f"<article><h1>Barriers</h1>{pages.as_html(story)}</article>")
    html = html.replace("<head>", '<head><meta charset="windows-1252">')
    article = gdelt_scraper.extract(encode(html), url=URL)
    assert isinstance(article, Article)
    assert article.full_text == "\n\n".join(story)


@pytest.mark.parametrize(
    ("html", "url", "reason", "next_url"),
    [
        (pages.teaser(1), URL, "paywall", None),
        (pages.article(1).rpartition(" percent")[0], URL, "http_error", None),
        (b"%PDF-1.7", URL, "not_html", None),
        ("saved/page.html", URL, "not_html", None),
        ('<html><meta http-equiv="refresh" content="0; url=/moved">', URL, "meta_refresh", f"{SITE}/moved"),
        (numbered(1, 3), URL, "first_page", f"{URL}?page=2"),
        (numbered(2, 3), f"{URL}?page=2", "later_page", URL),
    ],
    ids=range(7),
)
def test_what_is_no_whole_article_is_false_and_says_why(html, url, reason, next_url):
    result = gdelt_scraper.extract(html, url=url)
    assert not result
    assert (result.reason, result.next_url, str(result)) == (reason, next_url, f"{reason}: {result.evidence}")
    assert isinstance(result.part, Article) == (reason == "first_page")


@pytest.mark.parametrize(("html", "url", "words"), [(None, URL, "as str or bytes"), ("<p>", "", "not a web address")])
def test_extract_names_a_wrong_argument(html, url, words):
    with pytest.raises(UserError, match=words):
        gdelt_scraper.extract(html, url=url)
