"""Tells a paywall's teaser from a whole article on a site that has a paywall."""

import re

from gdelt_scraper.extraction.body.embedded import declared_paragraphs
from gdelt_scraper.extraction.page.blocks import Block, Box
from gdelt_scraper.extraction.verdict import phrases
from gdelt_scraper.extraction.verdict.clues import Clues, unquoted
from gdelt_scraper.extraction.verdict.filler import LONG_PARAGRAPH, filler_in, is_foreign_to
from gdelt_scraper.text import count_words

# In characters. The longer a text, the more signs it needs, and one past the last figure is no teaser.
_SHORT_TEASER, _USUAL_TEASER, _LONGEST_TEASER = 800, 1500, 3500
_LONGEST_OFFER = 400
# In blocks: how far after a story an offer may stand, and how far after the heading where there is no story.
_REACH, _REACH_WITHOUT_STORY = 12, 60
_GATE_NAME = re.compile(
    r"pay-?(?:wall|gate)|regwall|(?:subscri\w+|premium|content)[-_]*(?:wall|gate|barrier|lock)", re.I
)
_OFFER_NAME = re.compile(r"(?:subscri\w+|premium)[-_]*offer", re.I)
_BLURRED = re.compile(r"(?<!backdrop-)(?<!backdrop-filter: )blur(?:red|ry)?(?![a-z])|obfuscat|scrambl", re.I)
_MARGIN_NAME = re.compile(r"side-?(?:bar|col)|\brail\b", re.I)


def _around_the_end(clues: Clues) -> list[Block]:
    """The story's last blocks and what follows them, which is where an offer stands."""
    blocks, last = clues.layout.blocks, clues.body.blocks[-3:]
    if last:
        return blocks[max(last[0].index, last[-1].index - _REACH) : last[-1].index + _REACH]
    start = next((block.index for block in blocks if block.tag == "h1"), 0)
    return blocks[start : start + _REACH_WITHOUT_STORY]


def _stands_beside(clues: Clues, block: Block) -> bool:
    """Whether it is in the page's margin or in another story's card, where it says nothing about this story."""
    if not clues.body.blocks:
        return False
    first, apart = clues.body.blocks[0], []
    for box in block.box.lineage():
        if box.holds(first):
            break
        apart.append(box)
    is_within_story = box.tag == "article" or box is first.box.parent
    if not is_within_story and any(b.tag in ("aside", "footer", "nav") or _MARGIN_NAME.search(b.names) for b in apart):
        return True
    card = clues.layout.blocks[apart[:2][-1].start : apart[:2][-1].end] if apart else []
    return any(b.is_link and b.is_heading and not phrases.GATE.search(b.text.lower()) for b in card)


def _is_in_story_flow(clues: Clues, block: Block) -> bool:
    first = next(iter(clues.body.blocks), None)
    return first is not None and block.box.parent is first.box.parent


def _has_control(clues: Clues, box: Box | None) -> bool:
    return box is not None and bool(box.buttons or any(b.href for b in clues.layout.blocks[box.start : box.end]))


def _gate_phrase(clues: Clues, blocks: list[Block]) -> str | None:
    """As a small part of one of the story's own sentences, the phrase is only reported."""
    for block in (block for block in blocks if block.href or block.length <= _LONGEST_OFFER):
        text = unquoted(block.text)
        if (matches := phrases.GATE.findall(text)) and "comment" not in text:
            is_slight = sum(map(len, matches)) < len(text) / 4 and not (block.href or phrases.PRICE.search(text))
            if not (is_slight and _is_in_story_flow(clues, block)):
                return f"then {matches[0]!r}"
    return None


def _gate_box(clues: Clues, blocks: list[Block]) -> str | None:
    """Some sites give the same name to the box that holds the paid text, so this one must hold little of the story."""
    for box in {box for block in blocks for box in block.box.lineage()}:
        if _GATE_NAME.search(box.names):
            held = sum(own.length for own in clues.body.blocks if box.holds(own))
            if held < clues.body.length / 3 and _has_control(clues, box):
                return "then a paywall's box"
    return None


def _appeal(clues: Clues, blocks: list[Block]) -> str | None:
    """Appeals stand beside whole articles too."""
    apart = [block for block in blocks if not _is_in_story_flow(clues, block)][:4]
    priced = (block for block in apart if phrases.PRICE.search(block.text.lower()) and not block.is_link)
    if any(block.href or _has_control(clues, block.box.parent) for block in priced):
        return "then an offer with a price"
    asks = any(phrases.APPEAL.search(block.text.lower()) for block in blocks)
    is_offer = any(_OFFER_NAME.search(box.names) for block in apart for box in list(block.box.lineage())[:3])
    return "then an appeal to subscribe" if asks or is_offer else None


def _marked_as_paid(clues: Clues) -> str | None:
    return "marked as not free" if clues.document.says_paid else None


def _breaks_off(clues: Clues) -> str | None:
    """The last few words may be too few to have been taken as story."""
    after = clues.body.blocks[-1].index + 1 if clues.body.blocks else 0
    stub = [b.text for b in clues.layout.blocks[after : after + 1] if _is_in_story_flow(clues, b) and not b.href]
    ends = clues.body.paragraphs[-2:] + stub
    return "breaking off" if any(text.rstrip(" ])").endswith(("…", "...")) for text in ends) else None


def _shorter_than_declared(clues: Clues) -> str | None:
    text, count = clues.body.text, str(clues.document.article.get("wordCount"))
    declared = int(count) if count.isdecimal() and len(count) < 7 else 0
    # Some templates declare the number of characters.
    if abs(declared - len(text)) < len(text) / 4:
        declared = 0
    # An empty shell is the browser's to fill.
    if clues.document.says_paid and clues.has_body:
        declared = max(declared, count_words(" ".join(declared_paragraphs(clues.document))))
    return f"of a declared {declared} words" if declared and declared > 2.5 * count_words(text) else None


def filler_after_teaser(clues: Clues) -> str | None:
    """The filler may have been taken as story, left to follow it, or be all that there is."""
    paragraphs = clues.body.paragraphs or clues.lines
    if clues.body.blocks and clues.body.length <= _USUAL_TEASER:
        end = clues.body.blocks[-1].index + 1
        after = (
            block for block in clues.layout.blocks[end : end + 4] if block.length >= LONG_PARAGRAPH and not block.href
        )
        # A template's forgotten sample text may follow a whole brief, but not in the brief's own box.
        flow = clues.body.blocks[-1].box.parent
        paragraphs = paragraphs + [block.text for block in after if flow and flow.holds(block)]
    kind = filler_in(paragraphs, clues.metadata.headline)
    return f"{kind} stands in place of the story" if kind else None


def _is_blurred(block: Block) -> bool:
    boxes = (box for box in (block.box, block.box.parent) if box and box.parent)
    return any(_BLURRED.search(f"{box.names} {box.node.attributes.get('style')}") for box in boxes)


def blurred_text(clues: Clues) -> str | None:
    """However it was scrambled, blurred text that has no words in common with the rest is filler."""
    long = [block for block in clues.body.blocks if block.length >= LONG_PARAGRAPH]
    if not any(map(_is_blurred, long[-2:])):
        return None
    blurred = list(filter(_is_blurred, long))
    clear = " ".join([clues.metadata.headline, *(block.text for block in long if block not in blurred)])
    is_filler = is_foreign_to(clear, " ".join(block.text for block in blurred[:3]))
    return "blurred text stands in place of the story" if is_filler else None


def offer_after_teaser(clues: Clues) -> str | None:
    length = clues.body.length
    if length > _LONGEST_TEASER:
        return None
    paid, broken, cut = _marked_as_paid(clues), _breaks_off(clues), _shorter_than_declared(clues)
    near = _around_the_end(clues)
    # Phrases are slow to search for, and here they could not be enough.
    if length > _USUAL_TEASER and not (paid or broken or cut or _gate_box(clues, near)):
        return None
    near = [block for block in near if not _stands_beside(clues, block)]
    shown, unseen = [b for b in near if not b.box.is_hidden], [b for b in near if b.box.is_hidden]
    phrase, box, appeal = (sign(clues, shown) for sign in (_gate_phrase, _gate_box, _appeal))
    # A metered site keeps its offer hidden on whole articles too.
    hidden = None if phrase or box else _gate_phrase(clues, unseen) or _gate_box(clues, unseen)
    weights = {
        phrase: 2,
        box: 1 if _SHORT_TEASER < length <= _USUAL_TEASER else 2,
        hidden: 1,
        appeal: 1,
        paid: 1,
        broken: 1,
        cut: 1,
    }
    signs = [sign for sign in weights if sign]
    needed = 2 if length <= _USUAL_TEASER else 4 if not (broken or cut) else 3
    if sum(weights[sign] for sign in signs) >= needed and (phrase or box or hidden or appeal or paid):
        return f"{length} characters, {', '.join(signs)}"
    return None
