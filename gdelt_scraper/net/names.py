"""Keeps names' addresses for a while, and tells a name that is gone from a name server that is down."""

import asyncio
import secrets
from collections import deque
from collections.abc import Awaitable, Callable

from cachetools import TTLCache

from gdelt_scraper.errors import NoNetworkError
from gdelt_scraper.net import network_advice
from gdelt_scraper.net.lookup import Addresses, LookUp

Check = Callable[[], Awaitable[bool]]

_MOST_WITNESSES = 5
# Before any name has been found, this many must go unanswered for the name server to be doubted.
_FEWEST_UNANSWERED = 3
_KEPT_NAMES, _KEPT_SECONDS = 10_000, 300
# A laptop that has just woken needs a moment to find its network.
PATIENCE_SECONDS = (1, 2, 4)


class Names:
    def __init__(self, look_up: LookUp, sleep: Callable[[float], Awaitable[None]] = asyncio.sleep) -> None:
        self._look_up, self._sleep = look_up, sleep
        self._known: TTLCache[str, Addresses] = TTLCache(_KEPT_NAMES, _KEPT_SECONDS)
        # The last names that this run looked up with success.
        self._witnesses: deque[str] = deque(maxlen=_MOST_WITNESSES)
        self._unanswered: set[str] = set()
        self._waits: dict[Check, asyncio.Task[bool]] = {}

    async def addresses_of(self, host: str) -> Addresses | None:
        """Empty or None, as from `LookUp`, only while the name server works. Raises NoNetworkError if it stays down."""
        if addresses := self._known.get(host):
            return addresses
        while not (addresses := await self._look_up(host)):
            check = self._check_for(host, was_answered=addresses is not None)
            if not check or not await self._was_down(check):
                return addresses
        self._known[host] = addresses
        if host not in self._witnesses:
            self._witnesses.append(host)
        return addresses

    def _check_for(self, host: str, *, was_answered: bool) -> Check | None:
        """Some systems say "no such name" when they are offline. A dead domain's own servers may give no answer."""
        if was_answered:
            return self._knows_a_witness if self._witnesses else None
        if not self._witnesses:
            self._unanswered.add(host)
        return self._answers_anew if self._witnesses or len(self._unanswered) >= _FEWEST_UNANSWERED else None

    async def _was_down(self, check: Check) -> bool:
        """All the lookups that fail at one time share one wait."""
        if check not in self._waits or self._waits[check].done():
            self._waits[check] = asyncio.create_task(self._wait_for_server(check))
            self._waits[check].add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._waits[check])

    async def _wait_for_server(self, check: Check) -> bool:
        """Returns whether it had to wait."""
        if await check():
            return False
        for seconds in PATIENCE_SECONDS:
            await self._sleep(seconds)
            if await check():
                return True
        raise NoNetworkError(network_advice.no_answer("the name server no longer finds host names"))

    async def _knows_a_witness(self) -> bool:
        *others, newest = self._witnesses
        return bool(await self._look_up(newest)) or any(await asyncio.gather(*map(self._look_up, others)))

    async def _answers_anew(self) -> bool:
        """No cache on the way can hold a name that was just made up, so even "no such name" shows a working server."""
        return await self._look_up(f"no-such-name-{secrets.token_hex(8)}.com") is not None
