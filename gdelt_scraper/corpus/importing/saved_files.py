"""Pages that were saved one to a file, with their URLs from a table or from the pages themselves."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import lxml.html
from charset_normalizer import from_bytes
from lxml.etree import LxmlError
from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding

from gdelt_scraper.corpus.importing.records import GZIP_START
from gdelt_scraper.corpus.importing.responses import read_answer
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.page.decoding import decode
from gdelt_scraper.items import Page, utc_now
from gdelt_scraper.net.answers import failure
from gdelt_scraper.net.compression import unpack
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.sources.dates import iso_date
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.rows import TableReader, value_in
from gdelt_scraper.store.spool import Capture
from gdelt_scraper.urls import locate, with_scheme, without_login

# For each fact, the headers that may hold it, without case or punctuation. The first is minet's.
_HEADERS = {
    "file": "path filename file filepath htmlfile htmlpath",
    "final_url": "resolvedurl resolved finalurl",
    "status": "httpstatus statuscode status",
    "time": "datetimeutc capturedat fetchedat",
    "type": "mimetype contenttype",
    "encoding": "encoding",
    "size": "bodysize",
}
_MINETS_FOLDER = "downloaded"
_WESTERN = "cp1252"
# Chromium's and SingleFile's notes of where a page was saved from.
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)")
_OWN_URL = ("//link[@rel='canonical']/@href", "//meta[@property='og:url' or @name='og:url']/@content")

Facts = dict[str, str]


def is_page_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".html", ".htm", ".xhtml", ".shtml"))


def rows_of(table: Path) -> Iterator[tuple[str, Facts]]:
    for row in TableReader(SeedFile(table)).rows():
        if not row.columns or row.is_comment or not (url := value_in(row.texts, (row.columns.url,))):
            continue
        names = [re.sub(r"[\W_]", "", name.lower()) for name in row.names]
        places = {
            fact: tuple(names.index(name) for name in headers.split() if name in names)
            for fact, headers in _HEADERS.items()
        }
        if not places["file"]:
            raise UserError(f"{table} has no column that names each page's file. Name it 'path'.")
        yield url, {fact: value for fact, indexes in places.items() if (value := value_in(row.texts, indexes))}


def find_file(name: str, table: Path, folders: Sequence[Path]) -> Path | None:
    places = (*folders, table.parent, table.parent / _MINETS_FOLDER)
    paths = (place / (name.replace("\\", "/") + ending) for place in places for ending in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def listed_capture(url: str, facts: Facts, path: Path | None, limit: int) -> Capture:
    status = facts.get("status", "").removesuffix(".0")
    status = status if re.fullmatch(r"[2-5]\d\d", status) else "200"
    if not locate(url) or (not path and status == "200"):
        return Capture(url, None)
    final_url = facts["final_url"] if locate(facts.get("final_url", "")) else url
    content = _read(path, limit) if path else (b"", True)
    captured_at = iso_date(facts.get("time", "")) or (_modified_at(path) if path else utc_now())
    return Capture(url, _answer(final_url, *content, captured_at, {**facts, "status": status}, limit))


def unlisted_capture(path: Path, limit: int) -> Capture | None:
    """None if the page does not name its URL."""
    body, is_whole = _read(path, limit)
    url = _own_url(body)
    return Capture(url, _answer(url, body, is_whole, _modified_at(path), {}, limit)) if url else None


def _read(path: Path, limit: int) -> tuple[bytes, bool]:
    with path.open("rb") as file:
        body = file.read(min(limit, path.stat().st_size) + 1)
    try:
        return unpack(body, ["gzip"], limit) if body.startswith(GZIP_START) else (body, True)
    except ValueError:
        return b"", False


def _answer(url: str, body: bytes, is_whole: bool, captured_at: str, facts: Facts, limit: int) -> Page | Failure | str:
    url = without_login(with_scheme(url))
    if not is_whole and len(body) <= limit:
        return failure(Reason.HTTP_ERROR, "its gzipped file is cut short or damaged", url)
    lines = [f"HTTP/1.1 {facts.get('status', 200)}", f"Content-Type: {facts.get('type', 'text/html')}"]
    # Unless its size is vouched for, only its closing tags show that a page is whole.
    if facts.get("size") == str(len(body)):
        lines.append(f"Content-Length: {len(body)}")
    head = "".join(f"{' '.join(line.split())}\r\n" for line in lines).encode()
    answer = read_answer(url, head, body, captured_at, limit)
    if isinstance(answer, Page) and (encoding := _encoding_of(body, facts.get("encoding"))):
        return replace(answer, content_type=f"{answer.content_type.partition(';')[0]}; charset={encoding}")
    return answer


def _encoding_of(body: bytes, listed: str | None = None) -> str | None:
    """The server's header is lost, and scripts often save a page as UTF-8, so what it declares may be wrong."""
    if body.isascii() or read_bom(body)[0]:
        return listed
    as_utf_8 = body.decode(errors="ignore")
    characters = len(as_utf_8) - len(as_utf_8.encode("ascii", "ignore"))
    stray_bytes = len(body) - len(as_utf_8.encode())
    if characters > stray_bytes:
        return "utf-8"
    declared = resolve_encoding(listed or "") or html_body_declared_encoding(body)
    if declared != "utf-8":
        return declared
    guess = from_bytes(body).best()
    return guess.encoding if guess and _WESTERN not in guess.could_be_from_charset else _WESTERN


def _modified_at(path: Path) -> str:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _own_url(body: bytes) -> str | None:
    source = decode(body, f"text/html; charset={_encoding_of(body) or ''}")
    found = _SAVED_FROM.findall(source[:2000])
    with suppress(LxmlError):
        tree = lxml.html.fromstring(source.encode(errors="replace"), parser=lxml.html.HTMLParser(encoding="utf-8"))
        found += [str(url).strip() for query in _OWN_URL for url in tree.xpath(query)]
    return next((with_scheme(url) for url in found if "//" in url[:8] and locate(url)), None)
