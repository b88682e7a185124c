"""The audit sheet: a random sample of texts, each beside its kept page, on one page that needs no network."""

import base64
import hashlib
import heapq
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import nh3

from gdelt_scraper.corpus.audit.error_rate import MARKS
from gdelt_scraper.corpus.audit.marks import text_id
from gdelt_scraper.corpus.web_page import check_name, source_of, write_page
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.page.decoding import decode
from gdelt_scraper.items import Page
from gdelt_scraper.outcomes import REBUILT_TEXT, Via
from gdelt_scraper.store import database, reading
from gdelt_scraper.store.kept.reader import PageReader, last_answers
from gdelt_scraper.text import hash_text
from gdelt_scraper.urls import stable_hash

# A kept page is cut down to its text and structure. None of these tags or attributes can name anything to load.
_TAGS = """a article aside b blockquote br caption cite code dd div dl dt em figcaption figure footer h1 h2 h3 h4 h5 h6
    header hr i li main nav ol p pre q section small span strong sub sup table tbody td tfoot th thead time tr u ul"""
_DROPPED_WHOLE = "script style title template noscript noembed noframes iframe svg select textarea"
_ATTRIBUTES = {"*": {"dir", "lang"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}}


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
        facts = {
            "name": path.name,
            "sheet": sample.name,
            "marks": MARKS,
            "entries": _entries(db, sample.urls, PageReader(db, path, warc_dir)),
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
    for url, text_hash in selected.rows(("url", "text_hash")):
        population += 1
        fingerprint ^= stable_hash(f"{url} {text_hash}")
    if not population:
        raise UserError("There is no article to sample. Crawl first, or loosen the selection.")
    everyone = (url for (url,) in selected.rows(("url",)))
    urls = heapq.nsmallest(size, everyone, key=lambda url: stable_hash(f"{seed} {fingerprint} {url}"))
    filters = (f"{name}={_spelt(value)}" for name, value in asdict(selection).items() if value)
    how = ", ".join([f"{len(urls)} of {population} articles", f"seed {seed}", *filters])
    return Sample(urls, population, f"{' '.join(how.split())} #{fingerprint % 16**8:08x}")


def _spelt(value: object) -> str:
    return ",".join(value) if isinstance(value, list | tuple) else "yes" if value is True else str(value)


def _entries(db: sqlite3.Connection, urls: list[str], reader: PageReader) -> Iterator[dict[str, object]]:
    for url in urls:
        article = reading.article_at(db, url)
        assert article
        yield {
            "url": url,
            "text_id": text_id(article["text_hash"] or hash_text(article["full_text"])),
            "headline": article["headline"],
            "text": article["full_text"],
            "day": str(article["publish_date"] or "")[:10],
            "words": article["word_count"],
            "note": REBUILT_TEXT if article["fetched_via"] == Via.NGRAMS else "",
            "pages": [_inert(one.page) for one in last_answers(reader.of_article(article).found)],
        }


def _inert(page: Page) -> str:
    return nh3.clean(
        decode(page),
        tags=set(_TAGS.split()),
        clean_content_tags=set(_DROPPED_WHOLE.split()),
        attributes=_ATTRIBUTES,
        link_rel=None,
    )
