"""A user's own column may have a name that a later release wanted. Theirs keeps it, and ours gets a prefix."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping
from typing import Any

DECLARED_COLUMNS = ("description", "section", "tags", "canonical_url")
# An article copies these from its URL, under the same names.
SEED_COLUMNS = (
    "outlet",
    "outlet_country",
    "seed_language",
    "gdelt_persons",
    "gdelt_organisations",
    "gdelt_places",
    "sample_weight",
)
# The columns that came after users could add their own. In SQL, get their names from `name_in` or `selecting`.
LATER_COLUMNS = {
    "urls": (*SEED_COLUMNS, "seed_country", "sample_group"),
    "articles": (*DECLARED_COLUMNS, *SEED_COLUMNS),
}
_LATER_NAMES = frozenset(name for names in LATER_COLUMNS.values() for name in names)
_PREFIX = "gdelt_scraper_"


def free_name(db: sqlite3.Connection, table: str, name: str) -> str:
    """For one of these columns, in a file that does not have it yet."""
    query = "SELECT 1 FROM pragma_table_xinfo(?, 'main') WHERE name = ? COLLATE NOCASE"
    return _PREFIX + name if db.execute(query, (table, name)).fetchone() else name


def stored_name(name: str, columns: Collection[str]) -> str:
    """What a column of ours is called in a table that has these columns."""
    return _PREFIX + name if name in _LATER_NAMES and _PREFIX + name in columns else name


def name_in(db: sqlite3.Connection, table: str, name: str) -> str:
    """What a column of ours is called in this file."""
    return stored_name(name, _columns(db, table))


def names_in(db: sqlite3.Connection, table: str) -> dict[str, str]:
    """The same for all of a table's later columns, to fill in SQL that has their usual names in braces."""
    columns = _columns(db, table)
    return {name: stored_name(name, columns) for name in LATER_COLUMNS[table]}


def selecting(db: sqlite3.Connection, names: Iterable[str], table: str = "articles") -> str:
    """SQL that reads these columns of ours under their usual names."""
    columns = _columns(db, table)
    return ", ".join(f"{stored_name(name, columns)} AS {name}" for name in names)


def _columns(db: sqlite3.Connection, table: str) -> list[str]:
    return [column[0] for column in db.execute(f"SELECT * FROM {table} LIMIT 0").description]


def our_cells(row: sqlite3.Row | Mapping[str, Any]) -> dict[str, Any]:
    """A whole row of `urls` or `articles`, in which the usual names mean our columns."""
    cells = dict(row)
    return cells | {name: cells[_PREFIX + name] for name in _LATER_NAMES if _PREFIX + name in cells}


def counterparts(table: str, source: Collection[str], target: Collection[str]) -> Mapping[str, str]:
    """For each column that a table has in two files, its name in the target. Ours and a user's are never paired."""
    ours = {stored_name(name, source): stored_name(name, target) for name in LATER_COLUMNS[table]}
    others = {name: name for name in source if name in target and name not in ours and name not in ours.values()}
    return others | ours
