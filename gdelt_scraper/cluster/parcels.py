"""How the result of a worker that is retiring gets home.

Dask takes such a worker off its list at once, and forgets its task, but lets the task's thread run for another 30 s.
So the task pauses its crawl, and leaves the result with the scheduler, as a parcel that the command collects.
"""

import asyncio
import pickle
from contextlib import suppress

from distributed import Client, Worker
from distributed.core import Status, rpc

from gdelt_scraper.cluster.messages import BatchResult

# How long after a worker has gone the command waits to hear of a parcel, and then for the parcel itself.
SECONDS_FOR_NOTICE = 4
SECONDS_FOR_PARCEL = 40
_NOTICE = "on its way"


def is_retiring(worker: Worker) -> bool:
    return worker.status not in (Status.running, Status.paused)


def announce_if_retiring(worker: Worker, key: str) -> None:
    if is_retiring(worker):
        _leave(worker, key, _NOTICE, SECONDS_FOR_NOTICE)


def send(worker: Worker, key: str, result: BatchResult) -> None:
    _leave(worker, key, pickle.dumps(result), SECONDS_FOR_PARCEL)


def collect(client: Client, key: str) -> BatchResult | int:
    """The result or, while there is none, the seconds that it is worth waiting in all."""
    left = client.get_metadata(key, None)
    if left is None or left == _NOTICE:
        return SECONDS_FOR_PARCEL if left else SECONDS_FOR_NOTICE
    discard(client, key)
    result: BatchResult = pickle.loads(left)
    return result


def discard(client: Client, key: str) -> None:
    client.set_metadata(key, None)


def _leave(worker: Worker, key: str, value: str | bytes, seconds: float) -> None:
    """Over a connection of its own, since the worker is closing those that it has."""

    async def leave() -> None:
        scheduler = rpc(worker.scheduler.address, connection_args=worker.connection_args)
        async with asyncio.timeout(seconds), scheduler:
            await scheduler.set_metadata(keys=[key], value=value)

    with suppress(OSError):  # the batch is then fetched again
        asyncio.run(leave())
