"""The source of the page in a tab, and whether all of it came.

Chromium reports a body that is shorter than its length or lacks its last chunk, however little is missing. It says
nothing when a compressed stream stops early or a body with no length closes. So the source itself must tell.
"""

import base64
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession, Error

from gdelt_scraper.net.compression import codings_in
from gdelt_scraper.net.wholeness import Ending, is_whole


def body_in(answer: dict[str, Any]) -> bytes:
    """For Chromium's answer to `getResponseBody`."""
    return base64.b64decode(answer["body"]) if answer["base64Encoded"] else answer["body"].encode(errors="replace")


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
    def _is_counted(self) -> bool:
        """Chromium itself has counted its bytes."""
        return self.has_ended and not self.broke_off and self.declared_size is not None and not self.is_compressed

    async def source(self, session: CDPSession) -> bytes:
        """All that has come so far, unpacked."""
        which = {"requestId": self.request_id}
        try:
            return base64.b64decode((await session.send("Network.streamResourceContent", which))["bufferedData"])
        except Error:  # it has finished loading
            return body_in(await session.send("Network.getResponseBody", which))

    def is_whole(self, source: bytes) -> bool:
        if self.broke_off or not self.has_ended:
            return is_whole(source, Ending.BROKEN_OFF, None if self.is_compressed else self.declared_size)
        if self._is_counted:
            return is_whole(source, Ending.AS_DECLARED)
        return is_whole(source, Ending.COMPRESSED_IN_A_BROWSER if self.is_compressed else Ending.IN_A_BROWSER)
