"""Lines in a story's own flow that are not the story: pointers to other stories, and the sign-off."""

import re

from gdelt_scraper.extraction.page.blocks import Block

_LONGEST_ASIDE = 400
_MOST_SIGN_OFF_LINES = 8
_LABEL = re.compile(r"\W*(?:\w+\W+){0,3}\w+\s?[:：»]|\W*[>»►▶→]")
_ADVERT = re.compile(
    r"\W*(?:advertisement|advert|anzeige|werbung|publicit[éeà]|publicidade?|pubblicità|reklama?|annonse?|реклама|iklan"
    r"|广告|広告|(?:story|article) continues (?:below|after)[\w ]*|scroll to continue[\w ]*)\W*",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"^\W*(?:follow|sign up|subscribe|join (?:us|our)|e-?mail"
    r"|contact|reach|read more|read next|click|listen to|download"
    r"|get the latest|for (?:more|the latest)|check out|have a (?:news )?tip|got a (?:story|tip)|like us|you may also"
    r"|folgen sie|lesen sie|abonnieren sie|suivez|abonnez|s[ií]gue(?:nos)?|suscríbete|подписывайтесь|читайте)\b"
    r"|^\W*(?:©|copyright\b)|all rights reserved"
    r"|\bour [\w -]{0,25}newsletters?\b|can be reached at|on twitter (?:at )?@",
    re.IGNORECASE,
)


def is_pointer(block: Block) -> bool:
    """An advert's label, or a line such as "Read also:" that is mostly one link."""
    if block.length > _LONGEST_ASIDE:
        return False
    is_mostly_link = block.linked > 0.55 and (block.element.tag == "li" or _LABEL.match(block.text))
    return bool(is_mostly_link or _ADVERT.fullmatch(block.text))


def _is_all_italic(block: Block) -> bool:
    italic = "".join(part.text_content() for part in block.element.iter("em", "i"))
    return len(italic) >= 0.9 * len(block.text)


def _signs_off(block: Block) -> bool:
    if block.is_heading or block.text.endswith((":", "：")):
        return True
    if block.length > _LONGEST_ASIDE:
        return False
    has_link = block.linked > 0
    if has_link and (_is_all_italic(block) or block.linked > 0.5 or (block.element.tag == "li" and block.linked > 0.2)):
        return True
    match = _APPEAL.search(block.text)
    # "Contact was lost" opens a sentence of the story; "Contact us" has a link or an address.
    return bool(match) and (
        has_link or block.length < 40 or bool(re.search("@|©|(?i:reserved|newsletter)", block.text))
    )


def without_sign_off(blocks: list[Block]) -> list[Block]:
    end = len(blocks)
    while end > max(1, len(blocks) - _MOST_SIGN_OFF_LINES) and _signs_off(blocks[end - 1]):
        end -= 1
    return blocks[:end]
