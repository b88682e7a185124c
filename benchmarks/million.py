"""A crawl with a million seeds loaded, beside a small crawl of sites of the same size."""

import signal
import tempfile
from pathlib import Path

import psutil

from benchmarks.measure import crawl, run, write_seeds
from benchmarks.server import Sites
from demo import pages
from demo.resolver import SETTINGS

URLS_PER_SITE = 20
# The rate is taken between these visits, and then the crawl is paused.
FIRST, LAST = 1000, 7000

sites = Sites([pages.article(n, 12).encode() for n in range(URLS_PER_SITE)], ["127.0.0.1"], latency=0.1)
port = sites.origins[0].rpartition(":")[2]


def measure(site_count: int) -> float:
    is_paused = False

    def pause_at_last(process: psutil.Process) -> None:
        nonlocal is_paused
        if len(sites.visits) > LAST and not is_paused:
            is_paused = True
            process.send_signal(signal.SIGINT)

    with tempfile.TemporaryDirectory() as name:
        urls = (f"http://site{s}.example:{port}/story-{n}" for s in range(site_count) for n in range(URLS_PER_SITE))
        loading = run(crawl(write_seeds(Path(name), urls), "limit=0"), Path(name))
        sites.forget()
        cost = run(crawl(DOWNLOAD_DELAY=0.5, **SETTINGS), Path(name), pause_at_last)
    rate = (LAST - FIRST) / (sites.visits[LAST] - sites.visits[FIRST])
    print(
        f"{site_count * URLS_PER_SITE:,} seeds on {site_count:,} sites: loaded in {loading.seconds:.0f} s; "
        f"first request after {(sites.first_request or 0) - cost.started:.1f} s; {cost.megabytes:.0f} MB; "
        f"{cost.open_files} open files; {rate:.0f} URLs a second"
    )
    return rate


small = measure(500)
print(f"The large crawl has {measure(50_000) / small:.2f} times the small one's rate")
