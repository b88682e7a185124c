"""A page, parsed once, and what it declares about itself."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from gdelt_scraper.extraction.page.decoding import decode
from gdelt_scraper.items import Page

Node = dict[str, Any]

_ARTICLE_TYPE = re.compile("Article|Posting|Report$|^Review$", re.IGNORECASE)
_INVISIBLE = dict.fromkeys([*range(9), 11, *range(14, 28), 0x7F, 0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF])
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32)])
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CONTROL_REFERENCE = re.compile(
    rb"&#(?:0*(?:[12]?\d|3[01]|6553[45])(?!\d)|x0*(?:1?[\da-f]|fff[ef])(?![\da-f]));?", re.I
)
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
_PARSER = lxml.html.HTMLParser(
    encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
)
# lxml.html would call Python for each element that is touched, to give forms classes that we never use.
_PARSER.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))


def tidy(text: str | None) -> str:
    text = " ".join((text or "").split())
    if text.isprintable():
        return text
    return " ".join(text.translate(_INVISIBLE).encode(errors="ignore").decode().split())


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


def text_of(element: HtmlElement) -> str:
    return tidy(element.text_content())


def parse_html(text: str) -> HtmlElement:
    # lxml reads these characters, but fails when text that holds one is moved.
    markup = text.replace("\ufffe", "").replace("\uffff", "").encode(errors="ignore")
    markup = _CONTROL_REFERENCE.sub(b" ", markup.translate(_CONTROLS_TO_SPACES))
    # Browsers read on after a stray closing tag, and so must we.
    markup = _PAGE_END.sub(b"", markup)
    root = etree.fromstring(markup if markup.strip() else b"<html>", _PARSER)
    root = root if root is not None else etree.fromstring(b"<html>", _PARSER)
    if root.find("body") is None:
        root.append(root.makeelement("body"))
    return root


class Document:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.html = decode(page.body, page.content_type)
        self.tree = parse_html(self.html)
        self.title = tidy(self.tree.findtext(".//title"))
        self.metas = self._read_metas()
        self.nodes = list(self._read_json_ld())
        self.article = self._choose_article()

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
        return next((plain(self.metas[name][0]) for name in names if name in self.metas), "")

    def resolve(self, value: object) -> object:
        """A JSON-LD node that is given only by its id."""
        if isinstance(value, dict) and "name" not in value and "@id" in value:
            return next((node for node in self.nodes if node.get("@id") == value["@id"] and "name" in node), value)
        return value

    def _read_metas(self) -> dict[str, list[str]]:
        metas: dict[str, list[str]] = {}
        for tag in self.tree.iter("meta"):
            if content := (tag.get("content") or "").strip():
                for name in {tag.get(key) for key in ("property", "name", "itemprop", "http-equiv")}:
                    if name and not (name.lower() == "refresh" and tag.xpath("ancestor::noscript")):
                        metas.setdefault(name.lower(), []).append(content)
        return metas

    def _read_json_ld(self) -> Iterator[Node]:
        for script in self.tree.iter("script"):
            if "ld+json" in (script.get("type") or "").lower() and (
                start := re.search(r"\{|\[\s*\{", script.text or "")
            ):
                with suppress(ValueError, RecursionError):
                    yield from list(_nodes_in(json.JSONDecoder(strict=False).raw_decode(script.text, start.start())[0]))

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


def _nodes_in(value: object) -> Iterator[Node]:
    if isinstance(value, list):
        for entry in value:
            yield from _nodes_in(entry)
    elif isinstance(value, dict):
        yield value
        yield from _nodes_in([value.get("@graph"), value.get("mainEntity")])
