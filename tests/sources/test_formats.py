"""Tables in other encodings, with awkward quotes, and as workbooks and Parquet."""

import csv
import gzip
import json
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.saved.inputs import Inputs
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.files import find_files
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.sources.tables.whole_rows import WholeRows
from tests.feed import row

A, B, CHINESE = "https://a.example/élection", "https://b.example/2", "https://c.example/新闻/水库.html"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content=None, name="seeds.csv", encoding=None):
    if content is not None:
        with open(name, "wb") as file:
            file.write(content if isinstance(content, bytes) else content.encode())
    return [seed for file in find_files(name, encoding) for seed in read_table(file, SeedFilter())]


def urls(*args, **options):
    return [seed.url for seed in read(*args, **options)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for cells in rows:
            sheet.append(cells)
    book.save("a.xlsx")
    return book


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("stray", [b"\x81", b"\xe9"])
def test_a_stray_byte_changes_no_url(caplog, stray, mark):
    assert urls(f"{mark}url,title\n{A},é\n{A}2,x".encode() + stray + f"\n{A}3,y\n".encode()) == [A, A + "2", A + "3"]
    assert "line 3 is not UTF-8" in caplog.text and "encoding=" in caplog.text


def test_windows_1252_is_read_wherever_its_first_accent_comes(caplog):
    assert urls(("url\n" + f"{B}\n" * 20_000 + f"{A}\n{A}\n").encode("cp1252"))[-1] == A
    assert caplog.text.count("encoding=") == 1


@pytest.mark.parametrize(
    "content",
    [f"url,title\n{B},水库\n{CHINESE},x\n", row(CHINESE), json.dumps([{"url": CHINESE}], ensure_ascii=False)],
    ids=["csv", "gkg", "json"],
)
def test_a_url_in_another_encoding_is_never_changed_in_silence(caplog, content):
    assert urls(content.encode("gbk"), encoding="gbk")[-1] == CHINESE
    assert not caplog.text
    assert urls()[-1] in caplog.text and "encoding=" in caplog.text


def test_a_wrong_encoding_is_named(caplog):
    read(f"url\n{A}\n".encode("cp1252"), encoding="utf-8")
    assert "line 2 has a character that cannot be read as utf-8" in caplog.text
    for name in ("klingon", "base64", ""):
        with pytest.raises(UserError, match="not the name of an encoding"):
            read(encoding=name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_outranks_the_named_encoding(encoding):
    assert urls(gzip.compress(f"url\n{A}\n".encode(encoding)), "a.csv.gz", "gbk") == [A]


def test_a_row_that_starts_like_a_comment_is_one_only_without_a_url():
    content = f'source,url\n# 1 in the charts,{A}\n# a remark\n# a remark, too\n"# 2",{B}\n'
    assert read(content) == [Seed(A, "# 1 in the charts"), Seed(B, "# 2")]
    assert urls(f"# my list\n{A}\n# {B}\n") == [A]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("text", ["See\n{B}", "See\n{B}{s}this{s}too", "See\n{B}{s}this\nand{s}that", "a{s}b\n{B}{s}c"])
def test_a_quoted_cell_of_several_lines_is_one_cell(separator, text):
    text = text.format(B=B + "/inner", s=separator)
    content = pandas.DataFrame({"url": [A, B], "source": [text, "b"]}).to_csv(sep=separator, index=False)
    assert read(content) == [Seed(A, text), Seed(B, "b")]


def test_a_quoted_cell_of_two_lines_in_a_single_column_is_one_seed():
    assert urls(f'url\n"{A}\nsee above"\n{B}\n') == [f"{A}\nsee above", B]
    assert urls(f'url\n"{A}\n{B}"\n') == [A, B]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("header", ["url", "where it is"])
@pytest.mark.parametrize("moment", [datetime(2024, 3, 2, 8), 20240302080000, 20240302080000.0])
def test_a_data_frame_reads_as_its_csv_does(name, index, header, moment):
    frame = pandas.DataFrame({header: [A, None, B], "date": [moment] * 3, "tone": [-1.5, 0, None]})
    (frame.to_excel if name == "a.xlsx" else frame.to_parquet)(name, index=index)
    seen = "2024-03-02T08:00:00Z"
    assert read(name=name) == [Seed(A, None, seen, None, "-1.5"), Seed(B, None, seen)]


def test_a_list_in_parquet_is_a_list_of_themes():
    pandas.DataFrame({"url": [A], "themes": [["TAX", "FLOOD"]]}).to_parquet("a.parquet")
    assert read(name="a.parquet") == [Seed(A, themes="TAX;FLOOD")]


def test_a_sheet_with_a_title_gaps_days_and_codes():
    book = workbook(data=[["My study"], [], [None, "Link", "Date", "code", "x"], [], [None, A, date(2024, 2, 1), 10]])
    book["data"]["D5"].number_format = "000"
    book.save("a.xlsx")
    assert read(name="a.xlsx") == [Seed(A, None, "2024-02-01")]
    (whole,) = WholeRows(find_files("a.xlsx"))
    assert whole.cells == {"column_1": "", "Link": A, "Date": "2024-02-01", "code": "010", "x": ""}


@pytest.mark.parametrize("header", ["url", "article"])
def test_a_link_gives_its_url_unless_the_cell_shows_a_whole_one(header):
    cells = ["Read it", f'=HYPERLINK("{B}","Here")', "https://a.example/él...", "Here", B + "/edited"]
    book = workbook(data=[[header, "source"], *([cell, "x"] for cell in cells)])
    for place in ("A2", "A4", "A5", "A6"):
        book["data"][place].hyperlink = A
    book.save("a.xlsx")
    assert read(name="a.xlsx") == [Seed(url, "x") for url in (A, B, A, A, B + "/edited")]


def test_the_sheets_with_a_column_of_urls_are_read_and_named(caplog):
    book = workbook(notes=[["From"], [B + "/docs"]], march=[["url"], [A]], old=[["url"], [B]], april=[["link"], [B]])
    book["old"].sheet_state = "hidden"
    book.save("a.xlsx")
    assert urls(name="a.xlsx") == [A, B]
    assert "Read: 'march', 'april'. Left out, with no column named 'url': 'notes'" in caplog.text


@pytest.mark.parametrize(("rows", "cause"), [([], "empty"), ([["a", "b"], [1, 2]], "no URL column.*a, b")])
def test_a_workbook_without_urls_names_the_cause(rows, cause):
    workbook(data=rows)
    with pytest.raises(UserError, match=cause):
        read(name="a.xlsx")


def test_lines_of_csv_that_excel_left_in_one_column_are_split():
    workbook(data=[["url,date"], [f"{A},2024-03-02"]])
    assert read(name="a.xlsx") == [Seed(A, None, "2024-03-02")]


def test_a_folder_gives_its_workbooks_only_if_it_has_no_text_table(caplog):
    workbook(data=[[A]])
    assert urls(name=".") == [A]
    read(B)
    assert urls(name=".") == [B]
    assert "To read a.xlsx, name it" in caplog.text


def test_gdelts_mentions_keep_their_dates_in_a_workbook():
    workbook(data=[[1, 20190121, 20190121220000, 1, "a", A, *[0] * 7, -1.5]])
    assert read(name="a.xlsx") == [Seed(A, "a", "2019-01-21T22:00:00Z", None, "-1.5", seed_language="en")]


@settings(
    derandomize=True, max_examples=200, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(st.tuples(*[st.text('a#é ",;\t\n')] * 2), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_whatever_pythons_csv_writer_wrote_is_read_back(notes, separator):
    rows = [{"before": before, "url": f"{B}/{n}", "after": after} for n, (before, after) in enumerate(notes)]
    with open("a.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    assert [whole.cells for whole in WholeRows(find_files("a.csv"))] == rows


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_import_takes_a_workbook_or_a_table_in_the_named_encoding(name):
    Path("新闻.html").write_text("<p>Text</p>")
    Path("a.csv").write_text(f"url,path\n{CHINESE},新闻.html\n", encoding="gbk")
    workbook(data=[["url", "path"], [CHINESE, "新闻.html"]])
    inputs = Inputs([Path(name).absolute()], 2**20, "gbk")
    assert [(capture.url, capture.file.name) for capture in inputs.captures()] == [(CHINESE, "新闻.html")]
    assert list(inputs.seeds()) == [Seed(CHINESE)]


def test_a_space_may_stand_before_a_quoted_url_on_the_second_line_of_a_row():
    assert read(f'source,url\n"two\nlines", "{A}"\n') == [Seed(A, "two\nlines")]
