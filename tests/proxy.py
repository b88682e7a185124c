"""A real forward proxy on loopback. It reaches sites from an address of its own, so their logs tell who came."""

import base64
import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    has_upstream = True

    def __init__(self, address, user, password, is_mute=False, upstream_port=None):
        """URLs that name no port are sent to `upstream_port`."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address, self.user, self.password, self.is_mute = address, user, password, is_mute
        self.port, self.upstream_port = self.server_address[1], upstream_port
        self.token = base64.b64encode(f"{user}:{password}".encode()).decode()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __str__(self):
        return f"{self.user}:{self.password}@127.0.0.1:{self.port}"


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        lines = [line.decode() for line in iter(lambda: self.rfile.readline().strip(), b"")]
        if not lines or self.server.is_mute:
            return
        if not any(line.lower().startswith("proxy-authorization") and self.server.token in line for line in lines):
            self._refuse('407 Login\r\nProxy-Authenticate: Basic realm="proxy"')
            return
        method, target, version = lines[0].split()
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        port = url.port or self.server.upstream_port
        if not (self.server.has_upstream and port and url.hostname.endswith(".example")):
            self._refuse("502 Bad Gateway")
            return
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 9, (self.server.address, 0)) as site:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                headers = [line for line in lines[1:] if not line.lower().startswith("proxy-")]
                path = f"{url.path}?{url.query}" if url.query else url.path
                site.sendall("\r\n".join([f"{method} {path} {version}", *headers, "", ""]).encode())
            self._relay(site)

    def _refuse(self, answer):
        self.wfile.write(f"HTTP/1.1 {answer}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())

    def _relay(self, site):
        other = {site: self.connection, self.connection: site}
        while ready := select.select(list(other), [], [], 30)[0]:
            if not (data := ready[0].recv(65536)):
                return
            other[ready[0]].sendall(data)
