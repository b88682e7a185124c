"""Preloaded into a Dask worker, it makes each task return made-up results at once."""

import os
from uuid import uuid4

from distributed import get_worker

from demo import pages
from gdelt_scraper.cluster import task
from gdelt_scraper.cluster.messages import Batch, BatchResult, Report
from gdelt_scraper.items import utc_now
from gdelt_scraper.store import database, schema
from gdelt_scraper.store.kept.pages import TYPICAL_PAGE_BYTES
from gdelt_scraper.text import hash_text

WORDS = 500
TEXT = " ".join(pages.article("made up", 40).split()[-WORDS:])
# As hard to compress as a real record, which is gzip.
PAGE = os.urandom(TYPICAL_PAGE_BYTES)
BLANK = dict.fromkeys(schema.columns_of(database.scratch(), "articles"))
VISITS = '[{"at":"2026-01-01T00:00:00Z","how":"http, first try","answer":"an article"}]'


def article(number: int, seed: dict) -> dict:
    text = f"{seed['url']} {TEXT}"
    place = {"article_id": number, "url": seed["url"], "final_url": seed["url"], "site": seed["site"]}
    content = {"headline": "A headline", "authors": "[]", "full_text": text, "text_hash": hash_text(text)}
    # One in five has no markup, and so must be checked for a wall on the user's machine.
    facts = {"word_count": WORDS, "language": "en", "has_markup": number % 5 > 0, "fetched_via": "http"}
    return BLANK | place | content | facts | {"source": seed["source"], "captured_at": utc_now()}


def made_up(batch: Batch) -> BatchResult:
    file = f"{uuid4().hex}.warc.gz"
    ending = {
        "status": "success",
        "extractor": "model",
        "attempt_count": 1,
        "last_attempt": utc_now(),
        "visits": VISITS,
    }
    tables = {
        "urls": [seed | ending | {"final_url": seed["url"], "http_status": 200} for seed in batch.urls],
        "articles": [article(number, seed) for number, seed in enumerate(batch.urls)],
        "pages": [
            {"url": seed["url"], "file": file, "offset": number * len(PAGE), "length": len(PAGE)}
            for number, seed in enumerate(batch.urls)
        ],
        "repeated_texts": [],
    }
    if batch.run_settings.settings["GDELT_KEEP_PAGES"] == "False":
        return BatchResult(get_worker().address, Report(), tables | {"pages": []})
    return BatchResult(get_worker().address, Report(), tables, {file: PAGE * len(batch.urls)})


task.crawl_batch = made_up
