"""The memory of the crawler and its browser together, over 200 renders or as many as are named."""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.measure import ask, crawl, run, write_seeds
from benchmarks.server import Sites, loopback_addresses
from demo import pages

RENDERS, PARTS = int(sys.argv[1]) if sys.argv[1:] else 200, 4

sites = Sites([pages.filled_by_script(n, 100).encode() for n in range(RENDERS)], loopback_addresses(20), latency=0.02)
samples: list[list[float]] = [[] for _ in range(PARTS)]


def sample(process: psutil.Process) -> None:
    rendered, total = len(sites.visits) - RENDERS, 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss
    if 0 < rendered < RENDERS:
        samples[rendered * PARTS // RENDERS].append(total / 1e6)
    time.sleep(1)


with tempfile.TemporaryDirectory() as name:
    seeds = write_seeds(Path(name), (f"{sites.origins[n % 20]}/story-{n}" for n in range(RENDERS)))
    cost = run(crawl(seeds, DOWNLOAD_DELAY=0, GDELT_BROWSER_ENABLED=True), Path(name), sample)
    stored = ask(Path(name, "articles.db"), "SELECT count(*) FROM articles WHERE fetched_via = 'browser'")
levels = [median(part) for part in samples]
print(f"{stored} pages rendered in {cost.seconds:.0f} s. Median MB in each quarter:", *map(round, levels))
print(f"The last quarter has {levels[-1] / levels[1]:.2f} times the second's")
