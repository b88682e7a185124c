"""The process of a crawl that was started from Python.

The first line of its input is the request, so that no password shows in a list of processes. Any further line, or the
end of the input, pauses the crawl. The input ends when the caller dies, however it dies.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

from gdelt_scraper.extensions import relay

# With no caller, nobody is left to interrupt a pause that hangs.
_LONGEST_PAUSE_SECONDS = 20


def main() -> None:
    signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # a caller in the background passes on an order to ignore it
    # On Windows, a thread that waits on standard input itself can block the loading of libraries.
    caller = os.fdopen(os.dup(sys.stdin.fileno()), "rb", buffering=0)
    _disconnect(sys.stdin)
    request = caller.readline()
    with suppress(KeyboardInterrupt):  # paused before Scrapy had started
        threading.Thread(target=_obey, args=(caller,), daemon=True).start()
        if request.startswith(b"{"):
            _crawl(**json.loads(request))


def _crawl(arguments: dict[str, str], settings: dict[str, Any]) -> None:
    from scrapy.cmdline import execute
    from scrapy.utils.project import get_project_settings

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "gdelt_scraper.settings")
    try:
        all_settings = get_project_settings()
        all_settings.setdict(settings, priority="cmdline")
        execute(["scrapy", "crawl", "gdelt", *(f"-a{name}={value}" for name, value in arguments.items())], all_settings)
    except SystemExit as ending:
        if not isinstance(ending.code, str):
            raise
        relay.send(error=ending.code.removeprefix("Error: "))
    except Exception as error:
        relay.send(error=f"The crawl could not run: {error!r}. Check the settings.")


def _obey(caller: IO[bytes]) -> None:
    if is_paused := bool(caller.readline()):
        _pause()
        caller.read()
    _disconnect(sys.stdout, sys.stderr)
    if not is_paused:
        _pause()
    time.sleep(_LONGEST_PAUSE_SECONDS)
    os._exit(1)


def _pause() -> None:
    """Does what Ctrl-C does. A process can raise a signal in itself on Windows too."""
    signal.raise_signal(signal.SIGINT)
    # The handler runs in the main thread, which may be asleep.
    if reactor := sys.modules.get("twisted.internet.reactor"):
        with suppress(RuntimeError):  # its loop has closed
            reactor.callFromThread(lambda: None)


def _disconnect(*streams: IO[str]) -> None:
    with open(os.devnull, "r+b") as nowhere:
        for stream in streams:
            os.dup2(nowhere.fileno(), stream.fileno())


if __name__ == "__main__":
    main()
