"""How often the report names a bias that is not there, and finds one that is, among the URLs of a real seed file."""

import argparse
import random
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import Any

from gdelt_scraper.corpus.report.findings import Finding, compare
from gdelt_scraper.corpus.report.groups import SITE
from gdelt_scraper.corpus.report.losses import Losses
from gdelt_scraper.corpus.report.sites_behind import findings_of
from gdelt_scraper.sources.files import find_files
from gdelt_scraper.sources.filters import SeedFilter
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import coverage, database, reading, seeds

Url = dict[str, Any]
USUAL_LOSS, FAULTY_LOSS = 0.25, 0.9
FAULTY_SITES, FEWEST_URLS = 8, 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="a table or a GKG file; nothing is fetched")
    parser.add_argument("--reports", type=int, default=1000)
    options = parser.parse_args()
    urls, chance = load(options.file), random.Random(1)

    for loss in (0.05, USUAL_LOSS, 0.6):
        false = sum(bool(found(urls, chance, lambda url, loss=loss: loss)) for _ in range(options.reports))
        print(f"{len(urls):,} URLs, {loss:.0%} lost at random: a finding in {false} of {options.reports} reports")

    for loss in (0.05, USUAL_LOSS, 0.6):
        false = sum(misleads(urls, chance, loss) for _ in range(options.reports))
        print(
            f"{loss:.0%} of the sites lost at random: a finding with no warning in {false} of {options.reports} reports"
        )

    large = [site for site, count in Counter(url["site"] for url in urls).items() if count >= FEWEST_URLS]
    if len(large) > FAULTY_SITES:
        right, wrong = map(sum, zip(*(blamed(urls, chance, large) for _ in range(options.reports)), strict=True))
        print(f"Of {FAULTY_SITES * options.reports:,} sites at fault, {right:,} were named, and {wrong} others")


def load(name: str) -> list[Url]:
    with closing(database.scratch()) as db:
        for file in find_files(name):
            seeds.add_seeds(db, read_table(file, SeedFilter()), lambda: None)
        return list(map(dict, coverage.standings(db, reading.Selected(db, reading.Selection()))))


def found(urls: list[Url], chance: random.Random, loss_of: Callable[[Url], float]) -> list[Finding]:
    ended: list[Any] = [url | {"standing": "lost" if chance.random() < loss_of(url) else "kept"} for url in urls]
    losses = Losses(ended)
    return findings_of(compare(losses), losses, lambda sites: ended)


def misleads(urls: list[Url], chance: random.Random, loss: float) -> bool:
    """Whether a group other than a site is named, and neither one site nor chance is said to be behind it."""
    is_lost = {site: chance.random() < loss for site in sorted({url["site"] for url in urls})}
    findings = found(urls, chance, lambda url: is_lost[url["site"]])
    return any(finding.holds_across_sites and not finding.owed_to for finding in findings)


def blamed(urls: list[Url], chance: random.Random, large: list[str]) -> tuple[int, int]:
    """How many of the sites named for losing more were at fault, and how many were not."""
    faulty = set(chance.sample(large, FAULTY_SITES))
    findings = found(urls, chance, lambda url: FAULTY_LOSS if url["site"] in faulty else USUAL_LOSS)
    named = {finding.name for finding in findings if finding.grouping is SITE and finding.contrast.difference > 0}
    return len(named & faulty), len(named - faulty)


if __name__ == "__main__":
    main()
