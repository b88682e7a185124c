"""Lines in a story's own flow that are not the story: adverts' labels, pointers, captions and appeals."""

import re

from gdelt_scraper.extraction.page.blocks import Block

_LONGEST_ASIDE = 400
_ADVERT = {
    "en": r"advertisement|advert|(?:story|article) continues (?:below|after)[\w ]*|scroll to continue[\w ]*",
    "de": r"anzeige|werbung",
    "fr, it, es, pt": r"publicit[éeà]|pubblicità|publicidade?",
    "pl, cs, tr": r"reklama?",
    "no, sv, da": r"annon[sc]e?",
    "ru": r"реклама",
    "id": r"iklan",
    "zh, ja": r"广告|広告",
}
_READ_ALSO = {
    "en": r"""(?:also |must )read|read (?:also|more|next|too)|see (?:also|more)|don.t miss|more on this
        |related(?: (?:stor(?:y|ies)|articles?|news|content|coverage|reading|links?|posts?|videos?))?""",
    "de": r"lesen sie (?:auch|mehr|hier)|auch (?:interessant|lesen)|mehr zum thema|lesetipp",
    "fr": r"(?:à )?lire (?:aussi|également)|voir aussi",
    "es": r"le[ae] (?:también|además|más)|te puede interesar|ver también|también puedes? leer",
    "pt": r"leia (?:também|mais)|veja também",
    "it": r"leggi anche",
    "nl": r"lees (?:ook|meer)",
    "sv, no, da": r"l[äæe]s (?:också|även|mer|også)",
    "pl": r"(?:czytaj|zobacz) (?:też|także|również)",
    "ru, uk": r"читайте (?:также|також)",
    "tr": r"ilgili haber",
    "id": r"baca juga",
    "ar": r"اقرأ أيض(?:اً|ًا|ا)",
    "hi": r"(?:ये|यह|इसे) भी पढ़ें",
}
_APPEAL = {
    "en": r"""follow|sign up|subscribe|join (?:us|our)|e-?mail|contact|reach|click|listen to|download|get the latest
        |for (?:more|the latest)|check out|have a (?:news )?tip|got a (?:story|tip)|like (?:us|this)|you may also""",
    "de": r"folgen sie|lesen sie|abonnieren sie",
    "fr": r"suivez|abonnez",
    "es": r"s[ií]gue(?:nos)?|suscríbete",
    "ru": r"подписывайтесь|читайте",
}


def _opening_with(table: dict[str, str], then: str) -> re.Pattern[str]:
    choices = re.sub(r"\n\s*", "", "|".join(table.values()))
    return re.compile(rf"\W*(?:{choices}){then}", re.IGNORECASE)


_IS_ADVERT = _opening_with(_ADVERT, r"\W*$")
# A dash with no space beside it joins two words, as in "Related-party loans".
_SAYS_READ_ALSO = _opening_with(_READ_ALSO, r"(?:\s*[:：|»>]|\s+[–—-]|[–—-]+(?!\w))")
_OPENS_APPEAL = _opening_with(_APPEAL, r"\b")
_HAS_LABEL = re.compile(r"\W*(?:\w+\W+){0,3}\w+\s?[:：»|]|\W*[>»►▶→]")
_SIGNS_OFF = ("©", "rights reserved", "newsletter", "can be reached", "@")


def is_pointer(block: Block) -> bool:
    """An advert's label, or a line such as "Read also:" with a link. These are never the story."""
    if block.length > _LONGEST_ASIDE:
        return False
    if block.length < 60 and _IS_ADVERT.match(block.text):
        return True
    if block.linked > 0.55 and not block.opens_with_link and _HAS_LABEL.match(block.text):
        return "://" not in block.text and "www." not in block.text  # a story may cite an address
    return (block.href is not None or block.length < 150) and _SAYS_READ_ALSO.match(block.text) is not None


def is_caption(block: Block) -> bool:
    boxes = (block.box, block.box.parent) if block.tag == "p" and block.box.parent else (block.box,)
    return any(box.tag == "figcaption" or ("aption" in box.names and box.end - box.start < 4) for box in boxes)


def appeal_signs(block: Block) -> int:
    if block.length > _LONGEST_ASIDE:
        return 0
    return bool(_OPENS_APPEAL.match(block.text)) + any(map(block.text.__contains__, _SIGNS_OFF))
