"""Us, with and without kept pages, and minet on the same work, start to finish, over HTTPS with gzip."""

import argparse
import csv
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.measure import ROOT, ask, checkout_at, crawl, read_pages, run, write_seeds
from benchmarks.server import Sites, loopback_addresses
from demo.certificates import Authority

URLS_PER_SITE, LATENCY, DELAY = 3, 0.1, 0.5
AUTHORITY = Authority()
# minet takes its roots from certifi alone, so this points certifi at ours.
TRUST_FOR_MINET = 'import os, certifi\ncertifi.where = lambda: os.environ["SSL_CERT_FILE"]\n'


class Round(NamedTuple):
    seconds: float
    main_cpu_seconds: float
    texts: int


def ours(folder: Path, checkout: Path = ROOT, **settings: object) -> Round:
    cost = run(crawl("csv=seeds.csv", DOWNLOAD_DELAY=DELAY, **settings), folder, checkout=checkout, trusting=AUTHORITY)
    return Round(cost.seconds, cost.main_cpu_seconds, ask(folder / "articles.db", "SELECT count(*) FROM articles"))


def minet(folder: Path, program: str) -> Round:
    (folder / "sitecustomize.py").write_text(TRUST_FOR_MINET)
    fetch = f"fetch url -i seeds.csv -O pages -o fetched.csv --threads 32 --throttle {DELAY} --compress-transfer"
    extract = "extract -i fetched.csv -I pages -o texts.csv --processes 2"
    costs = [run([program, *step.split()], folder, checkout=folder, trusting=AUTHORITY) for step in (fetch, extract)]
    csv.field_size_limit(2**30)
    with (folder / "texts.csv").open(newline="") as file:
        texts = sum(bool(row["content"]) for row in csv.DictReader(file))
    return Round(sum(cost.seconds for cost in costs), sum(cost.main_cpu_seconds for cost in costs), texts)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pages", help="a folder of real news pages, as .html or .html.gz")
parser.add_argument("--minet", help="the minet program, installed in an environment of its own")
parser.add_argument("--beside", type=checkout_at, help="another checkout of this project, to measure too")
parser.add_argument("--sites", type=int, default=500, help=f"each has {URLS_PER_SITE} URLs")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()

sites = Sites(read_pages(options.pages), loopback_addresses(options.sites), LATENCY, AUTHORITY)
urls = [f"{sites.origins[n // URLS_PER_SITE]}/news/story-{n}" for n in range(options.sites * URLS_PER_SITE)]
tools = {"ours": ours, "ours, no kept pages": partial(ours, GDELT_KEEP_PAGES=False)}
tools |= {str(options.beside): partial(ours, checkout=options.beside)} if options.beside else {}
tools |= {"minet": partial(minet, program=options.minet)} if options.minet else {}


def describe(seconds: float, main_cpu_seconds: float, texts: float) -> str:
    cpu = f"{1000 * main_cpu_seconds / len(urls):.1f} ms of the main process's CPU for each"
    return f"{len(urls) / seconds:.1f} URLs a second, {cpu}, {texts:.0f} texts"


rounds: dict[str, list[Round]] = {name: [] for name in tools}
for _ in range(options.rounds):
    for name, tool in tools.items():
        with tempfile.TemporaryDirectory() as folder:
            write_seeds(Path(folder), urls)
            rounds[name].append(tool(Path(folder)))
        print(f"{name}: {describe(*rounds[name][-1])}", flush=True)
medians = {name: Round(*map(median, zip(*results, strict=True))) for name, results in rounds.items()}
for name, result in medians.items():
    print(f"Median for {name}: {describe(*result)}")
for name in list(tools)[1:]:
    print(f"ours against {name}: {medians[name].seconds / medians['ours'].seconds:.2f} times the rate")
