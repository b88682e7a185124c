import csv
import io
import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from gdelt_scraper.corpus.audit.error_rate import audits_of, wilson_interval
from gdelt_scraper.corpus.audit.marks import record_marks, text_id
from gdelt_scraper.corpus.audit.sheet import draw
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.store import database, marks, steps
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
    change(path, "UPDATE articles SET full_text = 'Repaired' WHERE url = ?", rows[-3][0])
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


def recorded(path):
    with database.read_only(path) as db:
        return [(audit.sheet, audit.total) for audit in audits_of(db)]


@pytest.mark.parametrize("columns", [4, 2])
@pytest.mark.parametrize("blank", ["", " ", "NA"])
def test_a_blanked_mark_is_removed(path, caplog, columns, blank):
    rows = [row[:columns] for row in marked_rows(path)]
    record_marks(path, save(path, rows))
    rows[-1][1] = blank
    (audit,) = record_marks(path, save(path, rows))
    assert audit.tally == "whole 7, cut 1, polluted 1, no article 0"
    assert f"Removed 1 earlier mark ({rows[-1][0]})" in caplog.text


def test_blanking_all_marks_removes_that_audit_alone(path):
    header, *rows = marked_rows(path)
    record_marks(path, save(path, [header, *rows, [*rows[0][:3], "another sheet"]]))
    blank = save(path, [header, *([url, "", *rest] for url, _, *rest in rows)])
    assert "marks are removed" in run("audit", f"--db={path}", f"--marks={blank}")
    assert recorded(path) == [("another sheet", 1)]
    with pytest.raises(UserError, match="holds no marks"):
        record_marks(path, blank)


def test_a_deleted_row_keeps_its_mark_with_a_warning(path, caplog):
    rows = marked_rows(path)
    record_marks(path, save(path, rows))
    assert not caplog.text
    (audit,) = record_marks(path, save(path, rows[:-1]))
    assert audit.total == 10
    assert f"Kept 1 earlier mark ({rows[-1][0]})" in caplog.text


def test_a_blank_that_names_no_sheet_leaves_a_sheets_mark_with_a_warning(path, caplog):
    header, first, second, *_ = rows = marked_rows(path)
    record_marks(path, save(path, rows))
    record_marks(path, save(path, [header[:2], first[:2], [second[0], ""]]))
    assert dict(recorded(path)) == {first[3]: 10, "": 1}
    assert f"Kept 1 earlier mark ({second[0]})" in caplog.text


def test_one_files_blank_does_not_remove_anothers_mark(path):
    header, *rows = marked_rows(path)
    blanks = [[url, "", *rest] for url, _, *rest in rows]
    first = save(path, [header, *rows[:4], *blanks[4:]]).rename(path.with_name("first.csv"))
    second = save(path, [header, *blanks[:4], *rows[4:]])
    for files in ((first, second), (second, first)):
        assert [audit.rate for audit in record_marks(path, *files)] == [RATE]


def test_editing_a_text_gives_a_fresh_sample(path):
    first = sample_of(path)
    change(path, "UPDATE articles SET full_text = 'Repaired' WHERE url = ?", first.urls[0])
    second = sample_of(path)
    assert first.name != second.name
    assert first.urls != second.urls


def test_an_edited_text_has_not_changed_since_its_mark(path):
    change(path, "UPDATE articles SET full_text = 'Repaired'")
    (audit,) = record_marks(path, save(path, [["url", "mark"], [corpora.url_of(0), "cut"]]))
    assert audit.changed == 0


def copy_of(path, name):
    return shutil.copytree(path.parent, path.parent.with_name(f"{path.parent.name}-{name}")) / path.name


@pytest.mark.parametrize("into_older", [True, False])
def test_a_merge_with_an_older_copy_brings_no_removed_mark_back(path, into_older):
    rows = marked_rows(path)
    record_marks(path, save(path, rows))
    older = copy_of(path, "older")
    rows[-1][1] = ""
    record_marks(path, save(path, rows))
    target, source = (older, path) if into_older else (path, older)
    for _ in range(2):
        assert merge(target, [source]).audit_marks == 0
        assert recorded(target) == [(rows[1][3], 9)]


def test_a_mark_that_was_given_again_survives_a_merge(path, monkeypatch):
    times = (f"2030-01-01T00:00:{second:02}Z" for second in count())
    for module in (marks, steps):
        monkeypatch.setattr(module, "utc_now", lambda: next(times))
    header, first, second, *_ = marked_rows(path)
    record_marks(path, save(path, [header, first, second]))
    record_marks(path, save(path, [header, first, [second[0], "", *second[2:]]]))
    without = copy_of(path, "without")
    record_marks(path, save(path, [header, first, second]))
    merge(path, [without])
    merge(without, [path])
    assert recorded(path) == recorded(without) == [(first[3], 2)]
