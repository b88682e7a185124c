"""`Corpus` does all that its commands do."""

import argparse
import inspect
from importlib import import_module

import pandas
import pytest
from pandas.testing import assert_frame_equal
from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings

from gdelt_scraper import Corpus
from gdelt_scraper.api.filters import Filters
from gdelt_scraper.config.selection import FILTERS
from gdelt_scraper.errors import UserError
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database
from tests import corpora
from tests.harness import ROOT

URLS = [f"http://{site}.example/story-{n}" for site in ("one", "two") for n in range(4)]
LOST, UNKNOWN = "http://one.example/gone", "http://one.example/never-loaded"


@pytest.fixture
def corpus(tmp_path):
    with database.opened(tmp_path / "a.db", create=True) as db:
        for url in URLS:
            corpora.store(db, url)
        corpora.store(db, LOST, Failure(Reason.NOT_FOUND, "HTTP 404"))
    return Corpus(tmp_path / "a.db")


def options_of(command):
    command.settings, parser = Settings({"LOG_LEVEL": "INFO"}), argparse.ArgumentParser(usage="")
    command.add_options(parser)
    return set(vars(parser.parse_args([])))


@pytest.mark.parametrize("method", ["sample", "outlets", "stories", "exclude", "export", "report", "to_pandas"])
def test_a_method_has_every_option_of_its_command(method):
    command = import_module(f"gdelt_scraper.commands.{'export' if method == 'to_pandas' else method}").Command()
    keywords = set(inspect.signature(getattr(Corpus, method)).parameters)
    keywords |= set(Filters.__annotations__) if "filters" in keywords else set()
    needless = {"db", "json", "overridden"} | ({"no_text"} if method == "to_pandas" else set())
    scrapys = type("Plain", (ScrapyCommand,), {"run": None, "short_desc": None})()
    assert options_of(command) - options_of(scrapys) - needless - keywords == set()


def test_every_filter_has_a_type_and_is_in_the_manual():
    assert set(Filters.__annotations__) == {one.name for one in FILTERS.values()}
    assert [name for name in Filters.__annotations__ if f"`{name}=`" not in (ROOT / "docs/python.md").read_text()] == []


def test_a_joined_frame_keeps_its_rows_types_and_index(corpus, caplog):
    links = [URLS[1], LOST, None, URLS[1], UNKNOWN, URLS[0]]
    mine = pandas.DataFrame({"link": links, "code": "010", "Tone": 1.5, 7: range(6)}, index=list("aabcde"))
    whole = corpus.to_pandas(join=mine, include_lost=True)
    assert_frame_equal(whole[mine.columns].set_axis(mine.columns, axis=1), mine)
    assert list(whole.reason.fillna("")) == ["", "not_found", "no_url", "", "not_loaded", ""]
    assert "tone_article" in whole
    kept = corpus.to_pandas(join=mine)
    assert list(kept.url) == list(kept.link) == [URLS[1], URLS[1], URLS[0]]
    assert list(kept.index) == ["a", "c", "e"]
    assert "there is no article: 3 rows" in caplog.text
    assert corpus.to_pandas(join=mine, site="two.example").dtypes.equals(kept.dtypes)


@pytest.mark.parametrize(
    "mine",
    [
        pandas.DataFrame([["# a note", URLS[1]], ["two\nlines", URLS[0]]]),
        pandas.DataFrame({"score": [1, 2]}, index=pandas.Index([URLS[1], URLS[0]], name="url")),
        pandas.DataFrame([[1, 2, URLS[1]], [3, 4, URLS[0]]], columns=["n", "n", "SOURCEURL"]),
    ],
    ids=["no names", "urls in the index", "a repeated name"],
)
def test_a_frame_of_any_shape_is_joined(corpus, mine):
    joined = corpus.to_pandas(join=mine, include_lost=True)
    assert list(joined["url"]) == [URLS[1], URLS[0]]
    assert joined.iloc[:, : mine.shape[1]].values.tolist() == mine.values.tolist()


def test_a_frame_has_the_rows_and_columns_of_the_export(corpus, tmp_path):
    (table := tmp_path / "events.csv").write_text(f"EventCode,url\n010,{URLS[0]}\n043,{LOST}\n020,{URLS[7]}\n")
    for options in ({}, {"include_lost": True}, {"join": [table, table], "include_lost": True, "site": "one.example"}):
        frame = corpus.to_pandas(**options)
        written = pandas.read_parquet(corpus.export(tmp_path / "out.parquet", **options))
        assert (list(frame.columns), list(frame.url)) == (list(written.columns), list(written.url))
    assert list(frame.EventCode) == ["010", "043"] * 2


def test_a_study_needs_no_shell(corpus, tmp_path, capsys):
    corpus.outlets(pandas.DataFrame({"domain": ["one.example", "two.example"], "country": ["Kenya", "India"]}))
    corpus.sample(2, by=["country"], seed=3)
    corpus.stories()
    drawn = corpus.to_pandas(in_sample=True, include_lost=True, one_per_outlet=True)
    assert drawn.groupby("outlet_country").sample_weight.sum().to_dict() == {"IN": 4, "KE": 5}
    assert "seed 3" in corpus.report(tmp_path / "report.html").read_text()
    corpus.sample(undo=True)
    assert corpus.to_pandas(outlet_country="India").sample_weight.isna().tolist() == [True] * 4
    assert "Sample: 4 of 9 URLs" in capsys.readouterr().out


def test_exclude_takes_urls_a_frame_or_filters_and_never_more(corpus):
    frame = corpus.to_pandas()
    for urls in (URLS[:2], frame.url[:2], frame[:2]):
        corpus.exclude(urls, why="adverts")
        for nothing in ([], frame[:0]):
            corpus.exclude(nothing, undo=True, why="adverts")
            corpus.exclude(nothing, site="one.example", why="adverts")
        assert list(corpus.to_pandas().url) == URLS[2:]
        corpus.exclude(undo=True, why="adverts")
    for mistake in ({"language": []}, {"langauge": "de"}):
        with pytest.raises(UserError, match="lang"):
            corpus.exclude(site="one.example", why="adverts", **mistake)
    corpus.exclude(site="one.example", why="adverts", dry_run=True)
    corpus.exclude(site="two.example", why="adverts")
    assert list(corpus.to_pandas().url) == URLS[:4]
