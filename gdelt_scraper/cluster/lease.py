"""A task crawls only while its command is alive. Dask cannot stop a task that has begun.

The command counts up in the scheduler's metadata, and each task watches that count.
"""

import threading
import time
from contextlib import suppress

from distributed import Client, Worker
from distributed.core import Status
from distributed.utils import sync

BEAT_SECONDS = 0.5
# With the wait for an answer and the time to stop, this stays within `runs.ORPHAN_SECONDS`.
_LAPSE_SECONDS = 10
_ANSWER_SECONDS = 2
_ENDED = "ended"


class Lease:
    """The command's side. It has a thread of its own, since taking in a large batch may take a while."""

    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name = client, name
        self._is_ended = False
        threading.Thread(target=self._beat, daemon=True).start()

    def end(self) -> None:
        """The tasks pause. A signal handler may call this."""
        self._is_ended = True

    def _beat(self) -> None:
        count = 0
        while self._client.status != "closed":
            count += 1
            with suppress(Exception):  # the scheduler is lost, which the main loop reports; the lease then lapses
                self._client.set_metadata(self._name, _ENDED if self._is_ended else count)
            time.sleep(BEAT_SECONDS)


class Tenancy:
    """A task's side."""

    def __init__(self, worker: Worker, name: str) -> None:
        self._worker, self._name = worker, name
        self._count: object = None
        self._changes = 0
        self._changed_at = time.monotonic()

    def begins(self) -> bool:
        """The first count that is read may be a dead command's last, so it must be seen to change."""
        while self.holds():
            if self._changes > 1:
                return True
            time.sleep(BEAT_SECONDS / 2)
        return False

    def holds(self) -> bool:
        if self._worker.status not in (Status.running, Status.paused):
            return False
        with suppress(OSError):  # a timeout too
            ask = self._worker.scheduler.get_metadata
            count = sync(self._worker.loop, ask, keys=[self._name], default=None, callback_timeout=_ANSWER_SECONDS)
            if count != self._count:
                self._count, self._changes, self._changed_at = count, self._changes + 1, time.monotonic()
        return self._count != _ENDED and time.monotonic() - self._changed_at < _LAPSE_SECONDS
