import csv
import io
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from demo import pages
from gdelt_scraper.corpus.audit.error_rate import wilson_interval
from gdelt_scraper.corpus.audit.marks import record_marks, text_id
from gdelt_scraper.corpus.audit.sheet import draw, write_sheet
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database
from gdelt_scraper.store.reading import Selection
from tests import corpora
from tests.corpus.test_data_sets import run

GIVEN = ["whole"] * 7 + ["cut", "polluted", "no article"]
RATE = "30.0% (95% Wilson interval 10.8% to 60.3%)"


@pytest.fixture
def path(tmp_path):
    corpora.make(tmp_path / "articles.db", range(40))
    return tmp_path / "articles.db"


def sample_of(path, seed=1, selection=None):
    with database.read_only(path) as db:
        return draw(db, selection or Selection(), 10, seed)


def marked_rows(path):
    sample = sample_of(path)
    ids = [text_id(corpora.article(url).text_hash) for url in sample.urls]
    return [
        ["url", "mark", "text_id", "sheet"],
        *([*row, sample.name] for row in zip(sample.urls, GIVEN, ids, strict=True)),
    ]


def save(path, rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    (file := path.with_name("marks.csv")).write_bytes(text.getvalue().encode(encoding))
    return file


def report(path):
    write_report(path, page := path.with_name("report.html"))
    return page.read_text()


def change(path, query, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(query, values)


@pytest.mark.parametrize(
    ("errors", "total", "interval"), [(8, 100, (0.0411, 0.15)), (0, 10, (0, 0.2775)), (10, 10, (0.7225, 1))]
)
def test_the_interval_is_wilsons(errors, total, interval):
    assert wilson_interval(errors, total) == pytest.approx(interval, abs=1e-4)


def test_a_seed_gives_one_sample_until_the_corpus_changes(path):
    first = sample_of(path)
    assert (first, len(set(first.urls))) == (sample_of(path), 10)
    assert first.urls != sample_of(path, seed=2).urls
    change(path, "DELETE FROM articles WHERE url = ?", first.urls[0])
    assert not set(first.urls[1:]) <= set(sample_of(path).urls)
    assert "10 of 39 articles, seed 1, languages=en #" in sample_of(path, selection=Selection(languages=["en"])).name
    with pytest.raises(UserError, match="no article to sample"):
        sample_of(path, selection=Selection(languages=["de"]))


@pytest.mark.parametrize(
    "resave",
    [
        lambda path, rows: save(path, rows, "utf-8-sig", delimiter=";"),
        lambda path, rows: save(path, rows, "utf-16", delimiter="\t"),
        lambda path, rows: save(path, [["My audit"], [], *rows, ["", "", "", ""]]),
        lambda path, rows: save(path, [[sheet, f" {mark.title()} ", url, text] for url, mark, text, sheet in rows]),
        lambda path, rows: save(path, rows + rows),
    ],
)
def test_marks_are_read_as_spreadsheets_save_them(path, resave):
    record_marks(path, save(path, marked_rows(path)))
    (audit,) = record_marks(path, resave(path, marked_rows(path)))
    assert (audit.tally, audit.rate, audit.caveats) == ("whole 7, cut 1, polluted 1, no article 1", RATE, [])
    assert report(path).count("Error rate:") == 1


@pytest.mark.parametrize("is_recorded_first", [True, False])
def test_taking_out_or_repairing_the_bad_rows_leaves_the_rate(path, is_recorded_first):
    rows = marked_rows(path)
    if is_recorded_first:
        record_marks(path, save(path, rows))
    change(path, "DELETE FROM articles WHERE url IN (?, ?)", rows[-1][0], rows[-2][0])
    change(path, "UPDATE articles SET text_hash = 'another' WHERE url = ?", rows[-3][0])
    if not is_recorded_first:
        record_marks(path, save(path, rows))
    page = report(path)
    assert f"Error rate: {RATE}" in page
    assert f"an error rate of {RATE}. Of the marked texts, 2 later left the corpus and 1 changed" in page


def test_two_files_of_marks_add_up_and_a_filter_beside_them_is_told_of(path, caplog):
    header, *rows = marked_rows(path)
    first = save(path, [header, *rows[:4]]).rename(path.with_name("first.csv"))
    second = save(path, [header, *rows[4:]])
    out = run("audit", f"--db={path}", f"--marks={first}", f"--marks={second}", "--site=other.example")
    assert f"Error rate: {RATE}" in out
    assert "do not apply to --marks" in caplog.text


def test_rows_left_out_of_the_marks_are_told_of(path):
    rows = marked_rows(path)
    rows[1][1] = ""
    (audit,) = record_marks(path, save(path, rows[:-2]))
    assert (audit.total, audit.caveats) == (7, ["The sample's other 3 had no mark."])


def test_marks_from_no_sheet_are_not_called_random(path):
    record_marks(path, save(path, [row[:2] for row in marked_rows(path)]))
    assert "marks for texts of our own choosing: whole 7" in report(path)


@pytest.mark.parametrize(
    ("row", "column", "cell", "message"),
    [
        (5, 1, "fine", "'fine' is not a mark"),
        (5, 0, "http://other.example/a", "not in this database"),
        (5, 2, "1.2E+15", "text_id .* is damaged"),
        (0, 1, "verdict", "no column named 'mark'"),
    ],
)
def test_a_bad_file_of_marks_changes_nothing(path, row, column, cell, message):
    rows, before = marked_rows(path), path.read_bytes()
    rows[row][column] = cell
    with pytest.raises(UserError, match=message):
        record_marks(path, save(path, rows))
    assert path.read_bytes() == before


def restless_page(url, at):
    head = f"""<meta http-equiv="refresh" content="0;url={at}refresh"><base href="{at}">
        <link rel="prefetch" href="{at}prefetch"><link rel="preconnect" href="{at}">
        <link rel="stylesheet" href="{at}css">
        <style>@import "{at}import";</style><script>top.ran = true; fetch("{at}fetch")</script>"""
    body = f"""<img src="{at}img" onerror="top.ran = true"><iframe src="{at}frame"></iframe><embed src="{at}embed">
        <video poster="{at}poster" src="{at}video"></video><svg><image href="{at}svg"/></svg>
        <p style="background: url({at}style)"><a href="{at}link" ping="{at}ping">A link</a></p>
        <noscript><img src="{at}noscript"></noscript><script src="{at}script"></script>"""
    story = "".join(f"<p>{paragraph}</p>" for paragraph in pages.story(url))
    return f"<html><head>{head}</head><body>{body}{story}</body></html>"


def test_the_sheet_is_marked_by_keyboard_and_loads_nothing(tmp_path, chromium, plain_web):
    path, at = tmp_path / "articles.db", plain_web.url("127.0.0.1/")
    markup = f'</script><img src="{at}text"><script>top.ran = true</script> &amp; <!--'
    with database.opened(path, create=True) as db, closing(corpora.begin(db, path)) as keeper:
        for url in (f'http://site.example/{number},"é"' for number in range(4)):
            article = corpora.article(url, "\n\n".join([*pages.story(url), markup]))
            article.headline = markup
            corpora.store(db, url, article, [keeper.keep(corpora.page(url, restless_page(url, at)))])
    urls = write_sheet(path, sheet := tmp_path / "sheet.html", Selection(), 100, 1).urls

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        tab, asked, errors = browser.new_page(), [], []
        tab.on("request", lambda request: asked.append(request.url))
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda message: errors.append(message.text))
        tab.goto(sheet.as_uri())
        kept = tab.frame_locator("#page")
        expect(kept.locator(".stored")).to_have_text(pages.story(urls[0]), timeout=60_000)
        assert tab.text_content("#headline") == markup
        assert tab.text_content("#text").endswith(markup)
        kept.get_by_text("A link").click()  # the keys must work from within the frame too
        for key in ("1", "3", "ArrowLeft", "2", "p", "4"):
            tab.keyboard.press(key)
        assert tab.evaluate("window.ran") is None
        tab.reload()
        expect(tab.locator("#progress")).to_contain_text("4 marked")
        with tab.expect_download() as download:
            tab.keyboard.press("s")
        download.value.save_as(saved := tmp_path / download.value.suggested_filename)

    assert (plain_web.hits, set(asked), errors) == ([], {sheet.as_uri()}, [])
    assert at not in sheet.read_text().replace(f"{at}text", "")
    (audit,) = record_marks(path, saved)
    assert (audit.sample, audit.caveats) == ("4 of 4 articles, seed 1", [])
    with database.read_only(path) as db:
        given = dict(db.execute("SELECT url, mark FROM audit_marks").fetchall())
    assert given == dict(zip(urls, ["whole", "cut", "polluted", "no article"], strict=True))
