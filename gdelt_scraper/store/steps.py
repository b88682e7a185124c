"""The record of each step that changed the corpus, from which the methods paragraph is written."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from gdelt_scraper import __version__
from gdelt_scraper.items import utc_now


@dataclass(frozen=True)
class Step:
    kind: str
    taken_at: str
    version: str
    details: dict[str, Any]


def record_step(db: sqlite3.Connection, kind: str, details: Mapping[str, object]) -> None:
    """Call it in the transaction that makes the change. Its `uid` stays the same through a merge."""
    db.execute(
        "INSERT INTO steps (uid, taken_at, kind, version, details) VALUES (?, ?, ?, ?, ?)",
        (uuid4().hex, utc_now(), kind, __version__, json.dumps(details, default=str)),
    )


def all_steps(db: sqlite3.Connection) -> Iterator[Step]:
    for row in db.execute("SELECT kind, taken_at, version, details FROM steps ORDER BY taken_at"):
        yield Step(row["kind"], row["taken_at"], row["version"], json.loads(row["details"]))
