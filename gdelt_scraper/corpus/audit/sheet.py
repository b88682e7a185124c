"""The audit sheet: a random sample of texts, each beside its kept page, on one page that needs no network."""

import base64
import hashlib
import heapq
import logging
import sqlite3
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import uuid4

from gdelt_scraper.advice import count_of, some_of
from gdelt_scraper.corpus.audit.entries import entry_of
from gdelt_scraper.corpus.audit.error_rate import MARKS
from gdelt_scraper.corpus.audit.origin import recorded_options
from gdelt_scraper.corpus.web_page import check_name, source_of, write_page
from gdelt_scraper.errors import UserError
from gdelt_scraper.items import utc_now
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import database, reading
from gdelt_scraper.store.kept.reader import PageReader
from gdelt_scraper.text import hash_text
from gdelt_scraper.urls import stable_hash

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sample:
    urls: list[str]
    population: int
    # Says how it was drawn. It travels with the marks, and keeps one audit apart from another.
    name: str


def write_sheet(
    path: Path, output: Path, selection: reading.Selection, size: int, seed: int, warc_dir: str | None = None
) -> Sample:
    check_name(output, "audit sheet")
    if size < 1:
        raise UserError(f"--n {size} is too small. Ask for one article or more.")
    script = source_of("audit/audit.js")
    with database.read_only(path) as db:
        sample = draw(db, selection, size, seed)
        articles = [article for url in sample.urls if (article := reading.article_at(db, url))]
        reader, options = PageReader(db, path, warc_dir), recorded_options(db)
        warnings = _warn_of_lacking_pages(articles, reader)
        facts = {
            "name": path.name,
            "sheet": sample.name,
            "marks": MARKS,
            # The browser keeps marks under this, so that a new sheet of the same sample starts without any.
            "edition": f"{utc_now()} {uuid4().hex[:8]}",
            "warnings": warnings,
            "entries": (entry_of(db, article, reader.of_article(article), options) for article in articles),
            "script": script,
            "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        }
        write_page("audit/audit.html", facts, output)
    return sample


def draw(db: sqlite3.Connection, selection: reading.Selection, size: int, seed: int) -> Sample:
    """The same texts and seed give the same sample, and any change to the texts gives a fresh one.

    Otherwise a second sheet would show the first one's good articles again, without those that were excluded.
    """
    selected = reading.Selected(db, selection)
    population = fingerprint = 0
    for url, text in selected.rows(("url", "full_text")):
        population += 1
        fingerprint ^= stable_hash(f"{url} {hash_text(text)}")  # a user's own edit leaves `text_hash` as it was
    if not population:
        raise UserError("There is no article to sample. Crawl first, or loosen the selection.")
    everyone = (url for (url,) in selected.rows(("url",)))
    urls = heapq.nsmallest(size, everyone, key=lambda url: stable_hash(f"{seed} {fingerprint} {url}"))
    filters = (f"{name}={_spelt(value)}" for name, value in asdict(selection).items() if value)
    how = ", ".join([f"{len(urls)} of {population} articles", f"seed {seed}", *filters])
    return Sample(urls, population, f"{' '.join(how.split())} #{fingerprint % 16**8:08x}")


def _spelt(value: object) -> str:
    return ",".join(value) if isinstance(value, list | tuple) else "yes" if value is True else str(value)


def _warn_of_lacking_pages(articles: list[sqlite3.Row], reader: PageReader) -> list[str]:
    """Returns the warnings for the sheet. It may be passed on, so only the log names a folder."""
    files: set[Path] = set()
    unreadable = never_kept = 0
    for article in articles:
        kept = reader.of_article(article)
        files.update(kept.unreadable)
        unreadable += bool(kept.unreadable)
        never_kept += not (kept.found or kept.unreadable or article["fetched_via"] == Via.NGRAMS)
    warnings, of_all = [], f"of the {count_of(len(articles), 'sampled article')}"
    if unreadable:
        warnings.append(
            f"Kept pages are missing or damaged for {unreadable:,} {of_all}. "
            "Put the folder of kept pages back, or name it with -s GDELT_WARC_DIR=FOLDER, and write the sheet again."
        )
        logger.warning(f"{warnings[-1]} Could not read: {some_of(sorted(map(str, files)))}")
    if never_kept:
        warnings.append(f"No page was kept for {never_kept:,} {of_all}. Check those texts at their URLs.")
        logger.warning(warnings[-1])
    return warnings
