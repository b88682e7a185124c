"""Clears a page of what surrounds a story: menus, adverts, captions, comments and sign-up boxes."""

import re
from collections import Counter
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

from gdelt_scraper.extraction.page.blocks import Block

_NEVER_TEXT = """script style noscript template svg iframe object video audio canvas select textarea
    link meta input rt rp math map title""".split()
_FURNITURE_TAGS = frozenset(("nav", "aside", "footer", "figcaption", "button", "dialog", "menu", "label", "form"))
_FURNITURE_ROLES = frozenset(("navigation", "complementary", "contentinfo", "dialog", "alertdialog", "banner", "menu"))

# Whole words of class names and ids. The first kind are often long, and are still never the story.
_LONG_FURNITURE = frozenset(
    """comment comments disqus cookie cookies consent gdpr cmp onetrust didomi footer modal popup
    related recommended recommendation recommendations recirc recirculation trending popular outbrain taboola
    """.split()
)
_SHORT_FURNITURE = frozenset(
    """ad ads adv advert adverts advertisement advertising adslot adunit dfp sponsor sponsored promo promotion banner
    newsletter newsletters signup subscribe subscription donate donation cta readmore share sharing sharedaddy social
    breadcrumb breadcrumbs nav navbar navigation menu sidebar toolbar pagination tooltip poll
    caption credit credits copyright byline bio author authors tags disclaimer disclosure legal
    gallery slideshow carousel
    """.split()
)
# These name an offer on some sites, and the paid text itself on others.
_OFFER = frozenset(("paywall", "regwall"))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Such a class says what an element has, or which topic it is filed under, not what it is.
_DESCRIBES_CONTENTS = re.compile(r"(?:^|[-_])(?:has|with|no|is|without|category|tag)[-_]|[:\[]|[eE]mbed")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|clip\s*:\s*rect")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text)(?:\s|$)")
_PROSE_LENGTH = 80
_LONGEST_OFFER = 500
_LONGEST_SHORT_FURNITURE = 1200


def drop_non_text(tree: HtmlElement) -> None:
    # The parser does not know that <embed> and <source> are empty, and nests what follows in them.
    etree.strip_tags(tree, "embed", "source")
    etree.strip_elements(tree, *_NEVER_TEXT, with_tail=False)


@lru_cache(maxsize=8192)
def _words_in(names: str) -> frozenset[str]:
    own = " ".join(name for name in names.split() if not _DESCRIBES_CONTENTS.search(name))
    return frozenset(map(str.lower, _WORD.findall(own)))


def _words(element: HtmlElement) -> frozenset[str]:
    return _words_in(f"{element.get('class', '')} {element.get('id', '')}")


def is_hidden(element: HtmlElement) -> bool:
    style, names = element.get("style"), element.get("class")
    return "hidden" in element.attrib or bool(
        (style and _HIDING_STYLE.search(style)) or (names and _HIDING_CLASS.search(names))
    )


def _is_long_furniture(element: HtmlElement) -> bool:
    is_dialog = element.tag == "dialog" or element.get("role") in ("dialog", "alertdialog")
    return is_dialog or element.tag == "footer" or not _LONG_FURNITURE.isdisjoint(_words(element))


def _is_furniture(element: HtmlElement, prose: int) -> bool:
    if element.tag in _FURNITURE_TAGS:
        return True
    if element.tag == "figure":
        return next(element.iter("table", "blockquote"), None) is None
    if not element.attrib:
        return False
    words = _words(element)
    if not _OFFER.isdisjoint(words) and prose < _LONGEST_OFFER and element.tag in ("div", "section"):
        return bool(element.xpath(".//button | .//form | .//a[not(ancestor::p)]"))
    if not _SHORT_FURNITURE.isdisjoint(words) and (prose < _LONGEST_SHORT_FURNITURE or "sidebar" in words):
        return True
    return _is_long_furniture(element) or element.get("role") in _FURNITURE_ROLES or is_hidden(element)


def _is_hover_card(element: HtmlElement) -> bool:
    """A run of links tucked into a sentence, which shows only under the pointer."""
    links = element.findall("a") if element.tag == "span" and len(element) > 2 else []
    return len(links) > 2 and not "".join(link.tail or "" for link in links).strip(" |\n")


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
    apart = {element for element in prose if element not in around_headline and _is_long_furniture(element)}
    apart -= {body, body.getparent()}
    total = prose[body] - sum(prose[element] for element in apart if apart.isdisjoint(element.iterancestors()))
    for box in {*_other_stories(body, around_headline, prose), *_unnamed_footer(blocks, around_headline, prose)}:
        total -= prose[box]
        box.drop_tree()
    pending = list(body)
    while pending:
        element = pending.pop()
        enough = total * (0.15 if element in around_headline else 0.5)
        holds_story = prose[element] > enough and element not in apart
        if holds_story or not (_is_furniture(element, prose[element]) or _is_hover_card(element)):
            if element.tag in _FURNITURE_TAGS or element.tag == "figure":
                element.tag = "div"
            pending += element
        elif not _is_inside_sentence(element):
            element.drop_tree()


def _other_stories(
    body: HtmlElement, around_headline: set[HtmlElement], prose: Counter[HtmlElement]
) -> list[HtmlElement]:
    """Some pages run whole further articles under the one that was asked for."""
    if not any(element.tag == "article" and prose[element] > _LONGEST_OFFER for element in around_headline):
        return []
    outermost = body.xpath(".//article[not(ancestor::article)][.//h1]")
    return [article for article in outermost if article not in around_headline]


def _unnamed_footer(
    blocks: list[Block], around_headline: set[HtmlElement], prose: Counter[HtmlElement]
) -> list[HtmlElement]:
    """The page's last box, if it is short, claims copyright, and is not where the story stands."""
    if not blocks or "©" not in blocks[-1].text:
        return []
    lineage = [blocks[-1].element, *blocks[-1].element.iterancestors()]
    boxes = [box for box in lineage[:-2] if box not in around_headline and prose[box] < prose[lineage[-1]] / 2]
    return [box for box in boxes if prose[box] < _LONGEST_OFFER and not _is_long_furniture(box)][-1:]


def _is_inside_sentence(element: HtmlElement) -> bool:
    is_inline = element.tag in ("a", "span") and len(element) == 0 and element.getparent().tag == "p"
    return is_inline and bool((element.tail or "").strip()) and not is_hidden(element)
