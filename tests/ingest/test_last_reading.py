"""A run that reads pages otherwise than the corpus was last read says so."""

from contextlib import closing

import pytest

from demo import pages
from gdelt_scraper.config.options import extraction_for_record
from gdelt_scraper.extraction.options import Options, SiteRule
from gdelt_scraper.ingest import last_reading
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.store import database, runs, steps
from gdelt_scraper.store.kept.pages import PageKeeper
from tests import corpora

RULE = SiteRule("article", (".promo", ".credit"))


def settings(**options):
    return extraction_for_record(Options(**options))


def crawled(db, settings, *, visits=True):
    run = runs.begin_run(db, {}, settings)
    if visits:
        runs.note_visit(db, run)
        corpora.store(db, corpora.url_of(run.run_id))


def differences(db, today):
    return [line.strip() for line in last_reading.warning(db, today)[1:-1]]


@pytest.fixture
def db():
    with closing(database.scratch()) as connection:
        yield connection


@pytest.mark.parametrize(
    ("then", "now", "said"),
    [
        ({"site_rules": {"a.example": RULE}, "rules_file": "my rules.toml"}, {}, "-s GDELT_SITE_RULES='my rules.toml'"),
        ({}, {"site_rules": {"a.example": RULE}}, "rules for a.example are new"),
        ({"site_rules": {"a.example": RULE}}, {"site_rules": {"a.example": SiteRule("main")}}, "body = 'article'"),
        ({"min_length": 150}, {}, "-s GDELT_MIN_TEXT_LENGTH=150"),
        ({}, {"extractors": ("trafilatura",)}, "-s GDELT_EXTRACTORS=model,trafilatura,newspaper3k"),
    ],
)
def test_each_difference_is_named_with_the_setting_to_pass(db, then, now, said):
    crawled(db, settings(**then))
    (line,) = differences(db, settings(**now))
    assert said in line
    assert last_reading.warning(db, settings(**then)) == []


def test_the_order_of_selectors_and_the_name_of_the_file_do_not_matter(db):
    crawled(db, settings(site_rules={"a.example": RULE}, rules_file="a.toml"))
    turned = SiteRule(RULE.body, RULE.remove[::-1])
    assert last_reading.warning(db, settings(site_rules={"a.example": turned}, rules_file="b.toml")) == []


def test_a_run_that_only_loaded_seeds_read_nothing(db):
    crawled(db, settings(min_length=99), visits=False)
    assert last_reading.warning(db, settings()) == []
    crawled(db, settings(min_length=150))
    crawled(db, settings(), visits=False)
    assert len(differences(db, settings())) == 1


def test_a_rule_that_one_site_was_extracted_with_again_is_expected_from_then_on(db):
    crawled(db, settings(site_rules={"a.example": RULE}))
    steps.record_step(db, "reextract", {"settings": settings(site_rules={"b.example": RULE}), "sites": ["b.example"]})
    assert "a.example, b.example are missing" in differences(db, settings())[0]
    assert last_reading.warning(db, settings(site_rules=dict.fromkeys(("a.example", "b.example"), RULE))) == []


@pytest.mark.parametrize("versions", [{}, {"model": "an older one"}])
def test_an_upgraded_model_is_a_difference(db, versions):
    crawled(db, settings() | {"versions": versions})
    assert "another version now: model" in differences(db, settings())[0]


@pytest.mark.parametrize(("theirs", "warnings"), [({}, 0), ({"site_rules": {"a.example": RULE}}, 1)])
def test_a_merge_tells_of_a_source_that_was_read_otherwise(tmp_path, caplog, theirs, warnings):
    for name, options in (("a.db", {}), ("b.db", theirs)):
        with database.opened(tmp_path / name, create=True) as db:
            crawled(db, settings(**options))
    merge(tmp_path / "all.db", [tmp_path / "a.db", tmp_path / "b.db"])
    assert len(caplog.messages) == warnings


def test_a_crawl_and_an_import_say_it_first_and_last(project, articles):
    first, second = articles(2)
    (project.folder / "rules.toml").write_text('["site0.example"]\nremove = ".promo"')
    assert "Warning" not in project.crawl(project.seeds([first]), GDELT_SITE_RULES="rules.toml").out
    lines = project.crawl(project.seeds([second])).out.splitlines()
    assert "Pass -s GDELT_SITE_RULES=rules.toml" in lines[1]
    assert lines[:3] == lines[-3:]
    with closing(PageKeeper(project.folder, "saved")) as keeper:
        saved = keeper.keep(corpora.page("http://c.example/a", pages.article(3))).file
    lines = project.run("import", saved, "-s", "GDELT_MIN_TEXT_LENGTH=100").out.splitlines()
    assert "Pass -s GDELT_MIN_TEXT_LENGTH=300" in lines[1]
    assert lines[:3] == lines[-3:]
