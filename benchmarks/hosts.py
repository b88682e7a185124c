"""The crawler's open files and memory over many hosts, each of which would keep its HTTPS connection alive."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import psutil

from benchmarks.measure import ask, crawl, run, write_seeds
from benchmarks.server import Sites
from demo import pages
from demo.certificates import Authority

PARTS = 4

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--hosts", type=int, default=50_000)
hosts = parser.parse_args().hosts

authority = Authority()
sites = Sites([pages.article(n).encode() for n in range(100)], ["127.0.0.1"], 0.1, authority)
port = sites.origins[0].rpartition(":")[2]
samples: list[list[tuple[int, float]]] = [[] for _ in range(PARTS)]


def sample(process: psutil.Process) -> None:
    if 0 < (visits := len(sites.visits)) < hosts:
        samples[visits * PARTS // hosts].append((process.num_fds(), process.memory_info().rss / 1e6))


with tempfile.TemporaryDirectory() as name:
    seeds = write_seeds(Path(name), (f"https://site{n}.example:{port}/story-{n}" for n in range(hosts)))
    cost = run(crawl(seeds, **authority.settings), Path(name), sample, trusting=authority)
    stored = ask(Path(name, "articles.db"), "SELECT count(*) FROM articles")
print(f"{stored:,} articles from {hosts:,} hosts in {cost.seconds:.0f} s")
for number, part in enumerate(samples, 1):
    files, megabytes = zip(*part, strict=True)
    print(f"Quarter {number}: {median(files):.0f} open files, {max(files)} at most; {median(megabytes):.0f} MB")
