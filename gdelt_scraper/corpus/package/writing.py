"""Writes the package's files."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gdelt_scraper import __version__
from gdelt_scraper.advice import count_of, program, some_of
from gdelt_scraper.corpus.export import wording
from gdelt_scraper.corpus.export.data_set import STORED_COLUMNS, article_cells, counts_of
from gdelt_scraper.corpus.export.fingerprint import fingerprint_of
from gdelt_scraper.corpus.export.formats import utc_time, write_csv
from gdelt_scraper.corpus.package import codebook, prose
from gdelt_scraper.corpus.package.folder import replacing_folder
from gdelt_scraper.corpus.package.private import doubtful_parameters, public_url, public_words
from gdelt_scraper.corpus.package.rebuild import Rebuild
from gdelt_scraper.corpus.report.account import Account
from gdelt_scraper.corpus.report.methods import methods_from
from gdelt_scraper.errors import UserError
from gdelt_scraper.items import utc_now
from gdelt_scraper.store import database, lookup, own_columns
from gdelt_scraper.store.reading import Selection
from gdelt_scraper.text import count_words, hash_text
from gdelt_scraper.urls import locate

Cells = Mapping[str, Any]

_SETTINGS = "settings.json"
_DESCRIPTIONS = {
    codebook.MANIFEST: "One row for each article, with its URL, its facts, and a hash and a fingerprint of its text.",
    codebook.EXCLUSIONS: "The URLs that the authors took out of their corpus, and why. None is in the manifest.",
    _SETTINGS: "The settings and versions of each step that read pages, and how many of these articles it gave.",
}


def _as_time(text: str) -> str | None:
    moment = utc_time(text)
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z") if moment else None


_URL_COLUMNS = ("url", "final_url", "canonical_url")
# What happens to a cell on its way into any of the tables.
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(_URL_COLUMNS, public_url),
    **dict.fromkeys(("source", "why"), public_words),
    **dict.fromkeys(("captured_at", "extraction_ts"), _as_time),
    # Some sites put a story's first sentence among its keywords.
    "tags": lambda tags: [tag for tag in tags if count_words(tag) <= codebook.MOST_WORDS_IN_TAG],
}


def write_package(path: Path, output: Path, selection: Selection) -> list[str]:
    """Returns lines for the user to read."""
    with database.read_only(path) as db, replacing_folder(output) as folder:
        account = Account(db, selection)
        selected, total = account.selected, account.texts.total
        said = list(wording.filters(counts_of(db, selected)))
        if not total:
            raise UserError(f"There is nothing to put in a package. {said[-1]}")
        rebuild = Rebuild(db, selected)
        counts = rebuild.obstacles()
        articles = tqdm(selected.rows(STORED_COLUMNS), total=total, unit="article", disable=None, leave=False)
        _write_table(folder / codebook.MANIFEST, codebook.MANIFEST_COLUMNS, _manifest_rows(db, articles, counts))
        # What is no URL may be anything, such as a file's path.
        grounds = {url: why for url, why in lookup.excluded_urls(db).items() if locate(url)}
        excluded = ({"url": url, "why": why} for url, why in grounds.items())
        _write_table(folder / codebook.EXCLUSIONS, codebook.EXCLUSION_COLUMNS, excluded)
        _write_text(folder / _SETTINGS, json.dumps(rebuild.record(), indent=2, ensure_ascii=False) + "\n")
        files = _DESCRIPTIONS | dict(_write_crawls_files(folder, rebuild))

        filters = account.filters_as_typed()
        _write_text(folder / "methods.md", prose.methods_text(methods_from(account)))
        _write_text(folder / "README.md", prose.readme_text(rebuild, counts, filters, files.items()))
        made_by = {"version": __version__, "filters": public_words(filters), "articles": total}
        codebook.write_descriptor(folder, files, {"created": utc_now(), "gdelt_scraper": made_by})
        said += _notes(rebuild, counts, urls=chain(grounds, chain.from_iterable(selected.rows(_URL_COLUMNS))))
    return [*said, f"Wrote a package of {count_of(total, 'article')} to {output}"]


def _manifest_rows(db: sqlite3.Connection, articles: Iterable[sqlite3.Row], counts: Counter[str]) -> Iterator[Cells]:
    """The hash is that of the text which the authors studied, even if they edited it."""
    for article in articles:
        text, url = article["full_text"], article["url"]
        seed, text_hash = own_columns.our_cells(lookup.url_row(db, url) or {}), hash_text(text)
        counts.update(articles=1, edited=text_hash != article["text_hash"], private_url=public_url(url) != url)
        of_text = {"text_hash": text_hash, "text_fingerprint": fingerprint_of(text)}
        yield (
            article_cells(article)
            | of_text
            | {"seed_title": seed.get("title"), "sample_group": seed.get("sample_group")}
        )


def _write_crawls_files(folder: Path, rebuild: Rebuild) -> Iterator[tuple[str, str]]:
    """Gives each file's name and description."""
    for crawl in rebuild.crawls:
        if crawl.seeds != codebook.MANIFEST:
            _write_table(folder / crawl.seeds, codebook.PART_COLUMNS, map(dict, rebuild.articles_of(crawl)))
            yield (
                crawl.seeds,
                f"A part of the manifest that was read with other settings: {count_of(crawl.vias.total(), 'article')}.",
            )
        if crawl.options.site_rules:
            _write_text(folder / crawl.rules_file, crawl.rules_as_toml)
            yield crawl.rules_file, f"The authors' rules on where a site's story is, for the crawl of {crawl.seeds}."


def _write_table(path: Path, columns: Mapping[str, object], rows: Iterable[Cells]) -> None:
    def cells(row: Cells) -> list[Any]:
        return [_CONVERSIONS[name](row[name]) if name in _CONVERSIONS and row[name] else row[name] for name in columns]

    write_csv({name: name for name in columns}, map(cells, rows), path)


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _notes(rebuild: Rebuild, counts: Counter[str], urls: Iterable[str | None]) -> Iterator[str]:
    if len(rebuild.crawls) > 1:
        yield f"The articles were read with different settings. `{program()} reextract` would read them all alike."
    if private := counts["private_url"]:
        yield (
            f"A login, token or the like was taken out of {count_of(private, 'URL')}, "
            "which `verify` will therefore count as missing in your own database."
        )
    if names := sorted({name for url in urls if url for name in doubtful_parameters(url)}):
        yield (
            f"Some URLs keep parameters that may be private, but may also choose the page: {some_of(names)}. "
            f"Look at them in {codebook.MANIFEST} and {codebook.EXCLUSIONS} before you publish."
        )
    yield "gdelt-scraper is not on PyPI, so publish its source with the package, without your own files."
