"""The candidates for a story's text."""

import re
from functools import cache
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from gdelt_scraper.extraction.page.blocks import read_blocks
from gdelt_scraper.extraction.page.document import Document, parse_html, plain

_NEWSPAPER_WITHOUT_SEGMENTER = ("ar", "hi", "ja", "ko", "zh")


@cache
def _trafilatura_options() -> Any:
    from trafilatura.settings import Extractor

    # De-duplication would drop a text that this worker has seen on another site.
    return Extractor(output_format="python", fast=True, precision=True, comments=False, dedup=False)


def by_trafilatura(tree: HtmlElement, language: str | None) -> list[str]:
    from trafilatura import bare_extraction

    result: Any = bare_extraction(tree, options=_trafilatura_options())
    return result.text.splitlines() if result and result.text else []


def by_newspaper(tree: HtmlElement, language: str | None) -> list[str]:
    from newspaper import Article
    from newspaper.utils import get_available_languages

    # It finds prose by its stop words. For some languages it would load, or download, a word splitter.
    is_known = language in get_available_languages() and language not in _NEWSPAPER_WITHOUT_SEGMENTER
    article = Article("http://page.invalid/", language=language if is_known else "en", fetch_images=False)
    article.set_html(etree.tostring(tree, method="html", encoding="unicode"))
    article.parse()
    return list(article.text.splitlines())


def by_json_ld(document: Document) -> list[str]:
    return _paragraphs(document.article.get("articleBody"))


def live_updates(document: Document) -> list[str]:
    lists = [node["liveBlogUpdate"] for node in document.nodes if isinstance(node.get("liveBlogUpdate"), list)]
    bodies = [update.get("articleBody") for updates in lists for update in updates if isinstance(update, dict)]
    return [paragraph for body in bodies for paragraph in _paragraphs(body)]


def _paragraphs(body: object) -> list[str]:
    if not isinstance(body, str):
        return []
    if re.search(r"</\w+>|<br", body):
        return [block.text for block in read_blocks(parse_html(body))]
    return [paragraph for line in body.splitlines() if (paragraph := plain(line))]


EXTRACTORS = {"trafilatura": by_trafilatura, "newspaper3k": by_newspaper}
