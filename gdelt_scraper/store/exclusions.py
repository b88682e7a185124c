"""URLs that the user took out of the corpus. While one is listed, triggers keep its status `skipped`."""

import json
import sqlite3
from typing import Any

from gdelt_scraper.items import utc_now
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store.articles import FORMER_ID
from gdelt_scraper.store.schema import columns_of, quoted

_ENDING = ("status", "reason", "error_msg", "http_status", "final_url", "extractor")

Cells = dict[str, Any]


def failure_of(db: sqlite3.Connection, url: str) -> Failure | None:
    row = db.execute("SELECT why FROM exclusions WHERE url = ?", (url,)).fetchone()
    return Failure(Reason.EXCLUDED, row["why"]) if row else None


def exclude(db: sqlite3.Connection, url: str, why: str, at: str | None = None, elsewhere: Cells | None = None) -> bool:
    """Returns whether it was new. `elsewhere` is what another database set aside, for a URL with no article here."""
    if failure_of(db, url):
        return False
    former = {"article": _row(db, "articles", url), "url": _row(db, "urls", url)}
    row = former["url"] or {}
    has_own = row.get("status") in ("failed", "skipped") and row["reason"] != Reason.NOT_SAMPLED
    if elsewhere and not former["article"] and (elsewhere.get("article") or not has_own):
        former = elsewhere
    db.execute(
        "INSERT INTO exclusions (url, why, excluded_at, former) VALUES (?, ?, ?, ?)",
        (url, why, at or utc_now(), json.dumps(former)),
    )
    db.execute("DELETE FROM articles WHERE url = ?", (url,))
    db.execute("UPDATE urls SET status = 'pending' WHERE url = ?", (url,))  # the trigger writes the rest
    return True


def undo(db: sqlite3.Connection, url: str) -> bool:
    """Puts the URL and its article back as they were, ready for `door.admit`. Returns whether it was excluded."""
    row = db.execute("SELECT former FROM exclusions WHERE url = ?", (url,)).fetchone()
    if not row:
        return False
    db.execute("DELETE FROM exclusions WHERE url = ?", (url,))
    former = json.loads(row["former"] or "{}")
    ending = dict.fromkeys(_ENDING)
    if cells := former.get("url"):
        _insert(db, "urls", cells)  # its user may have deleted the row meanwhile
        ending = {column: cells.get(column) for column in _ENDING}
    if ending["status"] in (None, "processing"):
        ending["status"] = "pending"
    assignments = ", ".join(f"{column} = :{column}" for column in _ENDING)
    db.execute(f"UPDATE urls SET {assignments} WHERE url = :url", {**ending, "url": url})
    if cells := former.get("article"):
        (article_id,) = db.execute(f"SELECT ({FORMER_ID})", (url,)).fetchone()
        _insert(db, "articles", {**cells, "article_id": article_id})
    return True


def forget_stories(db: sqlite3.Connection) -> None:
    """The stories were grouped without the excluded articles, so one that comes back has none."""
    db.execute("UPDATE exclusions SET former = json_replace(former, '$.article.story_id', NULL)")


def _row(db: sqlite3.Connection, table: str, url: str) -> Cells | None:
    row = db.execute(f"SELECT * FROM {table} WHERE url = ?", (url,)).fetchone()
    if not row:
        return None
    # A column of the user's own may hold bytes, which JSON cannot.
    return {name: {"hex": cell.hex()} if isinstance(cell, bytes) else cell for name, cell in dict(row).items()}


def _insert(db: sqlite3.Connection, table: str, cells: Cells) -> None:
    names = [name for name in columns_of(db, table) if name in cells]
    values = [bytes.fromhex(cells[name]["hex"]) if isinstance(cells[name], dict) else cells[name] for name in names]
    columns, marks = ", ".join(map(quoted, names)), ", ".join("?" * len(names))
    db.execute(f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON CONFLICT (url) DO NOTHING", values)
