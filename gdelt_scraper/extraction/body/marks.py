"""What a box's tag and names suggest that it is. These are hints for the model: none decides anything alone."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse

_TAGS = {
    "nav": "nav menu",
    "aside": "aside",
    "footer": "footer",
    "header": "header",
    "figure": "figure figcaption",
    "form": "form",
    "dialog": "dialog",
    "article": "article",
    "main": "main",
    "quote": "blockquote",
    "list": "ul ol dl",
    "table": "table",
}
_WORDS = {
    "nav": "nav navbar navigation menu breadcrumb breadcrumbs toolbar pagination",
    "aside": "sidebar complementary rail widget",
    "footer": "footer contentinfo",
    "dialog": "dialog alertdialog modal popup overlay tooltip",
    "figure": "caption credit credits gallery slideshow carousel",
    "comments": """comment comments disqus reply replies respond kommentar kommentare kommentarer comentario comentarios
        comentarii commentaire commentaires commento commenti komentar komentari komentarze reacties yorum yorumlar""",
    "consent": "cookie cookies consent gdpr onetrust didomi",
    "related": """related recommended recommendation recommendations recirc recirculation trending popular outbrain
        taboola teaser teasers excerpt""",
    "advert": "ad ads adv advert adverts advertisement advertising adslot adunit dfp sponsor sponsored promo banner",
    "appeal": """newsletter newsletters signup subscribe subscription donate donation cta share sharing sharedaddy
        social""",
    "credits": "byline bio author authors tags copyright disclaimer disclosure legal",
    "box": "fact facts factbox infobox box summary accordion highlights callout toc dek",
    "hidden": "hidden hide collapsed collapse invisible",
    "story": "article body entry post story text content",
}
BIT = {name: 1 << number for number, name in enumerate({**_TAGS, **_WORDS})}
# What is seldom the story, however much prose it holds.
FURNITURE = sum(BIT[name] for name in "nav aside footer dialog comments consent related".split())

BIT_OF_TAG = {tag: BIT[name] for name, tags in _TAGS.items() for tag in tags.split()}
_BIT_OF_WORD = {word: BIT[name] for name, words in _WORDS.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_END_OF_FIRST_NAME = re.compile(r"[\s\d]")
# Such a class says what an element has, or which topic it is filed under, not what it is.
_DESCRIBES_CONTENTS = re.compile(r"(?:^|[-_])(?:has|with|no|is|without|category|tag)[-_]|[:\[]")


@dataclass(slots=True)
class Marks:
    """What an element's names say."""

    # Those of BIT that apply.
    bits: int
    words: frozenset[str]
    # Up to any number in it, so that it is equal for the elements that a template repeats.
    first_name: str


@lru_cache(maxsize=16384)
def marks_of(names: str) -> Marks:
    own_names = " ".join(filterfalse(_DESCRIBES_CONTENTS.search, names.split()))
    words = frozenset(map(str.lower, _WORD.findall(own_names)))
    bits = 0
    for word in _BIT_OF_WORD.keys() & words:
        bits |= _BIT_OF_WORD[word]
    return Marks(bits, words, _END_OF_FIRST_NAME.split(names, maxsplit=1)[0])
