"""News URLs from GDELT in, a SQLite corpus of articles out."""

import importlib as _importlib
import typing as _typing

__version__ = "0.3.0"
__all__ = ["Corpus", "crawl", "extract"]

if _typing.TYPE_CHECKING:
    from gdelt_scraper.api.corpus import Corpus
    from gdelt_scraper.api.crawling import crawl
    from gdelt_scraper.api.extracting import extract
else:
    # Every command and extraction worker imports this file, so a name is loaded only when it is first used.
    _MODULES = {"Corpus": "corpus", "crawl": "crawling", "extract": "extracting"}

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_importlib.import_module(f"{__name__}.api.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
