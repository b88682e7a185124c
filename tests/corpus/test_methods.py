import hashlib
import html
import re
from importlib import metadata

import pytest

from gdelt_scraper.corpus.exclude import exclude
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.corpus.stories import find_stories
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.seeds import gdelt_table_of
from gdelt_scraper.store import database
from tests.feed import StandInFeed, row
from tests.harness import ROOT
from tests.released.make import FOLDER, copy_corpus

URL = "http://site.example/a"


def paragraph(path):
    write_report(path, report := path.with_name("report.html"))
    return html.unescape(re.search('id="methods">(.*?)</', report.read_text(), re.DOTALL)[1])


def short_hash(data):
    return hashlib.sha256(data).hexdigest()[:12]


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        (row(URL), "Global Knowledge Graph"),
        (f"SQLDATE,SOURCEURL\n20240301,{URL}", "Events table"),
        (f"GLOBALEVENTID,MentionIdentifier\n1,{URL}", "Mentions table"),
        (f'{{"articles": [{{"url": "{URL}", "seendate": "20240301T000000Z", "sourcecountry": ""}}]}}', "DOC API"),
        (f"source_url,date\n{URL},2024-03-01", None),
        (URL, None),
    ],
)
def test_a_gdelt_table_is_named_only_where_its_columns_show_it(tmp_path, table, kind):
    (file := tmp_path / "seeds.csv").write_text(table)
    assert gdelt_table_of(SeedFile(file)) == kind


def test_the_paragraph_tells_each_step_with_its_own_settings(project, plain_web, articles):
    first, second, third = articles(3)
    feed = StandInFeed(plain_web)
    feed.publish("20240301001500", [row(third, c26="<PAGE_TITLE>Quick quiz</PAGE_TITLE>")])
    seeds = project.seeds([f"20240301,{first}", f"20240305,{second}"], "SQLDATE,SOURCEURL")
    settings = {"GDELT_BASE_URL": feed.url, "GDELT_CACHE_DIR": project.folder / "cache"}
    project.crawl(seeds, "gkg=2024-03-01T00:15", "since=2024-01-01", **settings)
    project.sql("UPDATE articles SET flags = NULL")
    project.run("reextract", "-sGDELT_EXTRACTORS=model", "-sGDELT_MIN_TEXT_LENGTH=120")
    find_stories(project.db)
    exclude(project.db, [first], "an advert")

    text = paragraph(project.db)
    seeds_hash = short_hash((project.folder / "seeds.csv").read_bytes())
    model_hash = short_hash((ROOT / "gdelt_scraper/extraction/learned/models.json.gz").read_bytes())
    expected = [
        f"2 rows from GDELT's Events table, dated from 2024-03-01 to 2024-03-05 (seeds.csv, SHA-256 {seeds_hash}), "
        "selected by since=2024-01-01.",
        "1 fifteen-minute file of the feed of GDELT's Global Knowledge Graph (2024-03-01 00:15 UTC), selected by since",
        f"learned model (SHA-256 {model_hash}), then trafilatura {metadata.version('trafilatura')}, then",
        "a minimum of 300 characters.",
        f"learned model (SHA-256 {model_hash}), and a minimum of 120 characters. This updated 1 article",
        "we excluded 1 URL.",
        "were lost: excluded 1. Our grounds for exclusion were “an advert” (1).",
        "we grouped 3 articles into 3 stories",
    ]
    assert [words for words in expected if words not in text] == [], text
    assert "earlier release" not in text
    assert "<h2>Excluded: 1</h2>" in (project.folder / "report.html").read_text()
    merge(joined := project.folder / "joined.db", [project.db])
    text = paragraph(joined)
    assert [words for words in [*expected, "we merged in articles.db"] if words not in text] == [], text
    assert project.sql("SELECT url FROM articles WHERE flags LIKE '%unlike_title%'") == [(third,)]


def test_the_paragraph_of_a_released_file_claims_only_what_it_recorded(tmp_path):
    copy_corpus(FOLDER, tmp_path)
    text = paragraph(tmp_path / "articles.db")
    assert "extracted with trafilatura, then newspaper3k (versions not recorded)" in text
    assert "recorded no hash of its seeds" in text
    assert "Any re-extraction, merge or grouping by an earlier release went unrecorded." in text
    assert [words for words in ("SHA-256", "model", "GDELT's", "error rate") if words in text] == []


def test_a_sites_own_delay_is_told_only_if_the_corpus_has_that_site(tmp_path):
    copy_corpus(FOLDER, tmp_path)
    path = tmp_path / "articles.db"
    assert "left 0 s between visits to a site. " in paragraph(path)
    with database.opened(path) as db:
        db.execute("""UPDATE runs SET settings = json_set(settings, '$.GDELT_DOMAIN_DELAYS."daily.example"', 7.0)""")
    assert "left 0 s between visits to a site (7 s for daily.example). " in paragraph(path)
