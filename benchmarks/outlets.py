"""`outlets` on 100,000 URLs and on a million, and on 100 for its start-up. Other sizes can be given."""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import SCRAPY, Cost, run
from gdelt_scraper.items import Seed
from gdelt_scraper.store import database, seeds

LISTED, URLS_PER_OUTLET = 2000, 20
COUNTRIES = ("Kenya", "Germany", "Brazil")


def measure(size: int) -> Cost:
    draw = random.Random(size)
    # An outlet is listed only by its parent domain.
    urls = (f"https://news.outlet{draw.randrange(size // URLS_PER_OUTLET)}.com/{n}" for n in range(size))
    rows = (f"outlet{2 * n}.com,{COUNTRIES[n % len(COUNTRIES)]}\n" for n in range(LISTED))
    with tempfile.TemporaryDirectory() as name:
        with database.opened(Path(name, "articles.db"), create=True) as db, database.transaction(db):
            seeds.add_seeds(db, map(Seed, urls), lambda: None)
        Path(name, "outlets.csv").write_text("".join(rows))
        return run([*SCRAPY, "outlets", "outlets.csv"], Path(name))


for size in map(int, sys.argv[1:] or (100, 100_000, 1_000_000)):
    cost = measure(size)
    print(f"{size:,} URLs: {cost.cpu_seconds:.1f} s of CPU, {cost.megabytes:.0f} MB", flush=True)
