import hashlib
from importlib import metadata

import pytest

from gdelt_scraper import __version__
from gdelt_scraper.corpus import sample
from gdelt_scraper.corpus.exclude import exclude
from gdelt_scraper.corpus.stories import find_stories
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.tables.seeds import gdelt_table_of
from gdelt_scraper.store import database
from tests import corpora
from tests.corpus.report.made_up import facts, fill, page, seeds_of, words
from tests.feed import StandInFeed, row
from tests.harness import ROOT
from tests.released.make import FOLDER, copy_corpus

URL = "http://site.example/a"


def paragraph(path, **filters):
    return facts(path, **filters)["methods"]


def lacking(text, *expected):
    return [words for words in expected if words not in text]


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


def test_the_methods_tell_of_the_corpus_as_it_stands(project, plain_web, articles):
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
    always = (
        f"3 distinct URLs, read from GDELT's Events table (seeds.csv, SHA-256 {seeds_hash}), selected by since=2024",
        "1 fifteen-minute file of the feed of GDELT's Global Knowledge Graph (2024-03-01 00:15 UTC), selected by since",
        "uses data of the GDELT Project",
        "We tried 3 URLs, and then excluded 1 of them. Of the other 2 URLs, 2 (100.0%) gave an article",
        "Our grounds for exclusion were “an advert” (1).",
    )
    reread = f"The text of 2 articles was extracted with gdelt-scraper {__version__}, using its learned model (SHA-256"
    assert (
        lacking(text, *always, f"{reread} {model_hash}), and a minimum of 120", "2 articles fell into 2 stories") == []
    )
    assert [
        words for words in ("earlier release", "trafilatura", "different settings", "lost 1") if words in text
    ] == []
    assert "<h2>Excluded: 1</h2>" in page(project.db)

    merge(joined := project.folder / "joined.db", [project.db])
    crawled = f"then trafilatura {metadata.version('trafilatura')}, then"
    assert lacking(paragraph(joined), *always, "We merged in articles.db", crawled, "we cannot tell which texts") == []
    assert project.sql("SELECT url FROM articles WHERE flags LIKE '%unlike_title%'") == [(third,)]


def test_the_paragraph_of_a_released_file_claims_only_what_it_recorded(tmp_path):
    copy_corpus(FOLDER, tmp_path)
    text = paragraph(tmp_path / "articles.db")
    assert "using trafilatura, then newspaper3k (versions not recorded)" in text
    assert "an earlier release recorded no hash (seeds.csv)" in text
    assert "Any re-extraction or merge by an earlier release went unrecorded." in text
    assert [words for words in ("SHA-256", "model", "error rate") if words in text] == []


def test_a_sites_own_delay_is_told_only_if_the_corpus_has_that_site(tmp_path):
    copy_corpus(FOLDER, tmp_path)
    path = tmp_path / "articles.db"
    assert "left 0 s between visits to a site. " in paragraph(path)
    with database.opened(path) as db:
        db.execute("""UPDATE runs SET settings = json_set(settings, '$.GDELT_DOMAIN_DELAYS."daily.example"', 7.0)""")
    assert "left 0 s between visits to a site (7 s for daily.example). " in paragraph(path)


def test_a_url_that_was_never_requested_is_not_called_tried(tmp_path):
    waiting = [*seeds_of("c.com", 4), Seed("ftp://files.example/a")]
    path = fill(tmp_path / "a.db", seeds_of("a.com", 3), seeds_of("b.com", 1), waiting)
    exclude(path, [seed.url for seed in waiting[:3]], "off topic")
    assert facts(path)["tried"] == 4
    assert (
        lacking(
            paragraph(path),
            "Of 4 URLs tried, 3 (75.0%) gave an article that we kept, from 1 site. We lost 1 (25.0%): not found 1.",
            "Not tried: 1 URL still pending, 3 URLs excluded before any request and 1 URL with no valid web address.",
        )
        == []
    )
    assert "9 URLs 3 kept 1 lost, 25.0% of 4 3 excluded 1 with no valid address 1 pending" in words(page(path))


def test_a_crawl_of_dead_links_from_a_list_claims_no_text_no_wall_and_no_gdelt(project, web):
    project.crawl(project.seeds([web.url(f"gone.example/{n}") for n in range(3)]))
    said = words(page(project.db))
    assert "Of 3 URLs tried, none gave an article. We lost 3 (100.0%): not found 3." in said
    assert [word for word in ("extracted", "wall", "rejected", "GDELT", "Leetaru", "Fisher") if word in said] == []


def test_a_pilot_is_called_a_sample_for_as_long_as_it_is_one(project, articles):
    urls = articles(60, sites=3)
    project.crawl(project.seeds(urls[:12]), "limit=4")
    assert "This is a pilot: the URLs that we tried are a random sample of 4 from 12." in paragraph(project.db)
    project.crawl("limit=3")
    assert "a random sample of 7 from 12." in paragraph(project.db)
    exclude(project.db, [project.sql("SELECT url FROM urls WHERE status = 'pending'")[0][0]], "off topic")
    assert "the URLs that we tried are a random sample. " in f"{paragraph(project.db)} ".replace("\n", " ")
    project.crawl(project.seeds(urls), "limit=0")
    project.sql("UPDATE urls SET shuffle = 1 WHERE url = ?", urls[-1])  # it would have been drawn
    assert "unfinished, and its URLs so far are not known to be a random sample" in paragraph(project.db)
    project.crawl()
    assert "sample" not in paragraph(project.db)


def test_monthly_runs_and_added_titles_give_one_account(project, articles):
    urls = articles(8, sites=4)
    rows = [f"20240{n // 2 + 1}15,{url}" for n, url in enumerate(urls)]
    for month in range(1, 5):
        project.crawl(project.seeds(rows, "SQLDATE,SOURCEURL"), f"since=2024-0{month}", f"until=2024-0{month}")
        find_stories(project.db)
    (project.folder / "titles.csv").write_text("\n".join(["url,title", *(f"{url},News" for url in urls)]))
    project.crawl("csv=titles.csv", "limit=0")
    text = paragraph(project.db)
    assert [text.count(words) for words in ("Events table", "extracted", "we grouped", "We requested")] == [1] * 4
    assert (
        lacking(
            text,
            "8 distinct URLs",
            "8 articles fell into 8 stories",
            "in 4 ways (first by since=2024-01, until=2024-01, and last",
        )
        == []
    )
    assert " 16 " not in text


def test_parts_that_were_read_with_different_settings_are_counted(project, articles):
    urls = articles(5, sites=2)
    project.crawl(project.seeds(urls[:3]))
    project.crawl(project.seeds(urls), GDELT_MIN_TEXT_LENGTH=150)
    said = facts(project.db)
    assert said["settings_differ"]
    assert (
        lacking(said["methods"], "read with different settings", "3 articles (60.0% of", "2 articles (40.0% of") == []
    )

    project.run("reextract")
    assert not facts(project.db)["settings_differ"]
    project.run("reextract", "-sGDELT_MIN_TEXT_LENGTH=90000")
    assert lacking(paragraph(project.db), "different settings", "That rejected up to 5,") == []
    project.run("reextract")
    project.run("reextract", "--site=site1.example", "-sGDELT_EXTRACTORS=trafilatura")
    assert lacking(paragraph(project.db), "3 articles (60.0% of", "using trafilatura") == []
    assert not facts(project.db, sites=["site1.example"])["settings_differ"]

    project.run("reextract")
    (project.folder / "rules.toml").write_text('["site0.example"]\nremove = ["aside"]\n')
    project.crawl(project.seeds(articles(7, sites=2)), GDELT_SITE_RULES="rules.toml")
    mixed = (
        "rules for site0.example were in force for 1 article.",
        "of site0.example were not all read with the same",
    )
    assert lacking(paragraph(project.db), *mixed) == []


def test_a_page_that_was_stored_just_before_its_import_was_recorded_has_the_imports_settings(project):
    corpora.make(project.folder / "other.db", range(2))
    project.run("import", "other-pages", "-sGDELT_MIN_TEXT_LENGTH=77")
    project.sql("UPDATE articles SET extraction_ts = datetime(extraction_ts, '-3 seconds')")
    assert lacking(paragraph(project.db), "Of 2 URLs imported", "The text of 2 articles", "minimum of 77") == []


def test_the_archives_share_is_told_with_the_dates_of_its_captures(tmp_path):
    path = fill(tmp_path / "a.db", seeds_of("a.com", 8))
    captures = [("2011-01-01T10:00:00Z", 1), ("2012-01-01T10:00:00Z", 2)]
    with database.opened(path) as db:
        db.executemany("UPDATE articles SET fetched_via = 'archive', captured_at = ? WHERE article_id = ?", captures)
    told = "Wayback Machine gave 2 of the 8 articles (25.0%), from pages saved from 2011-01-01 to 2012-01-01."
    assert told in paragraph(path)


def test_a_sample_is_told_with_its_weighted_loss_beside_the_plain_one(tmp_path):
    large, small = seeds_of("large.com", 90), seeds_of("small.com", 10)
    path = fill(tmp_path / "a.db", pending=large + small)
    sample.draw(path, sample.parse_request("5", "1", ["site"]))
    with database.opened(path) as db:
        drawn = {url for (url,) in db.execute("SELECT url FROM urls WHERE sample_weight NOT NULL")}
    fill(path, [seed for seed in large if seed.url in drawn], [seed for seed in small if seed.url in drawn])
    assert (
        lacking(
            paragraph(path),
            "a random sample of 10 from 100 URLs in 2 groups, at most 5 of each site (seed 1).",
            "not weighted. With the sample's weights, the share lost among the drawn URLs is 10.0%.",
            "We lost 5 (50.0%)",
            "Not tried: 90 URLs not drawn for the sample.",
        )
        == []
    )
    sample.undo(path)
    assert [words for words in ("We drew", "weight") if words in paragraph(path)] == []
