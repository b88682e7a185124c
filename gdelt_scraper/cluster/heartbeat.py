"""Stops a batch's crawl when the user's command has ended or died. Dask cannot stop a task that has begun.

The command beats in the scheduler's metadata, and each task listens there. A frozen worker's task hears nothing and
can stop nothing, so the task in turn beats in a file, and its crawl listens to that.
"""

import asyncio
import signal
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # each batch's crawl imports this file, and starts sooner without Dask
    from distributed import Client, Worker

BEAT_SECONDS = 0.5
# From the moment that a heartbeat is missed to the crawl's last visit, with the wait for the scheduler's answer.
SECONDS_TO_STOP = 5
_ANSWER_SECONDS = 2
_STOP = "stop"
_FILE = "heartbeat"


class Heartbeat:
    """The command's side. It has a thread of its own, since storing a large result may take a while."""

    def __init__(self, client: "Client", key: str) -> None:
        self._client, self._key = client, key
        self._is_stopped = False
        threading.Thread(target=self._beat, daemon=True).start()

    def stop(self) -> None:
        """The tasks pause. A signal handler may call this."""
        self._is_stopped = True

    def _beat(self) -> None:
        beats = count(1)
        while self._client.status != "closed":
            with suppress(Exception):  # the scheduler is lost, which the main loop reports
                self._client.set_metadata(self._key, _STOP if self._is_stopped else next(beats))
            time.sleep(BEAT_SECONDS)


class HeartbeatListener:
    """A task's side."""

    def __init__(self, worker: "Worker", key: str, timeout: float) -> None:
        self._worker, self._key, self._timeout = worker, key, timeout
        self._last_beat: object = None
        self._beats_heard = 0
        self._heard_at = time.monotonic()

    def wait_for_command(self) -> bool:
        """Whether the command is alive. The first beat that is read may be a dead command's last, so it takes two."""
        while self.hears_command():
            if self._beats_heard > 1:
                return True
            time.sleep(BEAT_SECONDS / 2)
        return False

    def hears_command(self) -> bool:
        from distributed.utils import sync

        from gdelt_scraper.cluster.parcels import is_retiring

        if is_retiring(self._worker):
            return False
        with suppress(OSError, RuntimeError):  # a timeout, or a worker that has just closed its connections
            ask = self._worker.scheduler.get_metadata
            beat = sync(self._worker.loop, ask, keys=[self._key], default=None, callback_timeout=_ANSWER_SECONDS)
            if beat != self._last_beat:
                self._last_beat, self._beats_heard, self._heard_at = beat, self._beats_heard + 1, time.monotonic()
        return self._last_beat != _STOP and time.monotonic() - self._heard_at < self._timeout


def beat_in(folder: Path) -> None:
    with (folder / _FILE).open("ab") as file:
        file.write(b".")


async def pause_when_beats_stop(folder: Path, timeout: float) -> None:
    """The crawl's side."""
    beats, heard_at = 0, time.monotonic()
    while time.monotonic() - heard_at < timeout:
        await asyncio.sleep(BEAT_SECONDS)
        if (size := (folder / _FILE).stat().st_size) != beats:
            beats, heard_at = size, time.monotonic()
    signal.raise_signal(signal.SIGINT)
