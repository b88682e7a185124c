"""Where a corpus stands, and how long its crawl has left."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from gdelt_scraper.advice import count_of, duration
from gdelt_scraper.config.delays import Delays
from gdelt_scraper.outcomes import Reason, Status
from gdelt_scraper.store import coverage, database, presence, runs

_MOST_SITES = 10
_RECENT = timedelta(minutes=10)
_LONGEST_IDLE_SECONDS = 60


def status(path: Path, default_delays: Callable[[], Delays]) -> dict[str, Any]:
    """The default delays are slow to work out, and are needed only before the first run."""
    # Asked first, so that the counts beside a false `running` are those that the crawl ended with.
    is_running = presence.is_crawling(path)
    with database.read_only(path) as db:
        statuses = coverage.count_by_status(db)
        reasons = coverage.count_by_reason(db) + Counter({Reason.NOT_SAMPLED.value: coverage.count_not_sampled(db)})
        return {
            "database": str(path),
            "urls": statuses.total(),
            "statuses": {name.value: statuses[name] for name in Status},
            "reasons": dict(reasons.most_common()),
            "sites_losing_most": coverage.sites_losing_most(db, _MOST_SITES),
            "seconds_left": round(_seconds_left(db, default_delays)),
            "running": is_running,
            "last_article_at": coverage.last_article_time(db),
            "queued_again": dict(coverage.count_queued_again(db).most_common()),
        }


def _seconds_left(db: sqlite3.Connection, default_delays: Callable[[], Delays]) -> float:
    """What the busiest site's delay needs or, if a running crawl is slower than that, what its rate needs."""
    waiting, history = coverage.count_waiting_by_site(db), runs.all_runs(db)
    if not waiting:
        return 0
    at_rate = 0.0
    if history:
        last = history[-1]
        if not last["ending"] and time.time() - (last["last_visit"] or 0) < _LONGEST_IDLE_SECONDS:
            now = datetime.now(UTC)
            since = max(datetime.fromisoformat(last["started_at"]), now - _RECENT)
            ended = coverage.count_ended_since(db, since.strftime("%Y-%m-%dT%H:%M:%SZ"))
            at_rate = sum(waiting.values()) * (now - since).total_seconds() / ended if ended else 0
    return max((last_delays(db) or default_delays()).least_time(waiting)[1], at_rate)


def last_delays(db: sqlite3.Connection) -> Delays | None:
    if not (history := runs.all_runs(db)):
        return None
    return Delays(float(history[-1]["settings"]["DOWNLOAD_DELAY"]), history[-1]["settings"]["GDELT_DOMAIN_DELAYS"])


def describe(facts: dict[str, Any]) -> list[str]:
    lines = [f"{facts['database']}: {count_of(facts['urls'], 'URL')}"]
    lines += [f"{count:>9,}  {name}" for name, count in facts["statuses"].items() if count]
    if facts["reasons"]:
        lines.append("Reasons:")
    for name, count in facts["reasons"].items():
        lines.append(f"{count:>9,}  {name}" + " (no loss)" * (name == Reason.NOT_SAMPLED))
    if queued := facts["queued_again"]:
        lines.append("Pending URLs that count as lost until they are tried again:")
        lines += [f"{count:>9,}  {name}" for name, count in queued.items()]
    if facts["sites_losing_most"]:
        lines.append("Sites with the most lost URLs:")
        lines += [
            "{lost:>9,}  of {urls:,} at {site}, mostly {main_reason}".format(**s) for s in facts["sites_losing_most"]
        ]
    lines.append("A crawl is running." if facts["running"] else "No crawl is running.")
    if last := facts["last_article_at"]:
        seconds = max(0, time.time() - datetime.fromisoformat(last).timestamp())
        lines.append(f"Last article stored: {last}, {duration(seconds)} ago")
    is_done = not facts["statuses"][Status.PENDING] and not facts["statuses"][Status.PROCESSING]
    return [
        *lines,
        "Time left: none, as no URL is pending"
        if is_done
        else f"Time left: at least {duration(facts['seconds_left'])}",
    ]
