"""`sample` on 100,000 and on a million URLs, or on a tenth of the number given and on that number."""

import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import SCRAPY, Cost, run
from gdelt_scraper.items import Seed
from gdelt_scraper.store import database, seeds

LARGE = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
COMMANDS = ("sample 2000", "sample 4000", "sample --undo", "sample 5 --by site,month")


def seed(number: int, size: int) -> Seed:
    """One site has a fifth of the URLs, and the others have about 80 each."""
    site = "busy" if number % 5 == 0 else f"site{number % (size // 100 + 1)}"
    return Seed(
        f"https://{site}.example/news/story-{number}", None, f"2024-{number % 12 + 1:02}-01", "EDUCATION;PROTEST"
    )


def measure(size: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as name:
        with database.opened(Path(name, "articles.db"), create=True) as db, database.transaction(db):
            seeds.add_seeds(db, (seed(number, size) for number in range(size)), lambda: None)
        return [run([*SCRAPY, *shlex.split(command)], Path(name)) for command in COMMANDS]


for command, small, large in zip(COMMANDS, measure(LARGE // 10), measure(LARGE), strict=True):
    ratio = large.cpu_seconds / small.cpu_seconds
    times = f"{small.cpu_seconds:.1f} s of CPU, then {large.cpu_seconds:.1f} s ({ratio:.1f} times)"
    print(f"{command}: {times}; {small.megabytes:.0f} MB, then {large.megabytes:.0f} MB")
