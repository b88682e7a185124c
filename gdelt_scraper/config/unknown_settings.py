"""Scrapy takes a setting of any name, so a misspelt one would do nothing, unseen."""

import difflib
import logging
from collections.abc import Iterable

from scrapy.settings import default_settings

from gdelt_scraper import settings as defaults

logger = logging.getLogger(__name__)

_PREFIX = "GDELT_"
_OURS = [name for name in dir(defaults) if name.startswith(_PREFIX)]


def warn_of_unknown_settings(names: Iterable[object]) -> None:
    for name in map(str, names):
        if name.upper().startswith(_PREFIX) and name not in _OURS:
            logger.warning("The setting %s is unknown, and has no effect. The nearest is %s.", name, _nearest(name))


def _nearest(name: str) -> str:
    """The prefix is left out, since it makes all names look alike."""
    rest = name.upper().removeprefix(_PREFIX)
    if rest.isupper() and hasattr(default_settings, rest):
        return rest
    ours = [known.removeprefix(_PREFIX) for known in _OURS]
    return _PREFIX + difflib.get_close_matches(rest, ours, n=1, cutoff=0)[0]
