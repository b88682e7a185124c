"""Changes to a page's markup that leave its story as it is. They serve training, its scores and the tests."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

from selectolax.lexbor import LexborNode

from gdelt_scraper.extraction.page.document import key, parse_html
from training.labels import stands_in

_FEWEST_PARAGRAPHS = 4
_CUT = "\U000f0000"
_NAMES = """inner content part-2 rest body-text col-8 grid__cell block wrapper section container
    teil suite devami""".split()
_FOLD_NAMES = """read-more-wrapper readmore more-text collapsed collapse hidden is-hidden d-none hide expandable
    truncated
    story-continues article-rest js-toggle-content show-more weiterlesen lire-la-suite leer-mas""".split()
_MISLEADING_NAMES = """sidebar-layout widget social-wrapper ad-container promo-body related-content share-area
    gallery-text comments-enabled footer-gap teaser newsletter-body modal-root author-content nav-offset""".split()
_BUTTONS = """Read more|Story continues|Continue reading|Show full article|Weiterlesen|Lire la suite|Leer más|Leia mais
|Devamını oku|Читать далее|Baca selengkapnya|展开全文|続きを読む|더보기|اقرأ المزيد""".replace("\n", "").split("|")
_HIDING = ["hidden", 'style="display: none"', 'aria-hidden="true" hidden', 'style="max-height:0;overflow:hidden"', ""]
_LINKS = [
    "Night ferries will run again from May",
    "Why the old mill is still standing empty",
    "Five things we learned from the cup final",
    "Bakers warn that bread will cost more",
]
_NAMING = re.compile(r"""(?<=\s)(class|id)=(?:"([^"]*)"|'([^']*)')""")
_PARAGRAPH_TAG = re.compile(r"<(/?)p(?=[\s>])([^>]*)>")


@dataclass(frozen=True)
class CutPage:
    """A page's source, cut around the paragraphs of the box that holds most of its story."""

    before: str
    # Each has one paragraph of the story, and whatever stands between it and the next.
    parts: list[str]
    # What follows them up to the end of their box, then up to the end of the box around that, and then the rest.
    in_box: str
    in_parent: str
    after: str
    box: tuple[str, str]
    parent: tuple[str, str]

    def joined(self, story: str, sibling: str = "", cousin: str = "") -> str:
        return f"{self.before}{story}{self.in_box}{sibling}{self.in_parent}{cousin}{self.after}"


def cut_up(html: str, text: str) -> CutPage | None:
    """None unless one box holds several paragraphs of the text."""
    tree = parse_html(html)
    paragraphs = tree.css("p")
    found = stands_in(text, [key(node.text()) for node in paragraphs])
    story = [(node, node.parent) for node, is_story in zip(paragraphs, found, strict=True) if is_story and node.parent]
    for box_id, count in Counter(box.mem_id for _, box in story).most_common(1):
        own = [node for node, box in story if box.mem_id == box_id]
        box = own[0].parent
        if count < _FEWEST_PARAGRAPHS or not box or not box.parent or box.tag == "body":
            return None
        for node in own:
            node.insert_before(_CUT)
        own[-1].insert_after(_CUT)
        box.insert_after(_CUT)
        box.parent.insert_after(_CUT)
        before, *parts, in_box, in_parent, after = (tree.html or "").split(_CUT)
        return CutPage(before, parts, in_box, in_parent, after, _tags_of(box), _tags_of(box.parent))
    return None


def _tags_of(node: LexborNode) -> tuple[str, str]:
    return f'<{node.tag} class="{node.attributes.get("class") or ""}">', f"</{node.tag}>"


def _box(html: str, draw: random.Random) -> str:
    """One to three boxes around it."""
    for _ in range(draw.choice([1, 1, 1, 2, 3])):
        tag = draw.choice(["div", "div", "div", "section"])
        name = draw.choice(["", "", f' class="{draw.choice(_NAMES)}"', f' class="css-{draw.getrandbits(24):x}"'])
        html = f"<{tag}{name}>{html}</{tag}>"
    return html


def _halves(page: CutPage, draw: random.Random) -> tuple[str, str]:
    count = len(page.parts)
    cut = draw.choice([count // 2, draw.randint(1, 3), draw.randint(1, count - 2)])
    return "".join(page.parts[:cut]), "".join(page.parts[cut:])


def _runs(page: CutPage, draw: random.Random) -> list[str]:
    count = len(page.parts)
    cuts = sorted(draw.sample(range(1, count), draw.randint(1, min(count // 2, 5))))
    return ["".join(page.parts[start:end]) for start, end in pairwise([0, *cuts, count])]


def _interruption(draw: random.Random) -> str:
    links = "".join(f'<li><a href="/news/{n}">{text}</a></li>' for n, text in enumerate(draw.sample(_LINKS, 3)))
    advert = '<div class="ad-slot"><span>Advertisement</span></div>'
    related = [f"<aside><h3>Related</h3><ul>{links}</ul></aside>", f"<div><ul>{links}</ul></div>"]
    return draw.choice(["", '<div class="ad"></div>', '<figure><img src="a.jpg"></figure>', advert, advert, *related])


def _end_wrapped(page: CutPage, draw: random.Random) -> str:
    first, rest = _halves(page, draw)
    return page.joined(first + _box(rest, draw))


def _parts_wrapped(page: CutPage, draw: random.Random) -> str:
    runs = _runs(page, draw)
    chosen = draw.sample(range(len(runs)), draw.randint(1, len(runs)))
    return page.joined("".join(_box(run, draw) if n in chosen else run for n, run in enumerate(runs)))


def _split(page: CutPage, draw: random.Random) -> str:
    opening, closing = page.box
    return page.joined(f"{closing}{_interruption(draw)}{opening}".join(_runs(page, draw)))


def _to_sibling(page: CutPage, draw: random.Random) -> str:
    first, rest = _halves(page, draw)
    return page.joined(first, sibling=_interruption(draw) + _box(rest, draw))


def _to_cousin(page: CutPage, draw: random.Random) -> str:
    first, rest = _halves(page, draw)
    if draw.random() < 0.5:
        return page.joined(first, cousin=_box(_box(rest, draw), draw))
    between = page.box[1] + page.parent[1] + _interruption(draw)
    if draw.random() < 0.5:
        return page.joined(first + between + page.parent[0] + page.box[0] + rest)
    return page.joined(first + between + re.sub(' class="[^"]*"', "", page.parent[0] + page.box[0]) + rest)


def _each_wrapped(page: CutPage, draw: random.Random) -> str:
    opening, closing = _box(_CUT, draw).split(_CUT)
    start = draw.choice([0, 0, len(page.parts) // 2])
    return page.joined("".join([*page.parts[:start], *(opening + part + closing for part in page.parts[start:])]))


def _without_p(page: CutPage, draw: random.Random) -> str:
    first, rest = _halves(page, draw) if draw.random() < 0.3 else ("", "".join(page.parts))
    if draw.random() < 0.5:
        return page.joined(first + _PARAGRAPH_TAG.sub(r"<\1div\2>", rest))
    return page.joined(first + _PARAGRAPH_TAG.sub(lambda tag: "<br><br>" if tag[1] else "", rest))


def _folded(page: CutPage, draw: random.Random) -> str:
    first, rest = _halves(page, draw)
    control = draw.choice(
        ["<button>{}</button>", '<div class="readmore"><button>{}</button></div>', '<a href="#">{}</a>']
    )
    button, name = control.format(draw.choice(_BUTTONS)), draw.choice([*_FOLD_NAMES, "", "", "", ""])
    fold = f'<div class="{name}" {draw.choice(_HIDING)}>{_box(rest, draw) if draw.random() < 0.2 else rest}</div>'
    both = draw.choice([button + fold, button + fold, fold + button])
    return page.joined(first + both) if draw.random() < 0.75 else page.joined(first, sibling=both)


def _twice(page: CutPage, draw: random.Random) -> str:
    """Once for each size of screen."""
    story = "".join(page.parts)
    copies = [f"<div>{story}</div>", f"<div {draw.choice(_HIDING)}>{story}</div>"]
    return page.joined("".join(draw.sample(copies, 2)))


def _names_hashed(page: CutPage, draw: random.Random) -> str:
    salt = draw.getrandbits(32)

    def hashed(attribute: re.Match[str]) -> str:
        codes = (crc32(name.encode(), salt) for name in (attribute[2] or attribute[3] or "").split())
        names = ("".join(chr(ord("a") + (code >> shift) % 26) for shift in range(0, 30, 5)) for code in codes)
        return f'{attribute[1]}="{" ".join(names)}"'

    return _NAMING.sub(hashed, page.joined("".join(page.parts)))


def _names_removed(page: CutPage, _draw: random.Random) -> str:
    return _NAMING.sub("", page.joined("".join(page.parts)))


def _misleading_name(page: CutPage, draw: random.Random) -> str:
    return page.joined(f'<div class="{draw.choice(_MISLEADING_NAMES)}">{"".join(page.parts)}</div>')


def _ever_deeper(page: CutPage, _draw: random.Random) -> str:
    return page.joined("<div>".join(page.parts) + "</div>" * (len(page.parts) - 1))


def _ever_shallower(page: CutPage, _draw: random.Random) -> str:
    return page.joined("<div>" * (len(page.parts) - 1) + "</div>".join(page.parts))


def _in_nested_sections(page: CutPage, draw: random.Random) -> str:
    runs = _runs(page, draw)
    return page.joined('<section class="next-part">'.join(runs) + "</section>" * (len(runs) - 1))


def _halved_again_and_again(page: CutPage, draw: random.Random) -> str:
    def halved(parts: list[str]) -> str:
        middle = len(parts) // 2
        return _box(halved(parts[:middle]), draw) + _box(halved(parts[middle:]), draw) if parts[2:] else "".join(parts)

    return page.joined(halved(page.parts))


def _in_table(page: CutPage, draw: random.Random) -> str:
    return page.joined(f"<table>{''.join(f'<tr><td>{run}</td></tr>' for run in _runs(page, draw))}</table>")


def _in_custom_elements(page: CutPage, draw: random.Random) -> str:
    first, *runs = _runs(page, draw)
    return page.joined(first + "".join(f"<story-part><text-run>{run}</text-run></story-part>" for run in runs))


def _folded_in_details(page: CutPage, draw: random.Random) -> str:
    first, rest = _halves(page, draw)
    return page.joined(f"{first}<details><summary>Czytaj dalej</summary>{rest}</details>")


Change = Callable[[CutPage, random.Random], str]
TRAINED: dict[str, Change] = {
    "the end wrapped": _end_wrapped,
    "some parts wrapped": _parts_wrapped,
    "split over boxes": _split,
    "the end in a sibling": _to_sibling,
    "the end in a cousin": _to_cousin,
    "each paragraph wrapped": _each_wrapped,
    "div or br for p": _without_p,
    "folded away": _folded,
    "the story twice": _twice,
    "names hashed": _names_hashed,
    "names removed": _names_removed,
    "a misleading name": _misleading_name,
}
# Kept out of training, so that their scores say something of changes that nobody has thought of.
UNSEEN: dict[str, Change] = {
    "ever deeper": _ever_deeper,
    "in a table": _in_table,
    "in custom elements": _in_custom_elements,
    "folded in details": _folded_in_details,
    "ever shallower": _ever_shallower,
    "in nested sections": _in_nested_sections,
    "halved again and again": _halved_again_and_again,
}
