"""Finds a gate, which is a paywall's notice where a story stops, and the text that a paywall hides."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, takewhile

from gdelt_scraper.extraction.page.blocks import Block, Box
from gdelt_scraper.extraction.page.document import key
from gdelt_scraper.extraction.verdict import paywall_phrases as phrases
from gdelt_scraper.extraction.verdict.clues import Clues, is_linked_headline, unquoted
from gdelt_scraper.extraction.verdict.filler import LONG_PARAGRAPH
from gdelt_scraper.extraction.verdict.payment import is_marked_paid
from gdelt_scraper.extraction.verdict.sizes import words_in_markup, words_in_script

# The lengths of stories, in characters.
SHORT, USUAL, LONG, VERY_LONG = 900, 1600, 2500, 3500
# In characters.
_LONGEST_OFFER, _LONGEST_LABEL, _SAMPLE = 400, 24, 30
# In blocks: how far after a story a gate may stand, and how far after the heading where there is no story.
_REACH, _REACH_WITHOUT_STORY = 12, 60
_FAR = 50
# What paywall systems and membership plug-ins call their notice, and the box that holds the paid text.
_PAYWALL_NAME = re.compile(
    r"(?<!no-)(?<!non-)(?:pay|reg|regi|registration|login|charge|abo)[-_]?(?:wall|gate)|betal\w*(?:mur|vagg)|maksumuuri"
    r"|(?:subscri\w+|premium|content|article|members?)[-_]*(?:wall|gate|barrier|lock|required|only|restricted)"
    r"|(?:locked|restricted|gated|paid|premium)[-_]?content|upgrade-cta|mepr-unauthorized|pmpro_content_message"
    r"|restriction-message",
    re.I,
)
# These hold other appeals too.
_OFFER_NAME = re.compile(r"(?:subscri\w+|premium)[-_]*offer|piano|poool|zephr|pelcro|memberful|tp-container", re.I)
_BLURRED = re.compile(r"(?<!backdrop-)(?<!backdrop-filter: )blur(?:red|ry)?(?![a-z])|obfuscat|scrambl", re.I)
_NO_HEIGHT = re.compile(r"(?<!min-)(?<!line-)height\s*:\s*0(?![.\d])")
_HIDING_CLASSES = frozenset(("hide", "hidden", "is-hidden", "d-none"))
_MARGIN_NAME = re.compile(r"side-?(?:bar|col)|\brail\b", re.I)
_OTHER_BUSINESS = re.compile(r"[ck]omment(?!ary)|newsletter", re.I)


@lru_cache(maxsize=4096)
def has_paywall_name(names: str) -> bool:
    return bool(_PAYWALL_NAME.search(names))


def is_blurred(box: Box) -> bool:
    return bool(_BLURRED.search(f"{box.names} {box.node.attributes.get('style')}"))


def _is_label(block: Block) -> bool:
    return block.is_heading and len(block.text) <= _LONGEST_LABEL


def _is_veil(box: Box) -> bool:
    """Whether a reader cannot read what it holds. A class such as `md:block` shows it again on wide screens."""
    has_hiding_class = not _HIDING_CLASSES.isdisjoint(box.names.split()) and "block" not in box.names
    attributes = box.node.attributes
    is_hidden_by_amp = "amp-access-hide" in attributes or attributes.get("subscriptions-section") == "content"
    is_flat = bool(_NO_HEIGHT.search(attributes.get("style") or ""))
    return box.is_hidden or has_hiding_class or is_hidden_by_amp or is_flat or is_blurred(box)


@dataclass
class Ending:
    """The place where the story stops for a reader."""

    clues: Clues

    @cached_property
    def is_paid(self) -> bool:
        return is_marked_paid(self.clues.document)

    @cached_property
    def declared_words(self) -> int:
        """Or 0. Scripts are slow to search, and a long story is seldom in doubt."""
        document, is_long = self.clues.document, self.clues.body.length >= VERY_LONG
        return words_in_markup(document) or (0 if is_long else words_in_script(document)) or 0

    @cached_property
    def readable(self) -> list[Block]:
        """The story, up to its last block that is neither hidden nor blurred."""
        blocks = list(self.clues.body.blocks)
        while len(blocks) > 1 and self._is_veiled(blocks[-1]):
            blocks.pop()
        return blocks

    @cached_property
    def veiled(self) -> list[Block]:
        """The hidden or blurred paragraphs that go on from there, whether or not they were taken as story."""
        if not self.readable:
            return []
        last = self.readable[-1]
        flow = list(islice(last.box.lineage(), 3))[-1]
        following = [block for block in self.after if flow.holds(block) and block.tag == "p" and not block.is_link]
        long = (b for b in {*self.clues.body.blocks[len(self.readable) :], *following} if b.length >= LONG_PARAGRAPH)
        veiled = [b for b in long if self._is_veiled(b) and not self._is_offer(b) and not self.stands_beside(b)]
        # A page may show its whole story, and keep a hidden copy for search engines.
        return [block for block in veiled if not self._repeats_the_story(block)]

    @property
    def last_index(self) -> int:
        return self.readable[-1].index if self.readable else -1

    @cached_property
    def after(self) -> list[Block]:
        blocks = self.clues.layout.blocks
        if self.readable:
            return blocks[self.last_index + 1 : self.last_index + 1 + _REACH]
        start = next((block.index for block in blocks if block.tag == "h1"), 0)
        return blocks[start : start + _REACH_WITHOUT_STORY]

    @cached_property
    def near(self) -> list[Block]:
        """Where a gate would stand: after the story, after its hidden part, or taken for its last lines."""
        blocks, story = self.clues.layout.blocks, self.clues.body.blocks
        around = list(self.after)
        if story:
            last = self.last_index
            around += blocks[max(self.readable[-3:][0].index, last - _REACH) : last + 1]
            around += blocks[story[-1].index + 1 : story[-1].index + _REACH]
        in_order = sorted(set(around), key=lambda block: block.index)
        return list(takewhile(lambda block: not self._opens_other_matter(block), in_order))

    @cached_property
    def shown(self) -> list[Block]:
        return [block for block in self.near if not block.box.is_hidden]

    @cached_property
    def further(self) -> list[Block]:
        """Where a gate may still stand, as a dialog or under a list of other stories."""
        blocks = self.clues.layout.blocks[self.last_index + 1 :][:_FAR]
        return [b for b in takewhile(lambda block: not self._opens_other_matter(block), blocks) if not b.is_link]

    def boxes_apart(self, block: Block) -> list[Box]:
        """Those around the block that do not hold the story's opening, from the inside out."""
        opening = self.clues.body.blocks[0].index if self.clues.body.blocks else -1
        boxes, box = [], block.box
        while box.parent and not box.start <= opening < box.end:
            boxes.append(box)
            box = box.parent
        return boxes

    def is_in_story_flow(self, block: Block) -> bool:
        return any(block.box.parent is first.box.parent for first in self.readable[:1])

    def notices(self, blocks: list[Block]) -> list[tuple[Block, str]]:
        """Those short enough to be one, each with its text as the phrases need it."""
        return [(block, unquoted(block.text)) for block in blocks if block.length <= _LONGEST_OFFER]

    def is_about_this_story(self, block: Block) -> bool:
        names = " ".join(box.names for box in self.boxes_apart(block)[:4]) if self.readable else ""
        is_other_business = phrases.COMMENTS_OR_NEWSLETTER.search(block.text.lower()) or _OTHER_BUSINESS.search(names)
        return not (is_other_business or self.stands_beside(block))

    def gate_phrase(self, blocks: list[Block]) -> str | None:
        """As a small part of one of the story's own sentences, the phrase is only reported."""
        for block, text in self.notices(blocks):
            if (words := phrases.gate_words(text)) and self.is_about_this_story(block):
                is_slight = sum(map(len, words)) < len(text) / 4 and not (block.href or phrases.PRICE.search(text))
                if not (is_slight and self.is_in_story_flow(block)):
                    return words[0]
        return None

    def has_gate_box(self, blocks: list[Block]) -> bool:
        boxes = {box for block in blocks for box in self.boxes_apart(block)}
        return any(self._is_notice(box) for box in boxes if has_paywall_name(box.names) and self._has_control(box))

    def _is_notice(self, box: Box) -> bool:
        """Some sites give a paywall's name to the paid text, and to all that stands within it."""
        blocks, story = self.clues.layout.blocks[box.start : box.end], self.clues.body
        held = sum(own.length for own in story.blocks if box.holds(own) and not self._is_offer(own))
        if held > min(story.length / 3, _LONGEST_OFFER) or not self.is_about_this_story(blocks[0]):
            return False
        around_story = (outer for own in self.readable[-3:] for outer in own.box.lineage() if outer is not box)
        return any(map(self._is_offer, blocks)) or not any(has_paywall_name(outer.names) for outer in around_story)

    def has_empty_gate(self, or_offer: bool = False) -> bool:
        """An element after the story, which a script would fill with a gate."""
        for box in islice(self.readable[-1].box.lineage(), 3) if self.readable else ():
            node = box.node.next
            while node:
                names = f"{node.id} {node.attributes.get('class')}" if node.is_element_node else ""
                is_named = has_paywall_name(names) or (or_offer and _OFFER_NAME.search(names))
                if is_named and not node.text(strip=True):
                    return True
                node = node.next
        return False

    def has_appeal(self) -> bool:
        """A question such as "Already a subscriber?", or a box of its own with a price or a paywall system's name."""
        for block, text in self.notices(self.shown):
            is_offer = not self.is_in_story_flow(block) and self._is_priced_offer(block, text)
            if (is_offer or phrases.APPEAL.search(text)) and self.is_about_this_story(block):
                return True
        return False

    def _is_priced_offer(self, block: Block, text: str) -> bool:
        if any(_OFFER_NAME.search(box.names) for box in self.boxes_apart(block)[:3]):
            return bool(phrases.ACCESS.search(text) or phrases.PRICE.search(text))
        is_priced = block in self.after[:4] and not block.is_link and phrases.PRICE.search(text)
        return bool(is_priced and self._has_control(block.box.parent))

    def _has_control(self, box: Box | None) -> bool:
        blocks = self.clues.layout.blocks
        return box is not None and bool(box.buttons or any(block.href for block in blocks[box.start : box.end]))

    def _is_offer(self, block: Block) -> bool:
        text = block.text.lower()
        return block.length <= _LONGEST_OFFER and bool(phrases.ACCESS.search(text) or phrases.GATE.search(text))

    def _is_veiled(self, block: Block) -> bool:
        return any(map(_is_veil, self.boxes_apart(block)))

    def _repeats_the_story(self, block: Block) -> bool:
        """Most of it is shown already. A copy may be a single block, so it is sampled along its length."""
        shown, text = key(" ".join(own.text for own in self.readable)), key(block.text)
        samples = [text[start : start + _SAMPLE] in shown for start in range(0, len(text), LONG_PARAGRAPH * 2)]
        return sum(samples) > 0.8 * len(samples)

    def _opens_other_matter(self, block: Block) -> bool:
        """The comments; or, after a whole story, the teaser that a script would show in its place."""
        if _is_label(block):
            return bool(phrases.COMMENTS_OR_NEWSLETTER.match(block.text.lower()))
        opening = self.readable[:-2][:2]
        is_copy = any(block.text[:LONG_PARAGRAPH] == own.text[:LONG_PARAGRAPH] for own in opening if own is not block)
        return is_copy and block.length >= LONG_PARAGRAPH and not self._is_veiled(block)

    def stands_beside(self, block: Block) -> bool:
        """Whether it is in the page's margin, or labels other stories."""
        apart = self.boxes_apart(block)
        if not (self.readable and apart):
            return False
        shared = apart[-1].parent
        flows = {self.readable[0].box.parent, self.readable[-1].box.parent}
        is_within_story = (shared and shared.tag == "article") or not flows.isdisjoint([shared, *apart])
        is_margin = any(box.tag in ("aside", "footer", "nav") or _MARGIN_NAME.search(box.names) for box in apart)
        if is_margin and not is_within_story:
            return True
        card = apart[:2][-1]
        end = max(card.end, block.index + 3) if _is_label(block) else card.end
        others = (other for other in self.clues.layout.blocks[card.start : end] if other is not block)
        return any(map(self._is_other_story, others))

    def _is_other_story(self, block: Block) -> bool:
        is_headline = (block.is_link and block.is_heading) or is_linked_headline(block)
        text = block.text.lower()
        return is_headline and not (self._is_offer(block) or phrases.PRICE.search(text) or phrases.READ_ON.search(text))
