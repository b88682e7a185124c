"""What a text depends on besides its page, for the record of a crawl or a re-extraction."""

import hashlib
from importlib import metadata
from importlib.resources import files

from gdelt_scraper.extraction import learned
from gdelt_scraper.extraction.options import MODEL, Options


def extractor_versions(options: Options) -> dict[str, str]:
    """The model is always there, since it judges each page even where another extractor finds the text."""
    packed = files(learned).joinpath(learned.FILE_NAME).read_bytes()
    others = {name: _installed(name) for name in options.extractors if name != MODEL}
    return {MODEL: hashlib.sha256(packed).hexdigest(), **others}


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "(version unknown)"
