"""A user's program, written from docs/python.md of commit d9572e9. It must never change, and must keep running.

It runs beside a copy of this folder's corpus. Its one argument is the settings that lead to the made-up sites, as JSON.
"""

import json
import os
import sys
from datetime import date
from pathlib import Path

import pandas

import gdelt_scraper
from demo import pages
from gdelt_scraper import Corpus, crawl, extract

SETTINGS = json.loads(sys.argv[1]) | {"ROTATING_PROXY_LIST_PATH": Path("proxies.txt"), "GDELT_DOMAIN_DELAYS": {}}
FLOOD, COPY, LATER = "http://daily.example/flood", "http://weekly.example/flood-copy", "http://daily.example/later"
BRIDGE, SEED = "http://gone.example/bridge", "http://fresh.example/seed"
TYPES = {
    "Int64": "article_id word_count story_id run_id",
    "float64": "tone",
    "string": """url source site headline date_source full_text language gdelt_tone gdelt_themes final_url fetched_via
        text_hash flags""",
}


def error_of(call):
    try:
        call()
    except gdelt_scraper.errors.UserError as error:
        return str(error)
    raise AssertionError("no error was raised")


def read_a_corpus():
    corpus = Corpus()
    assert corpus.path == Corpus(path="articles.db").path == Path("articles.db").absolute() == Path(os.fspath(corpus))
    status = corpus.status()
    assert {"database", "reasons", "sites_losing_most", "seconds_left", "last_article_at"} <= set(status)
    assert (status["urls"], status["statuses"]["success"], status["running"]) == (21, 7, False)

    frame = corpus.to_pandas()
    for kind, names in TYPES.items():
        assert {str(frame[name].dtype) for name in names.split()} == {kind}
    for name in ("publish_date", "seen_at", "captured_at", "extraction_ts"):
        assert str(frame[name].dt.tz) == "UTC"
    flood = frame.set_index("url").loc[FLOOD]
    assert (flood.authors, flood.tone, str(flood.publish_day)[:10]) == (["News Desk"], -1.5, "2024-03-01")
    assert flood.publish_date == pandas.Timestamp("2024-03-01T08:30:00Z")

    filters = {"since": date(2024, 3, 1), "until": "2024-03-01", "language": ["en", "german"], "match": "counc*"}
    sites = ["daily.example", "weekly.example"]
    assert set(corpus.to_pandas(site=sites, **filters).url) == {FLOOD, COPY}
    assert len(corpus.to_pandas(site=sites, one_per_story=True, **filters)) == 1
    assert corpus.to_pandas(site="daily.example", language="fr").empty
    assert "missing.db" in error_of(lambda: Corpus("missing.db"))


def extract_pages():
    article = extract(pages.article("flood").encode(), url=FLOOD)
    assert article and isinstance(article, gdelt_scraper.items.Article)
    assert (article.headline, article.full_text) == (pages.headline("flood"), "\n\n".join(pages.story("flood")))
    assert (article.authors, article.publish_date) == (["News Desk"], "2024-03-01T09:30:00+01:00")
    assert (article.url, article.final_url, article.language, article.word_count) == (FLOOD, FLOOD, "en", 278)
    assert (article.fetched_via, article.extractor, article.has_markup) == ("http", "model", True)
    assert article.captured_at and article.text_hash == extract(html=pages.article("flood"), url=COPY).text_hash
    for name in "article_id source site date_source seen_at gdelt_themes gdelt_tone tone flags".split():
        assert getattr(article, name) is None

    teaser = extract(pages.teaser("budget"), FLOOD)
    assert not teaser and teaser.reason == "paywall" and teaser.evidence and teaser.next_url is None
    assert teaser.reason in str(teaser) and teaser.evidence in str(teaser)
    refresh = extract(f'<html><head><meta http-equiv="refresh" content="0; url={COPY}"></head></html>', FLOOD)
    assert (refresh.reason, refresh.next_url) == ("meta_refresh", COPY)
    whole = pages.article("flood")
    assert extract(whole[: whole.rindex(" percent")], FLOOD).reason == "http_error"

    first = extract(whole.replace("</main>", '<p>Page 1 of 2</p>1 <a href="?page=2">2</a></main>'), FLOOD)
    assert (first.reason, first.next_url, first.part.full_text) == ("first_page", f"{FLOOD}?page=2", article.full_text)
    later = extract(whole.replace("</main>", f'<p>Page 2 of 2</p><a href="{FLOOD}">1</a> 2</main>'), first.next_url)
    assert (later.reason, later.next_url) == ("later_page", FLOOD)


def gkg_row(url, theme):
    cells = [""] * 27
    cells[:5] = ["20240302100000-1", "20240302100000", "1", "fresh.example", url]
    cells[7], cells[9], cells[15] = f"{theme};", "1#Kenya#KE#KE#1#38#KE", "-1.5,2,3.5,5.5,20,0,280"
    cells[26] = "<PAGE_TITLE>Floods close the coast road</PAGE_TITLE>"
    return "\t".join(cells) + "\n"


def crawl_seeds():
    loading = {"db": Path("new.db"), "limit": 0, "settings": SETTINGS}
    Path("seeds.csv").write_text(f"url\n{COPY}\n")
    Path("20240302100000.gkg.csv").write_text(gkg_row(SEED, "WATER") + gkg_row(f"{SEED}-2", "SPORT"))
    crawl(FLOOD, **loading)
    crawl(urls=pandas.DataFrame({"url": [BRIDGE], "date": ["2024-03-02"]}), **loading)
    crawl(pandas.Series([LATER]), shard="1/1", **loading)
    with open("seeds.csv") as file:
        crawl(csv=file, archive=None, **loading)
    filters = {"country": ["Kenya", "Uganda"], "theme": "WATER", "title": "flood*", "domain": "fresh.example"}
    corpus = crawl(gkg="20240302100000.gkg.csv", since=date(2024, 3, 1), until="2024-03-02", **filters, **loading)
    assert isinstance(corpus, Corpus) and corpus.status()["statuses"]["pending"] == 5

    crawl(db=corpus, retry="timeout", archive=True, translated=False, settings=SETTINGS)
    ways = dict(corpus.to_pandas()[["url", "fetched_via"]].values)
    assert ways == {FLOOD: "http", COPY: "http", LATER: "http", SEED: "http", BRIDGE: "archive"}
    assert "limt" in error_of(lambda: crawl([FLOOD], limt=0, **loading))
    assert "missing.csv" in error_of(lambda: crawl(csv="missing.csv", **loading))


read_a_corpus()
extract_pages()
crawl_seeds()
