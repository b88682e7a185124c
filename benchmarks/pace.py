"""A crawl of seeds sorted by site, against the least time that its busiest site allows."""

import tempfile
from pathlib import Path

from benchmarks.measure import ask, crawl, run, write_seeds
from benchmarks.server import Sites, loopback_addresses
from demo import pages

DELAY = 1
# The busiest site comes last in the file.
SIZES = [3] * 200 + [20] * 10 + [61]

sites = Sites([pages.article(n).encode() for n in range(61)], loopback_addresses(len(SIZES)), latency=0.1)
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    urls = [f"{origin}/story-{n}" for origin, size in zip(sites.origins, SIZES, strict=True) for n in range(size)]
    cost = run(crawl(write_seeds(folder, urls), DOWNLOAD_DELAY=DELAY), folder)
    stored, least = ask(folder / "articles.db", "SELECT count(*) FROM articles"), (max(SIZES) - 1) * DELAY
print(f"{stored} of {len(urls)} stored in {cost.seconds:.1f} s: {cost.seconds / least:.2f} times the least, {least} s")
