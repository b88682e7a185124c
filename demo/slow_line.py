"""A slow line in front of a local web: a relay whose connections share one speed, TLS handshakes included."""

import asyncio
import socket
import threading
import time
from contextlib import suppress
from typing import Self

from demo import pages
from demo.web import Web

_PACKET_BYTES = 1460
# Time that the line stood idle is lost, but for this much, which makes up for a sleep that ends late.
_SLACK_SECONDS = 0.05


def article_of_size(name: object, size: int) -> bytes:
    page = pages.article(name).encode()
    return page.replace(b"</head>", b" " * (size - len(page)) + b"</head>")


class SlowLine:
    """The connections take turns, a packet each. Only the way down to the client is slow."""

    def __init__(self, web: Web, bytes_a_second: float) -> None:
        self.bytes_a_second, self.carried = bytes_a_second, 0
        self._web_port, self._free_at = web.port, 0.0
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.port = self._listener.getsockname()[1]
        self._is_closed = threading.Event()
        threading.Thread(target=asyncio.run, args=(self._serve(),), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed.set()

    def to(self, url: str) -> str:
        """The web's URL, reached through this line."""
        return url.replace(f":{self._web_port}/", f":{self.port}/", 1)

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._relay, sock=self._listener, backlog=512)
        while not self._is_closed.is_set():
            await asyncio.sleep(0.1)
        server.close()

    async def _relay(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_web, to_web = await asyncio.open_connection("127.0.0.1", self._web_port)
        up = asyncio.create_task(self._pass_up(from_client, to_web))
        with suppress(OSError, asyncio.CancelledError):
            while (packet := await from_web.read(_PACKET_BYTES)) and not up.done():
                await self._wait_for_room(len(packet))
                to_client.write(packet)
        up.cancel()
        to_client.close()
        to_web.close()

    async def _pass_up(self, from_client: asyncio.StreamReader, to_web: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await from_client.read(2**16):
                to_web.write(data)

    async def _wait_for_room(self, size: int) -> None:
        now = time.monotonic()
        self._free_at = max(self._free_at, now - _SLACK_SECONDS) + size / self.bytes_a_second
        self.carried += size
        await asyncio.sleep(self._free_at - now)
