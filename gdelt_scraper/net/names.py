"""Looks up host names, and tells a name that is gone from a name server that is down."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cachetools import TTLCache
from scrapy.resolver import dnscache
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IResolutionReceiver
from zope.interface import implementer

from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.urls import Address, literal_address

Addresses = tuple[Address, ...]

_MOST_WITNESSES = 5
_KEPT_NAMES, _KEPT_SECONDS = 10_000, 300
# A laptop that has just woken needs a moment to find its network.
PATIENCE_SECONDS = (1, 2, 4)


@implementer(IResolutionReceiver)
class _Receiver:
    def __init__(self) -> None:
        self.addresses: dict[Address, None] = {}
        self.is_complete = asyncio.Event()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: IPv4Address | IPv6Address) -> None:
        if found := literal_address(address.host):
            self.addresses[found] = None

    def resolutionComplete(self) -> None:
        self.is_complete.set()


async def look_up(host: str, timeout: float) -> Addresses:
    """Asks the resolver that TWISTED_DNS_RESOLVER names, past Scrapy's cache, which never forgets."""
    from twisted.internet import reactor

    dnscache.pop(host, None)
    receiver = _Receiver()
    reactor.nameResolver.resolveHostName(receiver, host)
    with suppress(TimeoutError):
        await asyncio.wait_for(receiver.is_complete.wait(), timeout)
    return tuple(receiver.addresses)


class Names:
    def __init__(
        self,
        look_up: Callable[[str], Awaitable[Addresses]],
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._look_up, self._sleep = look_up, sleep
        self._known: TTLCache[str, Addresses] = TTLCache(_KEPT_NAMES, _KEPT_SECONDS)
        # The last names that this run looked up with success.
        self._witnesses: deque[str] = deque(maxlen=_MOST_WITNESSES)
        self._check: asyncio.Task[bool] | None = None

    async def addresses_of(self, host: str) -> Addresses:
        """Empty only while the name server still knows other names. Raises NoNetworkError if it stays down."""
        if addresses := self._known.get(host):
            return addresses
        while not (addresses := await self._look_up(host)):
            if not self._witnesses or not await self._server_was_down():
                return ()
        self._known[host] = addresses
        if host not in self._witnesses:
            self._witnesses.append(host)
        return addresses

    async def _server_was_down(self) -> bool:
        if not self._check or self._check.done():
            self._check = asyncio.create_task(self._wait_for_server())
            self._check.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._check)

    async def _wait_for_server(self) -> bool:
        """Returns whether it had to wait."""
        if await self._knows_a_witness():
            return False
        for seconds in PATIENCE_SECONDS:
            await self._sleep(seconds)
            if await self._knows_a_witness():
                return True
        raise NoNetworkError(
            f"The network seems to be down: the name server no longer finds {self._witnesses[-1]} or other hosts "
            "that it found before. Check the connection, then run the same command again."
        )

    async def _knows_a_witness(self) -> bool:
        *others, newest = self._witnesses
        return bool(await self._look_up(newest)) or any(await asyncio.gather(*map(self._look_up, others)))
