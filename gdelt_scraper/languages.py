"""The two-letter codes that languages are stored under, from the ways in which pages, GDELT and users name them."""

import re
from functools import lru_cache

# Old codes, and Norwegian's two written forms, which pages and the detector label at random.
_SAME_AS = {"iw": "he", "jw": "jv", "in": "id", "fil": "tl", "nb": "no", "nn": "no"}
# Babel has other names for these, or none.
_NAMES = {"bengali": "bn", "tagalog": "tl", "farsi": "fa", "oriya": "or"}


def code_of_tag(tag: str) -> str | None:
    code = re.split("[-_,; ]", tag.strip().lower())[0]
    code = _SAME_AS.get(code, code)
    return code if re.fullmatch("[a-z]{2}", code) and code not in ("un", "xx") else None


@lru_cache(maxsize=512)
def code_of_language(text: str) -> str | None:
    """From `en`, `en-GB`, GDELT's `eng` or `English`."""
    if re.fullmatch(r"[a-zA-Z]{2}(?:[-_]\w+)*", text):
        return code_of_tag(text)
    from babel import Locale  # it would slow every start
    from babel.core import get_global

    name = text.lower()
    tag = _NAMES.get(name) or get_global("language_aliases").get(name)
    tag = tag or next((tag for tag, english in Locale("en").languages.items() if english.lower() == name), "")
    return code_of_tag(tag)


def describe_language(code: str) -> str:
    from babel import Locale

    name = Locale("en").languages.get(code) or next((n.title() for n, tag in _NAMES.items() if tag == code), None)
    return f"{name} ({code})" if name else code
