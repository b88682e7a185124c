"""Takes URLs out of the corpus, and puts them back."""

import glob
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gdelt_scraper.advice import count_of, some_of
from gdelt_scraper.corpus.files import table_at
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest import door
from gdelt_scraper.store import database, exclusions, lookup, reading, samples
from gdelt_scraper.store.steps import record_step


@dataclass
class Choice:
    """URLs as the database spells them. Choosing only reads, so a mistake changes nothing, not even a schema."""

    urls: list[str]
    # What the user should know before relying on it.
    notes: list[str] = field(default_factory=list)


def stored_url(db: sqlite3.Connection, path: Path, typed: str) -> str:
    return _only_one(path, typed, lookup.urls_like(db, [typed])[typed])


def choose_named(path: Path, names: Sequence[str], encoding: str | None = None) -> Choice:
    """Each name is a URL or a table of URLs. Only a table may list URLs that the database lacks."""
    choice = Choice([])
    with database.read_only(path) as db:
        for name, found in lookup.urls_like(db, names).items():
            if not found and _is_table(name):
                _add_table(choice, db, path, name, encoding)
            else:
                choice.urls.append(_only_one(path, name, found))
    return Choice(list(dict.fromkeys(choice.urls)), choice.notes)


def choose_selected(path: Path, selection: reading.Selection) -> Choice:
    """The articles that `export` would write."""
    if selection.one_per_story or selection.one_per_outlet:
        option = "--one-per-story" if selection.one_per_story else "--one-per-outlet"
        raise UserError(f"{option} would exclude the very copies that you want to keep. Use it with export.")
    if selection.no_flags and not replace(selection, no_flags=False).has_filters:
        raise UserError("--no-flags alone would exclude every article that has no flag. Use it with export.")
    if selection.in_sample and not replace(selection, in_sample=False, no_flags=False).has_filters:
        raise UserError("--in-sample alone would exclude the whole sample. Use it with export.")
    with database.read_only(path) as db:
        selected, total = reading.Selected(db, selection), reading.count_articles(db)
        urls = [url for (url,) in selected.rows(["url"])]
        waiting = sum(row["status"] in ("pending", "processing") for row in selected.lost())
    if urls and len(urls) == total:
        raise UserError("These filters select every article, so nothing was excluded. Name those that should go.")
    notes = [f"The filters select {len(urls):,} of {count_of(total, 'article')}."]
    if waiting:
        notes.append(f"Not fetched yet, and so not judged: {count_of(waiting, 'URL')}. Run this again after the crawl.")
    return Choice(urls, notes)


def choose_excluded(path: Path, why: str) -> Choice:
    with database.read_only(path) as db:
        reasons = lookup.excluded_urls(db)
    if not (urls := [url for url, reason in reasons.items() if reason == _as_stored(why)]):
        known = some_of(map(repr, dict.fromkeys(reasons.values()))) or "none"
        raise UserError(f"No URL is excluded for the reason {why!r}. The reasons in {path} are: {known}.")
    return Choice(urls)


def twins_left(path: Path, urls: Sequence[str]) -> list[str]:
    """The other URLs of the same pages, unless they are excluded."""
    with database.read_only(path) as db:
        return [url for url in lookup.twins_of(db, urls) if not exclusions.failure_of(db, url)]


def exclude(path: Path, names: Sequence[str], why: str) -> dict[str, bool]:
    """Each URL, and whether it is newly excluded. It takes no lock, so that it works beside a running crawl."""
    if not (why := _as_stored(why)):
        raise UserError('An exclusion needs its reason. Give one, as in --why "an advert".')
    if not (urls := choose_named(path, names).urls):
        return {}
    with database.opened(path) as db, database.transaction(db):
        articles = _count_articles(db, urls)
        done = {url: exclusions.exclude(db, url, why) for url in urls}
        if count := sum(done.values()):
            record_step(db, "exclude", {"why": why, "urls": count, "articles": articles})
    return done


def undo(path: Path, names: Sequence[str]) -> dict[str, bool]:
    """Each URL, and whether it had been excluded."""
    urls = choose_named(path, names).urls
    with database.opened(path) as db, database.transaction(db):
        done = {url: exclusions.undo(db, url) for url in urls}
        if back := [url for url in urls if done[url]]:
            samples.refresh(db, back)
            door.admit(db, back)
            record_step(db, "undo_exclude", {"urls": len(back), "articles": _count_articles(db, back)})
    return done


def _is_table(name: str) -> bool:
    """A folder is none: `example.com` may be both a mistyped URL and a saved copy of that site."""
    pattern = os.path.expanduser(name)
    return "://" not in name and any(map(os.path.isfile, [pattern, *glob.glob(pattern)]))


def _add_table(choice: Choice, db: sqlite3.Connection, path: Path, name: str, encoding: str | None) -> None:
    listed = [row.url for row in table_at(name, "table of URLs", encoding)]
    matches = lookup.urls_like(db, filter(None, listed))
    if not any(matches.values()):
        raise UserError(f"{name} lists no URL that is in {path}. Check it, or name another database with --db.")
    choice.urls += [_only_one(path, typed, found) for typed, found in matches.items() if found]
    if unknown := [typed for typed, found in matches.items() if not found]:
        choice.notes.append(f"{name} lists {count_of(len(unknown), 'URL')} not in the database: {some_of(unknown)}")
    if blank := listed.count(None):
        choice.notes.append(f"{name} has {count_of(blank, 'row')} with no URL.")


def _only_one(path: Path, typed: str, found: list[str]) -> str:
    if not found:
        raise UserError(f"{path} has no URL like {typed!r}. Check it, or name another database with --db.")
    if len(found) > 1:
        raise UserError(f"{typed!r} may be any of {some_of(found)}. Give one of these exactly.")
    return found[0]


def _as_stored(why: str) -> str:
    return why.encode(errors="replace").decode().strip()


def _count_articles(db: sqlite3.Connection, urls: list[str]) -> int:
    return sum(reading.article_at(db, url) is not None for url in urls)
