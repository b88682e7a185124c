"""The commands for a corpus, on articles of 500 words, a fifth of them copies. Give the numbers of articles."""

import random
import shlex
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from benchmarks.measure import SCRAPY, Cost, run
from gdelt_scraper.ingest import door
from gdelt_scraper.items import Article, Outcome, Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database, seeds
from gdelt_scraper.text import hash_text

TOPIC = "'(w100 OR w2f*) NOT \"w1 w2\"'"
# In this order: the first search builds the index, and `verify` reads the manifest.
COMMANDS = (
    "stories",
    "export a.csv",
    "boilerplate",
    "export trimmed.csv --no-boilerplate",
    "export a.jsonl",
    "export a.parquet",
    f"export unindexed.csv --match {TOPIC}",
    f"search {TOPIC}",
    f"search {TOPIC} --json",
    f"export indexed.csv --match {TOPIC} --one-per-story",
    "export manifest.csv --no-text --include-lost",
    "export joined.csv --join manifest.csv --include-lost",
    "verify manifest.csv",
    "package study",
    "audit sheet.html --n 100 --seed 1",
    "report a.html",
    "merge articles.db --db merged.db",
    "merge overlapping.db --db merged.db",
)
WORDS = [f"w{rank:x}" for rank in range(20_000)]
# Word frequencies follow Zipf's law, as in real text.
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
FOOTER = "\n\nThis report comes from an agency, which holds all rights in it, and may not be passed on."


def build(path: Path, size: int, start: int = 0) -> None:
    draw, text = random.Random(size + start), ""
    with database.opened(path, create=True) as db, database.transaction(db):
        for number in range(start, start + size):
            paragraphs = (" ".join(draw.choices(WORDS, cum_weights=WEIGHTS, k=50)) for _ in range(10))
            text = text[len(text) // 5 :] if number % 5 == 4 else "\n\n".join(paragraphs)
            url, day = f"https://site{number % (size // 20)}.example/{number}", f"2024-{number % 12 + 1:02}-01"
            themes = ";".join(f"THEME_{draw.randrange(2000)}" for _ in range(20))
            seeds.add_seeds(db, [Seed(u, None, day, themes, "-1.5") for u in (url, url + "/lost")], lambda: None)
            text_hash = hash_text(text + FOOTER)
            facts = (["Ada King"], day, "en", 500, text_hash, True, "trafilatura", "http", f"{day}T00:00:00Z")
            door.record(db, Outcome(url, Article(url, url, text + FOOTER, "Headline", *facts)), None)
            door.record(db, Outcome(url + "/lost", Failure(Reason.NOT_FOUND, "HTTP 404")), None)


def measure(size: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as name:
        build(Path(name, "articles.db"), size)
        build(Path(name, "overlapping.db"), size, start=size // 2)
        return [run([*SCRAPY, *shlex.split(command)], Path(name)) for command in COMMANDS]


sizes = [int(size) for size in sys.argv[1:]] or [10_000, 100_000]
print(f"Articles: {', then '.join(f'{size:,}' for size in sizes)}")
for command, *costs in zip(COMMANDS, *map(measure, sizes), strict=True):
    print(f"{command}: {', then '.join(f'{cost.seconds:.1f} s and {cost.megabytes:.0f} MB' for cost in costs)}")
