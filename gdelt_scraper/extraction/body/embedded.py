"""A story that lies in the page's JSON, which only a browser would show."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.body.topic import stems_of
from gdelt_scraper.extraction.page.blocks import read_layout
from gdelt_scraper.extraction.page.document import Document, Node, key, parse_html, plain, text_of
from gdelt_scraper.extraction.page.state import read_state
from gdelt_scraper.extraction.verdict.filler import filler_in
from gdelt_scraper.extraction.verdict.paywall_phrases import gate_words
from gdelt_scraper.text import fair_length

# In characters. A page that shows this much is not searched, and a shorter headline may be a section's or the site's.
_FULL_STORY, _SHORTEST_HEADLINE = 1000, 15
_MARKUP = re.compile(r"</\w+>|<br|<p>")
# Where a template has taken the tags from between two paragraphs: "the end.The next".
_SEAM = re.compile(r"""(?<=\w\w)[.!?](?:["”»](?=["“„«]?\w\w))?(?=["“„«]?(\w[\w ]))""")

# The names of fields.
_TITLE = re.compile(r"(?:article|post|seo)?_?(?:title|headlines?|heading)", re.I)
_TEXT = re.compile(
    r"(?:article|story|post|main|full|rich|plain|inner|body|content|html|__)?_?"
    r"(?:body|contents?|text|html|blocks|paragraphs?|elements|components|modules|copy)(?:_?(?:html|text|json))?",
    re.I,
)
_INNER_TEXT = re.compile(r"children|value|rendered|processed|markup|nodes|items|data|props|fields|json|document|p")
_KIND = ("tagName", "element", "type", "nodeType", "_type", "__typename", "component", "is")
_SHOP_FIELDS = frozenset(("price", "priceRange", "sku", "variants", "vendor"))
_DATE_OR_AUTHOR = re.compile(r"publish|date|author|byline", re.I)
_PAID_FIELD = re.compile(
    r"(?:premium|pay_?wall(?:ed)?|paid|locked|(?:subscriber|member)s?_?only|is_?plus|restricted)"
    r"_?(?:content|article|enabled|active)?$",
    re.I,
)
_FREE_FIELD = re.compile(r"(?:is_?)?(?:accessible_?for_?)?free", re.I)
_ACCESS_FIELD = re.compile(r"access|tier|content_?code|audience|visibility|pay_?wall|restriction", re.I)
_PAID_VALUE = re.compile(r"premium|paid|locked|subscri|member|hard|^plus$", re.I)

# The kinds of node in rich text.
_NOT_STORY = re.compile(
    r"image|img|photo|figure|caption|video|audio|gallery|embed|related|teaser|promo|newsletter|advert|^ads?$|aside"
    r"|interstitial|recommend|read_?more|consent|script|style|widget|pull_?quote",
    re.I,
)
_PARAGRAPH = re.compile(r"^(?:p|h\d|li|block)$|paragraph|heading", re.I)


def embedded_body(document: Document, shown: Body, headline: str, min_length: int) -> Body | None:
    """The story, where the page itself shows only a small part of it and no paywall holds the rest back."""
    if document.says_paid:
        return None
    needed = max(min_length, 2 * shown.length, 1)
    body = _declared_body(document, needed)
    if body and not _is_this_story(document, body, shown, min_length):
        body = None
    if body is None and shown.length < _FULL_STORY:
        body = _body_in_state(document, shown, headline, needed)
    if body is None or _is_held_back(document, body, headline):
        return None
    return body


def declared_paragraphs(document: Document) -> list[str]:
    """JSON-LD's text."""
    body = document.article.get("articleBody")
    if not isinstance(body, str):
        return []
    return _paragraphs_of(body) if _MARKUP.search(body) else _unglued(map(plain, body.splitlines()))


def _unglued(lines: Iterable[str]) -> list[str]:
    def parted(seam: re.Match[str]) -> str:
        ends_word = seam.string[seam.start() - 1].islower() or seam.string[seam.start() - 1].isdigit()
        return seam[0] + "\n" * (ends_word and seam[1].istitle())

    return [part for line in lines for part in _SEAM.sub(parted, line).splitlines()]


def _is_this_story(document: Document, body: Body, shown: Body, min_length: int) -> bool:
    """A page's JSON-LD may be that of the story before it, or of one that it recommends."""
    letters = key(body.text)
    if any(key(text)[:60] in letters for text in shown.paragraphs if fair_length(text) >= 80):
        return True
    headline = plain(document.article.get("headline"))
    titles = " ".join([document.title, document.meta("og:title"), *map(text_of, document.tree.css("h1"))])
    if shown.length >= min_length:
        # A summary in other words shares many with its story, but so does another story on the same subject.
        return _share_of_words(shown.text, body.text) > 0.5 and _share_of_words(headline, titles) > 0.5
    # A shell that has yet to be filled bears only the site's name.
    is_untitled = fair_length(document.title) < 2 * _SHORTEST_HEADLINE and document.tree.css_first("h1") is None
    return not headline or is_untitled or _share_of_words(titles, f"{headline} {body.text}") > 0.3


def _share_of_words(text: str, within: str) -> float:
    own = stems_of(text)
    within = within.lower()
    return sum(stem in within for stem in own) / len(own) if own else 1.0


def _declared_body(document: Document, needed: int) -> Body | None:
    if fair_length(str(document.article.get("articleBody"))) < needed:
        return None
    body = Body(declared_paragraphs(document), "json-ld")
    return body if body.length >= needed else None


def _body_in_state(document: Document, shown: Body, headline: str, needed: int) -> Body | None:
    title = key(headline) if fair_length(headline) >= _SHORTEST_HEADLINE else None
    opening = next((key(text)[:60] for text in shown.paragraphs if fair_length(text) >= 80), None)
    if not (title or opening):
        return None
    stories = []
    for record, titles in _titled_records(list(read_state(document, needed // 3))):
        is_named = any(key(text) == title for text in titles)
        is_dated = any(map(_DATE_OR_AUTHOR.search, record))
        if not (is_named or (opening and is_dated)) or not _SHOP_FIELDS.isdisjoint(record):
            continue
        own = [body for body in _texts_of(record, titles) if is_named or _opens_with(body, opening)]
        if (is_named or own) and _is_marked_paid(record):
            return None
        stories += own
    # Of one text in two forms, the one that keeps its paragraphs is the better.
    best = max(stories, key=lambda body: body.length * (1.25 if len(body.paragraphs) > 1 else 1), default=None)
    return best if best and best.length >= needed and not best.text.endswith(("…", "...", "…]")) else None


def _opens_with(body: Body, opening: str | None) -> bool:
    return bool(opening and opening in key(" ".join(body.paragraphs[:3])[:600]))


def _titled_records(values: list[Any]) -> Iterator[tuple[Node, list[str]]]:
    seen = set()
    while values:
        value = values.pop()
        if not isinstance(value, dict | list) or id(value) in seen:
            continue
        seen.add(id(value))
        values += value.values() if isinstance(value, dict) else value
        if isinstance(value, dict) and (fields := [value[name] for name in value if _TITLE.fullmatch(name)]):
            forms = (form for field in fields for form in (field.values() if isinstance(field, dict) else [field]))
            yield value, [plain(form) for form in forms if isinstance(form, str)]


def _texts_of(record: Node, titles: list[str]) -> Iterator[Body]:
    for name in filter(_TEXT.fullmatch, record):
        with suppress(RecursionError):
            paragraphs = _paragraphs_of(_as_html(record[name], set()))
            yield Body([text for text in paragraphs if text not in titles], "json")


def _as_html(value: object, seen: set[int], is_inline: bool = False) -> str:
    """Text, HTML or a tree of nodes. Within a paragraph the pieces join, and elsewhere each is a paragraph."""
    if isinstance(value, str):
        # Markdown quotes tags between backticks.
        if _MARKUP.search(value) and "`<" not in value:
            return value
        # An address, an id or a piece of JSON is no text.
        is_data = not is_inline and (value.startswith(("{", "[{")) or (value.isascii() and " " not in value))
        return "" if is_data else value.replace("<", "&lt;").replace("\n", " " if is_inline else "<br>")
    if not isinstance(value, dict | list) or id(value) in seen:
        return ""
    seen.add(id(value))
    if isinstance(value, list):
        return ("" if is_inline else "<br>").join(_as_html(entry, seen, is_inline) for entry in value)
    kind = next((value[name] for name in _KIND if isinstance(value.get(name), str)), "")
    # A node with a title and an address of its own is another story.
    if _NOT_STORY.search(kind) or (any(map(_TITLE.fullmatch, value)) and not {"url", "slug"}.isdisjoint(value)):
        return ""
    is_paragraph = bool(_PARAGRAPH.search(kind))
    fields = (value[name] for name in value if _TEXT.fullmatch(name) or _INNER_TEXT.fullmatch(name))
    inner = max((_as_html(field, seen, is_inline or is_paragraph) for field in fields), key=len, default="")
    return f"<div>{inner}</div>" if is_paragraph else inner


def _paragraphs_of(source: str) -> list[str]:
    tree = parse_html(source)
    tree.strip_tags(["script", "style", "noscript", "svg", "figure", "figcaption", "aside"])
    return _unglued(block.text for block in read_layout(tree).blocks if not (block.is_link or block.box.is_hidden))


def _is_marked_paid(record: Node) -> bool:
    groups = [record, *(value for value in record.values() if isinstance(value, dict))]
    return any(_says_paid(name, value) for group in groups for name, value in group.items())


def _says_paid(name: str, value: object) -> bool:
    if isinstance(value, int) or value in ("true", "false"):
        return bool((_FREE_FIELD.fullmatch if value in (False, "false") else _PAID_FIELD.search)(name))
    return isinstance(value, str) and bool(_ACCESS_FIELD.search(name) and _PAID_VALUE.search(value))


def _is_held_back(document: Document, body: Body, headline: str) -> bool:
    """Any hint of an offer is enough, since the browser can still see what a reader would."""
    if document.tree.css_first("[class*=paywall i], [id*=paywall i], [class*=regwall i]") is not None:
        return True
    lines = [block.text for block in read_layout(document.tree).blocks] + body.paragraphs[-2:]
    return any(gate_words(line.lower()) for line in lines) or bool(filler_in(body.paragraphs, headline))
