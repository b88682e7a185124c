"""Languages, as users name them."""

import re

from babel import Locale

from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.metadata.language import code_of_tag


def parse_language(option: str, text: str) -> str:
    """The code that articles are stored under, from `en`, `en-GB` or `English`."""
    tags = {name.lower(): tag for tag, name in Locale("en").languages.items()}
    tag = text if re.fullmatch(r"[a-zA-Z]{2}(?:[-_]\w+)*", text) else tags.get(text.lower(), text)
    if code := code_of_tag(tag):
        return code
    raise UserError(f"{option}{text} is not a language that we know. Give a two-letter code such as en, or a name.")
