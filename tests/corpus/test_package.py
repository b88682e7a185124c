"""What a replication package holds, what it never holds, and where it may be written."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import frictionless
import marko
import pytest
from lxml import html

import gdelt_scraper
from gdelt_scraper.corpus.export.data_set import MANIFEST_COLUMNS
from gdelt_scraper.corpus.package.private import public_url, public_words
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database
from tests import corpora
from tests.corpus.test_data_sets import run
from tests.released import make as first_release
from tests.released.schema_3 import make as third_schema
from tests.store.test_store import EARLY_SCHEMA

STUDY = Path("study")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus(tmp_path):
    corpora.make(path := tmp_path / "articles.db", range(4))
    return path


def rows_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def faults_in(folder):
    return frictionless.validate(str(folder / "datapackage.json")).flatten(["type", "message"])


def all_in(folder):
    return "\n".join(path.read_text(encoding="utf-8") for path in folder.iterdir())


def test_it_is_a_valid_data_package_whose_hashes_and_types_bite(corpus):
    assert gdelt_scraper.Corpus(corpus).package("study", site="site.example") == STUDY.absolute()
    assert faults_in(STUDY) == []
    manifest = STUDY / "manifest.csv"
    assert list(rows_in(manifest)[0]) == [*MANIFEST_COLUMNS, "seed_title", "sample_group"]
    assert run("verify", str(manifest)) == "4 identical, 0 changed, 0 missing"
    manifest.write_bytes(manifest.read_bytes().replace(b'"http"', b'"post"', 1))
    assert {kind for kind, _ in faults_in(STUDY)} == {"constraint-error", "hash-count"}


@pytest.mark.parametrize("release", [first_release, third_schema])
def test_an_earlier_releases_database_is_packaged_and_left_as_it_is(tmp_path, release):
    (old := tmp_path / "old").mkdir()
    first_release.copy_corpus(release.FOLDER, old)
    before = corpora.files_in(old)
    run("package", "study", "--db", "old/articles.db")
    assert corpora.files_in(old) == before
    assert faults_in(STUDY) == []
    assert run("verify", "study/manifest.csv", "--db", "old/articles.db").endswith(" 0 changed, 0 missing")
    assert not re.search("/tmp/|archive.example|proxies.txt", all_in(STUDY))
    assert "came from another or an unrecorded version" in (STUDY / "README.md").read_text()


def test_an_earlier_scripts_database_is_packaged():
    with closing(sqlite3.connect("articles.db")) as db, db:
        for statement in EARLY_SCHEMA:
            db.execute(statement)
        db.execute("INSERT INTO urls (url, source, status) VALUES ('http://a.example/', 'old', 'success')")
        db.execute(
            "INSERT INTO articles SELECT 41, url, 'old', '=H', 'Ada', '3 May', 'Old', 1, '?', NULL, 'x' FROM urls"
        )
    run("package", "study")
    assert faults_in(STUDY) == []
    assert "For 1 article there is no record" in (STUDY / "README.md").read_text()


def test_a_text_that_was_edited_is_packaged_as_it_was_studied(corpus):
    with database.opened(corpus) as db:
        db.execute("UPDATE articles SET full_text = 'Corrected.' WHERE article_id = 1")
    run("package", "study")
    assert run("verify", "study/manifest.csv") == "4 identical, 0 changed, 0 missing"
    assert "changed the text of 1 article" in (STUDY / "README.md").read_text()


def test_a_pages_date_is_not_passed_off_as_its_seeds(corpus):
    with database.opened(corpus) as db:
        db.execute("UPDATE articles SET publish_date = '2024-02-01'")
    run("package", "study")
    assert {seed.publish_date for seed in read_table(SeedFile(STUDY / "manifest.csv"), SeedFilter())} == {None}


def test_the_readme_trusts_no_other_copy_with_the_same_version_number(corpus):
    run("package", "study")
    readme = " ".join((STUDY / "README.md").read_text().split())
    assert "the authors' own copy" in readme and "go on to step 2" not in readme


def test_the_users_words_stay_text_in_markdown(corpus):
    grounds, query = "<b>ads</b> *and* [more](x) | _so_ &amp; `on`", 'the* OR "a|b`c" OR <i>'
    run("exclude", corpora.url_of(0), "--why", grounds)
    run("package", "study", "--match", query)
    for name in ("methods.md", "README.md"):
        page = html.fromstring(marko.Markdown(extensions=["gfm"]).convert((STUDY / name).read_text(encoding="utf-8")))
        assert not page.xpath("//b | //i | //em | //a[@href='x']")
        assert f"--match '{query}'" in page.text_content()
        if name == "methods.md":
            assert grounds in page.text_content()
            assert [cell.text_content() for cell in page.xpath("//td")] == [
                "all articles",
                "3",
                f"--match '{query}'",
                "3",
            ]
    assert rows_in(STUDY / "exclusions.csv") == [{"url": corpora.url_of(0), "why": grounds}]


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("https://ann:p%40ss@a.example/x?id=1", "https://a.example/x?id=1"),
        ("https://b.example/web/1/http://ann:pass@a.example/", "https://b.example/web/1/http://a.example/"),
        ("https://a.example/x?access_token=1&id=2&apiKey=3", "https://a.example/x?id=2"),
        ("https://a.example/x;jsessionid=1?key=2", "https://a.example/x?key=2"),
        ("https://a.example/x?id=1&amp;token=2&amp;p=3&amp;pass=4", "https://a.example/x?id=1&amp;p=3"),
        ("https://a.example/x?X-Amz-Credential=1&X-Amz-Signature=2&sig=3&jwt=4", "https://a.example/x"),
        ("https://a.example/x?email=ann@b.example&username=ann&unlocked_article_code=1", "https://a.example/x"),
        ("https://a.example/?u=http%3A%2F%2Fann%3Apass%40b.example", "https://a.example/?u=http%3A%2F%2Fb.example"),
        ("https://a.example/?u=x%3Ftoken%3D1%26id%3D2&p=3", "https://a.example/?u=x%3Fid%3D2&p=3"),
        ("https://a.example/?u=http%3A%2F%2Fb.example%2F%40ann&bypass=1&design=2", None),
        ("https://a.example?by=ann@b.example", None),
        ("https://a.example/@ann/the-secret?author=1&", None),
    ],
)
def test_a_url_loses_only_its_secrets(url, public):
    assert public_url(url) == (public or url)


def test_a_parameter_that_may_be_private_or_may_choose_the_page_is_kept_and_named(corpus):
    assert "may be private" not in run("package", "study")
    kept, excluded = "http://a.example/x?key=1&id=2&token=3", "http://a.example/y?User=ann"
    with database.opened(corpus) as db:
        corpora.store(db, kept)
        corpora.store(db, excluded)
    run("exclude", excluded, "--why", "an advert")
    assert "may be private, but may also choose the page: key, user." in run("package", "study")
    assert rows_in(STUDY / "manifest.csv")[-1]["url"] == "http://a.example/x?key=1&id=2"


@pytest.mark.parametrize(
    ("words", "public"),
    [
        (r"see C:\Users\Ann Lee\ads.csv, row 2", "see (a file), row 2"),
        (r"in \\server\ann\ads.csv", "in (a file)"),
        ("“in /Users/Ann Lee/ads.csv” (3)", "“in (a file)” (3)"),
        ("in ~/ads.csv and file:///home/ann", "in (a file)"),
        ("list=/home/ann", "list=(a file)"),
        ("via ann:pass@proxy.example:80 to http://a.example/?token=1", "via proxy.example:80 to http://a.example/"),
        ("under /sport/football/ and/or https://a.example/home/x/ on 1/2/2024", None),
    ],
)
def test_the_users_words_lose_paths_and_passwords(words, public):
    assert public_words(words) == (public or words)


def test_an_empty_selection_is_refused(corpus):
    with pytest.raises(UserError, match=r"nothing to put in a package\. No article is left after --match"):
        run("package", "study", "--match", "zebra")
    assert list(Path().glob("*study*")) == []


def test_an_untouched_package_is_replaced_and_the_folder_stays_as_private_as_it_was(corpus):
    STUDY.mkdir(0o700)
    run("package", "study")
    run("exclude", corpora.url_of(0), "--why", "an advert")
    assert run("package", "study").endswith(f"Wrote a package of 3 articles to {STUDY.absolute()}")
    assert len(rows_in(STUDY / "manifest.csv")) == 3
    assert STUDY.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("name", ["notes.txt", "methods.md", "data/a.csv", "datapackage.json"])
def test_what_the_user_added_or_edited_is_never_overwritten(corpus, name):
    run("package", "study")
    descriptor = json.loads((STUDY / "datapackage.json").read_bytes())
    (STUDY / name).parent.mkdir(exist_ok=True)
    (STUDY / name).write_text(json.dumps(descriptor | {"title": "Mine"}))
    before = corpora.files_in(STUDY)
    with pytest.raises(UserError, match="files that you made or edited"):
        run("package", "study")
    assert corpora.files_in(STUDY) == before


@pytest.mark.parametrize(("name", "cause"), [("articles.db", "is a file"), ("", "its own"), ("a/b", "Cannot write")])
def test_a_place_that_will_not_do_is_refused(corpus, name, cause):
    with pytest.raises(UserError, match=cause):
        run("package", name)


def test_a_failure_leaves_the_earlier_package_and_nothing_else(corpus, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    run("package", "study")
    before = corpora.files_in(tmp_path)
    monkeypatch.setattr("gdelt_scraper.corpus.package.codebook.write_descriptor", fill_the_disk)
    for name in ("study", "other"):
        with pytest.raises(UserError, match="No space left"):
            run("package", name, "--match", "the")
    assert corpora.files_in(tmp_path) == before
    assert not Path("other").exists()
