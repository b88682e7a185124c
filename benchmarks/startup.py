"""The CPU time of the commands that only read, on a tiny corpus, against that of importing Scrapy."""

import compileall
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ROOT, SCRAPY, run
from tests import corpora

ROUNDS = 5
COMMANDS = ("status", f"why {corpora.url_of(1)}", "export a.csv", "search the", "report a.html")
PROGRAMS = {"gdelt-scraper": SCRAPY, "scrapy": [sys.executable, "-m", "scrapy"]}
IMPORT_SCRAPY = [sys.executable, "-c", "import scrapy"]


def ratio(command: list[str], folder: Path) -> float:
    """The two take turns, and the best round of each counts."""
    rounds = [[run(words, folder).cpu_seconds for words in (command, IMPORT_SCRAPY)] for _ in range(ROUNDS)]
    ours, scrapys = map(min, zip(*rounds, strict=True))
    return ours / scrapys


compileall.compile_dir(ROOT / "gdelt_scraper", quiet=1)  # as pip did for Scrapy
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "scrapy.cfg").write_bytes((ROOT / "scrapy.cfg").read_bytes())
    corpora.make(folder / "articles.db", range(10))
    for command in COMMANDS:
        ratios = {program: ratio([*words, *command.split()], folder) for program, words in PROGRAMS.items()}
        print(f"{command}: " + ", ".join(f"{times:.2f} times as {program}" for program, times in ratios.items()))
