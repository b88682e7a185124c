"""Reads a saved HTTP response by the rules that a crawl has for a live one."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from scrapy.http import Response

from gdelt_scraper.config.options import Policy
from gdelt_scraper.frontier.visits import Redirect, Visit, Wanted
from gdelt_scraper.ingest.saved.captures import Capture
from gdelt_scraper.ingest.saved.warc_files import Record
from gdelt_scraper.items import Page, utc_now
from gdelt_scraper.net.answers import failure, verdict_at_a_glance
from gdelt_scraper.net.requests import VisitError, header
from gdelt_scraper.net.transfer import Transfer
from gdelt_scraper.net.wholeness import Ending
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.sources.dates import AmbiguousDateError, iso_date
from gdelt_scraper.store.kept.pages import FURTHER_HEADER
from gdelt_scraper.urls import locate, without_login

_STATUS_LINE = re.compile(rb"HTTP/[\d.]+ +\d{3}\b")
_HAS_A_PAGE = re.compile(rb"\S+ +(?:2\d\d|304)\b")
_ABOUT_THE_BODY = re.compile(rb"^(?:content-length|\w+-encoding):.*\n", re.IGNORECASE | re.MULTILINE)
_INTERIM = re.compile(rb"\S+ +1\d\d\b")
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,15})[ \t]*(?:;.*)?\r?\n")
_CHUNKED = re.compile(rb"^transfer-encoding:.*chunked.*\n", re.IGNORECASE | re.MULTILINE)
_LENGTH = re.compile(rb"^content-length: *(\d{1,20})", re.IGNORECASE | re.MULTILINE)
_ASSET_TYPE = re.compile(r"^(?:image|font|audio|video)/|css|script|json|font|wasm|(?:rss|atom)\+xml", re.IGNORECASE)
# A missing image is answered with an HTML page, so only its name tells.
_ASSET_PATH = re.compile(
    r"//[^/]+/(?:robots\.txt|[^?#]*sitemap[^/?#]*\.xml(?:\.gz)?"
    r"|[^?#]*\.(?:css|m?js|json|ico|png|jpe?g|gif|svg|webp|avif|woff2?|[ot]tf|eot|mp[34]|webm))(?:[?#]|$)",
    re.IGNORECASE,
)


class Revisit(NamedTuple):
    """A page that was not saved again, since an earlier capture has the same body."""

    url: str
    captured_at: str
    earlier_url: str
    # Not every archiver gives it.
    earlier_time: str | None


def captures_in(records: Iterable[Record], limit: int) -> Iterator[Capture | Revisit]:
    """A request with no response beside it, whether before or after, is a capture with no answer."""
    unanswered, last_answered = None, None
    for record in records:
        kind, url = record.headers["WARC-Type"], _url_in(record, "WARC-Target-URI")
        if kind not in ("request", "response", "resource", "revisit") or "://" not in url or not locate(url):
            continue
        if unanswered and unanswered.url != url:
            yield unanswered
        unanswered = None
        if kind == "resource":  # a body with no HTTP headers, as warcit and some browsers' recorders write
            head = f"HTTP/1.1 200 OK\r\nContent-Type: {record.headers['Content-Type'] or ''}\r\n\r\n"
            kind, record = "response", record._replace(block=head.encode() + record.block)
        if kind == "response":
            last_answered = url
            yield _capture(url, record, limit)
        elif kind == "revisit":
            last_answered = url
            yield _revisited(url, record, limit)
        elif url != last_answered:
            unanswered = Capture(url, None, is_asset=bool(_ASSET_PATH.search(url)))
    if unanswered:
        yield unanswered


def _url_in(record: Record, name: str) -> str:
    return without_login((record.headers[name] or "").strip("<>"))


def _time_in(record: Record, name: str) -> str | None:
    with suppress(AmbiguousDateError):
        return iso_date(record.headers[name] or "")
    return None


def _revisited(url: str, record: Record, limit: int) -> Capture | Revisit:
    """Its own headers are all that is needed of a redirect, an error or a file that is no page."""
    head, _ = _split(record.block)
    capture = _capture(url, record._replace(block=_ABOUT_THE_BODY.sub(b"", head) + b"\r\n"), limit)
    is_file = isinstance(capture.answer, Failure) and capture.answer.reason is Reason.NOT_HTML
    if is_file or (_STATUS_LINE.match(head) and not _HAS_A_PAGE.match(head)):
        return capture
    if capture.is_asset:
        return replace(capture, answer=None)
    earlier = _url_in(record, "WARC-Refers-To-Target-URI") or url, _time_in(record, "WARC-Refers-To-Date")
    return Revisit(url, _time_in(record, "WARC-Date") or utc_now(), *earlier)


def _capture(url: str, record: Record, limit: int) -> Capture:
    headers = record.headers
    head, body = _split(record.block)
    answer = read_answer(url, head, body, _time_in(record, "WARC-Date") or utc_now(), limit)
    if isinstance(answer, Page) and headers["WARC-Truncated"]:
        answer = failure(Reason.HTTP_ERROR, "the body was cut short when it was saved", url, answer.http_status)
    if further := headers[FURTHER_HEADER]:
        return Capture(further.split(" ", 2)[-1], answer, is_further_page=True)
    declared = re.search(rb"^content-type: *([^;\r\n]*)", head, re.IGNORECASE | re.MULTILINE)
    has_assets_type = declared and _ASSET_TYPE.search(declared[1].decode("latin-1"))
    is_file = isinstance(answer, Failure) and answer.reason is Reason.NOT_HTML
    return Capture(url, answer, is_asset=bool(_ASSET_PATH.search(url) or (is_file and has_assets_type)))


def read_answer(
    url: str, head: bytes, body: bytes, captured_at: str, limit: int, ending: Ending | None = None
) -> Page | Failure | str:
    """A string is the URL that it redirects to."""
    if not _STATUS_LINE.match(head):
        return failure(Reason.HTTP_ERROR, "what was saved is no HTTP response", url)
    is_too_large = len(body) > limit
    if _CHUNKED.search(head) and _CHUNK_SIZE.match(body):
        body, is_whole = _unchunked(body)
    else:  # some archivers join the chunks, and leave the header
        head, length = _CHUNKED.sub(b"", head), _LENGTH.search(head)
        is_whole = not length or len(body) >= int(length[1])
    transfer = Transfer(Wanted.PAGE, limit)
    transfer.replay(head, body)
    try:
        if is_too_large and transfer.size and transfer.status < 300:
            return failure(Reason.TOO_LARGE, "the page is over the limit of size", url, transfer.status)
        body = transfer.body(broke_off=not is_whole, ending=ending)
    except VisitError as error:
        return failure(error.reason, error.evidence, url, transfer.status)
    response = Response(url, transfer.status, transfer.headers, body)
    verdict = verdict_at_a_glance(Visit(url, url), response, Policy())
    if isinstance(verdict, Redirect):
        return verdict.target
    page = Page(url, url, body, header(response, "Content-Type"), Via.IMPORT, captured_at)
    return verdict or replace(page, http_status=response.status)


def _split(block: bytes) -> tuple[bytes, bytes]:
    """The headers and the body, past any interim answer such as 103 Early Hints."""
    start = 0
    for gap in _END_OF_HEADERS.finditer(block):
        head, start = block[start : gap.start()], gap.end()
        if not _INTERIM.match(head):
            return head + b"\r\n", block[start:]
    return (b"" if _INTERIM.match(block, start) else block[start:]) + b"\r\n", b""


def _unchunked(body: bytes) -> tuple[bytes, bool]:
    """The data, and whether its last chunk came. warcio's reader does not tell."""
    stream = io.BytesIO(body)
    chunks: list[bytes] = []
    while size := _CHUNK_SIZE.match(stream.readline()):
        if not int(size[1], 16):
            return b"".join(chunks), True
        chunks.append(stream.read(int(size[1], 16)))
        stream.readline()
    return b"".join(chunks), False
