"""Other projects' extractors, for a second opinion. Each is imported on first need, which takes about a second."""

import logging
from functools import cache
from typing import Any

from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import key

_NEWSPAPER_WITHOUT_SEGMENTER = ("ar", "hi", "ja", "ko", "zh")


@cache
def _trafilatura_options() -> Any:
    from trafilatura.settings import Extractor

    # It warns of each page in which it finds no text, which is an answer like any other.
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    # De-duplication would drop a text that this worker has seen on another site.
    return Extractor(output_format="python", fast=True, precision=True, comments=False, dedup=False)


def _by_trafilatura(html: str, language: str | None) -> str:
    from trafilatura import bare_extraction

    result: Any = bare_extraction(html, options=_trafilatura_options())
    return result.text or "" if result else ""


def _by_newspaper(html: str, language: str | None) -> str:
    from newspaper import Article
    from newspaper.utils import get_available_languages

    # It finds prose by its stop words. For some languages it would load, or download, a word splitter.
    is_known = language in get_available_languages() and language not in _NEWSPAPER_WITHOUT_SEGMENTER
    article = Article("http://page.invalid/", language=language if is_known else "en", fetch_images=False)
    article.set_html(html)
    article.parse()
    return str(article.text)


_EXTRACTORS = {"trafilatura": _by_trafilatura, "newspaper3k": _by_newspaper}


def chosen_by(name: str, html: str, blocks: list[Block], language: str | None) -> list[bool]:
    """Whether that extractor takes each block for story."""
    try:
        text = _EXTRACTORS[name](html, language)
    except ValueError:  # lxml refuses some control characters
        text = ""
    return found_in(text.splitlines(), blocks)


def found_in(lines: list[str], blocks: list[Block]) -> list[bool]:
    exact = list(map(key, lines))
    whole, known = "".join(exact), set(exact) - {""}
    keys = (key(block.text) for block in blocks)
    return [text in known or (len(text) > 30 and (text[:40] in whole or text[-40:] in whole)) for text in keys]
