"""Looks up host names, and tells a name that is gone from a name server that is down."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from scrapy.resolver import dnscache
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.urls import Address, literal_address

_MOST_WITNESSES = 5
# A laptop that has just woken needs a moment to find its network.
PATIENCE_SECONDS = (1, 2, 4)


async def look_up(host: str) -> Address | None:
    """Scrapy caches the answer, so the download goes to the address that was checked."""
    from twisted.internet import reactor

    dnscache.pop(host, None)
    try:
        return literal_address(await maybe_deferred_to_future(reactor.resolve(host)))  # type: ignore[arg-type]
    except DNSLookupError:
        return None


class Names:
    def __init__(
        self,
        look_up: Callable[[str], Awaitable[Address | None]] = look_up,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._look_up, self._sleep = look_up, sleep
        # The last names that this run looked up with success.
        self._witnesses: deque[str] = deque(maxlen=_MOST_WITNESSES)
        self._check: asyncio.Task[bool] | None = None

    async def address_of(self, host: str) -> Address | None:
        """None only while the name server still knows other names. Raises NoNetworkError if it stays down."""
        while not (address := await self._look_up(host)):
            if not self._witnesses or not await self._server_was_down():
                return None
        if host not in self._witnesses:
            self._witnesses.append(host)
        return address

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
