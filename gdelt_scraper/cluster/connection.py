"""The connection to Dask's scheduler, and one line for each way that it can fail."""

import asyncio
import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from functools import partial

from distributed import Client, Security
from distributed.comm import connect

from gdelt_scraper.cluster import patience
from gdelt_scraper.cluster.versions import difference, versions_here
from gdelt_scraper.errors import UserError
from gdelt_scraper.run import background

_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 3


@contextmanager
def connected(address: str) -> Iterator[Client]:
    _quieten_dask()
    try:
        asyncio.run(_knock(address))
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # Dask has no one error for an address that leads nowhere
        cause = str(error).rstrip(".") or "what listens there does not answer as one"
        fix = "Start one with `dask scheduler`, and give the address that it prints."
        if address.startswith("tls://"):
            fix += " For tls://, this command needs the cluster's certificate too: see docs/cluster.md."
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {cause}. {fix}") from error
    try:
        _check_scheduler(client, address)
        yield client
    except OSError as error:
        raise UserError(
            f"Lost the Dask scheduler at {address}. What has arrived is stored; run the same command to resume."
        ) from error
    finally:
        # In the background, since a frozen scheduler would hold it up.
        wait([background.started(partial(client.close, timeout=_CLOSE_SECONDS))], _CLOSE_SECONDS)


async def _knock(address: str) -> None:
    """A `Client` would hang on a malformed address, and on a port where another program listens."""
    async with asyncio.timeout(_CONNECT_SECONDS + 1):
        line = await connect(address, timeout=_CONNECT_SECONDS, **Security().get_connection_args("client"))
        await line.close()


def _check_scheduler(client: Client, address: str) -> None:
    """It unpacks each task, and so needs our code too."""
    try:
        theirs = patience.answer_to(partial(client.run_on_scheduler, versions_here), address)
    except ImportError as error:
        theirs = error
    if problem := difference(versions_here(), theirs):
        raise UserError(f"The scheduler at {address} cannot be used. {problem}")


def _quieten_dask() -> None:
    """It would print tracebacks and tables for what we say in a line."""
    warnings.filterwarnings("ignore", module="distributed")
    if not logging.getLogger("gdelt_scraper").isEnabledFor(logging.DEBUG):
        for name in ("distributed", "distributed.client", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
