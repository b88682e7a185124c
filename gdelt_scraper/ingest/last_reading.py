"""Says where today's settings read pages otherwise than the corpus was last read, which can make a false trend."""

import shlex
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gdelt_scraper.advice import program, some_of
from gdelt_scraper.ingest.occasions import Occasion, Occasions
from gdelt_scraper.store import database
from gdelt_scraper.urls import is_at

# As `config.options.extraction_for_record` gives them.
Settings = Mapping[str, Any]

_RULES, _RULES_FILE = "GDELT_SITE_RULES", "site_rules_file"
_PLAIN = ("GDELT_MIN_TEXT_LENGTH", "GDELT_EXTRACTORS")


def last_readings(db: sqlite3.Connection) -> list[Occasion]:
    """The last one of all sites, and the re-extractions of some sites since then."""
    readings = [each for each in reversed(Occasions(db).latest_first) if each.last_read]
    start = max((place for place, reading in enumerate(readings) if not reading.sites), default=0)
    return readings[start:]


def rules_of(readings: Sequence[Occasion]) -> dict[str, Any]:
    """A re-extraction replaces the rules that its sites had before."""
    rules: dict[str, Any] = {}
    for reading in readings:
        rules = {domain: rule for domain, rule in rules.items() if not is_at(domain, set(reading.sites))}
        used = reading.settings.get(_RULES, {})
        rules |= {domain: rule for domain, rule in used.items() if covers_any(domain, reading.sites)}
    return rules


def covers_any(domain: str, sites: Sequence[str]) -> bool:
    """Whether a rule for this domain covers any page of these sites."""
    return not sites or is_at(domain, set(sites)) or any(is_at(site, {domain}) for site in sites)


def warning(db: sqlite3.Connection, today: Settings) -> list[str]:
    """Lines for the start and the end of a run. Ask before the run is recorded."""
    has_read = db.execute("SELECT EXISTS (SELECT 1 FROM articles) OR EXISTS (SELECT 1 FROM pages)").fetchone()[0]
    found = _differences(last_readings(db), today) if has_read else []
    if not found:
        return []
    return [
        "Warning: this run extracts text differently from earlier runs. The change could be mistaken for a trend.",
        *(f"  {line}" for line in found),
        f"  To keep today's settings, run `{program()} reextract` with them, so that all pages are read alike.",
    ]


def warning_for(path: Path, today: Settings) -> list[str]:
    """For a database that may not have been made yet."""
    if not path.is_file() or not path.stat().st_size:
        return []
    with database.read_only(path) as db:
        return warning(db, today)


def are_alike(ours: Sequence[Occasion], theirs: Sequence[Occasion]) -> bool:
    return not theirs or not _differences(ours, {**theirs[0].settings, _RULES: rules_of(theirs)})


def _differences(readings: Sequence[Occasion], today: Settings) -> list[str]:
    if not readings:
        return []
    latest = {tuple(reading.sites): reading for reading in readings}.values()
    plain = (line for reading in latest for line in _plain_differences(reading, today))
    return list(dict.fromkeys([*_rule_differences(readings, today), *plain, *_other_versions(readings[0], today)]))


def _rule_differences(readings: Sequence[Occasion], today: Settings) -> Iterator[str]:
    then, now = rules_of(readings), today.get(_RULES, {})
    files = [file for reading in readings if (file := reading.settings.get(_RULES_FILE))]
    file = shlex.quote(files[-1]) if files else "FILE"
    if missing := sorted(then.keys() - now.keys()):
        fix = f"Pass -s {_RULES}={file}" if not now else f"Put them back into the file that {_RULES} names"
        yield f"The site rules for {some_of(missing)} are missing. {fix}."
    for domain in sorted(then.keys() & now.keys()):
        if _spelt_rule(then[domain]) != _spelt_rule(now[domain]):
            yield f"The rule for {domain} in {_RULES} has changed. It was: {_spelt_rule(then[domain])}"
    if new := sorted(now.keys() - then.keys()):
        yield f"The site rules for {some_of(new)} are new. To read as before, take them out of {_RULES}."


def _spelt_rule(rule: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {value if key == 'body' else sorted(value)!r}" for key, value in rule.items() if value)


def _plain_differences(reading: Occasion, today: Settings) -> Iterator[str]:
    for name in _PLAIN:
        then, now = _spelt(reading.settings.get(name)), _spelt(today.get(name))
        if then != now and reading.sites:
            yield f"{name} is {now}, and was {then} for {some_of(reading.sites)}."
        elif then != now:
            yield f"{name} is {now}, and was {then}. Pass -s {name}={then}."


def _spelt(value: object) -> str:
    return ",".join(value) if isinstance(value, list | tuple) else str(value)


def _other_versions(reading: Occasion, today: Settings) -> Iterator[str]:
    """The first release recorded no versions."""
    then, now = reading.settings.get("versions", {}), today.get("versions", {})
    changed = [name for name in now if then.get(name, now[name] if then else None) != now[name]]
    if changed:
        yield f"These extractors have another version now: {', '.join(changed)}. No setting restores the old ones."
