"""A small web server on loopback that plays many sites, and logs what it is asked."""

import gzip
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import urlsplit


@dataclass
class Reply:
    # An iterable is streamed. Status 0 drops the connection.
    body: str | bytes | Iterable[bytes] = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"
    after_seconds: float = 0


def redirect(location: str, status: int = 302) -> Reply:
    return Reply(status=status, headers={"Location": location})


@dataclass(frozen=True)
class Hit:
    time: float
    host: str
    path: str
    headers: Message
    client: str


Answer = str | Reply | Callable[[Hit], str | Reply]


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients hang up early on purpose."""


class _Ipv6Server(_Server):
    address_family = socket.AF_INET6


class Web:
    def __init__(self, tls: ssl.SSLContext | None = None, compresses: bool = False, address: str = "127.0.0.1") -> None:
        self.hits: list[Hit] = []
        self.otherwise: Answer = Reply("Nothing here", 404)
        self._answers: dict[tuple[str, str], list[Answer]] = {}
        self._scheme = "https" if tls else "http"
        self._compresses = compresses
        web = self

        class Handler(BaseHTTPRequestHandler):
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                web._serve(self)

            def log_message(self, *_: object) -> None:
                pass

        self._server = (_Ipv6Server if ":" in address else _Server)((address, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def url(self, place: str) -> str:
        """`news.example/story` as a URL on this server."""
        host, _, path = place.partition("/")
        return f"{self._scheme}://{host}:{self.port}/{path}"

    def add(self, place: str, *answers: Answer) -> str:
        """The answers are given in turn, and the last one from then on. Returns the URL."""
        host, _, path = place.partition("/")
        self._answers[host, f"/{path}"] = list(answers)
        return self.url(place)

    def visits(self, site: str = "") -> list[Hit]:
        """Requests to a site's host names, less those that are no visit."""
        return [h for h in self.hits if h.host.endswith(site) and h.path not in ("/robots.txt", "/favicon.ico")]

    def _serve(self, handler: BaseHTTPRequestHandler) -> None:
        host = urlsplit(f"//{handler.headers['Host']}").hostname or ""
        hit = Hit(time.monotonic(), host, handler.path, handler.headers, handler.client_address[0])
        self.hits.append(hit)
        answers = self._answers.get((host, hit.path), [self.otherwise])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        reply = answer(hit) if callable(answer) else answer
        reply = Reply(reply) if isinstance(reply, str) else reply
        with suppress(OSError):
            self._send(handler, reply)

    def _send(self, handler: BaseHTTPRequestHandler, reply: Reply) -> None:
        time.sleep(reply.after_seconds)
        if not reply.status:
            return
        if self._compresses and "gzip" in handler.headers.get("Accept-Encoding", ""):
            reply = _gzipped(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": reply.content_type, "Content-Length": len(body) if isinstance(body, bytes) else None}
        handler.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            if value is not None:
                handler.send_header(name, str(value))
        handler.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            handler.wfile.write(chunk)


def _gzipped(reply: Reply) -> Reply:
    """A stream is left as it is, and so is a reply that names its own encoding or length."""
    body = reply.body.encode() if isinstance(reply.body, str) else reply.body
    if not body or not isinstance(body, bytes) or reply.headers.keys() & {"Content-Encoding", "Content-Length"}:
        return reply
    return replace(reply, body=gzip.compress(body, 1), headers=reply.headers | {"Content-Encoding": "gzip"})
