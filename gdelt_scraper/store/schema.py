"""The schema, as numbered migrations. `PRAGMA user_version` counts those that a file has had."""

import sqlite3
from collections.abc import Callable

# The columns that users' earlier scripts made. A file with only these is adopted in place.
_EARLY_TABLES = {
    "urls": """
        url           TEXT PRIMARY KEY,
        source        TEXT NOT NULL,
        publish_date  TEXT,
        themes        TEXT,
        tone_scores   TEXT,
        status        TEXT NOT NULL DEFAULT 'pending',
        extractor     TEXT,
        attempt_count INTEGER DEFAULT 0,
        last_attempt  TEXT,
        error_msg     TEXT""",
    "articles": """
        article_id    INTEGER PRIMARY KEY AUTOINCREMENT,
        url           TEXT UNIQUE NOT NULL REFERENCES urls(url),
        source        TEXT NOT NULL,
        headline      TEXT,
        authors       TEXT,
        publish_date  TEXT,
        full_text     TEXT NOT NULL,
        word_count    INTEGER NOT NULL,
        extraction_ts TEXT DEFAULT (datetime('now')),
        gdelt_themes  TEXT,
        gdelt_tone    TEXT""",
}

_ADDED_COLUMNS = {
    "urls": "site TEXT, reason TEXT, http_status INTEGER, final_url TEXT, shuffle INTEGER, archive_checked TEXT",
    "articles": """site TEXT, final_url TEXT, text_hash TEXT, date_source TEXT, seen_at TEXT, tone REAL,
        language TEXT, fetched_via TEXT, captured_at TEXT, run_id INTEGER, story_id INTEGER, has_markup INTEGER""",
}

_VERSION_1 = """
    CREATE TABLE runs (
        run_id        INTEGER PRIMARY KEY AUTOINCREMENT,
        uid           TEXT UNIQUE NOT NULL,
        started_at    TEXT NOT NULL,
        ended_at      TEXT,
        ending        TEXT,
        last_visit    REAL,
        version       TEXT NOT NULL,
        arguments     TEXT NOT NULL,
        settings      TEXT NOT NULL
    );
    CREATE TABLE pages (
        url    TEXT NOT NULL,
        file   TEXT NOT NULL,
        offset INTEGER NOT NULL,
        length INTEGER NOT NULL,
        PRIMARY KEY (file, offset)
    ) WITHOUT ROWID;
    CREATE TABLE repeated_texts (site TEXT, text_hash TEXT, PRIMARY KEY (site, text_hash)) WITHOUT ROWID;
    CREATE TABLE slots (
        filters    TEXT,
        translated INTEGER,
        slot       TEXT,
        followed   INTEGER NOT NULL,
        PRIMARY KEY (filters, translated, slot)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS idx_urls_status ON urls (status);
    CREATE INDEX IF NOT EXISTS idx_urls_source ON urls (source);
    CREATE INDEX IF NOT EXISTS idx_articles_source ON articles (source);
    CREATE INDEX IF NOT EXISTS idx_articles_date ON articles (publish_date);
    CREATE INDEX idx_urls_queue ON urls (site, shuffle, status) WHERE status = 'pending';
    CREATE INDEX idx_urls_lost ON urls (reason, shuffle) WHERE status = 'failed' AND archive_checked IS NULL;
    CREATE INDEX idx_articles_hash ON articles (text_hash);
    CREATE INDEX idx_pages_url ON pages (url)
"""


def columns_of(db: sqlite3.Connection, table: str, schema: str = "main") -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?, ?)", (table, schema))]


def _names(definitions: str) -> list[str]:
    return [definition.split()[0] for definition in definitions.split(",")]


def is_ours(db: sqlite3.Connection) -> bool:
    """Whether it has our `urls` table, and no other program's `articles`."""
    urls, articles = (set(columns_of(db, table)) for table in _EARLY_TABLES)
    early_urls, early_articles = (set(_names(columns)) for columns in _EARLY_TABLES.values())
    return urls >= early_urls and (not articles or articles >= early_articles)


def _create_or_adopt(db: sqlite3.Connection) -> None:
    for table, columns in _EARLY_TABLES.items():
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns}\n)")
        for definition in _ADDED_COLUMNS[table].split(","):
            if definition.split()[0] not in columns_of(db, table):
                db.execute(f"ALTER TABLE {table} ADD COLUMN {definition.strip()}")
    for statement in _VERSION_1.split(";"):
        db.execute(statement)
    db.execute("UPDATE urls SET site = site_of(url), shuffle = stable_hash(url)")
    db.execute("UPDATE urls SET status = 'success' WHERE url IN (SELECT url FROM articles)")
    db.execute("""
        UPDATE articles SET site = site_of(url), text_hash = hash_text(full_text), tone = first_tone(gdelt_tone),
            seen_at = (SELECT publish_date FROM urls WHERE urls.url = articles.url)""")


MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_create_or_adopt]
VERSION = len(MIGRATIONS)


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Call it inside a transaction, so that a file has all of a migration or none."""
    for migration in MIGRATIONS[version_of(db) :]:
        migration(db)
    db.execute(f"PRAGMA user_version = {VERSION}")
