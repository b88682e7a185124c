"""Languages, as users name them."""

import re

from babel import Locale
from babel.core import get_global

from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.metadata.language import code_of_tag


def parse_language(option: str, text: str) -> str:
    """The code that articles are stored under, from `en`, `en-GB`, GDELT's `eng` or `English`."""
    tags = {name.lower(): tag for tag, name in Locale("en").languages.items()}
    tags |= get_global("language_aliases")
    tag = text if re.fullmatch(r"[a-zA-Z]{2}(?:[-_]\w+)*", text) else tags.get(text.lower(), text)
    if code := code_of_tag(tag):
        return code
    raise UserError(f"{option}{text} is not a language that we know. Give a two-letter code such as en, or a name.")
