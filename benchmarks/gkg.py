"""Loading GKG rows against only splitting them; the parser's memory; and signals with and without the cache."""

import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.measure import SCRAPY, crawl, run
from demo.web import Web
from tests.feed import StandInFeed
from tests.harness import free_port, is_listening, wait_until

ROWS, ROWS_IN_A_SLOT = 30_000, 3000
SPLIT = "for line in open('big.gkg.csv', encoding='utf-8', errors='replace', newline='\\n'): line.split('\\t')"
PARSE = """import pathlib
from gdelt_scraper.sources import files
from gdelt_scraper.sources.gkg import records as gkg
for record in gkg.read_records(files.SeedFile(pathlib.Path('big.gkg.csv'))):
    record.themes, record.places, record.tone, record.counts, record.persons, record.organisations"""


def rows(count: int) -> Iterator[str]:
    """The web rows of the real GKG file named on the command line, over and over, each with a URL of its own."""
    lines = Path(sys.argv[1]).read_text(errors="replace").split("\n")
    real = [cells for line in lines if len(cells := line.split("\t")) == 27 and cells[2] == "1"]
    for number, cells in enumerate(islice(cycle(real), count)):
        yield "\t".join([*cells[:4], f"{cells[4]}?{number}", *cells[5:]]) + "\n"


def loading(folder: Path) -> None:
    for name, count in (("big", ROWS), ("small", 100)):
        with (folder / f"{name}.gkg.csv").open("w") as file:
            file.writelines(rows(count))
    split = min(run([sys.executable, "-c", SPLIT], folder).cpu_seconds for _ in range(3))
    big, small = (
        min(
            (run(crawl(f"gkg={name}.gkg.csv", f"db={name}{n}.db", "limit=0"), folder) for n in range(3)),
            key=lambda cost: cost.cpu_seconds,
        )
        for name in ("big", "small")
    )
    extra = big.cpu_seconds - small.cpu_seconds
    print(f"Splitting {(folder / 'big.gkg.csv').stat().st_size / 1e6:.0f} MB of rows: {split:.2f} s of CPU")
    print(f"Loading them: {extra / split:.1f} times that; with start-up, {big.cpu_seconds / split:.1f} times")
    print(f"Memory: {big.megabytes - small.megabytes:.0f} MB more than for 100 rows")
    print(f"The parser alone: {run([sys.executable, '-c', PARSE], folder).megabytes:.0f} MB")


def signals(folder: Path) -> None:
    def seconds() -> float:
        started = time.monotonic()
        client.get(f"http://127.0.0.1:{port}/signals/US").raise_for_status()
        return time.monotonic() - started

    with Web() as web, httpx.Client(timeout=60) as client, (folder / "serve.log").open("w") as log:
        feed, port = StandInFeed(web), free_port()
        feed.publish("20240301120000", rows(ROWS_IN_A_SLOT))
        settings = [f"-sGDELT_BASE_URL={feed.url}", f"-sGDELT_CACHE_DIR={folder}"]
        server = psutil.Popen([*SCRAPY, "serve", f"--port={port}", *settings], stdout=log, stderr=log)
        try:
            wait_until(lambda: is_listening(port))
            cold, warm = seconds(), [1000 * seconds() for _ in range(500)]
        finally:
            server.terminate()
    print(f"Signals: {cold:.1f} s without the cache; from it, median {median(warm):.0f} ms, at most {max(warm):.0f}")


with tempfile.TemporaryDirectory() as scratch:
    loading(Path(scratch))
    signals(Path(scratch))
