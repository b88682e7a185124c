"""How fast one database takes in a cluster's results, and what that costs the user's machine."""

import argparse
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measure import ROOT, SCRAPY, ask, crawl, run, write_seeds

URLS_PER_SITE = 20
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def made_up_cluster() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    worker = ["worker", address, "--nthreads", "4", "--no-nanny", "--preload", "benchmarks.made_up_task"]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *words, *ON_LOOPBACK], cwd=ROOT, stderr=subprocess.DEVNULL)
        for words in (["scheduler", "--port", str(port)], worker)
    ]
    try:
        time.sleep(5)
        yield address
    finally:
        for process in processes:
            process.kill()


def measure(loaded: Path, address: str, urls: int, keeps_pages: bool) -> float:
    def drop_old_pages(_: object) -> None:
        """Those of a million URLs would fill 60 GB."""
        for file in sorted(folder.glob("articles-pages/*.gz"), key=lambda file: file.stat().st_mtime)[:-2]:
            file.unlink()

    with tempfile.TemporaryDirectory() as name:
        shutil.copy(loaded, (folder := Path(name)) / "articles.db")
        cost = run([*SCRAPY, "cluster", address, f"-sGDELT_KEEP_PAGES={keeps_pages}"], folder, drop_old_pages)
        assert ask(folder / "articles.db", "SELECT count(*) FROM articles") == urls
    print(
        f"{urls:,} URLs, {'with' if keeps_pages else 'without'} kept pages: {urls / cost.seconds:,.0f} URLs a second, "
        f"{cost.main_cpu_seconds / urls * 1000:.2f} ms of CPU each, {cost.megabytes:.0f} MB",
        flush=True,
    )
    return urls / cost.seconds


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sizes", nargs="*", type=int, default=[100_000, 1_000_000], help="numbers of URLs")
with tempfile.TemporaryDirectory() as scratch, made_up_cluster() as scheduler:
    for size in parser.parse_args().sizes:
        seeds = (f"https://site{n // URLS_PER_SITE}.example/story-{n}" for n in range(size))
        run(crawl(write_seeds(Path(scratch), seeds), f"db={size}.db", "limit=0"), Path(scratch))
        for keep in (True, False):
            measure(Path(scratch, f"{size}.db"), scheduler, size, keep)
