"""Runs a command, and watches what it costs."""

import gzip
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import certifi
import psutil

from demo.certificates import Authority

ROOT = Path(__file__).parents[1]
SCRAPY = [sys.executable, "-m", "gdelt_scraper"]


@dataclass
class Cost:
    started: float
    seconds: float = 0
    # With its children.
    cpu_seconds: float = 0
    main_cpu_seconds: float = 0
    # The peaks of the main process alone.
    megabytes: float = 0
    open_files: int = 0


def crawl(*arguments: str, **settings: object) -> list[str]:
    settings = {"GDELT_BROWSER_ENABLED": False, **settings}
    return [*SCRAPY, "crawl", "gdelt", *(f"-a{a}" for a in arguments), *(f"-s{k}={v}" for k, v in settings.items())]


def run(
    command: list[str],
    folder: Path,
    watch: Callable[[psutil.Process], None] = lambda _: None,
    *,
    checkout: Path = ROOT,
    trusting: Authority | None = None,
) -> Cost:
    env = {**os.environ, "PYTHONPATH": str(checkout.resolve())}
    if trusting:
        # The public roots too, since reading them is part of what a real connection costs.
        env |= trusting.environment(folder, Path(certifi.where()).read_bytes())
    cost, before = Cost(time.monotonic()), os.times()
    with (folder / "output.log").open("w+") as log:
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                cost.main_cpu_seconds = sum(process.cpu_times()[:2])
                cost.megabytes = max(cost.megabytes, process.memory_info().rss / 1e6)
                cost.open_files = max(cost.open_files, process.num_fds())
                watch(process)
            time.sleep(0.02)
    if process.returncode:
        sys.exit((folder / "output.log").read_text()[-3000:])
    after = os.times()
    cost.seconds = time.monotonic() - cost.started
    cost.cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return cost


def checkout_at(path: str) -> Path:
    """For argparse. Any other folder would quietly measure an installed copy."""
    if not Path(path, "gdelt_scraper").is_dir():
        sys.exit(f"{path} is no checkout of this project")
    return Path(path)


def write_seeds(folder: Path, urls: Iterable[str]) -> str:
    with (folder / "seeds.csv").open("w") as file:
        file.writelines(f"{line}\n" for lines in (["url"], urls) for line in lines)
    return "csv=seeds.csv"


def ask(database: Path, query: str) -> Any:
    with closing(sqlite3.connect(database)) as db:
        return db.execute(query).fetchone()[0]


def read_pages(folder: str) -> list[bytes]:
    """The .html and .html.gz files in a folder."""
    paths = sorted(Path(folder).glob("*.html*"))
    return [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths]
