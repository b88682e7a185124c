"""The time, CPU and memory of the crawler and its browser together, over many renders."""

import argparse
import sqlite3
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.measure import ROOT, ask, checkout_at, crawl, run, write_seeds
from benchmarks.server import Sites, loopback_addresses
from demo import pages

PARTS = 4
BUSY = "setInterval(() => document.title = Date.now(), 100)"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("renders", nargs="?", type=int, default=200)
parser.add_argument("--busy", action="store_true", help="scripts never rest, and 7 pages in 8 stay short")
parser.add_argument("--checkout", type=checkout_at, default=ROOT, help="measure another copy of the project")
options = parser.parse_args()


def page(n: int) -> str:
    if options.busy and n % 8:
        return pages.page(pages.headline(n), f"<p>{pages.story(n)[0][:150]}</p><script>{BUSY}</script>")
    return pages.filled_by_script(n, 100, BUSY if options.busy else "")


def sample(process: psutil.Process) -> None:
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss
    with suppress(sqlite3.Error):
        done = ask(database, "SELECT count(*) FROM urls WHERE status IN ('success', 'failed')") if sites.visits else 0
        if 0 < done < options.renders:
            samples[done * PARTS // options.renders].append(total / 1e6)
    time.sleep(1)


def busy_seconds() -> float:
    """Of the whole machine, since nobody is told the CPU time of Chromium's processes once they have ended."""
    times = psutil.cpu_times()
    return times.user + times.system


# Where renders keep failing a site gets no more, so there each page has a site of its own.
addresses = loopback_addresses(options.renders if options.busy else 20)
sites = Sites([page(n).encode() for n in range(options.renders)], addresses, latency=0.02)
samples: list[list[float]] = [[] for _ in range(PARTS)]

with tempfile.TemporaryDirectory() as name:
    database = Path(name, "articles.db")
    urls = (f"{sites.origins[n % len(sites.origins)]}/story-{n}" for n in range(options.renders))
    command = crawl(write_seeds(Path(name), urls), DOWNLOAD_DELAY=0, GDELT_BROWSER_ENABLED=True)
    before = busy_seconds()
    cost = run(command, Path(name), sample, checkout=options.checkout)
    cpu = (busy_seconds() - before) / options.renders
    stored = ask(database, "SELECT count(*) FROM articles WHERE fetched_via = 'browser'")
print(f"{options.renders} renders stored {stored} articles in {cost.seconds:.0f} s, at {cpu:.2f} s of CPU each")
if all(samples):
    levels = [median(part) for part in samples]
    print("Median MB in each quarter:", *map(round, levels))
    print(f"The last quarter has {levels[-1] / levels[1]:.2f} times the second's")
