"""Us, with and without kept pages, and minet on the same work, start to finish."""

import argparse
import csv
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measure import ask, crawl, read_pages, run, write_seeds
from benchmarks.server import Sites, loopback_addresses

URLS, SITES, LATENCY, DELAY = 1500, 500, 0.1, 0.5


def ours(folder: Path, **settings: object) -> tuple[float, int]:
    seconds = run(crawl("csv=seeds.csv", DOWNLOAD_DELAY=DELAY, **settings), folder).seconds
    return seconds, ask(folder / "articles.db", "SELECT count(*) FROM articles")


def minet(folder: Path, program: str) -> tuple[float, int]:
    fetch = f"fetch url -i seeds.csv -O pages -o fetched.csv --threads 32 --throttle {DELAY}"
    extract = "extract -i fetched.csv -I pages -o texts.csv --processes 2"
    seconds = sum(run([program, *step.split()], folder).seconds for step in (fetch, extract))
    csv.field_size_limit(2**30)
    with (folder / "texts.csv").open(newline="") as file:
        return seconds, sum(bool(row["content"]) for row in csv.DictReader(file))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pages", help="a folder of real news pages, as .html or .html.gz")
parser.add_argument("--minet", help="the minet program, installed in an environment of its own")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()

sites = Sites(read_pages(options.pages), loopback_addresses(SITES), LATENCY)
urls = [f"{sites.origins[n * SITES // URLS]}/news/story-{n}" for n in range(URLS)]
tools = {"ours": ours, "ours, no kept pages": lambda folder: ours(folder, GDELT_KEEP_PAGES=False)}
tools |= {"minet": lambda folder: minet(folder, options.minet)} if options.minet else {}
rates: dict[str, list[float]] = {name: [] for name in tools}
for _ in range(options.rounds):
    for name, tool in tools.items():
        with tempfile.TemporaryDirectory() as folder:
            write_seeds(Path(folder), urls)
            seconds, texts = tool(Path(folder))
        rates[name].append(URLS / seconds)
        print(f"{name}: {URLS / seconds:.1f} URLs a second, {texts} texts", flush=True)
for name in list(tools)[1:]:
    print(f"ours against {name}: {median(rates['ours']) / median(rates[name]):.2f} times the rate")
