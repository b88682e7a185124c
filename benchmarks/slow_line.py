"""A crawl through a slow line that all its connections share, against the least time that the line allows."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ROOT, ask, checkout_at, crawl, run, write_seeds
from demo.certificates import Authority
from demo.slow_line import SlowLine, article_of_size
from demo.web import Reply, Web

LEAST_STORED, MOST_TIMES_THE_LEAST = 0.98, 1.5
LATENCY = 0.1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--mbit", type=float, default=2, help="the line's speed, in megabits a second")
parser.add_argument("--pages", type=int, default=240)
parser.add_argument("--sites", type=int, default=120)
parser.add_argument("--kilobytes", type=int, default=80, help="each page's size on the wire")
parser.add_argument("--checkout", type=checkout_at, default=ROOT, help="another checkout of this project, to measure")
options = parser.parse_args()

authority, size, bytes_a_second = Authority(), options.kilobytes * 1000, options.mbit * 1e6 / 8
with (
    Web(authority.context_for_any_name()) as web,
    SlowLine(web, bytes_a_second) as line,
    tempfile.TemporaryDirectory() as name,
):
    folder, urls = Path(name), []
    for n in range(options.pages):
        reply = Reply(article_of_size(n, size), after_seconds=LATENCY)
        urls.append(line.to(web.add(f"site{n % options.sites}.example/story-{n}", reply)))
    command = crawl(write_seeds(folder, urls), **authority.settings)
    cost = run(command, folder, checkout=options.checkout, trusting=authority)
    stored, least = ask(folder / "articles.db", "SELECT count(*) FROM articles"), len(urls) * size / bytes_a_second
ratio = cost.seconds / least
print(f"{stored} of {len(urls)} stored in {cost.seconds:.0f} s: {ratio:.2f} times the least, {least:.0f} s")
print(f"{len(web.visits())} visits; the line carried {line.carried / 1e6:.1f} MB")
if stored < LEAST_STORED * len(urls) or ratio > MOST_TIMES_THE_LEAST:
    sys.exit(f"The aim is {LEAST_STORED:.0%} within {MOST_TIMES_THE_LEAST} times the least.")
