"""The schema, as numbered migrations. `PRAGMA user_version` counts those that a file has had."""

import sqlite3
from collections.abc import Callable

from gdelt_scraper.store import own_columns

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

_VERSION_2 = [
    "CREATE TABLE former_ids (url TEXT PRIMARY KEY, article_id INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE former_texts (url TEXT NOT NULL, extractor TEXT, cells TEXT NOT NULL)",
    "CREATE INDEX idx_former_texts_url ON former_texts (url)",
    # A trigger, so that an article which its user deleted also comes back with its id.
    """CREATE TRIGGER keep_former_id AFTER DELETE ON articles BEGIN
        INSERT OR REPLACE INTO former_ids VALUES (old.url, old.article_id);
        DELETE FROM former_texts WHERE url = old.url;
    END""",
]

_VERSION_3 = [
    """CREATE TABLE exclusions (
        url         TEXT PRIMARY KEY,
        why         TEXT NOT NULL,
        excluded_at TEXT NOT NULL,
        former      TEXT
    )""",
    """CREATE TABLE steps (
        uid      TEXT UNIQUE NOT NULL,
        taken_at TEXT NOT NULL,
        kind     TEXT NOT NULL,
        version  TEXT NOT NULL,
        details  TEXT NOT NULL
    )""",
    """CREATE TABLE audit_marks (
        sheet     TEXT NOT NULL,
        url       TEXT NOT NULL,
        text_hash TEXT NOT NULL,
        mark      TEXT NOT NULL,
        marked_at TEXT NOT NULL,
        PRIMARY KEY (sheet, url)
    )""",
]

# Triggers, so that an exclusion holds against any writer: a running crawl, a merge or its user's own SQL.
_STAY_EXCLUDED = [
    f"""CREATE TRIGGER stay_excluded_on_{name} AFTER {event} ON urls
    WHEN EXISTS (SELECT 1 FROM exclusions WHERE url = new.url) BEGIN
        UPDATE urls SET status = 'skipped', reason = 'excluded', extractor = NULL,
            error_msg = (SELECT why FROM exclusions WHERE url = new.url)
        WHERE url = new.url AND (status != 'skipped' OR reason IS NOT 'excluded');
    END"""
    for name, event in (("insert", "INSERT"), ("update", "UPDATE OF status, reason"))
]

# The flags of a row of `articles`, given expressions for what an older file lacks.
_FLAGS = """(SELECT flags_of(articles.headline, articles.word_count, {page_date},
    urls.url, {title}, urls.tone_scores, urls.publish_date) FROM main.urls WHERE urls.url = articles.url)"""
_FLAGS_FROM_VERSION_3 = _FLAGS.format(
    title="urls.title", page_date="iif(date_source = 'seed', NULL, articles.publish_date)"
)

# Earlier releases left these cells empty where the seed's facts were loaded after the crawl.
_SEEDS = "(SELECT {} FROM main.urls WHERE urls.url = articles.url)".format
_LATE_DATE = f"iif(seen_at IS NULL, {_SEEDS('publish_date')}, NULL)"
_FILLED_FROM_SEEDS = {
    "gdelt_themes": f"coalesce(gdelt_themes, {_SEEDS('themes')})",
    "gdelt_tone": f"coalesce(gdelt_tone, {_SEEDS('tone_scores')})",
    "tone": f"coalesce(tone, {_SEEDS('first_tone(tone_scores)')})",
    "seen_at": f"coalesce(seen_at, {_LATE_DATE})",
    "publish_date": f"coalesce(publish_date, {_LATE_DATE})",
    "date_source": f"iif(publish_date IS NULL AND {_LATE_DATE} NOT NULL, 'seed', date_source)",
}

_COLUMNS_OF_VERSION_4 = {"urls": ["former_reason TEXT"], "articles": ["kept_pages TEXT"]}

# The last four columns are the URL's ending as its site left it.
_NGRAM_ANSWERS = """CREATE TABLE ngram_answers (
    url         TEXT NOT NULL,
    quarter     TEXT NOT NULL,
    answer      TEXT NOT NULL,
    evidence    TEXT NOT NULL,
    asked_at    TEXT NOT NULL,
    reason      TEXT,
    error_msg   TEXT,
    http_status INTEGER,
    final_url   TEXT,
    PRIMARY KEY (url, quarter)
) WITHOUT ROWID"""

_OUTLET_COUNTRIES = """CREATE TABLE outlet_countries (
    domain    TEXT,
    origin    TEXT,
    country   TEXT NOT NULL,
    listed_at TEXT NOT NULL,
    PRIMARY KEY (domain, origin)
) WITHOUT ROWID"""
_SAMPLE_GROUPS = """CREATE TABLE sample_groups (
    sample_group TEXT PRIMARY KEY,
    label        TEXT NOT NULL,
    seed         INTEGER NOT NULL,
    grouped_by   TEXT NOT NULL,
    asked        INTEGER NOT NULL,
    urls         INTEGER NOT NULL,
    drawn        INTEGER NOT NULL,
    highest_rank INTEGER NOT NULL
) WITHOUT ROWID"""
# All that is known of outlets in a file that has no list, and whose seeds' countries were not kept.
_OUTLETS_FROM_URLS = {"outlet": "outlet_of(url)", "outlet_country": "country_by_ending(outlet_of(url))"}

# What a reader sees in a column that an older file lacks, where its default would not do.
_STAND_INS = {
    ("urls", "site"): "site_of(url)",
    ("urls", "shuffle"): "stable_hash(url)",
    ("articles", "site"): "site_of(url)",
    ("articles", "text_hash"): "hash_text(full_text)",
    ("articles", "tone"): "first_tone(gdelt_tone)",
    ("articles", "seen_at"): "(SELECT publish_date FROM main.urls WHERE urls.url = articles.url)",
    ("articles", "flags"): _FLAGS.format(title="NULL", page_date="articles.publish_date"),
    **{(table, name): value for table in ("urls", "articles") for name, value in _OUTLETS_FROM_URLS.items()},
}


def columns_of(db: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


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


def _remember_former_articles(db: sqlite3.Connection) -> None:
    for statement in _VERSION_2:
        db.execute(statement)


def _keep_evidence(db: sqlite3.Connection) -> None:
    for table, column in (("urls", "title"), ("urls", "visits"), ("articles", "flags")):
        if column not in columns_of(db, table):
            db.execute(f"ALTER TABLE {table} ADD COLUMN {column} TEXT")
    for statement in (*_VERSION_3, *_STAY_EXCLUDED):
        db.execute(statement)
    db.execute(f"UPDATE articles SET flags = {_FLAGS_FROM_VERSION_3} WHERE flags IS NOT {_FLAGS_FROM_VERSION_3}")


def _extend_articles(db: sqlite3.Connection) -> None:
    for table, definitions in _COLUMNS_OF_VERSION_4.items():
        for definition in definitions:
            db.execute(f"ALTER TABLE {table} ADD COLUMN {definition}")
    for table, names in own_columns.LATER_COLUMNS.items():
        for name in names:
            kind = "REAL" if name == "sample_weight" else "TEXT"
            db.execute(f"ALTER TABLE {table} ADD COLUMN {own_columns.free_name(db, table, name)} {kind}")
        cells = (f"{own_columns.name_in(db, table, name)} = {value}" for name, value in _OUTLETS_FROM_URLS.items())
        db.execute(f"UPDATE {table} SET {', '.join(cells)}")
    db.execute(_OUTLET_COUNTRIES)
    db.execute(_SAMPLE_GROUPS)
    stored, filled = ", ".join(_FILLED_FROM_SEEDS), ", ".join(_FILLED_FROM_SEEDS.values())
    db.execute(f"UPDATE articles SET ({stored}) = ({filled}) WHERE ({stored}) IS NOT ({filled})")
    db.execute(_NGRAM_ANSWERS)
    # So that a crawl's summary counts the flags without reading every text.
    db.execute("CREATE INDEX IF NOT EXISTS idx_articles_flagged ON articles (flags) WHERE flags NOT NULL")


MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [
    _create_or_adopt,
    _remember_former_articles,
    _keep_evidence,
    _extend_articles,
]
VERSION = len(MIGRATIONS)


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Call it inside a transaction, so that a file has all of a migration or none."""
    for migration in MIGRATIONS[version_of(db) :]:
        migration(db)
    db.execute(f"PRAGMA user_version = {VERSION}")


def show_as_current(db: sqlite3.Connection, blank: sqlite3.Connection) -> None:
    """Makes an older file look like today's to this connection alone, by comparing it with a migrated blank one.

    Temporary views hide its tables: a missing column holds its default, and a missing table is empty.
    """
    migrate(blank)
    tables = blank.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    for (table,) in tables.fetchall():
        present = columns_of(db, table)
        defaults = blank.execute("SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?)", (table,))
        missing = {}
        for name, default in defaults:
            if name in own_columns.LATER_COLUMNS.get(table, ()):
                missing[own_columns.free_name(db, table, name)] = _STAND_INS.get((table, name), default)
            elif name not in present:
                missing[name] = _STAND_INS.get((table, name), default)
        if not present:
            cells = ", ".join(f"NULL AS {quoted(name)}" for name in missing)
            db.execute(f"CREATE TEMP VIEW {table} AS SELECT {cells} WHERE false")
        elif missing:
            filled = _FILLED_FROM_SEEDS if table == "articles" and 1 <= version_of(db) < 4 else {}
            values = {name: filled.get(name, quoted(name)) for name in present} | missing
            cells = ", ".join(f"{value} AS {quoted(name)}" for name, value in values.items())
            db.execute(f"CREATE TEMP VIEW {table} AS SELECT {cells} FROM main.{table}")
