"""Asks for a host name's addresses, past Scrapy's cache, which never forgets."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from functools import partial

from scrapy.resolver import dnscache
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IResolutionReceiver
from twisted.internet.threads import deferToThread
from zope.interface import implementer

from gdelt_scraper.urls import Address, literal_address

Addresses = tuple[Address, ...]
# It gives no addresses for a name that does not exist, and None if the name server could not tell.
LookUp = Callable[[str], Awaitable[Addresses | None]]


def look_up_for(settings: BaseSettings) -> LookUp:
    """Scrapy's own resolver finds no IPv6 address and hides why it failed, so only a user's choice of one is used."""
    is_default = all(
        settings[name] == getattr(default_settings, name) for name in ("TWISTED_DNS_RESOLVER", "DNS_RESOLVER")
    )
    return partial(_within, settings.getfloat("DNS_TIMEOUT"), _by_system if is_default else _by_twisted)


async def _within(seconds: float, look_up: LookUp, host: str) -> Addresses | None:
    try:
        return await asyncio.wait_for(look_up(host), seconds)
    except TimeoutError:
        return None


async def _by_system(host: str) -> Addresses | None:
    return () if host.endswith(".invalid") else await maybe_deferred_to_future(deferToThread(_ask_system, host))


def _ask_system(host: str) -> Addresses | None:
    try:
        entries = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        is_unknown = isinstance(error, UnicodeError) or error.errno in (socket.EAI_NONAME, socket.EAI_NODATA)
        return () if is_unknown else None
    return tuple(dict.fromkeys(address for entry in entries if (address := literal_address(str(entry[4][0])))))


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


async def _by_twisted(host: str) -> Addresses:
    from twisted.internet import reactor

    dnscache.pop(host, None)
    receiver = _Receiver()
    reactor.nameResolver.resolveHostName(receiver, host)
    await receiver.is_complete.wait()
    return tuple(receiver.addresses)
