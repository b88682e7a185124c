"""Runs the command line in a copy of a process that has loaded the libraries already, which saves a second each time.

It is still a process of its own, with its own folder, environment, signals and output.
"""

import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
import time
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

from gdelt_scraper.__main__ import main

ROOT = Path(__file__).parents[1]
LOADED = [
    *("scrapy.cmdline", "scrapy.commands.check", "scrapy.commands.bench", "scrapy.commands.shell"),
    *("scrapy.core.downloader.handlers.http11", "scrapy.downloadermiddlewares.cookies", "protego", "tldextract"),
    *("gdelt_scraper.spiders.gdelt", "gdelt_scraper.net.handler", "gdelt_scraper.middlewares.browser", __name__),
    "pytest",  # each copy imports the script that started the tests
]


@cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LOADED)
    with mock.patch.dict(os.environ, PYTHONPATH=str(ROOT), PYTHONSAFEPATH="1"):
        forkserver.ensure_running()
    return context


def _run(words, folder, env, log, constants):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for stream, suffix in ((sys.stdout, ".out"), (sys.stderr, ".err")):
        with log.with_suffix(suffix).open("a") as file:
            os.dup2(file.fileno(), stream.fileno())
    sys.path.insert(0, str(folder))
    sys.argv = ["scrapy", *words]
    for path, value in constants.items():
        module, _, name = f"gdelt_scraper.{path}".rpartition(".")
        mock.patch.object(pkgutil.resolve_name(module), name, value).start()
    main()


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, words, folder, env, log, constants):
        for suffix in (".out", ".err"):
            log.with_suffix(suffix).write_text("")
        self.args = words
        self._process = _context().Process(target=_run, args=(words, folder, env, log, constants))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)
