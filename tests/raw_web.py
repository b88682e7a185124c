"""A server that writes exactly the bytes that it is given, however little they look like HTTP."""

import socket
import struct
from dataclasses import dataclass

from demo.web import Reply, Web


@dataclass
class Raw(Reply):
    """Its body is all that goes over the wire. Then the server will "close", "reset" or "wait"."""

    then: str = "close"


def raw(body, *headers, length="true", then="close"):
    """A 200. With no length, its body ends where the connection does."""
    length = len(body) if length == "true" else length
    lines = ["HTTP/1.1 200 OK", "Content-Type: text/html; charset=utf-8", *headers]
    lines += [f"Content-Length: {length}"] if length else []
    return Raw("\r\n".join([*lines, "", ""]).encode() + body, then=then)


def chunked(body, *headers, ends, then="close"):
    pieces = [body[start : start + 500] for start in range(0, len(body), 500)] + [b""] * ends
    framed = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
    return raw(framed, "Transfer-Encoding: chunked", *headers, length=None, then=then)


class RawWeb(Web):
    def _send(self, handler, reply):
        if not isinstance(reply, Raw):
            super()._send(handler, reply)
            return
        handler.wfile.write(reply.body)
        if reply.then == "wait":
            handler.rfile.read()
        elif reply.then == "reset":
            handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            handler.connection.close()
