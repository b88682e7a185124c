"""Corpora whose losses are chosen, and what the report says of them."""

import html
import random
import re

from gdelt_scraper.corpus.report.as_json import as_json
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.reading import Selection
from tests import corpora

GONE = Failure(Reason.NOT_FOUND, "HTTP 404")


def seeds_of(site, count, first=0, **facts):
    return [Seed(f"http://{site}/story-{number}", **facts) for number in range(first, first + count)]


def fill(path, kept=(), lost=(), pending=()):
    with database.opened(path, create=True) as db:
        seeds.add_seeds(db, [*kept, *lost, *pending], lambda: None)
        for seed in kept:
            corpora.store(db, seed.url)
        for seed in lost:
            corpora.store(db, seed.url, GONE)
    return path


def facts(path, **filters):
    return as_json(write_report(path, None, Selection(**filters)))


def page(path, **filters):
    write_report(path, report := path.with_name("report.html"), Selection(**filters))
    return report.read_text(encoding="utf-8")


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup.partition("<body>")[2].replace("<wbr>", ""))).split())


def like_an_export(size):
    """Rows as `coverage.standings` gives them. As in GDELT, a few sites and themes are large and most are tiny."""
    chance = random.Random("export")

    def skewed(name, count, k=1):
        return [f"{name}{n}" for n in chance.choices(range(count), [1 / (n + 1) for n in range(count)], k=k)]

    rows = []
    for site in skewed("site", size // 2, size):
        of_site = random.Random(site)
        rows.append(
            {
                "site": site,
                "outlet": site,
                "outlet_country": of_site.choice([None, None, "US", "GB", "IN", "NG", "KE", "DE"]),
                "seed_language": of_site.choice(["en", "en", "en", "de", "fr", None]),
                "publish_date": f"2024-03-{chance.randint(1, 28):02}",
                "themes": ";".join(skewed("THEME_", 300, 8)),
                "tone": chance.gauss(-2, 3),
                "reason": "not_found",
                **dict.fromkeys(("tone_scores", "shuffle", "sample_weight", "archive_checked")),
            }
        )
    return rows
