"""A server of HTTP/2 that breaks its rules, as real ones do. Over HTTP/1.1 it is the ordinary `Web`."""

import socket
import time
from contextlib import suppress

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.errors import ErrorCodes
from h2.events import RequestReceived

from demo import pages
from demo.web import Hit, Web
from tests.harness import AUTHORITY


def with_headers(*headers):
    def answer(connection, stream):
        connection.send_headers(stream, [(":status", "200"), ("content-type", "text/html"), *headers])
        connection.send_data(stream, b"Hello", end_stream=True)

    return answer


def cut_page(connection, stream):
    connection.send_headers(stream, [(":status", "200"), ("content-type", "text/html")])
    connection.send_data(stream, pages.article("cut", 9).rpartition("<p>")[0].encode(), end_stream=True)


def reset(code):
    return lambda connection, stream: connection.reset_stream(stream, code)


def go_away(code, last_stream=0):
    return lambda connection, stream: connection.close_connection(code, last_stream_id=last_stream)


FAULTS = {
    "upgrade": with_headers(("upgrade", "h2,h2c")),
    "keep-alive": with_headers(("keep-alive", "timeout=5")),
    "connection": with_headers(("connection", "close")),
    "proxy-connection": with_headers(("proxy-connection", "close")),
    "transfer-encoding": with_headers(("transfer-encoding", "chunked")),
    "two-lengths": with_headers(("content-length", "5"), ("content-length", "5")),
    "space-in-a-name": with_headers(("cache status", "hit")),
    "capitals-in-a-name": with_headers(("X-Cache", "hit")),
    "refused": reset(ErrorCodes.REFUSED_STREAM),
    "protocol-error": reset(ErrorCodes.PROTOCOL_ERROR),
    "old-protocol-required": reset(ErrorCodes.HTTP_1_1_REQUIRED),
    "goes-away": go_away(ErrorCodes.NO_ERROR),
    "goes-away-to-the-old-protocol": go_away(ErrorCodes.HTTP_1_1_REQUIRED),
    "goes-away-after-taking-it": go_away(ErrorCodes.HTTP_1_1_REQUIRED, last_stream=1),
}


class Http2Web(Web):
    """Over HTTP/2, `<name>.example` has the fault of that name, at robots.txt too unless it is spared."""

    def __init__(self, hosts, spares_robots_txt=False):
        context = AUTHORITY.context_for(*hosts)
        context.set_alpn_protocols(["h2", "http/1.1"])
        super().__init__(context)
        self.http2_hits, self._spares_robots_txt = [], spares_robots_txt
        self._over_http1 = self._server.RequestHandlerClass
        self._server.RequestHandlerClass = self._handle

    def _handle(self, client, address, server):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.do_handshake()
        if client.selected_alpn_protocol() != "h2":
            self._over_http1(client, address, server)
            return
        lax = H2Configuration(False, "utf-8", validate_outbound_headers=False, normalize_outbound_headers=False)
        connection = H2Connection(lax)
        connection.initiate_connection()
        with suppress(OSError):
            while data := client.recv(2**16):
                for event in connection.receive_data(data):
                    if isinstance(event, RequestReceived):
                        self._answer(connection, event.stream_id, dict(event.headers), address[0])
                client.sendall(connection.data_to_send())

    def _answer(self, connection, stream, headers, client):
        hit = Hit(time.monotonic(), headers[":authority"].partition(":")[0], headers[":path"], headers, client)
        self.http2_hits.append(hit)
        if hit.path == "/robots.txt" and self._spares_robots_txt:
            connection.send_headers(stream, [(":status", "404")], end_stream=True)
        else:
            (FAULTS | {"cut": cut_page})[hit.host.removesuffix(".example")](connection, stream)
