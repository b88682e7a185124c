"""A user's own column may have a name that a later release wanted. Theirs keeps it, and ours gets a prefix."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping
from typing import Any

# Columns of `articles` that came after users could add their own.
DECLARED_COLUMNS = ("description", "section", "tags", "canonical_url")
_PREFIX = "gdelt_scraper_"


def free_name(db: sqlite3.Connection, name: str) -> str:
    """For one of these columns, in a file that does not have it yet."""
    query = "SELECT 1 FROM pragma_table_xinfo('articles', 'main') WHERE name = ? COLLATE NOCASE"
    return _PREFIX + name if db.execute(query, (name,)).fetchone() else name


def stored_name(name: str, columns: Collection[str]) -> str:
    """What a column of ours is called in a table that has these columns."""
    return _PREFIX + name if name in DECLARED_COLUMNS and _PREFIX + name in columns else name


def selecting(db: sqlite3.Connection, names: Iterable[str]) -> str:
    """SQL that reads these columns of ours under their usual names."""
    columns = [column[0] for column in db.execute("SELECT * FROM articles LIMIT 0").description]
    return ", ".join(f"{stored_name(name, columns)} AS {name}" for name in names)


def our_cells(row: sqlite3.Row) -> dict[str, Any]:
    """A whole row of `articles`, in which the usual names mean our columns."""
    cells = dict(zip(row.keys(), row, strict=True))
    return cells | {name: cells[stored_name(name, cells)] for name in DECLARED_COLUMNS}


def counterparts(source: Collection[str], target: Collection[str]) -> Mapping[str, str]:
    """For each column of one table that the other has too, its name there. Ours and a user's are never paired."""
    ours = {stored_name(name, source): stored_name(name, target) for name in DECLARED_COLUMNS}
    others = {name: name for name in source if name in target and name not in ours and name not in ours.values()}
    return others | ours
