"""A task watches the lease for its crawl. A frozen worker cannot, so the crawl in turn watches its task."""

import asyncio
import signal
from pathlib import Path

# With the time to stop, this stays within `runs.ORPHAN_SECONDS`.
_LAPSE_SECONDS = 10
_LOOK_SECONDS = 0.5
_FILE = "pulse"


def beat(folder: Path) -> None:
    with (folder / _FILE).open("ab") as file:
        file.write(b".")


async def pause_without_pulse(folder: Path) -> None:
    clock = asyncio.get_running_loop().time
    beats, changed_at = 0, clock()
    while clock() - changed_at < _LAPSE_SECONDS:
        await asyncio.sleep(_LOOK_SECONDS)
        if (now := (folder / _FILE).stat().st_size) != beats:
            beats, changed_at = now, clock()
    signal.raise_signal(signal.SIGINT)
