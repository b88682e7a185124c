"""A web server that costs little, so that the crawler is what is measured. It needs Linux, for 127.x.y.z."""

import asyncio
import gzip
import re
import socket
import ssl
import threading
import time
from contextlib import suppress

from demo.certificates import Authority

_NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"


class Sites:
    """Serves page `n` at any path that ends in `n`, and has no robots.txt. It keeps connections alive.

    With an authority it speaks HTTPS, and sends gzip to a client that accepts it.
    """

    def __init__(
        self, pages: list[bytes], addresses: list[str], latency: float, authority: Authority | None = None
    ) -> None:
        self.pages, self.latency = pages, latency
        self._gzipped = [gzip.compress(page, 6) for page in pages] if authority else []
        self.first_request: float | None = None
        self.visits: list[float] = []
        listeners = [socket.create_server((address, 0), backlog=512) for address in addresses]
        contexts = [authority and authority.context_for_any_name(address) for address in addresses]
        scheme = "https" if authority else "http"
        self.origins = ["{}://{}:{}".format(scheme, *listener.getsockname()) for listener in listeners]
        threading.Thread(target=asyncio.run, args=(self._serve(listeners, contexts),), daemon=True).start()

    def forget(self) -> None:
        self.first_request, self.visits = None, []

    async def _serve(self, listeners: list[socket.socket], contexts: list[ssl.SSLContext | None]) -> None:
        servers = [
            await asyncio.start_server(self._answer, sock=listener, ssl=context, backlog=512)
            for listener, context in zip(listeners, contexts, strict=True)
        ]
        await servers[0].serve_forever()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):
            is_open = True
            while is_open:
                request = await reader.readuntil(b"\r\n\r\n")
                self.first_request = self.first_request or time.monotonic()
                number = re.match(rb"GET \S*?(\d+) ", request)
                self.visits += [time.monotonic()] if number else []
                await asyncio.sleep(self.latency)
                writer.write(self._page(int(number[1]), request) if number else _NOT_FOUND)
                await writer.drain()
                is_open = b"connection: close" not in request.lower()
        writer.close()

    def _page(self, number: int, request: bytes) -> bytes:
        is_gzipped = self._gzipped and b"gzip" in request
        body = (self._gzipped if is_gzipped else self.pages)[number % len(self.pages)]
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {len(body)}\r\n"
        encoding = "Content-Encoding: gzip\r\n" if is_gzipped else ""
        return f"{head}{encoding}\r\n".encode() + body


def loopback_addresses(count: int) -> list[str]:
    return [f"127.1.{number // 250}.{number % 250 + 1}" for number in range(count)]
