"""Reading a Web NGrams file of real size for 50 URLs, against only unzipping it and splitting its lines."""

import gzip
import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import run
from demo import pages
from demo.ngrams import records_of

RECORDS, WANTED = 1_200_000, 50
# Each prints its own CPU time, without that of its imports.
START = "import gzip, time, sys; from isal import igzip; from gdelt_scraper.sources.ngrams.records import read_file\n"
START += "urls = open('wanted').read().split(); read_file([gzip.compress(b'{}')], urls); start = time.process_time()\n"
WAYS = {
    "Unzipping and splitting, with gzip": "for line in gzip.open('file.gz'): pass",
    "Unzipping and splitting, with isal": "for line in igzip.open('file.gz'): pass",
    "Reading": "file = open('file.gz', 'rb'); haul = read_file(iter(lambda: file.read(65536), b''), urls)\n"
    "assert {sighting.url for sighting in haul.records} >= set(urls)",
}


def write_file(folder: Path, records: int) -> None:
    """The lines of a hundred articles at a time are shuffled, so the wanted ones are in every part of the file."""
    urls: list[str] = []
    with gzip.open(folder / "file.gz", "wt", compresslevel=1) as file:
        while records > 0:
            new = [f"https://site{n % 900}.example/news/2024/03/01/a-story-of-the-day-{n}" for n in range(100)]
            new = [f"{url}-{len(urls)}" for url in new]
            lines = [json.dumps(one) + "\n" for url in new for one in records_of(url, " ".join(pages.story(url, 8)))]
            random.Random(records).shuffle(lines)
            file.writelines(lines)
            urls, records = urls + new, records - len(lines)
    (folder / "wanted").write_text("\n".join(random.Random(0).sample(urls, WANTED)))


with tempfile.TemporaryDirectory() as scratch:
    for size in (RECORDS // 10, RECORDS):
        write_file(Path(scratch), size)
        print(f"{size:,} records")
        for name, code in WAYS.items():
            cost = run([sys.executable, "-c", f"{START}{code}\nprint(time.process_time() - start)"], Path(scratch))
            seconds = float(Path(scratch, "output.log").read_text())
            print(f"  {name}: {seconds:.2f} s of CPU, {cost.megabytes:.0f} MB")
