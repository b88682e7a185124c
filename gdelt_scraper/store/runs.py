"""The record of each run."""

import json
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any
from uuid import uuid4

from gdelt_scraper import __version__
from gdelt_scraper.items import utc_now

# The tasks of a cluster may visit for this long after their command has died. See cluster/heartbeat.py.
ORPHAN_SECONDS = 15
_IS_ON_CLUSTER = "json_extract(arguments, '$.cluster') NOT NULL"


class Ending(StrEnum):
    FINISHED = auto()
    PAUSED = auto()
    ERROR = auto()
    KILLED = auto()


@dataclass(frozen=True)
class RunIds:
    run_id: int
    # The same in every database that the run is merged into. It also names the run's WARC files.
    uid: str


def begin_run(db: sqlite3.Connection, arguments: Mapping[str, object], settings: Mapping[str, object]) -> RunIds:
    now = utc_now()
    uid = f"{now[:10]}-{uuid4().hex[:12]}"
    cursor = db.execute(
        "INSERT INTO runs (uid, started_at, version, arguments, settings) VALUES (?, ?, ?, ?, ?)",
        (uid, now, __version__, json.dumps(arguments), json.dumps(settings, default=str)),
    )
    return RunIds(cursor.lastrowid or 0, uid)


def note_visit(db: sqlite3.Connection, run: RunIds) -> None:
    db.execute("UPDATE runs SET last_visit = ? WHERE run_id = ?", (time.time(), run.run_id))


def note_orphans(db: sqlite3.Connection, run: RunIds) -> None:
    """If the run was a cluster's, some of its tasks may still be visiting."""
    update = f"UPDATE runs SET last_visit = ? WHERE run_id = ? AND last_visit NOT NULL AND {_IS_ON_CLUSTER}"
    db.execute(update, (time.time() + ORPHAN_SECONDS, run.run_id))


def seconds_since_last_visit(db: sqlite3.Connection) -> float:
    """It is negative while a cluster's orphans may still visit."""
    if db.execute(f"SELECT 1 FROM runs WHERE ending IS NULL AND last_visit NOT NULL AND {_IS_ON_CLUSTER}").fetchone():
        return -ORPHAN_SECONDS
    last = db.execute("SELECT max(last_visit) FROM runs").fetchone()[0]
    return max(-ORPHAN_SECONDS, time.time() - (last or 0))


def end_run(db: sqlite3.Connection, run: RunIds, ending: Ending) -> None:
    ended_at = None if ending is Ending.KILLED else utc_now()
    db.execute("UPDATE runs SET ended_at = ?, ending = ? WHERE run_id = ?", (ended_at, ending, run.run_id))


def unended_runs(db: sqlite3.Connection) -> list[RunIds]:
    return [RunIds(*row) for row in db.execute("SELECT run_id, uid FROM runs WHERE ending IS NULL")]


def all_runs(db: sqlite3.Connection) -> list[dict[str, Any]]:
    rows = db.execute("SELECT * FROM runs ORDER BY started_at, run_id")
    return [{**row, "arguments": json.loads(row["arguments"]), "settings": json.loads(row["settings"])} for row in rows]
