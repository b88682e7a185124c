"""The source of the page in a tab, and whether all of it came.

Chromium reports a body that is shorter than its length or lacks its last chunk, however little is missing. It says
nothing when a compressed stream stops early or a body with no length closes. So the source itself must tell.
"""

import base64
import re
from dataclasses import dataclass

from playwright.async_api import CDPSession, Error

from gdelt_scraper.net.compression import codings_in
from gdelt_scraper.net.wholeness import opens_a_document, reaches_its_end

# A declared length may be this much too high, or a quarter of the page if that is more.
_SLACK_BYTES = 1024
# Room for a lone script or meta refresh.
_STUB_BYTES = 512
_CODE = re.compile(rb"<!--.*?(?:-->|\Z)|(?<=<script).*?(?=</script|\Z)", re.DOTALL)
_CONTAINER = rb"(?:div|main|article|section|footer|table|script)\b"


@dataclass(eq=False)
class Document:
    request_id: str
    status: int
    # Their names are in lower case.
    headers: dict[str, str]
    has_ended: bool = False
    broke_off: bool = False

    @property
    def declared_size(self) -> int | None:
        length = self.headers.get("content-length", "")
        return int(length[:20]) if length.isdecimal() else None

    @property
    def is_compressed(self) -> bool:
        return bool(codings_in(self.headers.get("content-encoding", "")))

    @property
    def is_proven_whole(self) -> bool:
        """Chromium itself has counted its bytes."""
        return self.has_ended and not self.broke_off and self.declared_size is not None and not self.is_compressed

    async def source(self, session: CDPSession) -> bytes:
        """All that has come so far, unpacked."""
        which = {"requestId": self.request_id}
        try:
            return base64.b64decode((await session.send("Network.streamResourceContent", which))["bufferedData"])
        except Error:  # it has finished loading
            answer = await session.send("Network.getResponseBody", which)
        return base64.b64decode(answer["body"]) if answer["base64Encoded"] else answer["body"].encode(errors="replace")

    def is_whole(self, source: bytes) -> bool:
        if self.broke_off or not self.has_ended:
            missing = 0 if self.is_compressed else (self.declared_size or 0) - len(source)
            return missing <= max(_SLACK_BYTES, len(source) / 4) and reaches_its_end(source)
        if not source:
            return not self.is_compressed
        is_stub = len(source) <= _STUB_BYTES and source.rstrip().endswith(b">")
        is_whole_fragment = not opens_a_document(source) and (is_stub or not self.is_compressed)
        return is_whole_fragment or reaches_its_end(source) or _closes_all_it_opens(source)


def _closes_all_it_opens(source: bytes) -> bool:
    """HTML lets a page leave out `</body></html>`, and minifiers do."""
    markup = _CODE.sub(b" ", source.lower()).rstrip()
    opened, closed = (len(re.findall(start + _CONTAINER, markup)) for start in (b"<", b"</"))
    return opened <= closed and re.search(b"</" + _CONTAINER + rb">\Z", markup) is not None
