"""Puts the content of shadow roots where a browser shows it. The browser saves rendered ones in the declared form."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_TEMPLATE_TAG = re.compile(rb"<(/?)template\b([^<>]*)>", re.IGNORECASE)


def with_open_roots(source: bytes) -> bytes:
    """The parser keeps a template's content out of the tree, so those that are shadow roots get another tag."""
    are_roots: list[bool] = []

    def renamed(tag: re.Match[bytes]) -> bytes:
        if tag[1]:
            return b"</shadow-root>" if are_roots and are_roots.pop() else tag[0]
        are_roots.append(b"shadowroot" in tag[2].lower())
        return b"<shadow-root>" if are_roots[-1] else tag[0]

    return _TEMPLATE_TAG.sub(renamed, source)


def fill_slots(tree: LexborHTMLParser) -> None:
    """Inner roots go first, so that each root is left with only its own slots."""
    for root in reversed(tree.tags("shadow-root")):
        assert root.parent
        by_slot: dict[str, list[LexborNode]] = {}
        for child in root.parent.iter(include_text=True):
            if child.mem_id != root.mem_id and not child.is_comment_node:
                name = child.attributes.get("slot") if child.is_element_node else None
                by_slot.setdefault(name or "", []).append(child)
        children = [child for group in by_slot.values() for child in group]
        for slot in root.css("slot"):
            if given := by_slot.pop(slot.attributes.get("name") or "", None):
                for child in given:
                    slot.insert_before(child)
                slot.decompose(recursive=False)
            else:
                slot.unwrap(delete_empty=True)
        for child in children:
            child.decompose(recursive=False)
        root.unwrap(delete_empty=True)
