"""Sends a render through its proxy."""

import asyncio
from asyncio import StreamReader, StreamWriter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

from gdelt_scraper.config.proxies import Proxy
from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.requests import VisitError
from gdelt_scraper.outcomes import Reason

# From RFC 1928 and RFC 1929.
_OFFER_BOTH_METHODS, _NO_LOGIN, _LOGIN = b"\x05\x02\x00\x02", b"\x05\x00", b"\x05\x02"
_LOGIN_VERSION, _ACCEPTED = b"\x01", b"\x00"


@asynccontextmanager
async def way_through(proxy: Proxy | None) -> AsyncIterator[dict[str, str] | None]:
    """Gives Playwright's `proxy` option, which holds until the block ends."""
    if not proxy:
        yield None
    elif not proxy.user:
        yield {"server": proxy.server}
    elif not proxy.server.startswith("socks5:"):
        yield {"server": proxy.server, "username": proxy.user, "password": proxy.password}
    else:
        relay = _LoginRelay(proxy)
        with closing(relay), closing(await asyncio.start_server(relay.accept, "127.0.0.1", 0)) as server:
            try:
                yield {"server": f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"}
            except VisitError as error:
                if relay.has_logged_in or not error.contact.reached_nobody:
                    raise
                evidence = "the proxy cannot be reached, or refuses the login"
                raise VisitError(Reason.DEAD_HOST, evidence, Contact.DEAD_PROXY) from None


class _LoginRelay:
    """Chromium cannot log in to a SOCKS proxy, so this does. The rest passes unread, the site's name included."""

    def __init__(self, proxy: Proxy) -> None:
        self.proxy = proxy
        self.has_logged_in = False
        self._connections: list[asyncio.Task[None]] = []

    def accept(self, from_browser: StreamReader, to_browser: StreamWriter) -> None:
        self._connections.append(asyncio.create_task(self._relay(from_browser, to_browser)))

    def close(self) -> None:
        for connection in self._connections:
            connection.cancel()

    async def _relay(self, from_browser: StreamReader, to_browser: StreamWriter) -> None:
        address = urlsplit(self.proxy.server)
        with closing(to_browser), suppress(OSError, EOFError, ValueError):
            _version, method_count = await from_browser.readexactly(2)
            await from_browser.readexactly(method_count)
            from_proxy, to_proxy = await asyncio.open_connection(address.hostname, address.port)
            with closing(to_proxy):
                if await self._log_in(from_proxy, to_proxy):
                    self.has_logged_in = True
                    to_browser.write(_NO_LOGIN)
                    await asyncio.gather(_copy(from_browser, to_proxy), _copy(from_proxy, to_browser))

    async def _log_in(self, from_proxy: StreamReader, to_proxy: StreamWriter) -> bool:
        to_proxy.write(_OFFER_BOTH_METHODS)
        method = await from_proxy.readexactly(2)
        if method != _LOGIN:
            return method == _NO_LOGIN
        user, password = self.proxy.user.encode(), self.proxy.password.encode()
        to_proxy.write(_LOGIN_VERSION + bytes([len(user)]) + user + bytes([len(password)]) + password)
        return (await from_proxy.readexactly(2)).endswith(_ACCEPTED)


async def _copy(reader: StreamReader, writer: StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
