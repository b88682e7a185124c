"""Python's values, as the text and JSON that the command line's checks take."""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from numbers import Integral, Real

from gdelt_scraper.errors import UserError

PathName = str | os.PathLike[str]
Names = str | Iterable[str]


def as_text(value: object) -> str:
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(as_text, value))
    return str(value)


def as_setting(name: str, value: object) -> object:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {str(as_setting(name, key)): as_setting(name, entry) for key, entry in value.items()}
    if isinstance(value, Iterable):
        return [as_setting(name, entry) for entry in value]
    raise UserError(
        f"The setting {name} holds a {type(value).__name__}, which cannot be sent to the crawl's process. "
        'Give text, numbers, paths, lists and dicts, and name a class by its path, such as "summaries.Summaries".'
    )
