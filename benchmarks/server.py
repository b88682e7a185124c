"""A web server that costs little, so that the crawler is what is measured. It needs Linux, for 127.x.y.z."""

import asyncio
import re
import socket
import threading
import time
from contextlib import suppress


class Sites:
    """Serves page `n` at any path that ends in `n`, and has no robots.txt."""

    def __init__(self, pages: list[bytes], addresses: list[str], latency: float) -> None:
        self.pages, self.latency = pages, latency
        self.first_request: float | None = None
        self.visits: list[float] = []
        listeners = [socket.create_server((address, 0), backlog=512) for address in addresses]
        self.origins = ["http://{}:{}".format(*listener.getsockname()) for listener in listeners]
        threading.Thread(target=asyncio.run, args=(self._serve(listeners),), daemon=True).start()

    def forget(self) -> None:
        self.first_request, self.visits = None, []

    async def _serve(self, listeners: list[socket.socket]) -> None:
        servers = [await asyncio.start_server(self._answer, sock=listener, backlog=512) for listener in listeners]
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
                body = self.pages[int(number[1]) % len(self.pages)] if number else b""
                head = f"HTTP/1.1 {'200 OK' if number else '404 Not Found'}\r\nContent-Length: {len(body)}\r\n"
                writer.write(f"{head}Content-Type: text/html; charset=utf-8\r\n\r\n".encode() + body)
                await writer.drain()
                is_open = b"connection: close" not in request.lower()
        writer.close()


def loopback_addresses(count: int) -> list[str]:
    return [f"127.1.{number // 250}.{number % 250 + 1}" for number in range(count)]
