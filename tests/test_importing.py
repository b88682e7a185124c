"""Pages that were saved by other programs."""

import gzip
import subprocess

import pytest

from demo import pages
from demo.web import Reply, redirect
from gdelt_scraper.corpus.importing.inputs import Inputs
from gdelt_scraper.corpus.importing.responses import read_answer
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.page.decoding import decode
from gdelt_scraper.items import Page
from tests.harness import require
from tests.test_further_pages import STORY, numbered, whole

LIMIT = 2**20
HTML = pages.article(1).encode()


def chunked(data):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (data[:99], data[99:], b""))


def wget(folder, urls, *options):
    # Our server closes each connection, and a request on one that wget had kept would be lost.
    usual = ["-q", "--no-config", "--no-proxy", "--no-http-keep-alive", "--tries=1", "--warc-file=saved"]
    command = [require("wget"), *usual, *options, *urls]
    subprocess.run(command, cwd=folder, check=False)
    return next(folder.glob("saved.warc*"))


def dump(project):
    return [project.sql(f"SELECT * FROM {table}") for table in ("urls", "articles", "pages", "steps")]


def test_wgets_warc_gives_what_a_crawl_gives_and_a_second_import_changes_nothing(project, plain_web):
    def add(path, *answers):
        return plain_web.add(f"127.0.0.1{path}", *answers)

    packed = {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}
    add("/logo.png", Reply(b"\x89PNG", content_type="image/png"))
    second = add(f"{STORY}?page=2", numbered(2, 2))
    urls = [
        add("/plain", pages.article(1).replace("</body>", '<img src="/logo.png"><img src="/gone.png"></body>')),
        add("/packed", Reply([chunked(gzip.compress(pages.article(2).encode()))], headers=packed)),
        add("/was-moved-away", redirect(add("/here", pages.article(3)))),
        add(STORY, numbered(1, 2)),
        add("/gone", Reply("Not here", 404)),
        add("/wall", pages.consent_wall()),
        add("/loop", redirect("/loop")),
        add("/cut", Reply([HTML[:-400]])),
    ]
    warc = wget(project.folder, [second, silent := add("/silent", Reply(status=0)), *urls], "--page-requisites")
    project.crawl(project.seeds(urls), RETRY_TIMES=0)
    endings, texts = project.endings(), project.texts()
    assert (len(texts), texts[urls[3]]) == (4, whole(2))
    plain_web.stop()

    project.db = project.folder / "new.db"
    assert "4 articles added" in project.run("import", warc, "--db=new.db").out
    assert (project.endings(), project.texts()) == ({**endings, silent: "pending"}, texts)
    assert project.sql("SELECT DISTINCT fetched_via FROM articles") == [("import",)]
    before = dump(project)
    project.run("import", warc, project.folder / "articles-pages", "--db=new.db")
    assert dump(project) == before
    assert "0 updated, 0 added, 4 unchanged, 0 now fail" in project.run("reextract", "--db=new.db").out
    project.run("report", "r.html", "--db=new.db")
    assert "we imported saved pages (saved.warc.gz)" in (project.folder / "r.html").read_text()


def test_a_folder_in_minets_form_and_only_seeds(project):
    folder, site = project.folder / "downloaded", "https://post.example"
    folder.mkdir()
    (folder / "a.html.gz").write_bytes(gzip.compress(HTML))
    (folder / "half.html").write_text(numbered(1, 2))
    (folder / "nameless.html").write_text(pages.article(2))
    (folder / "own.html").write_text(f"<!-- saved from url=(0024){site}/own -->{pages.article(3)}")
    rows = [
        "url,resolved_url,http_status,datetime_utc,fetch_error,path",
        f"{site}/a,{site}/story-a,200,2024-05-06T07:08:09.123456,,a.html.gz",
        f"{site}{STORY},,200,,,half.html",
        f"{site}/gone,,404,,,",
        f"{site}/slow,,,,timeout,",
    ]
    (project.folder / "report.csv").write_text("\n".join(rows))
    assert "no URL for 1 page" in project.run("import", "report.csv", "downloaded").err
    endings = {"/a": "success", "/own": "success", STORY: "http_error", "/gone": "not_found", "/slow": "pending"}
    assert project.endings() == {site + path: ending for path, ending in endings.items()}
    saved = project.sql("SELECT final_url, captured_at FROM articles WHERE url = ?", f"{site}/a")
    assert saved == [(f"{site}/story-a", "2024-05-06T07:08:09Z")]

    project.run("exclude", f"{site}/own", "--why", "off topic")
    before = project.texts()
    names = ("a", "own", "gone", "stranger")
    (project.folder / "more.csv").write_text("url,path\n" + "".join(f"{site}/{n},nameless.html\n" for n in names))
    project.run("import", "more.csv", "--only-seeds")
    assert project.texts() == {**before, f"{site}/gone": "\n\n".join(pages.story(2))}
    assert (project.endings()[f"{site}/own"], project.count("urls")) == ("excluded", 5)


@pytest.mark.parametrize("options", [(), ("--no-warc-compression",)])
def test_a_cut_or_corrupt_warc_gives_its_whole_records_and_one_line(tmp_path, plain_web, options):
    served = {plain_web.add(f"127.0.0.1/{n}", pages.article(n, 30)): pages.article(n, 30).encode() for n in range(5)}
    warc = wget(tmp_path, served, *options)
    content = warc.read_bytes()

    def read(data):
        warc.write_bytes(data)
        inputs = Inputs([warc], LIMIT)
        found = {capture.url: capture.answer.body for capture in inputs.captures() if capture.answer}
        assert found.items() <= served.items()
        return len(found), len(inputs.problems)

    assert read(content) == read(content if not options else gzip.compress(content)) == (5, 0)
    places = range(101, len(content), len(content) // 23)
    cuts = [read(content[:place]) for place in places]
    assert [count for count, _ in cuts] == sorted(count for count, _ in cuts)
    assert {count for count, _ in cuts} >= {1, 2, 3, 4}
    assert cuts[len(cuts) // 2][1] == 1
    spoilt = {read(content[:place] + b"?" * 4 + content[place + 4 :]) for place in places}
    assert (4, 1) in spoilt
    assert all(count >= 3 and lines <= 1 for count, lines in spoilt)


@pytest.mark.parametrize(
    ("header", "body", "expected"),
    [
        ("Transfer-Encoding: chunked", chunked(HTML), HTML),
        ("Transfer-Encoding: chunked", HTML, HTML),
        ("Content-Encoding: gzip", HTML, HTML),
        ("Transfer-Encoding: chunked", chunked(HTML)[:-300], "http_error"),
        ("Content-Encoding: gzip", gzip.compress(HTML)[:-99], "http_error"),
        (f"Content-Length: {len(HTML)}", HTML[:-300], "http_error"),
        ("Content-Encoding: gzip", gzip.compress(HTML + b" " * LIMIT), "too_large"),
        ("Content-Type: application/pdf", b"%PDF-", "not_html"),
    ],
    ids=range(8),
)
def test_a_saved_body_is_unpacked_and_never_taken_cut(header, body, expected):
    answer = read_answer("https://a.example/a", f"HTTP/1.1 200 OK\r\n{header}\r\n".encode(), body, "", LIMIT)
    assert (answer.body if isinstance(answer, Page) else answer.reason) == expected


@pytest.mark.parametrize(
    ("name", "message"), [("absent", "no file or folder"), ("a.zip", "no WARC file"), ("a.csv", "Name it 'path'")]
)
def test_a_wrong_file_is_named(tmp_path, name, message):
    for made in ("a.zip", "a.csv"):
        (tmp_path / made).write_text("url\nhttps://a.example/a\n")
    with pytest.raises(UserError, match=message):
        list(Inputs([tmp_path / name], LIMIT).captures())


@pytest.mark.parametrize(("declared", "real"), [("utf-8", "latin-1"), ("latin-1", "utf-8"), ("cp1250", "cp1250")])
def test_a_file_is_read_in_its_real_encoding(tmp_path, declared, real):
    html = pages.article(1).replace("<p>", "<p>Grüße. ", 1).replace("utf-8", declared)
    (tmp_path / "a.html").write_bytes(html.encode(real))
    (tmp_path / "a.csv").write_text(f"url,path,encoding\nhttps://a.example/a,a.html,{declared}\n")
    (capture,) = Inputs([tmp_path / "a.csv"], LIMIT).captures()
    assert decode(capture.answer.body, capture.answer.content_type) == html
