"""What a page's markup says is not free. Many whole articles say so too."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborNode, SelectolaxError

from gdelt_scraper.extraction.page.document import Document, Node

_PAID_META = re.compile(r"paywall|premium|paid|locked|access$|tier$|restrict")
_PAID_VALUE = re.compile(r"true|yes|hard|premium|paid|locked|subscri\w+", re.I)


def is_marked_paid(document: Document) -> bool:
    if document.says_paid or _paid_nodes(document) or document.meta("isaccessibleforfree").lower() == "false":
        return True
    return any(_PAID_VALUE.fullmatch(values[0]) and _PAID_META.search(name) for name, values in document.metas.items())


def _paid_nodes(document: Document) -> list[Node]:
    """What JSON-LD marks as not free: the page, its article or their parts."""
    wholes = [document.article, *(node for node in document.nodes if node.get("@type") == "WebPage")]
    parts = (whole.get("hasPart") for whole in wholes)
    nodes = wholes + [node for part in parts for node in (part if isinstance(part, list) else [part])]
    return [n for n in nodes if isinstance(n, dict) and str(n.get("isAccessibleForFree")).lower().endswith("false")]


def paid_elements(document: Document) -> list[LexborNode] | None:
    """None if the page names none in a way that can be followed."""
    selectors = [node["cssSelector"] for node in _paid_nodes(document) if isinstance(node.get("cssSelector"), str)]
    with suppress(SelectolaxError, ValueError):
        return document.tree.css(", ".join(selectors)) if selectors else None
    return None
