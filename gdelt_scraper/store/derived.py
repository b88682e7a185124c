"""What an article takes from its seed, and the flags that compare the two. Either side may arrive first."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from gdelt_scraper.items import Article
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import articles, flags, own_columns
from gdelt_scraper.store.database import first_tone

# Each column of `articles`, and the column of `urls` that it copies.
_COPIED = {
    "source": "source",
    "site": "site",
    "seen_at": "publish_date",
    "gdelt_themes": "themes",
    "gdelt_tone": "tone_scores",
    **{name: name for name in own_columns.SEED_COLUMNS},
}
_READ = ("url", "headline", "word_count", "publish_date", "date_source", "tone", "flags", "fetched_via", *_COPIED)
_BATCH_SIZE = 1000

Cells = Mapping[str, Any] | sqlite3.Row


def _derived(article: Cells, seed_row: sqlite3.Row) -> dict[str, Any]:
    seed = own_columns.our_cells(seed_row)
    # An earlier script's article may know what its seed does not.
    cells = {ours: article[ours] if seed[theirs] is None else seed[theirs] for ours, theirs in _COPIED.items()}
    cells |= {name: seed[name] for name in ("outlet_country", "sample_weight")}
    page_date = None if article["date_source"] == "seed" else article["publish_date"]
    if not page_date and cells["seen_at"]:
        cells |= {"publish_date": cells["seen_at"], "date_source": "seed"}
    if article["fetched_via"] == Via.NGRAMS:
        cells["headline"] = seed["title"]
    own, seeds = (
        (cells.get("headline", article["headline"]), article["word_count"], page_date),
        (seed["url"], seed["title"]),
    )
    signs = flags.flags_of(*own, *seeds, seed["tone_scores"], seed["publish_date"])
    return {**cells, "tone": first_tone(cells["gdelt_tone"]), "flags": flags.with_pages_own(signs, article["flags"])}


def completed(article: Article, seed: sqlite3.Row) -> Article:
    """For an article as extraction gave it."""
    own = {name: getattr(article, name) for name in _READ}
    own["date_source"] = "page" if article.publish_date else None
    return replace(article, **(own | _derived(own, seed)))


def refresh(db: sqlite3.Connection, urls: Iterable[str]) -> None:
    """Brings these URLs' articles up to date with their seeds."""
    if not db.execute("SELECT 1 FROM articles LIMIT 1").fetchone():
        return
    listed = "url IN (SELECT value FROM json_each(?))"
    columns, remaining = own_columns.selecting(db, _READ), iter(urls)
    while batch := list(islice(remaining, _BATCH_SIZE)):
        found = db.execute(f"SELECT {columns} FROM articles WHERE {listed}", (json.dumps(batch),))
        rows = {row["url"]: row for row in found}
        for seed in db.execute(f"SELECT * FROM urls WHERE {listed}", (json.dumps(list(rows)),)).fetchall():
            row = rows[seed["url"]]
            articles.update(db, row, _derived(row, seed))
