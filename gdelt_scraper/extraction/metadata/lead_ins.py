"""The word for "by" that opens a byline, told apart from the first word of a name."""

import re
from dataclasses import dataclass

from gdelt_scraper.extraction.metadata.language import LikelyLanguages

_ROLE_BEFORE_BY = r"(?:written|posted|reported|reporting|story|words|text|edited|analysis|published|guide|review)\s+"
_ALWAYS_BY = "|".join(
    (
        "by|authors?|text",  # English
        "autor(?:in|en|a)?",  # German, Spanish, Polish and others
        "auteur",  # French, Dutch
        "przez",  # Polish
        "teksti?",  # Finnish, Norwegian and others
        "авторы?|текст",  # Russian, Ukrainian
        "γράφει [ηο]",  # Greek
        "بقلم|كتبت|كتب(?= ?[-–:]|(?: [^ ]{2,}){2,4}$)",  # Arabic, where the last also means "books"
        "(?:เขียน|เรื่อง)?โดย|ผู้เขียน",  # Thai
        "penulis(?! adalah| merupakan)|pewarta|ditulis oleh",  # Indonesian
    )
)
# These also open sentences and headings, so they count only before a colon.
_LABELS = "|".join(
    (
        "reporter|wartawan",  # Indonesian
        "yazar|yazan|muhabir|haber",  # Turkish
        "tác giả|(?:bài|tin)(?:,| và) ảnh",  # Vietnamese
        "корреспондент",  # Russian
        "الكاتب|إعداد|نویسنده|خبرنگار|تحریر",  # Arabic, Persian, Urdu
        "लेखक|रिपोर्ट|रिपोर्टर|संवाददाता",  # Hindi
    )
)
# Each means "by" in its own languages, and also opens names: Di Wang, Von Miller, Oleh Bondar, Na Li.
_BY_OR_NAME = {
    "af": {"da"},
    "av": {"sv", "no"},
    "di": {"it"},
    "door": {"nl"},
    "na": {"sw"},
    "oleh": {"id", "ms"},
    "par": {"fr"},
    "por": {"es", "pt", "gl"},
    "von": {"de"},
}
_SELDOM_BEFORE_A_FULL_NAME = {"door", "par", "por", "von"}
_OPENS_SURNAMES_AT_HOME = {"af", "di", "von"}

_CERTAIN = re.compile(
    rf"(?:{_ROLE_BEFORE_BY})?(?:{_ALWAYS_BY})[\s:]+"
    rf"|{_ROLE_BEFORE_BY}(?:{'|'.join(_BY_OR_NAME)})[\s:]+"
    rf"|(?:{'|'.join(_BY_OR_NAME)}|{_LABELS})\s*:\s*"
    r"|(?:记者|記者|作者|文)[\s:：/／]+|كتبت?[-–ـ]\s*",  # Chinese, Japanese, Arabic
    re.IGNORECASE,
)
# "Redaktion" in its many spellings, a name such as "dpa" or "post.example", or an agency.
_NEWSROOM = re.compile(r"[Rr][eé]da[ckzç]|^[a-z]\S*$|^(?:AFP|ANP|ANSA|AP|DPA|EFE|NTB|Reuters|TT)\b")
_END_OF_NAME = re.compile(r"[,;|•·]|\s(?:[-–—/&]|and|und|et|och|og|dan|[ey]|[JS]r\b\.?)(?:\s|$)")
_PARTICLES = {"da", "de", "del", "dem", "den", "der", "la"}


@dataclass(frozen=True)
class LeadIns:
    # What the page declares and what its text shows, since either can be wrong.
    languages: LikelyLanguages
    # A byline that readers see often starts with "by". A name declared in metadata seldom does.
    is_shown: bool

    def strip(self, text: str) -> str:
        if _CERTAIN.match(text):
            return without_certain_lead_in(text)
        word, _, rest = text.partition(" ")
        return rest if word.lower() in _BY_OR_NAME and rest and self._means_by(word, rest) else text

    def _means_by(self, word: str, rest: str) -> bool:
        is_at_home = self.languages.include(*_BY_OR_NAME[word.lower()])
        if is_at_home and (word.islower() or _NEWSROOM.search(rest)):
            return True
        name = _END_OF_NAME.split(rest)[0]
        is_full_name = sum(part.lower() not in _PARTICLES for part in name.split()) > 1
        if is_full_name:
            is_likely_by = self.is_shown and word.lower() in _SELDOM_BEFORE_A_FULL_NAME
            return is_at_home or is_likely_by or word.islower()
        is_like_a_surname = word.lower() in _OPENS_SURNAMES_AT_HOME and name.istitle()
        return is_at_home and self.is_shown and not is_like_a_surname


def without_certain_lead_in(text: str) -> str:
    lead_in = _CERTAIN.match(text)
    return text[lead_in.end() :] if lead_in else text


def is_lead_in(text: str) -> bool:
    """Whether the text is only a word for "by", as where markup sets the name apart."""
    return text.lower() in _BY_OR_NAME or bool(_CERTAIN.fullmatch(f"{text} "))
