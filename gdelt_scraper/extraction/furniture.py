"""Clears a page of what surrounds a story: menus, adverts, captions, comments and sign-up boxes."""

import re
from collections import Counter
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

from gdelt_scraper.extraction.blocks import Block

_NEVER_TEXT = """script style noscript template svg iframe object embed video audio canvas select textarea
    img source link meta input rt rp math map title""".split()
_FURNITURE_TAGS = frozenset(("nav", "aside", "footer", "figcaption", "button", "dialog", "menu", "label", "form"))
_FURNITURE_ROLES = frozenset(("navigation", "complementary", "contentinfo", "dialog", "alertdialog", "banner", "menu"))

# Whole words of class names and ids.
_FURNITURE_WORDS = frozenset(
    """ad ads adv advert adverts advertisement advertising adslot adunit dfp sponsor sponsored promo promotion banner
    outbrain taboola related recommended recommendation recommendations recirc recirculation readmore trending popular
    newsletter newsletters signup subscribe subscription donate donation cta paywall regwall
    share sharing sharedaddy social breadcrumb breadcrumbs nav navbar navigation menu sidebar footer toolbar pagination
    comment comments disqus cookie cookies consent gdpr cmp onetrust didomi modal popup tooltip
    caption credit credits copyright byline bio author authors tags disclaimer disclosure gallery slideshow carousel
    """.split()
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Such a class says what an element has, or which topic it is filed under, not what it is.
_DESCRIBES_CONTENTS = re.compile(r"(?:^|[-_])(?:has|with|no|is|without|category|tag)[-_]|[:\[]")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text)(?:\s|$)")
_PROSE_LENGTH = 80


def drop_non_text(tree: HtmlElement) -> None:
    # The parser does not know that <embed> and <source> are empty, and nests what follows in them.
    etree.strip_tags(tree, "embed", "source")
    etree.strip_elements(tree, *_NEVER_TEXT, with_tail=False)


@lru_cache(maxsize=8192)
def _is_furniture_name(names: str) -> bool:
    own = " ".join(name for name in names.split() if not _DESCRIBES_CONTENTS.search(name))
    return not _FURNITURE_WORDS.isdisjoint(map(str.lower, _WORD.findall(own))) or bool(_HIDING_CLASS.search(names))


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in _FURNITURE_TAGS:
        return True
    if element.tag == "figure":
        return next(element.iter("table", "blockquote"), None) is None
    attributes = element.attrib
    if not attributes:
        return False
    return (
        _is_furniture_name(f"{attributes.get('class', '')} {attributes.get('id', '')}")
        or attributes.get("role") in _FURNITURE_ROLES
        or "hidden" in attributes
        or bool(_HIDING_STYLE.search(attributes.get("style", "")))
    )


def prose_by_element(blocks: list[Block]) -> Counter[HtmlElement]:
    """How much unlinked prose each element holds."""
    prose: Counter[HtmlElement] = Counter()
    for block in blocks:
        if block.length >= _PROSE_LENGTH and block.linked < 0.5:
            for holder in (block.element, *block.element.iterancestors()):
                prose[holder] += block.length
    return prose


def drop_furniture(body: HtmlElement, blocks: list[Block], headline: HtmlElement | None) -> None:
    """Sites put stories in the oddest elements, so one that holds the story stays, whatever its name."""
    prose = prose_by_element(blocks)
    around_headline = set(headline.iterancestors()) if headline is not None else set()
    pending = list(body)
    while pending:
        element = pending.pop()
        if not _is_furniture(element) or _holds_story(element, prose[element] / (prose[body] or 1), around_headline):
            if element.tag in _FURNITURE_TAGS or element.tag == "figure":
                element.tag = "div"
            pending += element
        elif element.tag in ("a", "span") and _is_inside_sentence(element):
            continue
        else:
            element.drop_tree()


def _holds_story(element: HtmlElement, share: float, around_headline: set[HtmlElement]) -> bool:
    if element in around_headline:
        return share > 0.15
    is_comments = re.search(
        "comment|consent|cookie|footer", f"{element.tag} {element.get('class')} {element.get('id')}", re.I
    )
    return share > 0.5 and not is_comments


def _is_inside_sentence(element: HtmlElement) -> bool:
    is_hidden = _HIDING_STYLE.search(element.get("style", "")) or _HIDING_CLASS.search(element.get("class", ""))
    return not is_hidden and element.getparent().tag == "p" and bool((element.tail or "").strip()) and len(element) == 0
