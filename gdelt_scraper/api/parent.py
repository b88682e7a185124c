"""Runs a crawl in a process of its own, and shows what it says.

Twisted's reactor can start only once in a process, and not inside a notebook's event loop. `multiprocessing` would run
the user's script again. The two sides talk over pipes, which work alike on every system, where signals do not.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from tqdm import tqdm

from gdelt_scraper.extensions import relay
from gdelt_scraper.extensions.bar import Bar

# Windows cannot interrupt a wait that has no end.
_POLL_SECONDS = 0.2
# After the crawl's end, a browser that is slow to die may still hold the pipes.
_LAST_WORDS_SECONDS = 2


@contextmanager
def _interruptible() -> Iterator[None]:
    """`asyncio.run` keeps a first Ctrl-C for its loop, which cannot act on it until the crawl has ended."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@_interruptible()
def run_crawl(arguments: dict[str, str], settings: dict[str, object]) -> str | None:
    """Returns the error that ended the crawl, if one did."""
    display = _Display()
    child = Child(display)
    try:
        settings = {**settings, relay.ERRORS: True, relay.PROGRESS: display.has_bar}
        child.tell(json.dumps({"arguments": arguments, "settings": settings}))
        child.follow()
    except KeyboardInterrupt:
        child.tell("pause")
        child.follow()  # a second interrupt ends this wait
        raise KeyboardInterrupt("The crawl is paused. The same call resumes it.") from None
    finally:
        child.kill()
        display.bar.close()
    return child.error()


class _Display:
    def __init__(self) -> None:
        is_notebook = "ipykernel" in sys.modules
        self.has_bar = is_notebook or bool(sys.stderr and sys.stderr.isatty())
        # A bar of text needs no widgets. Notebooks paint standard error red.
        self.bar = Bar(sys.stdout if is_notebook else None)

    def write(self, text: str, stream_name: str) -> None:
        if stream := getattr(sys, stream_name):
            encoding = getattr(stream, "encoding", None) or "utf-8"
            tqdm.write(text.encode(encoding, "replace").decode(encoding), file=stream, end="")
            stream.flush()


class Child:
    """A crawl's process. With no display, what it says is dropped."""

    def __init__(self, display: _Display | None = None) -> None:
        self._display = display
        self._lines: SimpleQueue[tuple[str, str]] = SimpleQueue()
        self._error: str | None = None
        self._last_log_line = ""
        self._process = _start()
        self._readers = [
            threading.Thread(target=self._read, args=(name, getattr(self._process, name)), daemon=True)
            for name in ("stdout", "stderr")
        ]
        for reader in self._readers:
            reader.start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def tell(self, line: str) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has ended, and `error` will say why
            self._process.stdin.write(line + "\n")
            self._process.stdin.flush()

    def follow(self) -> None:
        """Shows the output until the crawl ends. It is this thread's output that a notebook puts under the cell."""
        while self.is_running:
            with suppress(Empty):
                self._show(*self._lines.get(timeout=_POLL_SECONDS))
        for reader in self._readers:
            reader.join(_LAST_WORDS_SECONDS)
        while not self._lines.empty():
            self._show(*self._lines.get())

    def let_go(self) -> None:
        """The crawl pauses as if we had died, and ends itself if the pause hangs."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def kill(self) -> None:
        self.let_go()
        self._process.kill()
        self._process.wait()

    def error(self) -> str | None:
        if self._error or not self._process.returncode:
            return self._error
        last_words = f" Its last line was: {self._last_log_line}" if self._last_log_line else ""
        return f"The crawl's process died (status {self._process.returncode}). What it stored is safe.{last_words}"

    def _read(self, name: str, pipe: IO[str]) -> None:
        with pipe:
            for line in pipe:
                self._lines.put((name, line))

    def _show(self, stream_name: str, line: str) -> None:
        text, message = relay.split(line)
        if stream_name == "stderr" and text.strip():
            self._last_log_line = text.strip()
        self._error = self._error or message.get("error")
        if not self._display:
            return
        if text:
            self._display.write(text, stream_name)
        if "progress" in message:
            self._display.bar.draw(*message["progress"])
        if "progress_ended" in message:
            self._display.bar.close()


def _start() -> "subprocess.Popen[str]":
    # Out of Ctrl-C's reach, or it would get the interrupt twice, and take the second for an order to quit at once.
    apart: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    # Our own path, so that it finds this package and the user's pipelines wherever we do.
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", "gdelt_scraper.api.child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "PYTHONPATH": path, "PYTHONIOENCODING": "utf-8:backslashreplace"},
        **apart,
    )
