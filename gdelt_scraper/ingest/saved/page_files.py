"""Reads a page that was saved as a file: HTML, gzipped or not, or MHTML."""

import email
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from w3lib.encoding import html_to_unicode

from gdelt_scraper.extraction.page.decoding import is_utf8
from gdelt_scraper.ingest.saved.responses import read_answer
from gdelt_scraper.ingest.saved.warc_files import GZIP_START
from gdelt_scraper.items import Page
from gdelt_scraper.net.answers import failure
from gdelt_scraper.net.compression import unpack
from gdelt_scraper.net.wholeness import Ending
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.urls import with_scheme, without_login

_HTML_ENDINGS, _MHTML_ENDINGS = (".html", ".htm", ".xhtml", ".shtml"), (".mhtml", ".mht")

_BY_SINGLEFILE = re.compile(rb"<!--\s*(?:Page saved|Archive processed) (?:with|by) SingleFile")


@dataclass(frozen=True)
class PageFile:
    body: bytes
    saved_at: str
    is_damaged: bool = False
    # An MHTML file says where its page came from.
    location: str = ""

    @property
    def source(self) -> str:
        return html_to_unicode("charset=utf-8" if is_utf8(self.body) else None, self.body)[1]

    def answer(
        self, url: str, limit: int, status: str = "200", content_type: str = "text/html", size: str = ""
    ) -> Page | Failure | str:
        """The file as this URL's answer. Unless `size` vouches for it, only its own end shows that it is whole."""
        url = without_login(with_scheme(url))
        if self.is_damaged and len(self.body) <= limit:
            return failure(Reason.HTTP_ERROR, "its gzipped file is cut short or damaged", url)
        ending = Ending.AS_DECLARED if size == str(len(self.body)) else Ending.UNMARKED
        if _BY_SINGLEFILE.search(self.body[:2000]):
            ending = Ending.MINIFIED
        head = f"HTTP/1.1 {status}\r\nContent-Type: {' '.join(content_type.split())}\r\n".encode()
        answer = read_answer(url, head, self.body, self.saved_at, limit, ending)
        if isinstance(answer, Page) and is_utf8(self.body):
            return replace(answer, content_type=f"{answer.content_type.partition(';')[0]}; charset=utf-8")
        return answer


def is_page_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(_HTML_ENDINGS + _MHTML_ENDINGS)


def read_page_file(path: Path, limit: int) -> PageFile:
    """Of a page that is over the limit, only enough to show that."""
    facts = path.stat()
    saved_at = datetime.fromtimestamp(facts.st_mtime, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    is_mhtml = path.name.lower().removesuffix(".gz").endswith(_MHTML_ENDINGS)
    most = 4 * limit if is_mhtml else limit  # the page comes first in it, with up to three bytes for one
    with path.open("rb") as file:
        body = file.read(min(most, facts.st_size) + 1)
    try:
        body, is_whole = unpack(body, ["gzip"], most) if body.startswith(GZIP_START) else (body, True)
    except ValueError:
        body, is_whole = b"", False
    if is_mhtml:
        for part in email.message_from_bytes(body).walk():
            if part.get_content_type() == "text/html" and isinstance(html := part.get_payload(decode=True), bytes):
                return PageFile(html, saved_at, location="".join(str(part.get("Content-Location", "")).split()))
    return PageFile(body, saved_at, not is_whole)
