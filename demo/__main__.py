"""Crawls a made-up newsroom on loopback into demo.db, and writes its report. It needs no network."""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from demo import ngrams
from demo.newsroom import SEEN_AT, open_newsroom
from demo.resolver import SETTINGS
from demo.web import Web

DATABASE, REPORT = Path("demo.db"), "demo-report.html"


def _scrapy(*arguments: str) -> None:
    if status := subprocess.run([sys.executable, "-m", "gdelt_scraper", *arguments], check=False).returncode:
        sys.exit(status)


def main() -> None:
    # The newsroom has a new port each time, so an earlier demo cannot be resumed.
    for old in Path().glob(f"{DATABASE}*"):
        old.unlink()
    shutil.rmtree(f"{DATABASE.stem}-pages", ignore_errors=True)
    with Web() as web, tempfile.TemporaryDirectory() as folder:
        seeds = Path(folder, "seeds.csv")
        with seeds.open("w", newline="") as file:
            rows = ([url, source, f"{day} {SEEN_AT}", *rest] for url, source, day, *rest in open_newsroom(web))
            csv.writer(file).writerows([["url", "source", "publish_date", "themes", "tone_scores"], *rows])
        chosen = {**SETTINGS, "DOWNLOAD_DELAY": 0.3, "GDELT_NGRAMS_URL": web.url(ngrams.FOLDER)}
        settings = [f"-s{name}={value}" for name, value in chosen.items()]
        _scrapy("crawl", "gdelt", "-a", f"csv={seeds}", "-a", f"db={DATABASE}", "-a", "ngrams=yes", *settings)
    _scrapy("stories", "--db", str(DATABASE))
    _scrapy("report", REPORT, "--db", str(DATABASE))


if __name__ == "__main__":
    main()
