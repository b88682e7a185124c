"""A page, parsed once, and what it declares about itself."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from gdelt_scraper.extraction.page.decoding import decode, is_plain_utf8
from gdelt_scraper.extraction.page.shadow import fill_slots, with_open_roots
from gdelt_scraper.items import Page

Node = dict[str, Any]

_ARTICLE_TYPE = re.compile("Article|Posting|Report$|^Review$", re.IGNORECASE)
_INVISIBLE = dict.fromkeys([*range(9), 11, *range(14, 28), 0x7F, 0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF])
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_NEVER_TEXT = ["script", "style", "noscript", "template", "svg"]


class Script(NamedTuple):
    type: str
    id: str
    text: str


def tidy(text: str | None) -> str:
    text = (text or "").strip()
    # Of all white space, only the space is printable.
    if "  " not in text and text.isprintable():
        return text
    text = " ".join(text.split())
    if text.isprintable():
        return text
    return " ".join(text.translate(_INVISIBLE).encode(errors="ignore").decode().split())


def key(text: str) -> str:
    """Equal for texts that differ only in letter case, spacing and punctuation."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_NOT_LETTERS).decode().lower()
    # Most matches would be spaces, and `replace` is the faster.
    return _NOT_LETTERS.sub("", text.replace(" ", "")).lower()


def plain(value: object) -> str:
    """A declared value as text. Templates leave entities in these, and often escape them twice."""
    while value and isinstance(value, list | dict):
        value = value[0] if isinstance(value, list) else value.get("@value") or value.get("name")
    if not isinstance(value, str):
        return ""
    try:
        return tidy(html.unescape(html.unescape(value)))
    except ValueError:  # an entity of thousands of digits
        return ""


def text_of(element: LexborNode) -> str:
    return tidy(element.text())


def parse_html(source: str | bytes) -> LexborHTMLParser:
    """With scripting on, a <noscript> in the head cannot push the meta tags after it into the body."""
    utf8 = source.encode(errors="ignore") if isinstance(source, str) else source
    return LexborHTMLParser(with_open_roots(utf8), scripting=True, options=LexborDocumentOptions.WO_EVENTS)


class Document:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.tree = parse_html(page.body if is_plain_utf8(page) else self.html)
        self._script_tags = self.tree.tags("script")
        self.tree.strip_tags(_NEVER_TEXT)
        fill_slots(self.tree)
        title = self.tree.css_first("title")
        self.title = text_of(title) if title else ""
        self.metas = self._read_metas()
        self.nodes = list(self._read_json_ld())
        self.article = self._choose_article()

    @cached_property
    def html(self) -> str:
        return decode(self.page)

    @cached_property
    def scripts(self) -> list[Script]:
        """They can be most of a page, and are seldom needed."""
        return [Script(_type_of(tag), tag.id or "", text) for tag in self._script_tags if (text := tag.text())]

    @property
    def says_article(self) -> bool:
        return bool(self.article or self.meta("article:published_time")) or self.meta("og:type").lower().endswith(
            "article"
        )

    @property
    def says_paid(self) -> bool:
        is_paid = str(self.article.get("isAccessibleForFree")).lower().endswith("false")
        return is_paid or self.meta("article:content_tier") == "locked"

    def meta(self, *names: str) -> str:
        """The first of these meta tags that the page has."""
        for name in names:
            if name in self.metas:
                return plain(self.metas[name][0])
        return ""

    def resolve(self, value: object) -> object:
        """A JSON-LD node that is given only by its id."""
        if isinstance(value, dict) and "name" not in value and "@id" in value:
            return next((node for node in self.nodes if node.get("@id") == value["@id"] and "name" in node), value)
        return value

    def _read_metas(self) -> dict[str, list[str]]:
        metas: dict[str, list[str]] = {}
        for tag in self.tree.tags("meta"):
            attributes = tag.attributes
            if content := (attributes.get("content") or "").strip():
                for name in set(map(attributes.get, ("property", "name", "itemprop", "http-equiv"))):
                    if name:
                        metas.setdefault(name.lower(), []).append(content)
        return metas

    def _read_json_ld(self) -> Iterator[Node]:
        for text in (tag.text() for tag in self._script_tags if "ld+json" in _type_of(tag)):
            if start := re.search(r"\{|\[\s*\{", text):
                with suppress(ValueError, RecursionError):
                    yield from list(_nodes_in(json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]))

    def _choose_article(self) -> Node:
        """Of several, the one that is about this page."""
        titles = f"{self.title} {self.meta('og:title')}".casefold()
        articles = [node for node in self.nodes if _ARTICLE_TYPE.search(str(node.get("@type")).strip("[']"))]
        own = [node for node in articles if (headline := plain(node.get("headline"))) and headline.casefold() in titles]
        is_listing = not own and len({plain(node.get("headline")) for node in articles}) > 3
        merged: Node = {}
        for node in own or ([] if is_listing else articles[:1]):
            merged = {key: value for key, value in node.items() if value not in (None, "", [], {})} | merged
        return merged


def _type_of(script: LexborNode) -> str:
    return (script.attrs.get("type") or "").lower()


def _nodes_in(value: object) -> Iterator[Node]:
    if isinstance(value, list):
        for entry in value:
            yield from _nodes_in(entry)
    elif isinstance(value, dict):
        yield value
        yield from _nodes_in([value.get("@graph"), value.get("mainEntity")])
