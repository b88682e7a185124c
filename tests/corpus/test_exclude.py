"""Which articles `exclude` and `export` choose."""

import shlex
from dataclasses import replace

import pytest

from gdelt_scraper.advice import program
from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database
from tests import corpora
from tests.corpus.test_data_sets import exported, run

DE, FR, EN = (f"https://{edition}.euronews.com/a" for edition in ("de", "fr", "www"))
OFFER = "https://shop.example/offer"
TWINS = [f"{OFFER}?utm_source=x&fbclid=1", "http://www.shop.example/offer/", "https://short.example/it's"]
OTHERS = [f"{OFFER}?id=2", "https://de.shop.example/offer"]
ALL = {DE, FR, EN, OFFER, *TWINS, *OTHERS}


@pytest.fixture(autouse=True)
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with database.opened(tmp_path / "articles.db", create=True) as db:
        for url in (DE, FR, EN, OFFER, *TWINS, *OTHERS):
            article = corpora.article(url, f"On {'floods' if url in (DE, FR) else 'shoes'}, at {url}")
            corpora.store(db, url, replace(article, headline=None, final_url=OFFER if url == TWINS[2] else url))
        yield db


def urls(*options):
    return {row["url"] for row in exported(*options)}


def run_last_line(out):
    return run(*shlex.split(out.splitlines()[-1].partition(f": {program()} ")[2]))


@pytest.mark.parametrize("typed", [OFFER, *TWINS])
def test_twins_are_named_with_a_command_that_takes_them_out(typed):
    out = run("exclude", typed, "--why=-it's an advert")
    assert urls() == ALL - {typed}
    assert {line.strip() for line in out.splitlines() if line.startswith("  ")} == {OFFER, *TWINS} - {typed}
    assert "same page" not in run_last_line(out)
    assert urls() == ALL - {OFFER, *TWINS}


def test_the_printed_command_names_another_database(tmp_path):
    corpora.make(other := tmp_path / "my corpus.db", [1, "1?utm_source=x", 2])
    run_last_line(run("exclude", corpora.url_of(1), "--why", "x", "--db", str(other)))
    assert urls("--db", str(other)) == {corpora.url_of(2)}


def test_a_table_is_excluded_and_put_back_and_its_strangers_are_named(tmp_path):
    (tmp_path / "bad.csv").write_text(f"note;URL\nx;{DE}\ny;fr.euronews.com/a/\nz;https://new.example/\nw;\nx;{DE}\n")
    out = run("exclude", "bad.csv", "--why", "checked")
    assert "1 URL not in the database: https://new.example/\nbad.csv has 1 row with no URL" in out
    assert urls() == ALL - {DE, FR}
    run("exclude", "b*.csv", "--undo")
    assert urls() == ALL


@pytest.mark.parametrize(("option", "gone"), [("--site=de.euronews.com", {DE}), ("--match=flood*", {DE, FR})])
def test_filters_exclude_what_they_export_and_the_reason_puts_it_back(db, option, gone):
    corpora.add_urls(db, [f"{DE}2"])
    run("exclude", EN, "--why", "earlier")
    assert urls(option) == gone
    assert gone <= set(run("exclude", option, "--dry-run").splitlines())
    assert urls() == ALL - {EN}
    out = run("exclude", option, "--why", "off topic")
    assert "not judged: 1 URL" in out
    assert urls() == ALL - {EN} - gone
    assert run("exclude", option, "--why", "off topic").startswith("The filters select 0 of")
    run_last_line(out)
    assert urls() == ALL - {EN}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Say which"),
        ([""], "no URL like"),
        (["missing.csv"], "no URL like"),
        (["x" * 5000], "no URL like"),
        (["~nobody-here/a"], "no URL like"),
        (["strangers.csv"], "lists no URL"),
        (["--site="], "no value"),
        (["--site=de.euronews.com", "--site= ,"], "no value"),
        (["--language="], "no value"),
        (["--match="], "no word"),
        (["--since="], "not a date"),
        (["--match=NOT zebra"], "every article"),
        (["--one-per-story"], "want to keep"),
        ([DE, "--site=fr.euronews.com"], "not both"),
        (["--undo", "--site=fr.euronews.com"], "do not see"),
        (["--undo"], "No URL is excluded for"),
    ],
    ids=range(16),
)
def test_a_doubtful_choice_excludes_nothing(tmp_path, words, message):
    (tmp_path / "strangers.csv").write_text("url\nhttps://new.example/\n")
    with pytest.raises(UserError, match=message):
        run("exclude", *words, "--why", "x")
    assert urls() == ALL


@pytest.mark.parametrize(
    ("option", "first", "last"),
    [("--match", "shoes", "floods"), ("--since", "2999", "1999"), ("--until", "1999", "2999")],
)
def test_a_script_can_override_a_filter_and_is_told(db, caplog, option, first, last):
    db.execute("UPDATE articles SET publish_date = '2024-03-01'")
    assert urls(option, first, option, last) == urls(option, last) != urls(option, first)
    assert caplog.messages == [f"{option} is given more than once, and only the last counts: {last}"]


def test_an_export_goes_on_without_an_empty_filter_and_says_so(caplog):
    assert urls("--site=") == ALL
    assert caplog.messages == ["An empty value of --site is ignored."]


def test_sites_add_up_and_a_subdomain_is_no_wider_for_lost_and_absent_rows(db, tmp_path):
    assert urls("--site", "de.euronews.com", "--site", "FR.euronews.com") == {DE, FR}
    for url in (british := "https://www.bbc.co.uk/a"), "http://127.0.0.1:81/a":
        corpora.store(db, url)
    assert urls("--site=co.uk,de.euronews.com") == {british, DE}
    assert urls("--site=127.0.0.1") == urls("--site=127.0.0.1:81") == {"http://127.0.0.1:81/a"}
    corpora.add_urls(db, [f"{DE}2", f"{FR}2"])
    (tmp_path / "t.csv").write_text("url\n" + "".join(f"{url}{n}\n" for url in (DE, FR) for n in ("", 2, 3)))
    assert urls("--site=de.euronews.com", "--include-lost", "--join=t.csv") == {DE, f"{DE}2", f"{DE}3"}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2024-03-02T01:00:00+09:00", "2024-03-01T20:00:00-05:00"),
        ("2024-03-01T09:00:00+02:00", "2024-03-01T08:00:00Z"),
        ("2024-03-01T08:00:00Z", "2024-03-01 09:00:00"),
        ("2024-03-01T08:00:00Z", "2024-03-01"),
        ("2024-03-01", "2024-03-02T00:00:00Z"),
        ("2024-03-20", "2024-03"),
        ("2024-02", "2024-03-01"),
        ("2023", "2024-01-01"),
        ("2024", None),
        ("2024", ""),
    ],
)
@pytest.mark.parametrize("copies", [(DE, FR), (FR, DE)])
def test_the_earliest_copy_goes_by_the_instant(db, copies, earlier, later):
    db.execute("UPDATE articles SET story_id = 1")
    db.executemany("UPDATE articles SET publish_date = ? WHERE url = ?", zip((earlier, later), copies, strict=True))
    assert urls("--one-per-story", "--match=floods") == {copies[0]}


@pytest.mark.parametrize(
    ("option", "kept"),
    [
        ("--since=2024-03-02", {DE}),
        ("--until=2024-03-01", {FR, EN}),
        ("--since=2024-03-01T18:00Z", {FR, EN}),
        ("--until=2024-03-01T19:00+01:00", {DE, EN}),
        ("--since=2024-03-01T21:00", {DE, EN}),
    ],
)
def test_a_period_is_on_the_publishers_clock_unless_it_has_an_offset(db, option, kept):
    dates = {"2024-03-02T01:00:00+09:00": DE, "2024-03-01T15:00:00-05:00": FR, "2024-03-01": EN}
    db.executemany("UPDATE articles SET publish_date = ? WHERE url = ?", dates.items())
    assert urls(option) == kept
