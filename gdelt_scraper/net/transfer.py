"""Takes in one answer from libcurl, stops it where reading on is useless, and refuses a body that was cut."""

import sys

from curl_cffi import Curl, CurlOpt
from curl_cffi.curl import CURL_WRITEFUNC_ERROR
from scrapy.http import Headers

from gdelt_scraper.extraction.page.sniff import is_binary, is_html, may_be_html
from gdelt_scraper.frontier.visits import Contact, Wanted
from gdelt_scraper.net.compression import codings_in, unpack
from gdelt_scraper.net.requests import VisitError
from gdelt_scraper.net.wholeness import Ending, is_whole
from gdelt_scraper.outcomes import Reason

# RFC 9309 asks for 500 KiB of a robots.txt. An error page is read only for signs of a robot check.
_START_BYTES = 512 * 1024
# Of one header. Scrapy copies all its values for each one that is added.
_MOST_REPEATS = 100


class Transfer:
    def __init__(self, wanted: Wanted | None, limit: int) -> None:
        """`wanted` is None for a request that is not ours."""
        self.wanted, self.limit = wanted, limit or sys.maxsize - 1
        self.status = 0
        self.protocol = ""
        self.headers = Headers()
        self.has_answer = False
        self.was_stopped = False
        self.size = 0
        self._chunks: list[bytes] = []

    def attach(self, curl: Curl) -> None:
        curl.setopt(CurlOpt.HEADERFUNCTION, self._on_header)
        curl.setopt(CurlOpt.WRITEFUNCTION, self._on_data)

    def replay(self, head: bytes, body: bytes) -> None:
        """Takes in an answer that was saved earlier."""
        for line in (*head.splitlines(), b""):
            self._on_header(line)
        if not self.was_stopped:
            self._on_data(body)

    def _on_header(self, line: bytes) -> int:
        if line.startswith(b"HTTP/") and not self.has_answer:
            protocol, status, *_ = line.split()
            self.protocol, self.status, self.headers = protocol.decode("latin-1"), int(status[:3]), Headers()
        elif b":" in line:
            name, _, value = line.partition(b":")
            if len(self.headers.getlist(name.strip())) < _MOST_REPEATS:
                self.headers.appendlist(name.strip(), value.strip())
        elif not line.strip() and self.status >= 200:
            self.has_answer = True
            if self._is_no_page or (not self._needs_only_start and (self._declared_size or 0) > self.limit):
                return self._stop()
        return len(line)

    def _on_data(self, data: bytes) -> int:
        self._chunks.append(data)
        is_first, self.size = not self.size, self.size + len(data)
        is_file = is_first and self.wanted is Wanted.PAGE and not self._codings and is_binary(data)
        return self._stop() if is_file or self.size > self._most_bytes else len(data)

    @property
    def lacks_only_padding(self) -> bool:
        """Whether a server that has fallen silent has sent the whole page, and only declared too many bytes."""
        if self.status != 200 or self.wanted is not Wanted.PAGE or not self._declared_size:
            return False
        try:
            return bool(self.body(broke_off=True))
        except VisitError:
            return False

    def body(self, *, broke_off: bool, ending: Ending | None = None) -> bytes:
        """The unpacked body. `broke_off` says that the transfer ended in an error. A file may know its `ending`."""
        if self._is_no_page:
            return b""
        data, stream_has_ended = self._unpacked()
        if self._needs_only_start and (self.status >= 300 or self.was_stopped or len(data) > _START_BYTES):
            return data[:_START_BYTES]
        if max(len(data), self.size, self._declared_size or 0) > self.limit:
            raise VisitError(Reason.TOO_LARGE, "the page is over the limit of size", Contact.ANSWER, self.status)
        ending = ending or self._ending(stream_has_ended, broke_off)
        if self.wanted is not Wanted.PAGE and stream_has_ended is not False:  # it has no tags that could tell
            has_all = stream_has_ended or self._ends_by_closing or not broke_off
        else:
            has_all = is_whole(data, ending, self._declared_size)
        if not has_all and not self.was_stopped:
            raise VisitError(Reason.HTTP_ERROR, f"the body was cut short, after {len(data):,} bytes", Contact.ANSWER)
        return data

    def _unpacked(self) -> tuple[bytes, bool | None]:
        """The data, and whether its compressed stream reached its end; None if it was not compressed."""
        raw = b"".join(self._chunks)
        is_gzip = raw.startswith(b"\x1f\x8b")
        codings = self._codings or (["gzip"] if is_gzip and self.wanted is Wanted.ROBOTS_TXT else [])
        if not codings or not raw:
            return raw, None
        try:
            return unpack(raw, codings, self._most_bytes)
        except ValueError as error:
            is_plain = not is_binary(raw) and not is_gzip if self.wanted is Wanted.ROBOTS_TXT else is_html(raw, "")
            if is_plain or self.status >= 300:  # only its label was wrong, or it is not needed
                return raw, None
            raise VisitError(Reason.HTTP_ERROR, f"the body cannot be decompressed: {error}", Contact.ANSWER) from None

    def _ending(self, stream_has_ended: bool | None, broke_off: bool) -> Ending:
        if stream_has_ended is not None:
            return Ending.MARKED if stream_has_ended else Ending.STREAM_CUT
        if broke_off:
            return Ending.BROKEN_OFF
        if self._ends_by_closing:
            return Ending.UNMARKED
        return Ending.MARKED if self._declared_size is None else Ending.AS_DECLARED

    def _stop(self) -> int:
        self.was_stopped = True
        return int(CURL_WRITEFUNC_ERROR)

    def _header(self, name: str) -> str:
        return b",".join(self.headers.getlist(name)).decode("latin-1")

    @property
    def _codings(self) -> list[str]:
        return codings_in(self._header("Content-Encoding"))

    @property
    def _declared_size(self) -> int | None:
        length = self._header("Content-Length").partition(",")[0]
        return int(length[:20]) if length.isdecimal() else None

    @property
    def _ends_by_closing(self) -> bool:
        is_chunked = "chunked" in self._header("Transfer-Encoding").lower()
        return self.protocol.startswith("HTTP/1") and not is_chunked and self._declared_size is None

    @property
    def _is_no_page(self) -> bool:
        return self.wanted is Wanted.PAGE and self.status < 300 and not may_be_html(self._header("Content-Type"))

    @property
    def _needs_only_start(self) -> bool:
        return self.wanted is Wanted.ROBOTS_TXT or (self.wanted is not None and self.status >= 300)

    @property
    def _most_bytes(self) -> int:
        return _START_BYTES if self._needs_only_start else self.limit
