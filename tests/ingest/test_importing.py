"""Pages that were saved by other programs."""

import gzip
import io
import subprocess

import brotli
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from demo import pages
from demo.web import Reply, redirect
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.page.decoding import decode
from gdelt_scraper.ingest.saved.inputs import Inputs
from gdelt_scraper.ingest.saved.responses import read_answer
from gdelt_scraper.items import Page
from tests.extraction.test_further_pages import STORY, numbered, whole
from tests.harness import require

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
    report = (project.folder / "r.html").read_text()
    assert "read from saved pages (saved.warc.gz)" in report and "URLs imported, 4 (" in report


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


def test_a_table_is_loaded_as_seeds_and_each_of_its_urls_is_accounted_for(project):
    site = "https://post.example"
    undated = pages.page("Ferries", f"<article><h1>Ferries</h1>{pages.as_html(pages.story(1))}</article>")
    for name, html in {"a": undated, "one": numbered(1, 2), "two": numbered(2, 2)}.items():
        (project.folder / f"{name}.html").write_text(html)
    rows = [
        "DocumentIdentifier,DATE,V2Themes,V2Tone,http_status,path,body_size",
        f'{site}/a,20240301120000,"FLOOD,9;TAX,20","-2.5,1,3",200,a.html,',
        f"{site}/a#top,,,,200,a.html,",
        f"{site}{STORY},,,,200,one.html,",
        f"{site}{STORY}?page=2,,,,200,two.html,",
        f"{site}/empty,,,,200,never-written.html,0.0",
        f"{site}/gone,,,,404 Not Found,a.html,",
        f"{site}/slow,20240302000000,STRIKE,,,,",
        "no address,,,,,,",
    ]
    (project.folder / "report.csv").write_text("\n".join(rows))
    result = project.run("import", "report.csv")
    assert "4 articles added, 3 URLs lost" in result.out
    assert "1 URL with no saved page" in result.out
    assert not result.err
    endings = dict.fromkeys(("/a", "/a#top", STORY, f"{STORY}?page=2"), "success")
    endings |= {"/empty": "too_short", "/gone": "not_found", "/slow": "pending"}
    assert project.endings() == {"no address": "invalid_url"} | {site + path: end for path, end in endings.items()}
    facts = project.sql("SELECT publish_date, date_source, gdelt_themes, tone FROM articles WHERE url = ?", f"{site}/a")
    assert facts == [("2024-03-01T12:00:00Z", "seed", "FLOOD;TAX", -2.5)]
    assert project.sql("SELECT themes FROM urls WHERE status = 'pending'") == [("STRIKE",)]
    before = dump(project)
    assert "0 articles added, 8 URLs unchanged" in project.run("import", "report.csv").out
    assert dump(project) == before


def pages_saved_at(folder, *times):
    (folder / "a.html").write_text(pages.article(1))
    rows = (f"https://a.example/{number};a.html;{time}\n" for number, time in enumerate(times))
    (folder / "a.csv").write_text("URL;Path;Captured at\n" + "".join(rows))
    return [capture.answer for capture in Inputs([folder / "a.csv"], LIMIT).captures()]


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["01/02/2024 09:30", "21/02/2024 10:00"], "2024-02-01T09:30:00Z"),
        (["1/2/2024 9:30 PM", "2/21/2024 1:00 AM"], "2024-01-02T21:30:00Z"),
        (["01.02.2024"], "2024-02-01T00:00:00Z"),
    ],
)
def test_a_time_of_capture_is_read_as_a_spreadsheet_saved_it(tmp_path, times, first):
    assert pages_saved_at(tmp_path, *times)[0].captured_at == first


@pytest.mark.parametrize(
    ("time", "words"), [("01/02/2024", "the day from the month"), ("18:47.5", "when"), ("2.02403E+13", "when")]
)
def test_a_time_of_capture_is_never_guessed(tmp_path, time, words):
    with pytest.raises(UserError, match=rf"a\.csv, in the row of https://a\.example/0: .*{words}"):
        pages_saved_at(tmp_path, time)


@pytest.mark.parametrize("status", ["404.0", "404,00", "4.04E+02"])
def test_a_status_is_read_however_its_number_is_written(tmp_path, status):
    (tmp_path / "a.html").write_bytes(HTML)
    (tmp_path / "a.csv").write_text(f"url;path;status\nhttps://a.example/a;a.html;{status}\n")
    (capture,) = Inputs([tmp_path / "a.csv"], LIMIT).captures()
    assert capture.answer.reason == "not_found"


def test_wgets_revisit_records_give_their_redirects_and_ask_for_the_earlier_file(project, plain_web):
    page = plain_web.add("127.0.0.1/here", pages.article(1))
    moved = plain_web.add("127.0.0.1/moved", redirect(page))
    gone = plain_web.add("127.0.0.1/gone", Reply("Not here", 404))
    first = wget(project.folder, [moved, gone], "--warc-cdx").rename(project.folder / "first.warc.gz")
    second = wget(project.folder, [moved, gone], "--warc-dedup=saved.cdx")
    assert b"WARC-Type: revisit" in gzip.decompress(second.read_bytes())
    assert f"only a revisit record for 1 URL, such as {page}." in project.run("import", second).err
    assert project.endings() == {moved: "pending", gone: "not_found"}
    assert not project.run("import", second, first).err
    assert not project.run("import", first, second, "--db=new.db").err
    assert project.sql("SELECT url FROM urls ORDER BY url", db="new.db") == [(gone,), (moved,)]
    assert project.texts() == {moved: "\n\n".join(pages.story(1))}


def test_a_revisited_redirect_does_not_swallow_a_url_that_was_asked_for_too(project, plain_web):
    page = plain_web.add("127.0.0.1/here", pages.article(1))
    moved = plain_web.add("127.0.0.1/moved", redirect(page))
    first = wget(project.folder, [moved, page], "--warc-cdx").rename(project.folder / "first.warc.gz")
    project.run("import", first, wget(project.folder, [moved, page], "--warc-dedup=saved.cdx"))
    assert project.endings() == {moved: "success", page: "success"}


def test_a_revisit_record_may_refer_to_another_url(project):
    site, days = "https://post.example", [f"2024-03-0{day}T00:00:00Z" for day in (1, 2, 3)]

    def head(status, *headers):
        return StatusAndHeaders(status, [("Content-Type", "text/html"), *headers], protocol="HTTP/1.1")

    with (project.folder / "a.warc.gz").open("wb") as file:
        writer, dated = WARCWriter(file), {"WARC-Date": days[2]}
        answers = {
            "/copy": head("200 OK", ("Content-Length", "2000"), ("Content-Encoding", "gzip")),
            "/unmodified": head("304 Not Modified"),
            "/bare": None,
            "/moved": head("301 Moved", ("Location", "/new")),
        }
        for path, answer in answers.items():
            writer.write_record(
                writer.create_revisit_record(site + path, "sha1:A", f"{site}/a", days[1], answer, dated)
            )
        for path, story, day in (("/a", 1, days[0]), ("/a", 2, days[1]), ("/new", 3, days[2])):
            body = pages.article(story).encode()
            parts = {"http_headers": head("200 OK"), "warc_headers_dict": {"WARC-Date": day}}
            writer.write_record(
                writer.create_warc_record(site + path, "response", io.BytesIO(body), len(body), **parts)
            )
    assert not project.run("import", "a.warc.gz").err
    stories = {"/a": 1, "/copy": 2, "/unmodified": 2, "/bare": 2, "/moved": 3}
    assert project.texts() == {site + path: "\n\n".join(pages.story(story)) for path, story in stories.items()}
    assert project.sql("SELECT captured_at FROM articles WHERE url = ?", f"{site}/copy") == [(days[2],)]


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
        return len(found), len(inputs.report.faults)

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
        ("Content-Encoding: br", brotli.compress(HTML), HTML),
        ("Content-Encoding: br\r\nContent-Length: 700", HTML, HTML),
        ("Transfer-Encoding: chunked", chunked(HTML)[:-300], "http_error"),
        ("Content-Encoding: gzip", gzip.compress(HTML)[:-99], "http_error"),
        (f"Content-Length: {len(HTML)}", HTML[:-300], "http_error"),
        ("Content-Encoding: gzip", gzip.compress(HTML + b" " * LIMIT), "too_large"),
        ("Content-Type: application/pdf", b"%PDF-", "not_html"),
    ],
    ids=range(10),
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


@pytest.mark.parametrize(
    ("sentence", "real", "head", "listed"),
    [
        ("El niño volvió mañana según el periódico. ", "cp1252", "", "utf-8"),
        ("Le café près de la forêt a été fermé à Noël. ", "cp1252", "", ""),
        ("Паром снова ходит по расписанию, сообщили в порту. ", "cp1251", "", "utf-8"),
        ("Prom znów pływa dziś. ", "iso8859_2", '<meta charset="iso-8859-2">', "utf-8"),
        ("Prom znów pływa dziś. ", "iso8859_2", '<meta charset="iso-8859-2">', "cp1250"),
        ("Grüße aus der Hafenstadt. ", "latin-1", "", "utf-8"),
        ("Grüße aus der Hafenstadt. ", "utf-8", '<meta charset="iso-8859-1">', "latin-1"),
        ("Přívoz znovu jezdí. ", "cp1250", '<meta charset="windows-1250">', "cp1250"),
    ],
    ids=range(8),
)
def test_a_file_is_read_in_its_real_encoding_whatever_the_table_guessed(tmp_path, sentence, real, head, listed):
    html = pages.page("News", f"<p>{sentence * 8}</p>", head)
    (tmp_path / "a.html").write_bytes(html.encode(real))
    (tmp_path / "a.csv").write_text(f"url,path,encoding\nhttps://a.example/a,a.html,{listed}\n")
    (capture,) = Inputs([tmp_path / "a.csv"], LIMIT).captures()
    assert decode(capture.answer) == html
