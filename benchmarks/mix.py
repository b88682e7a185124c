"""A list like a real one, two fifths of which fails, against the least time that politeness allows."""

import argparse
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.measure import ROOT, ask, checkout_at, crawl, run, write_seeds
from demo import pages
from demo.certificates import Authority
from demo.web import Hit, Reply, Web, redirect

DELAY, TIMEOUT, LATENCY, TRIES = 1, 15, 0.1, 3
SITES_PER_URL = 213 / 400
# As on real pages: a script that never arrives, some work, and adverts and beacons that never rest.
BUSY = """<aside id="advert"></aside><script async src="/never.js"></script><script>
for (const end = Date.now() + 150; Date.now() < end; );
setInterval(() => { advert.innerHTML = `<a href="/offer?${Math.random()}"></a>`; fetch('/beacon') }, 250)
</script>"""


def busy(page: str) -> str:
    return page.replace("</body>", f"{BUSY}</body>")


def notice(title: str, status: int = 200) -> Reply:
    return Reply(busy(pages.page(title, f"<h1>{title}</h1><p>There is no more to say.</p>")), status)


@dataclass(frozen=True)
class Kind:
    percent: float
    reply: Callable[[int], Reply]
    # What a thorough and polite crawl spends on it: a second visit is a render, or follows a redirect.
    visits: int = 1
    seconds_each: float = LATENCY


KINDS = {
    "good": Kind(60, lambda n: Reply(busy(pages.article(n, 12)))),
    "missing": Kind(10, lambda _: notice("Page not found", 404)),
    "forbidden": Kind(8, lambda _: notice("Forbidden", 403), 2),
    "short": Kind(2.5, lambda n: notice(pages.headline(n)), 2),
    "teaser": Kind(2.5, lambda n: Reply(busy(pages.teaser(n)))),
    "sent-home": Kind(5, lambda _: redirect("/"), 2),
    "dead": Kind(4, lambda _: Reply(status=0), TRIES, 0),
    "hanging": Kind(3, lambda _: Reply(status=0, after_seconds=4 * TIMEOUT), TRIES, TIMEOUT),
    "busy": Kind(1.5, lambda _: Reply(status=429, headers={"Retry-After": str(DELAY)}), TRIES),
    "broken": Kind(1.5, lambda _: notice("Server error", 500), TRIES),
    "scripted": Kind(2, lambda n: Reply(busy(pages.filled_by_script(n, 500))), 2),
}


def draw_sites(size: int, draw: random.Random) -> dict[str, list[str]]:
    """Each host's kinds of URL. Sizes follow Zipf's law, and a dead URL has a host to itself."""
    kinds = [name for name, kind in KINDS.items() for _ in range(round(size * kind.percent / 100))]
    dead = {f"dead{n}.invalid": ["dead"] for n in range(kinds.count("dead"))}
    live = [name for name in kinds if name != "dead"]
    draw.shuffle(live)
    hosts = [f"site{n}.example" for n in range(round(size * SITES_PER_URL) - len(dead))]
    weights = [1 / rank for rank in range(1, len(hosts) + 1)]
    sizes = Counter(hosts + draw.choices(hosts, weights, k=len(live) - len(hosts)))
    return {host: [live.pop() for _ in range(count)] for host, count in sizes.items()} | dead


def least_seconds(visits: list[float]) -> float:
    """A site gets one visit at a time, and their starts are a delay apart. No delay follows the last."""
    return sum(max(DELAY, seconds) for seconds in visits) - max(0, DELAY - min(visits))


def publish(web: Web, sites: dict[str, list[str]]) -> list[str]:
    urls: list[str] = []
    for host, kinds in sites.items():
        web.add(f"{host}/", Reply(busy(pages.front_page()), after_seconds=LATENCY))
        web.add(f"{host}/never.js", Reply(status=0, after_seconds=4 * TIMEOUT))
        for name in kinds:
            reply = KINDS[name].reply(len(urls))
            reply = replace(reply, after_seconds=reply.after_seconds or LATENCY)
            urls.append(web.add(f"{host}/news/story-number-{len(urls)}", reply))
    return urls


def is_from_chromium(hit: Hit) -> bool:
    """The crawler's own requests imitate the rest of its headers."""
    return hit.headers["Connection"] == "keep-alive"


class ArticleWatch:
    def __init__(self, database: Path) -> None:
        self.database, self.count, self.last_stored = database, 0, 0.0

    def look(self, _: object) -> None:
        with suppress(sqlite3.OperationalError):
            if self.database.exists() and (count := ask(self.database, "SELECT count(*) FROM articles")) > self.count:
                self.count, self.last_stored = count, time.monotonic()
        time.sleep(0.1)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--urls", type=int, default=400)
parser.add_argument("--seed", type=int, default=6)
parser.add_argument("--checkout", type=checkout_at, default=ROOT, help="another checkout of this project, to measure")
options = parser.parse_args()

sites = draw_sites(options.urls, random.Random(options.seed))
by_site = [[KINDS[name] for name in names] for names in sites.values()]
first_tries = max(least_seconds([kind.seconds_each for kind in kinds]) for kinds in by_site)
all_visits = max(least_seconds([kind.seconds_each for kind in kinds for _ in range(kind.visits)]) for kinds in by_site)
print(f"{sum(map(len, by_site))} URLs on {len(sites)} sites; the largest has {max(map(len, by_site))}")
print(f"Politeness forces {first_tries:.0f} s for the first tries, and {all_visits:.0f} s in all", flush=True)

authority = Authority()
with Web(authority.context_for_any_name(), compresses=True) as web, tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    seeds, articles = write_seeds(folder, publish(web, sites)), ArticleWatch(folder / "articles.db")
    settings = {"DOWNLOAD_DELAY": DELAY, "DOWNLOAD_TIMEOUT": TIMEOUT, "GDELT_BROWSER_ENABLED": True}
    command = crawl(seeds, **settings, **authority.settings)
    cost = run(command, folder, articles.look, checkout=options.checkout, trusting=authority)
    articles.look(None)
    of_use = ask(articles.database, "SELECT count(*) FROM articles WHERE fetched_via = 'browser'")

visits = [hit for hit in web.hits if hit.path == "/" or hit.path.startswith("/news/")]
renders = sum(map(is_from_chromium, visits))
if renders < of_use or any(is_from_chromium(hit) for hit in web.hits if hit.path == "/robots.txt"):
    sys.exit("The Connection header no longer tells a render from a plain request.")
possible = sum(name in ("good", "scripted") for names in sites.values() for name in names)
last_article = articles.last_stored - cost.started
print(f"{articles.count} of {possible} articles stored, in {len(visits)} visits; {renders} renders, {of_use} of use")
print(f"The last article came at {last_article:.0f} s: {last_article / first_tries:.2f} times what first tries force")
print(f"The crawl ended at {cost.seconds:.0f} s: {cost.seconds / all_visits:.2f} times the least")
