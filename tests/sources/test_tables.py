import gzip
import json
import zipfile

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdelt_scraper.config.arguments import NAMES, parse_arguments
from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date
from gdelt_scraper.sources.files import find_files
from gdelt_scraper.sources.tables.seeds import read_table
from tests.feed import BERLIN, PARIS, row

A, B = "https://a.example/café?x=1", "https://www.b.example/2"
CLEAN = f"url,publish_date,source\n{A},2024-03-13,Le Café\n{B},2024-03-02,b\n"
SEEDS = [Seed(A, "Le Café", "2024-03-13"), Seed(B, "b", "2024-03-02")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="seeds.csv", **filters):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        wanted = parse_arguments({"csv": name, **filters}).wanted
        return [seed for file in find_files(str(tmp_path / name)) for seed in read_table(file, wanted)]

    return read


def raw(width, **cells):
    return "\t".join(cells.get(f"c{n}", "") for n in range(width)) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        "sep=,\nMy export,,\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("url,publish_date,source", " Link ,PUBLISHED,Outlet"),
        CLEAN.replace("url,", "where it is,"),
        CLEAN.replace("2024-03-13", "13/03/2024").replace("2024-03-02", "02/03/2024"),
        CLEAN.replace("2024-03-13", "3/13/24").replace("2024-03-02", "3/2/24"),
        CLEAN + "url,publish_date,source\nNA,NA,NA\n",
        f",url,publish_date,source\n0,{A},20240313.0,Le Café\n1,{B},20240302.0,b\n",
        f'"url","publish_date","source"\n"1","{A}",20240313,"Le Café"\n"2","{B}",20240302,"b"\n',
        f'socialimage,url,text,date,domain\n{B}.jpg,{A},"{"x" * 200_000}\n",20240313,Le Café\n,{B},,20240302,b',
    ],
    ids=lambda content: repr(content[:30]),
)
def test_a_table_as_users_save_it_reads_like_a_clean_one(read, content):
    assert read(content) == SEEDS


@pytest.mark.parametrize(
    ("content", "seed"),
    [
        (
            f'DATE,SourceCommonName,DocumentIdentifier,V2Themes,V2Tone\n20190121220000,a,{A},"X,1;Y,2;X,3","1,2,3"',
            Seed(A, "a", "2019-01-21T22:00:00Z", "X;Y", "1,2,3"),
        ),
        (f"SQLDATE;AvgTone;DATEADDED;SOURCEURL\n20180101;-1,5;2,01901E+13;{A}", Seed(A, None, "2019-01", None, "-1.5")),
        (f"url;tone\n{A};-1,8E-01", Seed(A, tone_scores="-1.8E-01")),
        (f'url\n"{A}\n"\n', Seed(A)),
        (f"SQLDATE,SOURCEURL\n20180101,{A}", Seed(A, None, "2018-01-01")),
        (f"MentionType,MentionIdentifier,MentionDocTone\n2,A citation,1\n1,{A},3", Seed(A, tone_scores="3")),
        (raw(61, c1="20180101", c59="20190121220000", c60=A), Seed(A, None, "2019-01-21T22:00:00Z")),
        (raw(57, c1="20120101") + raw(58, c5='"x', c56="20130402", c57=A), Seed(A, None, "2013-04-02")),
        (raw(16, c2="20190121220000", c3="1", c4="a", c5=A), Seed(A, "a", "2019-01-21T22:00:00Z", seed_language="en")),
        (row(A, themes="", tone="", places=""), Seed(A, "post.example", "2024-03-01T00:00:00Z", seed_language="en")),
        (
            json.dumps([{"url_mobile": B, "url": A, "seendate": "20250903T170000Z"}]),
            Seed(A, None, "2025-09-03T17:00:00Z"),
        ),
        (json.dumps({"articles": [{"url": A, "domain": "a"}]}, indent=1), Seed(A, "a")),
        (json.dumps({"url": A, "date": None}) + "\n", Seed(A)),
        (f"url,date\n{A},someday", Seed(A)),
        ("url;date;tone\nb.example/a;20.240.301;−1,8", Seed("b.example/a", None, "2024-03-01", None, "-1.8")),
        (raw(17, c2="20190121", c3="1", c4="a", c5=A), Seed(A, "a", "2019-01-21", seed_language="en")),
    ],
    ids=range(16),
)
def test_each_kind_of_table(read, content, seed):
    assert read(content) == [seed]


@pytest.mark.parametrize(
    "urls",
    [[A, "b.example/x", "https://c.example/a,b;c"], ["https://c.example/a,1.html", "https://c.example/b,2.html"]],
)
@pytest.mark.parametrize("header", ["", "url\n", "x\n"])
def test_a_bare_list_keeps_its_commas(read, header, urls):
    assert [seed.url for seed in read(header + "\n".join(urls))] == urls


def test_compressed_files_globs_and_folders(read, tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("in/b.csv", CLEAN)
        archive.writestr("__MACOSX/._b.csv", "junk")
    assert read(None, ".") == read(None, "*.*") == SEEDS * 2


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (f"title,socialimage\nx,{A}", "a.csv", "no URL column.*title, socialimage"),
        (f"one,two\n{A},{B}", "a.csv", "several columns"),
        ("", "a.csv", "empty"),
        ('[{"title": "x"}]', "a.json", "no URL column.*title"),
        ('[{"url": "x', "a.json", "Cannot read"),
        (gzip.compress(CLEAN.encode())[:40], "a.csv.gz", "Cannot read"),
        ("PK", "a.ods", "Save it as CSV"),
        ("PK", "a.xlsx", "Cannot read .* as a workbook"),
        ("PAR1", "a.parquet", "Cannot read .* as Parquet"),
        (f'url,title\n{A},"never closed\n{B},b\n{B}2,c\n', "a.csv", "never closed"),
    ],
    ids=range(10),
)
def test_an_unreadable_table_names_the_cause(read, content, name, cause):
    with pytest.raises(UserError, match=cause):
        read(content, name)


def test_an_ambiguous_date_is_never_guessed(read, caplog):
    assert read(f"url,date\n{A},01/02/2024") == [Seed(A)]
    assert "01/02/2024" in caplog.text
    with pytest.raises(UserError, match="day from the month"):
        read(None, since="2024-01-01")


def test_a_row_past_the_limit_is_refused_alone(read, caplog):
    assert read(f"url,x\n{A},{'x' * 2**24}\n{B},y\n") == [Seed(B)]
    assert "line 2: refused" in caplog.text


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"domain": "B.example"}, [B]),
        ({"domain": "a.example,b.example", "theme": "tax"}, [A]),
        ({"theme": "TAX*"}, [A, B]),
        ({"country": "France"}, [B]),
        ({"country": "gm,Kenya"}, [A]),
        ({"since": "2024-03-02"}, [B]),
        ({"until": "2024-03-01"}, [A]),
    ],
)
def test_filters(read, filters, expected):
    rows = [f'{A},20240301235959,"TAX,1","{BERLIN}"', f'{B},20240302000000,"TAX_ETHNICITY,1","{PARIS}"']
    assert [seed.url for seed in read("\n".join(["url,DATE,V2Themes,V2Locations", *rows]), **filters)] == expected


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2018-09-22 21:30:00 UTC", "2018-09-22T21:30:00Z"),
        ("2018-09-22T23:30:00+02:00", "2018-09-22T21:30:00Z"),
        ("2.01901E+13", "2019-01"),
        ("2.0191E+13", "2019-10"),
        ("2.019012122e+13", "2019-01-21T22:00:00Z"),
        ("02.03.2024", "2024-03-02"),
        ("March 2, 2024", "2024-03-02"),
        ("45353", "2024-03-02"),
        ("20241399", None),
        ("Monday", None),
    ],
)
def test_dates(text, date):
    assert iso_date(text) == date


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789-/.:,+eETZ UMar"))
def test_no_date_crashes_the_reader(text):
    try:
        date = iso_date(text)
    except AmbiguousDateError:
        date = iso_date(text, day_first=True)
    assert date is None or date[:4].isdigit()


def test_loading_twice_changes_nothing_and_the_earliest_date_wins(project):
    rows = [f" {A} ,20240305120000,1", f"{A},20240302080000,2", f"{A},20240302,3", f"{A},,4", "NA,,", "nonsense,,"]
    seeds = project.seeds(rows, "url,date,tone")
    project.crawl(seeds, "limit=0")
    before = project.sql("SELECT * FROM urls")
    project.crawl(seeds, "limit=0")
    assert project.sql("SELECT * FROM urls") == before
    assert project.sql("SELECT url, source, publish_date, tone_scores, reason FROM urls") == [
        (A, "a.example", "2024-03-02T08:00:00Z", "2", None),
        ("nonsense", "", None, None, "invalid_url"),
    ]


@pytest.mark.parametrize("padding", ["", "x"])
def test_utf_8_is_known_wherever_the_sample_ends(read, padding):
    title = padding + "é" * 200_000
    assert read(json.dumps([{"url": A, "title": title}], ensure_ascii=False)) == [Seed(A, title=title)]


@pytest.mark.parametrize("index", [False, True])
def test_a_raw_file_that_pandas_saved_with_numbered_columns_keeps_its_dates(read, index):
    frame = pandas.DataFrame([raw(61, c59="20190121", c60=A).rstrip("\n").split("\t")])
    assert read(frame.to_csv(index=index)) == [Seed(A, None, "2019-01-21")]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"Up \ down", r"Up \ down"),
        (r"Ann\'s", "Ann's"),
        (r"C:\users\x", r"C:\users\x"),
        ("ends with \\", "ends with \\"),
        ("a\tb\nc\x00d\x1be", "a b c d e"),
        (r"cut \ud83d", "cut \ufffd"),
        (r"\ude00 cut", "\ufffd cut"),
        (r"\"Caf\u00e9\", \\' \/ \ud83d\ude00", '"Café", \\\' / 😀'),
    ],
)
def test_loose_json_loses_no_url_wherever_a_piece_of_the_stream_ends(read, written, meant):
    urls = [f"{B}/{'x' * (n % 7)}{n}" for n in range(6000)]
    records = ",\n".join(f'{{"domain": "{written}", "url": "{url}"}}' for url in urls)
    assert read(f'{{"articles": [{records}]}}') == [Seed(url, meant) for url in urls]


@pytest.mark.parametrize(
    "sources",
    [
        ["a", '"Never closed', "c", "d"],
        ["a", "b", '"In the last row'],
        ['"Opened here', "b", 'closed here"', "d"],
        ['"One', '"Two', '"Three'],
        ['"Quoted," she said', 'A 12" pipe', "c"],
        [*"a" * 100, '"Past the sample', *"b" * 100],
    ],
    ids=range(6),
)
@pytest.mark.parametrize("form", ["{source}\t{url}\n", "{url}\t{source}\n", "x\t{source}\t{url}\ty\n"])
def test_a_lone_quote_between_tabs_is_text(read, sources, form):
    seeds = [Seed(f"{B}/{n}", source) for n, source in enumerate(sources)]
    rows = "".join(form.format(**seed._asdict()) for seed in seeds)
    assert read(form.format(source="source", url="url") + rows) == seeds
    assert [seed.url for seed in read(rows)] == [seed.url for seed in seeds]


def test_two_lone_quotes_in_a_row_do_not_hide_the_url_between_them(read):
    assert read(f'source\turl\tsize\n"a\t{A}\t12"\n') == [Seed(A, '"a')]


@pytest.mark.parametrize("order", [["source", "url"], ["url", "source"]])
@pytest.mark.parametrize("source", ['Two\nlines, "quoted"', "A\ttab", f"See\n{B}\nand\t{B}"])
def test_cells_that_were_really_quoted_between_tabs_stay_whole(read, order, source):
    frame = pandas.DataFrame({"url": [A, B], "source": [source, "b"]})
    assert read(frame[order].to_csv(sep="\t", index=False)) == [Seed(A, source), Seed(B, "b")]


@pytest.mark.parametrize(
    "sources",
    [
        ['"Opened here', "b", 'closed here"', "d"],
        ["a", '"One', '"Two', "d"],
        ['"Opened', *"b" * 100, 'A 12" pipe'],
    ],
    ids=range(3),
)
@pytest.mark.parametrize("form", ["{source},{url}\n", "{url},{source}\n", "x;{source};{url};y\r\n"])
def test_two_lone_quotes_between_commas_swallow_no_row(read, caplog, sources, form):
    seeds = [Seed(f"{B}/{n}", source) for n, source in enumerate(sources)]
    rows = "".join(form.format(**seed._asdict()) for seed in seeds)
    assert read(form.format(source="source", url="url") + rows) == seeds
    assert "lone quote" in caplog.text


def test_two_lone_quotes_between_commas_in_one_row_do_not_hide_its_url(read):
    assert read(f'source,url,size\n"a,{A},12"\n') == [Seed(A, '"a')]


def test_a_quoted_url_keeps_its_comma_in_a_short_row(read):
    assert read(f'url,source,size\n"{B},1.html",b\n') == [Seed(f"{B},1.html", "b")]


def test_a_quoted_text_with_a_line_like_a_row_stays_whole_and_is_named(read, caplog):
    text = f"See\n\n{B}/inner,too\nand so on"
    assert read(f'url,source\n{A},"{text}"\n{B},b\n') == [Seed(A, text), Seed(B, "b")]
    assert f"{B}/inner is inside a quoted cell" in caplog.text


def test_a_crawl_reads_its_table_in_the_named_encoding(project):
    (project.folder / "a.csv").write_bytes(f"url\n{B}/新闻\n".encode("gbk"))
    project.crawl("csv=a.csv", "encoding=gbk", "limit=0")
    assert project.sql("SELECT url FROM urls") == [(f"{B}/新闻",)]


def test_the_help_of_crawl_lists_its_arguments(project):
    said = project.run("crawl", "-h").out
    assert [name for name in NAMES if f"\n  {name}= " not in said] == []
