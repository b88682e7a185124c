"""The methods paragraph: this corpus's own counts, dates, versions and settings."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from gdelt_scraper.advice import count_of
from gdelt_scraper.corpus.bias import Comparison
from gdelt_scraper.outcomes import Via

CITATION = (
    "Leetaru, K., & Schrodt, P. A. (2013). GDELT: Global data on events, location, and tone, 1979–2012. "
    "International Studies Association Annual Convention. The GDELT Project, https://www.gdeltproject.org/"
)
_FILTERS = ("country", "theme", "domain", "since", "until")


def _either(values: Iterable[object]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def _span(days: Iterable[str]) -> str:
    dates = [day[:10] for day in days]
    first, last = min(dates), max(dates)
    return f"on {first}" if first == last else f"from {first} to {last}"


def _robots_policy(obeyed_in_run: list[bool]) -> str:
    if all(obeyed_in_run):
        return "obeyed robots.txt"
    return "obeyed robots.txt in some runs only" if any(obeyed_in_run) else "did not consult robots.txt"


def _how_crawled(runs: list[dict[str, Any]]) -> list[str]:
    settings = [run["settings"] for run in runs]
    days = [time for run in runs for time in (run["started_at"], run["ended_at"]) if time]
    robots = _robots_policy([setting["ROBOTSTXT_OBEY"] for setting in settings])
    own_delays = " (some sites had their own delay)" if any(s["GDELT_DOMAIN_DELAYS"] for s in settings) else ""
    sentences = [
        f"We fetched the pages {_span(days)} with gdelt-scraper {_either(run['version'] for run in runs)}, which "
        f"{robots} and left {_either(s['DOWNLOAD_DELAY'] for s in settings)} s between visits to a site{own_delays}.",
        f"Text was extracted with {_either(', then '.join(s['GDELT_EXTRACTORS']) for s in settings)}. Pages with under "
        f"{_either(s['GDELT_MIN_TEXT_LENGTH'] for s in settings)} characters, consent walls, paywall teasers, error "
        "pages and front pages were rejected.",
    ]
    if any(not setting["USER_AGENT"] for setting in settings):
        sentences.append("Requests carried the user agents of desktop browsers.")
    if any(setting["proxies"] for setting in settings):
        sentences.append("Requests went through rotating proxies.")
    return sentences


def methods(
    runs: list[dict[str, Any]], comparison: Comparison, reasons: Counter[str], vias: Counter[str], pending: int
) -> str:
    overall = comparison.overall
    filters = dict.fromkeys(f"{k}={v}" for run in runs for k, v in run["arguments"].items() if k in _FILTERS)
    chosen = f", selected by {', '.join(filters)}" if filters else ""
    sentences = [
        f"We took {count_of(overall.total + pending, 'news URL')} from the GDELT Project "
        f"(Leetaru & Schrodt, 2013; https://www.gdeltproject.org/){chosen}."
    ]
    if comparison.days:
        sentences.append(f"GDELT saw those that we tried {_span(comparison.days)}.")
    if visiting := [run for run in runs if run["last_visit"]]:
        sentences += _how_crawled(visiting)
    if overall.total:
        kept_sites = sum(bool(tally.kept) for tally in comparison.sites.values())
        sentences.append(
            f"Of {count_of(overall.total, 'URL')} tried, {overall.kept:,} ({1 - overall.loss:.1%}) gave an article, "
            f"from {count_of(kept_sites, 'site')}."
        )
    for via, how in ((Via.BROWSER, "Rendering in Chromium"), (Via.ARCHIVE, "The Internet Archive's Wayback Machine")):
        if vias[via]:
            sentences.append(f"{how} gave {vias[via]:,} of these.")
    if overall.lost:
        losses = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in reasons.most_common())
        sentences.append(f"The other {overall.lost:,} ({overall.loss:.1%}) were lost: {losses}.")
    if pending:
        sentences.append(f"Not tried: {count_of(pending, 'URL')}.")
    return " ".join(sentences)
