"""The names in a byline, without its labels, roles, addresses and dates."""

import re
from collections.abc import Iterator

from gdelt_scraper.extraction.metadata.lead_ins import LeadIns, is_lead_in, without_certain_lead_in
from gdelt_scraper.extraction.metadata.written_dates import before_date
from gdelt_scraper.extraction.page.document import key, tidy

_ADDRESS = re.compile(r"https?://\S+|www\.\S+|(?<![\w.+-])[\w.+-]*@[\w.-]+|\([^()]*\)|\[[^][]*\]")
# Where markup says that a line is the byline, any label can go. Korean puts "reporter" after the name.
_LABEL = re.compile(
    r"^[^\W\d]+\s?[:：]\s*|\s*기자$|^(?:view all posts by|all posts by|more from|read more about) ", re.I
)
_BETWEEN_PARTS = re.compile(r"\s*(?:[,;|•·、，،\n]|\s[-–—/]\s)\s*(?!Jr\b|Sr\b)")
_AND = re.compile(r"(?:^|\s)(?:&|[aA]nd|und|et|och|og|и|ve|dan)\s")
_AFFILIATION = re.compile(r" (?:@|on behalf of|[fF]or [tT]he)(?: .*|$)")
_ROLE = re.compile(
    r"\b(?:correspondent|reporter|editor|writer|columnist|contributor|journalist|korrespondent\w*|redakteur\w*"
    r"|administrator|expert|director|manager|coordinator|specialist|analyst|educator|founder|producer|photographer|professor)s?\b",
    re.IGNORECASE,
)
_DEGREE = re.compile(r"(?:Ph\.?D|M\.?D|M\.?Sc?|M\.?A|MBA|M\.?P\.?H|R\.?D\.?N?|RN|CF[AP]|CPA|Esq)\W*")
# The words of the links, buttons and notes that stand in a byline beside the names.
_CONTROLS = (
    r"source|contact|e-?mail|follow|updated|published|posted|reviewed|share|profile|subscribe|comments?|edit"
    r"|(?:read|learn) more|sign in|log ?in|about|view|print|website|copy|by",  # English
    r"quelle|kontakt|folgen|teilen|drucken|über|veröffentlicht|aktualisiert|kommentare?|lesezeit|merken"
    r"|beiträge",  # German
    r"suivre|partager|copier|publié|mis à jour",  # French
    r"seguir|compartir|compartilhar|publicado|actualizado|atualizado",  # Spanish, Portuguese
    r"segui|condividi|pubblicato",  # Italian
    r"volgen|delen|följ|følg",  # Dutch, Swedish, Norwegian
    r"подписаться|поделиться",  # Russian
    r"twitter|facebook|instagram|linkedin|whatsapp|telegram|youtube|bluesky|mastodon|rss",
)
_CONTROL = re.compile(rf"\b(?:{'|'.join(_CONTROLS)})\b", re.IGNORECASE)
_NOT_AN_AUTHOR = re.compile(
    r"\W*(?:(?:f|ph)oto\w*|source|quelle|twitter|image|editor|editör|penyunting|фото|редактор|ảnh|ภาพ|عکس|تصوير"
    r"|\w{,2}(?:编辑|編輯|編集|摄影|攝影|撮影|来源|來源)|责编|写真|사진|편집)\s?[:：]",
    re.IGNORECASE,
)
# A count, a time or a date, a question, or a template that was never filled.
_FIGURES = re.compile(r"\b\d\d|\b\d(?:\b|min)|\d[./:]\d|[{}<>?？]")
_PLACEHOLDERS = set("admin administrator author authors autor autoren auteur unknown none null undefined كتب".split())
_MOST_WORDS = 6
# Room for a research paper's authors. The patterns above would take minutes over a megabyte.
_LONGEST_LIST = 5000


def distinct_names(texts: list[str], lead_ins: LeadIns) -> list[str]:
    names, follows_lead_in = {}, False
    for text in texts:
        if is_lead_in(text):
            follows_lead_in = True
        elif text and len(text) <= _LONGEST_LIST:
            names.update({key(name): name for name in _names_in(text, lead_ins, follows_lead_in)})
    return list(names.values())


def _names_in(text: str, lead_ins: LeadIns, follows_lead_in: bool) -> list[str]:
    names = []
    for part in _parts(text):
        if _NOT_AN_AUTHOR.match(part):
            continue
        # "By" is said once, so the same word before a later name belongs to that name.
        bare = without_certain_lead_in(part) if follows_lead_in else lead_ins.strip(part)
        follows_lead_in = follows_lead_in or bare != part
        names.append(tidy(_LABEL.sub("", bare)).strip(" :-–—,"))
    return [name for name in names if _could_be_name(name)]


def _parts(text: str) -> Iterator[str]:
    text = _AFFILIATION.sub("", _ADDRESS.sub(" ", before_date(text) or text))
    for position, part in enumerate(_BETWEEN_PARTS.split(text)):
        pieces = _AND.split(part)
        roles = [index for index, piece in enumerate(pieces) if _ROLE.search(piece)]
        # In "Ada King, Health and Science Editor", the "and" joins no names.
        yield from (piece.strip() for piece in pieces[roles[0] if position and roles else 0 :])


def _could_be_name(text: str) -> bool:
    if not (1 < len(text) <= 60 and len(text.split()) <= _MOST_WORDS and key(text)) or key(text) in _PLACEHOLDERS:
        return False
    return not (_FIGURES.search(text) or _ROLE.search(text) or _DEGREE.fullmatch(text) or _is_control(text))


def _is_control(text: str) -> bool:
    """Some of these words are also first names or surnames: Edit Nagy, Edmond About."""
    is_like_a_name = text.istitle() and len(text.split()) == 2 and re.search("^Edit | About$", text)
    return bool(_CONTROL.search(text)) and not is_like_a_name
