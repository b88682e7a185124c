"""The headline: the heading that readers see, checked against the titles that the page declares."""

import re
from typing import NamedTuple

from gdelt_scraper.extraction.metadata.site_name import is_like_the_site, is_the_site
from gdelt_scraper.extraction.page.blocks import HEADINGS, Block, Box, Layout
from gdelt_scraper.extraction.page.document import Document, key, plain
from gdelt_scraper.text import tokens

SEPARATOR = re.compile(r"\s+(?:[-–—·•»›>/]|::|--)\s+|\s*[|｜│]\s*|(?<=[^\x00-\u2e7f])[_-](?=[^\x00-\u2e7f])")
# Anything longer is a template's fault, such as a whole story put in the title.
LONGEST_HEADLINE = 1000
_MOST_HEADINGS = 30
_LOGO = re.compile(r"logo|brand|(?:site|blog)[-_]?(?:title|name)", re.IGNORECASE)
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+)?/?(?:index\.\w+)?")
_NAMED_AS_HEADLINE = re.compile(r"headline|(?:entry|post|article|story|news)[-_]*title", re.IGNORECASE)
_SHORTEST_PARAGRAPH = 120
# The share of its words that a heading must have in common with the titles to be about the same story.
_ALIKE, _MUCH_ALIKE = 0.3, 0.7


class Headline(NamedTuple):
    text: str = ""
    # The blocks that show it. Where none does, an empty range where it would stand.
    place: range | None = None


class _Titles(NamedTuple):
    """Each without the site's name, and empty if the page lacks it."""

    structured: str  # JSON-LD
    social: str  # Open Graph
    title: str  # <title>


class _Heading(NamedTuple):
    text: str
    box: Box


def find_headline(document: Document, layout: Layout, names: set[str]) -> Headline:
    headings, logos = _headings(layout, names)
    structured, social, title = titles = _titles(document, names | logos)
    if shown := _that_agrees(headings, titles):
        is_news = any("News" in str(node.get("@type")) for node in document.nodes)
        return Headline(
            _as_edited(_without_site(shown.text, names), titles, is_news), range(shown.box.start, shown.box.end)
        )
    if block := _line_that_repeats_a_title(layout.blocks, titles):
        return Headline(block.text, range(block.index, block.index + 1))
    opening = _that_opens_the_story(headings, layout.blocks)
    place = range(opening.box.start, opening.box.end) if opening else _before_the_prose(layout.blocks)
    # Markup that has nothing in common with the page's other titles is another story's.
    is_astray = social and _likeness(structured, _stems(f"{social} {title}")) < _ALIKE
    if declared := (social if is_astray else structured or social):
        return Headline(declared, place)
    return Headline(opening.text if opening else _without_last_part(title), place)


def _headings(layout: Layout, names: set[str]) -> tuple[list[_Heading], set[str]]:
    """The headings that could be the headline, and the keys of those that are the site's logo."""
    headings, logos = [], set()
    boxes = [box for box in layout.boxes if box.tag in HEADINGS]
    for box in sorted(boxes, key=lambda box: min(box.tag, "h3"))[:_MOST_HEADINGS]:
        blocks = layout.blocks[box.start : box.end]
        text = " ".join(block.text for block in blocks)
        if len(text) > LONGEST_HEADLINE:
            continue
        if box.tag == "h1" and _is_logo(box, blocks[0]):
            logos.add(key(text))
        elif not is_the_site(text, names):
            headings.append(_Heading(text, box))
    return headings, logos


def _is_logo(box: Box, block: Block) -> bool:
    leads_home = block.is_link and block.href and _HOME.fullmatch(block.href)
    return len(block.text.split()) <= 6 and bool(leads_home or _LOGO.search(box.names))


def _titles(document: Document, names: set[str]) -> _Titles:
    given = (plain(document.article.get("headline")), document.meta("og:title", "twitter:title"), document.title)
    return _Titles(*(_without_site(text, names) for text in given))


def _without_site(title: str, names: set[str]) -> str:
    if len(title) > LONGEST_HEADLINE or is_the_site(title, names):
        return ""
    for cut in reversed(list(SEPARATOR.finditer(title))):
        if cut.start() and is_like_the_site(title[cut.end() :], names):
            title = title[: cut.start()]
    first = SEPARATOR.search(title)
    return title[first.end() :] if first and key(title[: first.start()]) in names else title


def _without_last_part(title: str) -> str:
    """A <title> that nothing confirms has the site's name at one end. Its other bars and dashes are its own."""
    cuts = list(SEPARATOR.finditer(title))
    if not cuts:
        return title
    parts = SEPARATOR.split(title)
    return title[cuts[0].end() :] if max(parts, key=len) == parts[-1] else title[: cuts[-1].start()]


def _stems(text: str) -> set[str]:
    return {word[:5] for word in tokens(text)}


def _likeness(text: str, stems: set[str]) -> float:
    """The share of its words that are among these. One word in common is never enough."""
    own = _stems(text)
    return len(own & stems) / max(len(own), 4)


def _runs_of_parts(titles: _Titles) -> set[str]:
    """The keys of what is left of each title when parts are cut from its ends, if that is most of a headline."""
    runs = set()
    for title in set(titles):
        cuts = list(SEPARATOR.finditer(title))[:6]
        for start in (0, *(cut.end() for cut in cuts)):
            ends = (*(cut.start() for cut in cuts), len(title))
            runs |= {key(title[start:end]) for end in ends if end - start > len(title) / 3}
    return runs - {""}


def _that_agrees(headings: list[_Heading], titles: _Titles) -> _Heading | None:
    """An <h1> that repeats a title, or the one most like them, unless a lesser heading repeats one."""
    runs = _runs_of_parts(titles)
    same = next((heading for heading in headings if key(heading.text) in runs), None)
    if same and same.box.tag == "h1":
        return same
    stems = _stems(" ".join(titles))
    rated = {heading: _likeness(heading.text, stems) for heading in headings if heading.box.tag == "h1"}
    chief = max(rated, key=rated.__getitem__, default=None)
    return chief if chief and rated[chief] >= (_MUCH_ALIKE if same else _ALIKE) else same


def _as_edited(heading: str, titles: _Titles, is_news: bool) -> str:
    """The heading, unless the markup knows better."""
    shown, structured, social, title = map(key, (heading, *titles))
    declared = titles.structured or titles.social
    has_kicker = shown != key(declared) and shown.endswith(key(declared)) and len(declared) > len(heading) / 3
    if has_kicker:
        return declared
    if structured and not is_news:
        return heading
    # Newsrooms write <title> for search engines. Where the heading only repeats it, the markup has the editor's words.
    if shown == title and structured in (shown, "") and social and shown not in social:
        return titles.social
    is_cut_short = shown.startswith(structured)
    is_astray = not _likeness(declared, _stems(heading))
    is_outvoted = structured == social and shown not in social
    return declared if (shown == title or is_outvoted) and not (is_cut_short or is_astray) else heading


def _line_that_repeats_a_title(blocks: list[Block], titles: _Titles) -> Block | None:
    whole = " ".join(titles)
    lines = [block for block in blocks if len(block.text) > 10 and block.text in whole and not block.is_link]
    runs = _runs_of_parts(titles) if lines else set()
    return next((block for block in lines if key(block.text) in runs), None)


def _before_the_prose(blocks: list[Block]) -> range | None:
    first = next((block.index for block in blocks if _is_paragraph(block)), None)
    return None if first is None else range(first, first)


def _is_paragraph(block: Block) -> bool:
    return block.length >= _SHORTEST_PARAGRAPH and not block.is_link and not block.box.is_hidden


def _that_opens_the_story(headings: list[_Heading], blocks: list[Block]) -> _Heading | None:
    """For a page whose titles say nothing of its headings: the first chief heading that prose follows."""
    chief = [h for h in headings if h.box.tag == "h1" or _NAMED_AS_HEADLINE.search(h.box.names)]
    for heading in chief:
        following = blocks[heading.box.end : heading.box.end + 12]
        if any(map(_is_paragraph, following)):
            return heading
    return next((heading for heading in chief if heading.box.tag == "h1"), None)
