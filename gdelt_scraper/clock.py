"""A clock that stands still while the process does, as under Ctrl-Z or a closed laptop lid."""

import threading
import time
from collections.abc import Callable
from functools import cache

_TICK_SECONDS = 0.2
# A busy machine delays a tick too, but not by this much.
_LONGEST_GAP_SECONDS = 1.5


def _system_clocks() -> tuple[float, float]:
    """On Linux and macOS the monotonic clock stops while the machine sleeps, so only the wall clock shows that."""
    return time.monotonic(), time.time()


class AwakeClock:
    """It must be read every moment, and takes a long gap between two readings for a suspension."""

    def __init__(self, read_clocks: Callable[[], tuple[float, float]] = _system_clocks) -> None:
        self._read_clocks = read_clocks
        self._last = read_clocks()
        self._awake_seconds = 0.0
        self._suspensions = 0
        self._lock = threading.Lock()

    def seconds(self) -> float:
        """How long the process has really run."""
        self._tick()
        return self._awake_seconds

    def suspensions(self) -> int:
        """Read it before and after some work, to learn whether the work was interrupted."""
        self._tick()
        return self._suspensions

    def keep_ticking(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            self._tick()

    def _tick(self) -> None:
        with self._lock:
            before, self._last = self._last, self._read_clocks()
            steady_gap, wall_gap = (now - then for now, then in zip(self._last, before, strict=True))
            if max(steady_gap, wall_gap) > _LONGEST_GAP_SECONDS:
                self._suspensions += 1
            else:
                self._awake_seconds += steady_gap


@cache
def awake() -> AwakeClock:
    """The process's one clock, started on first use."""
    clock = AwakeClock()
    threading.Thread(target=clock.keep_ticking, name="clock", daemon=True).start()
    return clock
