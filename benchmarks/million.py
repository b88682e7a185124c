"""A crawl with a million seeds loaded, beside a small crawl of sites of the same size."""

import shutil
import signal
import tempfile
from pathlib import Path
from statistics import median

import psutil

from benchmarks.measure import crawl, run, write_seeds
from benchmarks.server import Sites
from demo import pages
from demo.resolver import SETTINGS

SMALL, LARGE, URLS_PER_SITE = 500, 50_000, 20
ROUNDS = 3
# The rate is taken between these visits, and then the crawl is paused.
FIRST, LAST = 1000, 7000

sites = Sites([pages.article(n, 12).encode() for n in range(URLS_PER_SITE)], ["127.0.0.1"], latency=0.1)
port = sites.origins[0].rpartition(":")[2]


def load(site_count: int, folder: Path) -> None:
    urls = (f"http://site{s}.example:{port}/story-{n}" for s in range(site_count) for n in range(URLS_PER_SITE))
    cost = run(crawl(write_seeds(folder, urls), f"db={site_count}.db", "limit=0"), folder)
    print(f"{site_count * URLS_PER_SITE:,} seeds on {site_count:,} sites: loaded in {cost.seconds:.0f} s")


def measure(loaded: Path) -> float:
    is_paused = False

    def pause_at_last(process: psutil.Process) -> None:
        nonlocal is_paused
        if len(sites.visits) > LAST and not is_paused:
            is_paused = True
            process.send_signal(signal.SIGINT)

    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(loaded, Path(folder, "articles.db"))
        sites.forget()
        cost = run(crawl(DOWNLOAD_DELAY=0.5, **SETTINGS), Path(folder), pause_at_last)
    rate = (LAST - FIRST) / (sites.visits[LAST] - sites.visits[FIRST])
    print(
        f"{loaded.stem} sites: first request after {(sites.first_request or 0) - cost.started:.1f} s; "
        f"{cost.megabytes:.0f} MB; {cost.open_files} open files; {rate:.0f} URLs a second",
        flush=True,
    )
    return rate


with tempfile.TemporaryDirectory() as scratch:
    for count in (SMALL, LARGE):
        load(count, Path(scratch))
    rounds = [[measure(Path(scratch, f"{count}.db")) for count in (SMALL, LARGE)] for _ in range(ROUNDS)]
small, large = map(median, zip(*rounds, strict=True))
print(f"The large crawl has {large / small:.2f} times the small one's rate")
