"""CPU for each page beside trafilatura with its metadata, and beside another checkout; and memory over many pages."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import ROOT, checkout_at

# Each runs in a process of its own, set up as a worker is. The first pass loads the libraries.
PROGRAM = """
import gc, gzip, pathlib, sys, time, psutil
URL = "https://news.example/a"
{set_up}
paths = sorted(pathlib.Path(sys.argv[1]).glob("*.html*"))
bodies = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths]
gc.freeze()
gc.set_threshold(20_000)
for _ in range(2):
    started = time.process_time()
    for body in bodies:
        read(body)
    print(1000 * (time.process_time() - started) / len(bodies), psutil.Process().memory_info().rss / 1e6)
"""
OURS = """
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Page
try:
    from gdelt_scraper.extraction.extract import extract
except ImportError:  # where the first release had it
    from gdelt_scraper.extraction.verdict import extract
read = lambda body: extract(Page(URL, URL, body, "text/html; charset=utf-8"), Options())
"""
TRAFILATURA = """
from trafilatura import bare_extraction
read = lambda body: bare_extraction(body, URL, with_metadata=True, favor_precision=True, include_comments=False)
"""


def measure(set_up: str, checkout: Path) -> tuple[float, float, float]:
    """Milliseconds for each page, and megabytes after each pass."""
    command = [sys.executable, "-c", PROGRAM.format(set_up=set_up), str(options.pages.absolute())]
    output = subprocess.run(command, cwd=checkout, stdout=subprocess.PIPE, text=True, check=True).stdout
    _, first_megabytes, milliseconds, megabytes = map(float, output.split())
    return milliseconds, first_megabytes, megabytes


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pages", type=Path, help="a folder of real news pages, as .html or .html.gz")
parser.add_argument("--beside", type=checkout_at, help="another checkout of this project, to measure too")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()

tools = {"ours": (OURS, ROOT), "trafilatura": (TRAFILATURA, ROOT)}
tools |= {str(options.beside): (OURS, options.beside)} if options.beside else {}
rounds = [{name: measure(*tool) for name, tool in tools.items()} for _ in range(options.rounds)]
best = {name: min(results[name] for results in rounds) for name in tools}
for name, (milliseconds, first, second) in best.items():
    ratio = f"ours takes {best['ours'][0] / milliseconds:.2f} times that"
    print(f"{name}: {milliseconds:.1f} ms a page ({ratio}); {first:.0f} MB after one pass, {second:.0f} after two")
