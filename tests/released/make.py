"""Made the corpus in this folder, which must never change: it stands for the files that users have.

python -m tests.released.make CHECKOUT    # a checkout of commit 94142f3
"""

import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from demo import pages
from demo.web import Reply, Web, redirect
from tests.harness import Project
from tests.proxy import Proxy

FOLDER = Path(__file__).parent
HEADER = "url,date,themes,tone"
SEED = '2024-03-02,ECON_TRADE;WATER,"-1.5,2,3.5"'
BRIEF = pages.page("In brief", "<h1>In brief</h1><p>The ferry is late.</p>")
# Each URL's place, and what its site answers.
CRAWLED = {
    "daily.example/flood": pages.article("flood"),
    "weekly.example/flood-copy": pages.article("flood"),
    "daily.example/moved": redirect("/ferry"),
    "app.example/market": pages.filled_by_script("market"),
    "gone.example/bridge": Reply(status=404),
    "gone.example/never": Reply(status=404),
    "weekly.example/brief": BRIEF,
    "paid.example/budget": pages.teaser("budget"),
    "strict.example/secret": pages.article("secret"),
}
PENDING = {"daily.example/later": pages.article("later"), "fresh.example/seed": pages.article("seed")}


def _archive(hit):
    if hit.host == "archive.example" and hit.path.endswith("/bridge"):
        return Reply(pages.article("bridge"), headers={"Memento-Datetime": "Sat, 02 Mar 2024 10:00:00 GMT"})
    return Reply(status=404)


@contextmanager
def sites(project, more=None):
    """Serves the sites through a proxy, so that no URL holds a port. Gives the server, and a crawl's settings."""
    with Web() as web, Proxy("127.0.0.1", "user", "word", upstream_port=web.port) as proxy:
        for place, answer in (CRAWLED | PENDING | (more or {})).items():
            web.add(place, answer)
        web.add("daily.example/ferry", pages.article("ferry"))
        web.add("strict.example/robots.txt", Reply("User-agent: *\nDisallow: /", content_type="text/plain"))
        web.otherwise = _archive
        (project.folder / "proxies.txt").write_text(str(proxy))
        try:
            yield web, {"ROTATING_PROXY_LIST_PATH": "proxies.txt", "GDELT_ARCHIVE_URL": web.url("archive.example/")}
        finally:
            proxy.shutdown()


def copy_corpus(source, target):
    shutil.copy(source / "articles.db", target)
    shutil.copytree(source / "articles-pages", target / "articles-pages")


def make(checkout):
    with tempfile.TemporaryDirectory() as folder, sites(project := Project(Path(folder))) as (_, settings):
        project.env["PYTHONPATH"] = checkout
        seeds = project.seeds([f"http://{place},{SEED}" for place in CRAWLED], HEADER)
        project.crawl(seeds, "archive=yes", GDELT_BROWSER_ENABLED=True, **settings)
        project.crawl(project.seeds([f"http://{place},{SEED}" for place in PENDING], HEADER), "limit=0", **settings)
        project.run("stories")
        project.run("search", "council")
        copy_corpus(project.folder, FOLDER)


if __name__ == "__main__":
    make(sys.argv[1])
