"""Every file that an import is given is accounted for, and none is taken for more than it is."""

import base64
import gzip
import hashlib
import quopri
import re
import sqlite3
import zipfile
from contextlib import closing
from typing import NamedTuple

import pytest
from scrapy.settings import Settings

from demo import pages
from gdelt_scraper.config.options import read_config
from gdelt_scraper.ingest.saved.captures import Capture, CaptureIndex
from gdelt_scraper.ingest.saved.importer import import_pages
from gdelt_scraper.ingest.saved.inputs import Inputs
from gdelt_scraper.ingest.saved.own_urls import own_url
from gdelt_scraper.ingest.saved.page_files import PageFile
from gdelt_scraper.ingest.saved.responses import Revisit
from gdelt_scraper.ingest.saved.revisits import add_captures
from gdelt_scraper.items import Page
from tests.extraction.test_further_pages import SITE, STORY, link, numbered, part, whole

LIMIT = 2**20
URL = SITE + STORY


def text(number):
    return "\n\n".join(pages.story(number))


def claiming(html, canonical, og_url=None):
    og_tag = f'<meta property="og:url" content="{og_url}">' if og_url else ""
    return html.replace("</head>", f'<link rel="canonical" href="{canonical}">{og_tag}</head>')


class Imported(NamedTuple):
    texts: dict[str, str]
    warnings: str
    summary: str


def imported(tmp_path, files, name="saved"):
    for file, content in files.items():
        path = tmp_path / name / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    settings, inputs = Settings(), Inputs([tmp_path / name], LIMIT)
    settings.setmodule("gdelt_scraper.settings")
    import_pages(tmp_path / "a.db", inputs, read_config(settings), only_seeds=False)
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        texts = dict(db.execute("SELECT url, full_text FROM articles"))
    warnings = "\n".join(inputs.report.warnings()).replace(f"{tmp_path / name}/", "")
    return Imported(texts, warnings, inputs.report.summary())


def test_different_articles_with_one_canonical_link_are_named_and_none_takes_the_url(tmp_path):
    files = {f"wrong-{n}.html": claiming(pages.article(n), f"{SITE}/news") for n in range(3)}
    files |= {f"og-{n}.html": claiming(pages.article(n), f"{SITE}/sport", f"{SITE}/match-{n}00") for n in (3, 4)}
    files |= {f"twice-{n}.html": claiming(pages.article(5), f"{SITE}/twice") for n in (1, 2)}
    files |= {"front.html": claiming(pages.article(6), f"{SITE}/"), "thief.html": claiming(pages.article(7), URL)}
    files["sure.html"] = f"<!-- saved from url=(0042){URL} -->{pages.article(8)}"
    result = imported(tmp_path, files)
    paths = {"/match-300": 3, "/match-400": 4, "/twice": 5, STORY: 8}
    assert result.texts == {SITE + path: text(number) for path, number in paths.items()}
    assert result.summary == "10 files: 4 read, 6 skipped (see the warnings)"
    assert re.search(r"different article.*\n  wrong-0.html\n  wrong-1.html\n  wrong-2.html\n  thief", result.warnings)
    assert re.search(r"no URL for 1 page.*\n  front.html", result.warnings)
    assert re.search(r"another saved page was used:\n  twice-2.html", result.warnings)

    files = {"same.html": files["twice-1.html"], "other.html": claiming(pages.article(9), f"{SITE}/twice")}
    later = imported(tmp_path, files, "later")
    assert (later.texts, later.summary) == (result.texts, "2 files: 1 read, 1 skipped (see the warnings)")
    assert re.search(r"different article.*\n  other.html", later.warnings)


def test_pages_with_their_first_pages_canonical_link_are_joined_and_never_stored_alone(tmp_path):
    def saved(url, number, last, own=""):
        return claiming(numbered(number, last).replace(STORY, url.removeprefix(SITE)), url + own)

    lone, half, own = f"{SITE}/lone-story", f"{SITE}/half-story", f"{SITE}/own-story"
    files = {f"{name}.html": saved(URL, number, 3) for name, number in (("c", 1), ("a", 2), ("b", 3))}
    files |= {"lone.html": saved(lone, 2, 2), "half-1.html": saved(half, 1, 3), "half-3.html": saved(half, 3, 3)}
    files |= {"own-1.html": saved(own, 1, 2), "own-2.html": saved(own, 2, 2, "?page=2")}
    result = imported(tmp_path, files)
    assert result.texts == {URL: whole(3), own: whole(2)}
    assert result.summary == "8 files: 3 read, 3 joined to an article's first page, 2 skipped (see the warnings)"
    assert re.fullmatch(r"Skipped 2 files with a later page.*\n  lone.html\n  half-3.html", result.warnings)
    assert imported(tmp_path, {}) == result


@pytest.mark.parametrize(
    ("number", "after", "head"),
    [
        (2, f"{link(STORY, '1')} 2", ""),
        (2, f"<ul><li>{link(STORY, '1')}</li><li>2</li><li>{link(f'{STORY}/3/', '3')}</li></ul>", ""),
        (2, f'<ul><li>{link(STORY, "1")}</li><li class="active">{link("?p=2")}</li></ul>', ""),
        (5, f"{link(STORY, '1')} … {link('?page=4', '4')} 5 {link('?page=6', '6')}", ""),
        (2, f"{link(STORY, '1')} 2 {link('?page=2', '3')}", ""),
        *((2, link(STORY, label), "") for label in ("« Vorherige Seite", "Page précédente", "上一页", "Назад", "‹")),
        (3, link(f"{STORY}_2.html", "Previous"), ""),
        (2, link("?sayfa=3", "Sonraki"), ""),
        (2, "<span>Seite 2 von 2</span>", ""),
        (2, "", f'<link rel="prev" href="{URL}">'),
        (2, "", f'<meta property="og:url" content="{URL}/2/">'),
        (1, f"1 {link('?page=2')} {link('?page=3', '3')}", ""),
        (1, f"1 {link('?page=1')}", ""),
        (1, link(f"{STORY}/13", "Next"), ""),
        (1, f"{link(STORY, 'Previous')} {link(STORY, '1')} {link('?page=2')} {link('?page=2', 'Next')}", ""),
        (1, f"{link(STORY, '1')} comment", ""),
        (1, link(f"{STORY}-3/", "Read also") + link("/news/other", "Previous", "prev"), ""),
    ],
)
def test_a_page_shows_which_one_of_its_article_it_is(number, after, head):
    assert own_url(PageFile(claiming(part(2, after, head), URL).encode(), "")).number == number


@pytest.mark.parametrize(
    "note",
    [
        f"<!-- Saved from {URL} at 2024-03-01T10:00:00Z using monolith v2.8.1 -->",
        f'<html lang="en" data-scrapbook-source="{URL}">',
        f'<meta name="savepage-url" content="{URL}">',
    ],
)
def test_a_savers_note_counts_for_more_than_the_canonical_link(note):
    own = own_url(PageFile((note + claiming(pages.article(1), f"{SITE}/news")).encode(), ""))
    assert (own.url, own.is_certain) == (URL, True)


def by_singlefile(html):
    """As single-file-cli writes a page."""
    note = f"<!--\n Page saved with SingleFile \n url: {URL} \n saved date: Fri Mar 01 2024 10:00:00 GMT+0000\n-->"
    return "<!DOCTYPE html> <html lang=en>" + note + re.sub(r"<!doctype html>|</?(?:html|head|body)\b[^>]*>", "", html)


@pytest.mark.parametrize("ending", ["", "<p>Copyright The Post", "<iframe name=x></iframe>\n ", "<img src=data:,>"])
def test_a_page_of_singlefiles_is_whole_unless_it_was_cut(ending):
    html = by_singlefile(pages.article(1)).encode()
    assert isinstance(PageFile(html + ending.encode(), "").answer(URL, LIMIT), Page)
    within_the_text = range(html.index(b"<h1>"), html.index(b"</article>"), 7)
    assert {PageFile(html[:end], "").answer(URL, LIMIT).reason for end in within_the_text} == {"http_error"}


def record(url, body, version="1.0", kind="response", digest_of=None):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" if kind == "response" else b""
    block = head + body.encode()
    digest = base64.b32encode(hashlib.sha1(digest_of.encode() if digest_of else block).digest()).decode()
    lines = [
        f"WARC/{version}",
        f"WARC-Type: {kind}",
        f"WARC-Target-URI: {url}",
        "WARC-Date: 2024-03-01T10:00:00Z",
        f"WARC-Block-Digest: sha1:{digest}",
        f"Content-Type: {'application/http; msgtype=response' if head else 'text/html'}",
        f"Content-Length: {len(block)}",
    ]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + block + b"\r\n\r\n"


def test_other_programs_files_import_and_all_else_is_named(tmp_path):
    def at(number, **options):
        return record(f"{SITE}/{number}00", pages.article(number), **options)

    (tmp_path / "saved").mkdir()
    with zipfile.ZipFile(tmp_path / "saved" / "b.wacz", "w") as wacz:
        wacz.writestr("archive/data.warc.gz", gzip.compress(at(1)) + gzip.compress(at(2, version="1.1")))
        wacz.writestr("archive/more.warc", at(3), zipfile.ZIP_DEFLATED)
        wacz.writestr("datapackage.json", "{}")
    mhtml = (
        'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
        f"Content-Transfer-Encoding: quoted-printable\nContent-Location: {SITE}/800\n\n"
        f"{quopri.encodestring(pages.article(8).encode()).decode()}\n--b--\n"
    )
    files = {
        "heritrix.warc": at(4, version="0.17") + at(5, version="0.18"),
        "webrecorder.warc": at(6, digest_of=pages.article(6)) + at(7, kind="resource"),
        "spoilt.warc": at(10, digest_of="something else"),
        "chrome.mhtml": mhtml,
        "single.html": by_singlefile(pages.article(9)),
        "single_files/frame.html": pages.article(11),
        ".DS_Store": "",
        "cut.wacz": (tmp_path / "saved" / "b.wacz").read_bytes()[:-200],
        "pages.zip": "PK",
        "report.csv": "url,path",
    }
    result = imported(tmp_path, files)
    assert result.texts == {URL: text(9)} | {f"{SITE}/{number}00": text(number) for number in range(1, 9)}
    assert result.summary.startswith("11 files: 5 read, 4 skipped (see the warnings), 2 ignored")
    named = re.findall(r"^  (\S+)", result.warnings, re.MULTILINE)
    assert named == ["cut.wacz", "pages.zip", "report.csv", "spoilt.warc"]
    assert result.warnings.count("damaged") == 1


def test_a_broken_link_and_an_impossible_file_name_are_named(tmp_path):
    (tmp_path / "loop.html").symlink_to("loop.html")
    (tmp_path / "a.csv").write_text(f"url,path\n{URL},{'x' * 300}\n")
    inputs = Inputs([tmp_path / "a.csv", tmp_path], LIMIT)
    assert [capture.answer for capture in inputs.captures()] == [None]
    assert [warning.split()[-1] for warning in inputs.report.warnings()] == ["x" * 300, str(tmp_path / "loop.html")]


def test_the_work_grows_in_step_with_the_urls_that_lead_to_one_page():
    def steps_for(count):
        steps = []
        page = Page(URL, URL, b"<p>Moved</p>", captured_at="2024-03-01T10:00:00Z")
        with closing(CaptureIndex()) as index, closing(sqlite3.connect(":memory:")) as corpus:
            corpus.execute("CREATE TABLE urls (url, status, reason, final_url)")
            corpus.executemany("INSERT INTO urls VALUES (?, 'success', '', ?)", [(f"{SITE}/old", URL)] * count)
            index._db.set_progress_handler(lambda: steps.append(1), 100)
            revisit = Revisit(URL, "2024-03-02T10:00:00Z", URL, page.captured_at)
            visits = ((Capture(f"{SITE}/{n}", URL), Capture(URL, page), revisit) for n in range(count))
            add_captures(index, (capture for visit in visits for capture in visit))
            index.link(corpus)
        return len(steps)

    assert steps_for(800) < 5 * steps_for(200)
