import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from demo import pages
from demo.resolver import SETTINGS
from demo.web import Web
from tests.feed import row
from tests.harness import ROOT, free_port, is_listening, wait_until

BIN = Path(sys.executable).parent
CORPUS = "SELECT url, site, headline, authors, publish_date, full_text, fetched_via FROM articles ORDER BY url"


@pytest.fixture
def scrapyd(project):
    """A real scrapyd with the project deployed. It can import the made-up resolver, but our code only from the egg."""
    home, source, port = project.folder / "scrapyd", project.folder / "source", free_port()
    shutil.copytree(ROOT / "demo", home / "extra" / "demo")
    shutil.copytree(ROOT / "gdelt_scraper", source / "gdelt_scraper")
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, source)
    (source / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text().replace("6800", str(port)))
    (home / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
    env = {**os.environ, "PYTHONPATH": str(home / "extra")}
    with subprocess.Popen([BIN / "scrapyd"], cwd=home, env=env, stdout=subprocess.DEVNULL) as daemon:
        try:
            wait_until(lambda: is_listening(port))
            subprocess.run([BIN / "scrapyd-deploy"], cwd=source, check=True)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
                yield client
        finally:
            daemon.terminate()


def test_two_shards_on_scrapyd_one_cancelled_and_resumed_merge_into_the_same_corpus(project, scrapyd, chromium):
    def schedule(shard):
        settings = [f"{name}={value}" for name, value in {**SETTINGS, "DOWNLOAD_DELAY": 0.5}.items()]
        arguments = {"gkg": str(seeds), "country": "Germany", "shard": f"{shard}/2", "db": f"shard{shard}.db"}
        form = {"project": "gdelt_scraper", "spider": "gdelt", "setting": settings, **arguments}
        return scrapyd.post("/schedule.json", data=form).json()["jobid"]

    def wait_for(*jobs):
        def finished():
            return {job["id"] for job in scrapyd.get("/listjobs.json?project=gdelt_scraper").json()["finished"]}

        wait_until(lambda: finished() >= set(jobs), 180)

    with Web() as web:
        urls = [web.add(f"site{n % 6}.example/{n}", pages.article(n)) for n in range(120)]
        urls.append(web.add("app.example/a", pages.filled_by_script("app")))
        (seeds := project.folder / "seeds.gkg.csv").write_text("".join(map(row, urls)))
        first = schedule(1)
        wait_until(lambda: len(web.visits()) > 8)
        scrapyd.post("/cancel.json", data={"project": "gdelt_scraper", "job": first})
        wait_for(first)
        assert project.sql("SELECT count(*) > 0 FROM urls WHERE status = 'pending'", db="scrapyd/shard1.db") == [(1,)]
        log = scrapyd.get(f"/logs/gdelt_scraper/gdelt/{first}.log").text
        assert f"Database: {project.folder / 'scrapyd' / 'shard1.db'}" in log
        wait_for(schedule(1), schedule(2))
        project.crawl(f"gkg={seeds}", "db=whole.db", GDELT_BROWSER_ENABLED=True)

    sites = [set(project.sql("SELECT site FROM urls", db=f"scrapyd/shard{n}.db")) for n in (1, 2)]
    assert all(sites)
    assert sites[0].isdisjoint(sites[1])
    project.run("merge", "scrapyd/shard1.db", "scrapyd/shard2.db")
    assert project.count() == len(urls)
    assert project.sql(CORPUS) == project.sql(CORPUS, db="whole.db")
