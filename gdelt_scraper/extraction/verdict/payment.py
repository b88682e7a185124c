"""What a page's markup says is not free. Many whole articles say so too."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborNode, SelectolaxError

from gdelt_scraper.extraction.page.document import Document, Node

_PAID_META = re.compile(r"paywall|premium|paid|locked|access$|tier$|restrict")
_PAID_VALUE = re.compile(r"true|yes|hard|premium|paid|locked|subscri\w+", re.I)
# In lower case, as in `"ispremium": true` and `data-access="paid"`.
_PAID_SWITCH = re.compile(
    rb"""["'\s{,.](?:data-)?(?:(?:is|article|content|post|page)[-_]?){0,2}"""
    rb"""(?:premium|paid|paywall(?:ed)?|subscribers?[-_]?only|payant)(?:[-_]?(?:content|article))?"""
    rb"""\\?["']? ?[:=] ?\\?["']?(true|yes|1|false|no|0)\b"""
)
_PAID_LEVEL = re.compile(
    rb"""(?:access|tier|paywall|restrictions?|content_?code)(?:[-_]?(?:type|level|status))?"""
    rb"""\\?["']? ?[:=] ?\\?["'](premium|paid|locked|hard|subscri|payant|free|open|public)"""
)
_FREE_VALUES = frozenset((b"false", b"no", b"0", b"free", b"open", b"public"))
_KEY_WORD = re.compile(
    rb"(?:p(?:remium|aid|aywall|ayant)|subscriber|access|tier|restriction|content_?code)[\w-]{0,14}\\?[\"']? ?[:=]"
)
# In bytes. Such values stand early in a page, and the search is slow.
_SEARCHED = 100_000
_PAID_FOLDER = re.compile(r"/(?:premium|plus|abonnes?|subscribers?(?:-only)?|paid)/|/plus\d{6}")


def is_marked_paid(document: Document) -> bool:
    if document.says_paid or _paid_nodes(document) or document.meta("isaccessibleforfree").lower() == "false":
        return True
    return any(_PAID_VALUE.fullmatch(values[0]) and _PAID_META.search(name) for name, values in document.metas.items())


def is_paid_in_code(document: Document) -> bool:
    """What the page tells its scripts. If it gives both answers, some are about other stories."""
    source = document.page.body[:_SEARCHED].lower()
    starts = (found.start() for found in _KEY_WORD.finditer(source))
    pieces = (source[max(start - 25, 0) : start + 50] for start in starts)
    values = {value for piece in pieces for value in _PAID_SWITCH.findall(piece) + _PAID_LEVEL.findall(piece)}
    return bool(values) and values.isdisjoint(_FREE_VALUES)


def is_paid_in_url(path: str) -> bool:
    return bool(_PAID_FOLDER.search(path))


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
