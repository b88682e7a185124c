"""CPU for each page, against trafilatura with its metadata; and memory over thousands of extractions of one page."""

import sys
import time
from collections.abc import Callable

import psutil
import trafilatura

from benchmarks.measure import read_pages
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Page

URL = "https://news.example/a"


def ours(body: bytes) -> object:
    return extract(Page(URL, URL, body, "text/html"), Options())


def theirs(body: bytes) -> object:
    return trafilatura.bare_extraction(body, URL, with_metadata=True, favor_precision=True, include_comments=False)


def milliseconds(extractor: Callable[[bytes], object]) -> float:
    started = time.process_time()
    for body in bodies:
        extractor(body)
    return 1000 * (time.process_time() - started) / len(bodies)


bodies = read_pages(sys.argv[1])
rounds = [(milliseconds(ours), milliseconds(theirs)) for _ in range(3)]
our_time, their_time = map(min, zip(*rounds, strict=True))
print(f"{our_time:.1f} ms a page, against trafilatura's {their_time:.1f}: {our_time / their_time:.2f} times the CPU")

typical = sorted(bodies, key=len)[len(bodies) // 2]
for thousand in range(1, 4):
    for _ in range(1000):
        ours(typical)
    print(f"After {thousand},000 extractions of one page: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
