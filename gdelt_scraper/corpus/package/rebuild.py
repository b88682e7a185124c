"""The crawls that rebuild the selected articles, and what they cannot give again."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from gdelt_scraper import __version__
from gdelt_scraper import settings as defaults
from gdelt_scraper.config.arguments import split_list
from gdelt_scraper.config.options import DEFAULT_DELAY_SECONDS
from gdelt_scraper.corpus.package.codebook import MANIFEST
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.versions import extractor_versions
from gdelt_scraper.ingest.occasions import Occasion, Occasions
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import lost, runs
from gdelt_scraper.store.reading import Selected

# Only these reach the package. Any other setting may hold a path, an address or a password.
_PUBLIC_SETTINGS = """GDELT_EXTRACTORS GDELT_MIN_TEXT_LENGTH GDELT_SITE_RULES versions DOWNLOAD_DELAY proxies
    GDELT_DOMAIN_DELAYS DOWNLOAD_TIMEOUT CONCURRENT_REQUESTS RETRY_TIMES ROBOTSTXT_OBEY GDELT_BROWSER_ENABLED""".split()
_COLUMNS = ("url", "final_url", "site", "seen_at", "fetched_via", "extraction_ts", "run_id")
_ELSEWHERE = {Via.ARCHIVE: "GDELT_ARCHIVE_URL", Via.NGRAMS: "GDELT_NGRAMS_URL"}


@dataclass
class Crawl:
    """For the articles that were read alike."""

    options: Options = field(default_factory=Options)
    vias: Counter[str] = field(default_factory=Counter)
    seeds: str = MANIFEST
    rules_file: str = "site-rules.toml"

    @property
    def rules_as_toml(self) -> str:
        """A string or a list of strings is the same in JSON."""
        lines = []
        for domain, rule in self.options.site_rules.items():
            lines.append(f"[{json.dumps(domain)}]")
            lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in vars(rule).items() if value]
        return "".join(f"{line}\n" for line in lines)


class Rebuild:
    def __init__(self, db: sqlite3.Connection, selected: Selected) -> None:
        self._occasions, self._selected = Occasions(db), selected
        self._runs = [run for run in runs.all_runs(db) if run["last_visit"] or "ngrams" in run["arguments"]]
        self.versions = extractor_versions(Options())
        # By the occasion on which the text was read. None stands for articles of which there is no record.
        self._vias: dict[Occasion | None, Counter[str]] = defaultdict(Counter)
        self._crawls: dict[Occasion | None, Crawl] = {}
        self._sites: set[str] = set()
        for article, own, alike in self._articles():
            self._vias[own][article["fetched_via"]] += 1
            self._sites.add(article["site"])
            if alike:
                self._crawls.setdefault(alike, Crawl(alike.options)).vias[article["fetched_via"]] += 1
        # The last loads the manifest, and so takes all that the others left.
        self.crawls = sorted(self._crawls.values(), key=lambda crawl: crawl.vias.total()) or [Crawl()]
        self.crawls[-1].vias += self._vias.get(None, Counter())
        for number, crawl in enumerate(self.crawls[:-1], 1):
            crawl.seeds, crawl.rules_file = f"part-{number}.csv", f"site-rules-{number}.toml"

    def _articles(self) -> Iterator[tuple[sqlite3.Row, Occasion | None, Occasion | None]]:
        for article in self._selected.rows(_COLUMNS):
            own = self._occasions.last_to_read(article)
            yield article, own, own and self._latest_alike(own, article["final_url"] or article["url"])

    def _latest_alike(self, occasion: Occasion, url: str) -> Occasion:
        """So that a later rule for another site needs no crawl of its own."""

        def effect(options: Options) -> object:
            return options.min_length, options.extractors, options.rule_for(url)

        wanted = effect(occasion.options)
        return next(other for other in self._occasions.latest_first if effect(other.options) == wanted)

    def articles_of(self, crawl: Crawl) -> Iterator[sqlite3.Row]:
        return (article for article, _, alike in self._articles() if self._crawls.get(alike) is crawl)

    def words_of(self, crawl: Crawl) -> list[str]:
        """Its command line. It names extraction's settings always, since the authors' defaults may be their own."""
        arguments = {"csv": crawl.seeds} | {via: self._reasons_for(via) for via in _ELSEWHERE if crawl.vias[via]}
        settings = {
            "GDELT_EXTRACTORS": ",".join(crawl.options.extractors),
            "GDELT_MIN_TEXT_LENGTH": crawl.options.min_length,
            **({"GDELT_SITE_RULES": crawl.rules_file} if crawl.options.site_rules else {}),
            **({} if self.uses_browser else {"GDELT_BROWSER_ENABLED": "false"}),
            **self._more_patience(),
        }
        return ["crawl", "gdelt", *_words("-a", arguments.items()), *_words("-s", settings.items())]

    def _reasons_for(self, via: Via) -> str:
        named = {word for run in self._runs for word in split_list(str(run["arguments"].get(via)).lower())}
        return ",".join(["yes", *(reason for reason in lost.ON_REQUEST if reason in named)])

    def _more_patience(self) -> dict[str, str]:
        """Longer waits are passed on, and shorter ones never are."""
        usual = {"DOWNLOAD_DELAY": DEFAULT_DELAY_SECONDS, "DOWNLOAD_TIMEOUT": defaults.DOWNLOAD_TIMEOUT}
        longest = {name: max([value, *map(float, self._values_of(name))]) for name, value in usual.items()}
        settings = {name: f"{value:g}" for name, value in longest.items() if value > usual[name]}
        delay = longest["DOWNLOAD_DELAY"]
        listed = {site: max(own, delay) for site, own in defaults.GDELT_DOMAIN_DELAYS.items()}
        pairs = sorted(pair for delays in self._values_of("GDELT_DOMAIN_DELAYS") for pair in delays.items())
        if longer := {site: own for site, own in pairs if site in self._sites and own > listed.get(site, delay)}:
            settings["GDELT_DOMAIN_DELAYS"] = json.dumps(listed | longer)  # it replaces the default list
        return settings

    def _values_of(self, name: str) -> list[Any]:
        return [run["settings"][name] for run in self._runs if name in run["settings"]]

    @property
    def uses_browser(self) -> bool:
        return any(self._values_of("GDELT_BROWSER_ENABLED") or [True])

    def obstacles(self) -> Counter[str]:
        """How many articles a rebuild may not give again, for each cause that the README explains."""
        counts: Counter[str] = Counter()
        for occasion, vias in self._vias.items():
            counts.update({via: vias[via] for via in (Via.IMPORT, *_ELSEWHERE)})
            if not occasion:
                counts["unrecorded"] += vias.total()
                continue
            versions = occasion.settings.get("versions")
            if occasion.version != __version__ or not versions or not versions.items() <= self.versions.items():
                counts["other_version"] += vias.total()
        return counts

    def unusual_ways(self) -> set[str]:
        """What the authors did at some time, and a rebuild does not."""
        ways = {
            "no_robots": not all(self._values_of("ROBOTSTXT_OBEY")),
            "faster": any(float(delay) < DEFAULT_DELAY_SECONDS for delay in self._values_of("DOWNLOAD_DELAY")),
            "proxies": any(self._values_of("proxies")),
            "user_agent": any(self._values_of("USER_AGENT")),
        }
        ways["kept_rejected"] = any(each.passed_over for each in self._occasions.latest_first)
        for via, name in _ELSEWHERE.items():
            ways[f"other_{via}"] = any(url != getattr(defaults, name) for url in self._values_of(name))
        return {way for way, was_taken in ways.items() if was_taken}

    def record(self) -> list[dict[str, object]]:
        """For `settings.json`."""
        return [
            {
                "step": occasion.kind,
                "started_at": datetime.fromtimestamp(occasion.start, UTC).isoformat(),
                "version": occasion.version,
                "articles": self._vias.get(occasion, Counter()).total(),
                "settings": {name: occasion.settings[name] for name in _PUBLIC_SETTINGS if name in occasion.settings},
            }
            for occasion in reversed(self._occasions.latest_first)
        ]


def _words(option: str, pairs: Iterable[tuple[str, object]]) -> list[str]:
    return [word for name, value in pairs for word in (option, f"{name}={value}")]
