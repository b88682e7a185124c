"""GDELT's list of outlets and their countries, which is downloaded once."""

import re
from collections.abc import Iterator
from pathlib import Path

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.sources.feed.listing import BadAnswerError, MissingSlotError
from gdelt_scraper.urls import stable_hash, without_credentials

_ROW = re.compile(rb"^[\w.-]+\t[A-Z]{2}\b", re.MULTILINE)


def fetch_outlet_list(url: str, cache_folder: Path) -> Path:
    base, _, name = url.rpartition("/")
    cache = FileCache(cache_folder / f"outlets-{stable_hash(url):x}")

    def keep(chunks: Iterator[bytes]) -> None:
        with cache.writing(name) as stream:
            stream.writelines(chunks)
            stream.seek(0)
            if not _ROW.search(stream.read(4096)):  # such as a network's login page
                raise BadAnswerError(f"{name} arrives as something other than a list of domains and countries")

    if not name:
        raise UserError("GDELT_OUTLETS_URL names a folder. Give the address of the list itself.")
    if not (cache.folder / name).is_file():
        try:
            Feed(base, cache, setting="GDELT_OUTLETS_URL").stream(name, keep)
        except MissingSlotError:
            problem = f"GDELT's list of outlets is not at {without_credentials(url)}"
            raise UserError(f"{problem}. Set GDELT_OUTLETS_URL to its address, or give a table of your own.") from None
    return cache.folder / name
