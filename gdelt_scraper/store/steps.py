"""The record of each step that changed the corpus, from which the methods section is written."""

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


def record_step(db: sqlite3.Connection, kind: str, details: Mapping[str, object]) -> str:
    """Call it in the transaction that makes the change. Its `uid` stays the same through a merge."""
    uid = uuid4().hex
    db.execute(
        "INSERT INTO steps (uid, taken_at, kind, version, details) VALUES (?, ?, ?, ?, ?)",
        (uid, utc_now(), kind, __version__, json.dumps(details, default=str)),
    )
    return uid


def amend_step(db: sqlite3.Connection, uid: str, details: Mapping[str, object]) -> None:
    """For a step that takes several transactions."""
    db.execute("UPDATE steps SET details = json_patch(details, ?) WHERE uid = ?", (json.dumps(details), uid))


def all_steps(db: sqlite3.Connection) -> Iterator[Step]:
    for row in db.execute("SELECT kind, taken_at, version, details FROM steps ORDER BY taken_at"):
        yield Step(row["kind"], row["taken_at"], row["version"], json.loads(row["details"]))
