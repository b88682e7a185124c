"""A dry run: the same changes, made to a scratch copy of the rows that they touch."""

import sqlite3

from gdelt_scraper.items import Article, Outcome
from gdelt_scraper.store import database, endings, lookup, own_columns, reading
from gdelt_scraper.store.schema import columns_of


class Rehearsal:
    """The corpus is only read, so it may be read-only, an older release's, or in use by a crawl."""

    def __init__(self, corpus: sqlite3.Connection) -> None:
        self._corpus, self.db = corpus, database.scratch()
        self._columns = {
            table: columns_of(self.db, table) for table in ("urls", "articles", "former_texts", "repeated_texts")
        }
        self._copy("repeated_texts", "true")
        # So that an added article takes no id of a row that is copied later.
        self.db.execute("INSERT INTO sqlite_sequence VALUES ('articles', ?)", (reading.last_article_id(corpus),))
        self.db.execute("BEGIN")

    def prepare(self, outcome: Outcome) -> None:
        """Copies the URL's rows, and those of the articles with its new text, which may show that to be a wall."""
        urls = [outcome.url]
        if isinstance(outcome.verdict, Article) and not outcome.verdict.has_markup:
            copies = self._corpus.execute("SELECT url FROM articles WHERE text_hash = ?", (outcome.verdict.text_hash,))
            urls += [url for (url,) in copies]
        for url in urls:
            if not lookup.url_row(self.db, url):
                for table in ("urls", "articles", "former_texts"):
                    self._copy(table, "url = ?", url)
            if not lookup.url_row(self.db, url):  # its user deleted the row, which a real run gives back
                endings.reconcile(self.db)

    def _copy(self, table: str, where: str, *values: object) -> None:
        columns, marks = ", ".join(self._columns[table]), ", ".join("?" * len(self._columns[table]))
        read = own_columns.selecting(self._corpus, self._columns[table], table)
        rows = self._corpus.execute(f"SELECT {read} FROM {table} WHERE {where}", values)
        self.db.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)

    def close(self) -> None:
        self.db.close()
