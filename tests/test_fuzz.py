"""The parsers that we wrote, on spoilt input. Each may refuse it, but none may crash, hang or fill the memory.

For a longer search, set FUZZ_ROUNDS and FUZZ_SEED in the environment.
"""

import gzip
import io
import json
import os
import random
import re
import resource
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from scrapy import Request
from scrapy.http import Response

from demo import pages
from gdelt_scraper import urls
from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.body import joining
from gdelt_scraper.extraction.body.page_numbers import addresses_of, without_number
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.page.blocks import read_layout
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.extraction.page.state import read_state
from gdelt_scraper.frontier import wayback
from gdelt_scraper.ingest.saved.responses import captures_in, read_answer
from gdelt_scraper.ingest.saved.warc_files import WarcFile
from gdelt_scraper.items import Page, Part
from gdelt_scraper.middlewares.cookies import MOST_COOKIES, CookiesMiddleware
from gdelt_scraper.net.compression import unpack
from gdelt_scraper.net.robots_rules import Rules
from gdelt_scraper.net.wholeness import Ending, is_whole
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.gkg.records import BadRowError, parse_line
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.topics.query import Query
from tests.extraction.test_further_pages import SITE, STORY, numbered, with_text
from tests.feed import row

ROUNDS, SEED = int(os.environ.get("FUZZ_ROUNDS", "20")), os.environ.get("FUZZ_SEED", "")
# Of CPU time, so that a busy machine does not matter. Linear work here takes a tenth of it, and quadratic work minutes.
MOST_SECONDS, MOST_MEGABYTES = 4, 400
LIMIT = 10 * 2**20
URL = SITE + STORY
ODD = [
    b"\0",
    b"\xff",
    b"\xa0",
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b"9",
    b"-",
    b".",
    *(bytes([mark]) for mark in b'"\\[({<&%*#;,:@/'),
]
ODD += ["²".encode(), "۳".encode(), "页".encode(), b"1e999", b"nan"]

PAGE = numbered(1, 3).replace("</h1>", '</h1><time datetime="2024-03-01">By Ada King, 1 March 2024</time>').encode()
SCRIPTS = rb"""<script>window.state = {"a": [1, "b"]}; JSON.parse("{}")</script>
<script id="__NUXT_DATA__">[{"a": 1}, ["Reactive", 2], [3, 3], "b"]</script>
<script>window.__NUXT__=(function(a,b){return {title:a,n:void 0}}("Text",1))</script>
<script>self.__next_f.push([1,"1:T4,text2:[\"$1\"]\n"])</script><table><td><b>a<br></b></table>"""
HEAD = b"HTTP/1.1 %d OK\r\nContent-Type: text/html; charset=utf-8\r\nLocation: https://a.example/b?c=d\r\n"
ANSWER = HEAD % 200 + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE[:300]), PAGE[:300])
WARC = b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: %s\r\nWARC-Date: 2024-03-01T00:00:00Z\r\n" % URL.encode()
WARC += b"Content-Length: %d\r\n\r\n%s\r\n\r\n" % (len(ANSWER), ANSWER)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)


@contextmanager
def capped():
    before = peak_megabytes()
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"it took over {MOST_SECONDS} s"))
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    assert peak_megabytes() - before < MOST_MEGABYTES


def spoilt(draw, sample, size):
    """With a few pieces lost or added. Every other time, one is repeated until it has this size."""
    pieces = re.findall(rb"\w+|\W", sample)
    for _ in range(draw.randrange(4)):
        at = draw.randrange(len(pieces) + 1)
        pieces[at : at + draw.randrange(3)] = [draw.choice(ODD)]
    if draw.random() < 0.5:
        at = draw.randrange(len(pieces))
        piece = draw.choice([draw.choice(ODD), *[b"".join(pieces[at : at + draw.randint(1, 8)])] * 3])
        pieces.insert(at, piece * (size // len(piece)))
    return b"".join(pieces[: draw.choice([None, None, draw.randint(1, len(pieces))])])


def text(data):
    return data.decode(errors="replace")


def wholeness(data):
    for ending in (Ending.MARKED, Ending.COMPRESSED_IN_A_BROWSER, Ending.MINIFIED):
        is_whole(data, ending)


def compression(data):
    for coding in ("gzip", "deflate", "br", "zstd"):
        with suppress(ValueError):
            assert len(unpack(data, [coding], LIMIT).data) < 2 * LIMIT


def robots_txt(data):
    Rules(text(data), "gdelt-scraper").permission(URL + "a" * 1000)


def answer(data):
    head, _, body = data.partition(b"\r\n\r\n")
    read_answer(URL, head + b"\r\n", body, "", LIMIT)


def index(data):
    with suppress(ValueError):
        wayback.nearest(list(wayback.good_captures(data)), "20240301000000")


def url(data):
    address = text(data)
    urls.without_credentials(address)
    if urls.locate(address):
        for read in (urls.page_key, urls.request_key, urls.robots_url, addresses_of, without_number):
            read(address)


def warc(data):
    list(captures_in(WarcFile("a.warc", io.BufferedReader(io.BytesIO(data)), LIMIT).records(), LIMIT))


def table(data):
    Path("seeds.csv").write_bytes(data)
    with suppress(UserError):
        list(read_table(SeedFile(Path("seeds.csv")), parse_arguments({"csv": "seeds.csv"}).wanted))


def gkg_row(data):
    with suppress(BadRowError):
        for record in parse_line(data):
            record.seed()
            for field in ("themes", "places", "counts", "persons", "title"):
                getattr(record, field)


def query(data):
    with suppress(UserError):
        Query(text(data)).matches("The ferry strike ends")


def date(data):
    with suppress(AmbiguousDateError):
        iso_date(text(data))


def blocks_and_state(data):
    document = Document(Page(URL, URL, data))
    read_layout(document.tree)
    list(read_state(document, 0))


def page(data):
    extract(Page(URL, URL, data, "text/html"), Options())


PARSERS = {
    "wholeness": (
        wholeness,
        b"<html><body><!-- a --><script>a</script><div class=footer><p>a <b>b</b></p></body>",
        10**5,
    ),
    "compression": (compression, gzip.compress(b"a", mtime=0) * 2, 10**6),
    "robots.txt": (robots_txt, b"User-agent: a\nuser agent *\nDisallow: /*a*b$\nAllow: /%41\nCrawl-delay: 1\n", 10**5),
    "answer": (answer, ANSWER, 10**5),
    "redirect": (answer, HEAD % 302 + b"Content-Encoding: gzip\r\nContent-Length: 0\r\n\r\n", 10**5),
    "robot check": (answer, HEAD % 503 + b"\r\n<script>document.cookie; location = a</script><p>Wait</p>", 10**5),
    "index": (index, b'[["timestamp"], ["20240301000000", "https://a.example/", "200"]]', 10**5),
    "url": (url, "https://a:b@www.bücher.example:80/a-b/page/2.html?utm_a=%41&page=2#!c".encode(), 8000),
    "warc": (warc, WARC * 2, 10**5),
    "packed warc": (warc, gzip.compress(WARC, mtime=0) * 2, 10**5),
    "table": (table, b'url,date,tone\n"https://a.example/1",2024-03-01,1.5\nb.example/2,13/3/2024,"a ""b"""\n', 10**5),
    "json": (table, b'{"articles": [{"url": "https://a.example/1", "seendate": "20240301T000000Z"}]}', 10**5),
    "gkg row": (gkg_row, row(URL, c5="KILL#4#a#1#b#GM;", c26="<PAGE_TITLE>&#65;</PAGE_TITLE>").encode(), 10**5),
    "query": (query, '(ferry OR "night market") AND NOT strik* -渡轮'.encode(), 5000),
    "date": (date, b"2024-03-01T09:30:00.5+01:00", 10**5),
    "date in words": (date, b"Fri, 1 March 2024 9:30 PM GMT", 10**5),
    "blocks and state": (blocks_and_state, SCRIPTS, 20_000),
    "page": (
        page,
        re.sub(rb"(?<=<p>)([^<]{40})[^<]*", rb"\1.", PAGE).replace(b"<p>", b"<p>" + pages.story(1)[0].encode(), 2),
        20_000,
    ),
}


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_survives_spoilt_input(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parse, sample, size = PARSERS[name]
    parse(sample)
    draw = random.Random(name + SEED)
    for _ in range(ROUNDS):
        (tmp_path / "last-input").write_bytes(data := spoilt(draw, sample, size))
        with capped():
            parse(data)


def numbered_lines(line, count):
    return b"".join(line % number for number in range(count))


ONCE_SLOW = {
    "comments": (wholeness, lambda: b"<html></body>" + b"<!--" * 100_000),
    "scripts": (wholeness, lambda: b"<html></body>" + b"<script" * 100_000),
    "gzip members": (compression, lambda: gzip.compress(b"") * 450_000),
    "agents": (
        robots_txt,
        lambda: numbered_lines(b"User-agent: b%d\n", 12_000) + numbered_lines(b"Allow: /%d\n", 12_000),
    ),
    "our name": (
        robots_txt,
        lambda: numbered_lines(b"User-agent: g%d*\nUser-agent: *\n", 9000) + b"Allow: /*a*b\n" * 9000,
    ),
    "one header": (answer, lambda: HEAD % 200 + b"a:b\r\n" * 60_000),
    "content type": (answer, lambda: b"HTTP/1.1 200 OK\r\nContent-Type: " + b"\xa0" * 99_000 + b"/"),
    "interim answers": (
        warc,
        lambda: WARC.replace(b"%d" % len(ANSWER), b"4000000").replace(ANSWER, b"H 100\n\n\n" * 500_000),
    ),
    "nested index": (index, lambda: b"[" * 100_000),
}


@pytest.mark.parametrize("name", ONCE_SLOW)
def test_work_on_a_servers_bytes_is_linear(name):
    parse, make = ONCE_SLOW[name]
    data = make()
    with capped():
        parse(data)


@pytest.mark.parametrize(
    "costly", ['{"articles": [' * 7000, "9" * 5000, "1e" + "9" * 30], ids=["deep", "long", "large"]
)
def test_json_past_a_limit_is_refused_unless_it_is_within_a_text(tmp_path, costly):
    path, wanted = tmp_path / "seeds.json", parse_arguments({"csv": "seeds.json"}).wanted
    path.write_text(json.dumps([{"url": URL, "title": costly + "\\"}] * 2))
    assert len(list(read_table(SeedFile(path), wanted))) == 2
    path.write_text(f'[{{"url": "{URL}", "tone": {costly}}}]')
    with capped(), pytest.raises(UserError, match=r"nested|too long"):
        list(read_table(SeedFile(path), wanted))


def test_joining_is_linear():
    texts = ([f"{'The ferry ' * 6}{page} {line}" for line in range(7000)] for page in range(2))
    first, last = (with_text(*paragraphs) for paragraphs in texts)
    with capped():
        assert joining.join([Part(first, "/2"), last]).word_count == 14_000 * 14
        assert joining.join([Part(first, "/2"), Part(last, "/3"), last]).reason == "too_large"


def test_a_site_cannot_pile_up_cookies():
    middleware = CookiesMiddleware()
    for visit in range(10):
        middleware.process_request(request := Request(URL))
        cookies = [f"a{visit}-{number}=1" for number in range(90)] + ["long=" + "a" * 5000]
        middleware.process_response(request, Response(URL, headers={"Set-Cookie": cookies}))
    middleware.process_request(request := Request(URL))
    assert 90 <= request.headers["Cookie"].count(b"=") <= MOST_COOKIES + 90
    assert b"long" not in request.headers["Cookie"]
