"""`gdelt_scraper.crawl`."""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict, Unpack

from gdelt_scraper.api.corpus import Corpus
from gdelt_scraper.api.filters import checked_query
from gdelt_scraper.api.parent import run_crawl
from gdelt_scraper.api.seeds import write_table
from gdelt_scraper.api.values import Names, PathName, as_setting, as_text
from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.errors import UserError

# To a type checker, a data frame is an iterable too.
Seeds = PathName | Iterable[object]


class SpiderArguments(TypedDict, total=False):
    gkg: PathName | None
    encoding: str | None
    translated: bool | None
    country: Names | None
    outlet_country: Names | None
    theme: Names | None
    title: str | None
    domain: Names | None
    since: str | date | None
    until: str | date | None
    db: PathName | None
    limit: int | None
    retry: Names | None
    shard: str | None
    archive: bool | Names | None
    ngrams: bool | Names | None


def crawl(
    urls: Seeds | None = None,
    *,
    csv: Seeds | None = None,
    settings: Mapping[str, object] | None = None,
    **arguments: Unpack[SpiderArguments],
) -> Corpus:
    """Crawls as `gdelt-scraper crawl gdelt` does, and returns the corpus.

    `urls` or `csv` is a table's path, a list of URLs or a pandas data frame. With neither, and no `gkg`, the crawl in
    `db` is resumed. `settings` are Scrapy's and this project's, and the other names are the spider's arguments.

    An interrupt pauses the crawl, and is then raised again. Any other trouble raises `errors.UserError`.
    """
    if urls is not None and csv is not None:
        raise UserError("The seeds are given twice. Give either urls or csv=.")
    if not isinstance(settings, Mapping | None):
        raise UserError('settings= must be a dict, such as {"DOWNLOAD_DELAY": 5}.')
    checked_query("title", arguments.get("title"))
    given = {name: as_text(value) for name, value in arguments.items() if value is not None}
    plain_settings = {name: as_setting(name, value) for name, value in (settings or {}).items()}
    with TemporaryDirectory(prefix="gdelt-scraper-") as folder:
        if (seeds := csv if urls is None else urls) is not None:
            given["csv"] = _table_of(seeds, Path(folder))
        db = parse_arguments(given).db
        if error := run_crawl(given, plain_settings):
            raise UserError(error.replace(folder + os.sep, ""))
    return Corpus(db)


def _table_of(seeds: Seeds, folder: Path) -> str:
    if isinstance(seeds, str) and seeds.strip().lower().startswith(("http://", "https://")):
        if seeds.strip().lower().endswith((".csv", ".tsv", ".zip", ".gz", ".xlsx", ".parquet")):
            raise UserError("The seeds are a file on the web. Download it, and give its path.")
        seeds = seeds.split()
    return as_text(seeds if isinstance(seeds, str | os.PathLike) else write_table(seeds, folder))
