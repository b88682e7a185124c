"""Crawls a made-up newsroom on loopback into demo.db, and writes its report. It needs no network."""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from demo.newsroom import open_newsroom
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
            csv.writer(file).writerows(
                [["url", "source", "publish_date", "themes", "tone_scores"], *open_newsroom(web)]
            )
        settings = [f"-s{name}={value}" for name, value in {**SETTINGS, "DOWNLOAD_DELAY": 0.3}.items()]
        _scrapy("crawl", "gdelt", "-a", f"csv={seeds}", "-a", f"db={DATABASE}", *settings)
    _scrapy("stories", "--db", str(DATABASE))
    _scrapy("report", REPORT, "--db", str(DATABASE))


if __name__ == "__main__":
    main()
