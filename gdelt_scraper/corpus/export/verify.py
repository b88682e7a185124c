"""Compares a corpus with the manifest of another."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from gdelt_scraper.advice import program
from gdelt_scraper.corpus.export.data_set import is_column
from gdelt_scraper.corpus.export.fingerprint import are_nearly_same, fingerprint_of, is_fingerprint
from gdelt_scraper.corpus.files import table_at
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.tables.rows import value_in
from gdelt_scraper.store import database, reading, samples
from gdelt_scraper.text import hash_text
from gdelt_scraper.urls import stable_hash

_HASH = re.compile("[0-9a-f]{64}")
_REMEDY = f"Make a manifest with `{program()} export manifest.csv --no-text`."


class Comparison(StrEnum):
    IDENTICAL = auto()
    CHANGED = auto()
    MISSING = auto()
    NOT_SAMPLED = auto()


class Checked(NamedTuple):
    url: str
    comparison: Comparison
    has_fingerprint: bool
    # Only a changed text can be.
    is_nearly_same: bool = False


def verify(path: Path, manifest: str, encoding: str | None = None) -> Iterator[Checked]:
    """Each of the manifest's texts once. The stored text is hashed afresh, so an edit by hand shows too."""
    with database.read_only(path) as db:
        for url, text_hash, fingerprint in _texts(manifest, encoding):
            article, has_fingerprint = reading.article_at(db, url), is_fingerprint(fingerprint)
            if not article:
                absence = Comparison.NOT_SAMPLED if samples.is_left_out(db, url) else Comparison.MISSING
                yield Checked(url, absence, has_fingerprint)
            elif hash_text(article["full_text"]) == text_hash:
                yield Checked(url, Comparison.IDENTICAL, has_fingerprint)
            else:
                is_near = has_fingerprint and are_nearly_same(fingerprint, fingerprint_of(article["full_text"]))
                yield Checked(url, Comparison.CHANGED, has_fingerprint, is_near)


def _texts(manifest: str, encoding: str | None = None) -> Iterator[tuple[str, str, str]]:
    """A joined manifest repeats URLs, and one with the losses has rows without a text."""
    table = table_at(manifest, "manifest", encoding)
    names = list(table.names())
    columns = [name for name in names if is_column(name, "text_hash")]
    if not columns:
        raise UserError(f"{manifest} has no column text_hash. {_REMEDY}")
    # After a join, ours is the last of that name, and a fingerprint before it is another text's.
    ours = names[names.index(columns[-1]) :] if len(columns) > 1 else names
    fingerprints = next((name for name in reversed(ours) if is_column(name, "text_fingerprint")), "")
    seen = set()
    for number, (url, cells) in enumerate(table, 1):
        if not (text_hash := value_in([str(cells.get(columns[-1]))], (0,))):
            continue
        if not _HASH.fullmatch(text_hash := text_hash.lower()):
            raise UserError(f"{manifest}, row {number}: {text_hash[:70]!r} is not a text_hash. {_REMEDY}")
        if not url:
            raise UserError(f"{manifest}, row {number}: there is a text_hash but no URL. {_REMEDY}")
        if (key := stable_hash(url + text_hash)) not in seen:
            seen.add(key)
            yield url, text_hash, str(cells.get(fingerprints)).strip().lower()
    if not seen:
        raise UserError(f"{manifest} lists no text, so there is nothing to verify. {_REMEDY}")
