"""Scrapy takes a setting of any name, so a misspelt one would do nothing, unseen."""

import difflib
import logging
from collections.abc import Iterable

from scrapy.settings import default_settings

from gdelt_scraper import settings as defaults

logger = logging.getLogger(__name__)

_PREFIX = "GDELT_"
_OURS = [name for name in dir(defaults) if name.startswith(_PREFIX)]
_KNOWN = {name for module in (defaults, default_settings) for name in dir(module) if name.isupper()}
# Other names may be a plug-in's or the user's own, so only a near miss of a setting that we set counts.
_SET_BY_US = [name for name in dir(defaults) if name.isupper() and name not in _OURS]
_LEAST_LIKENESS = 0.92


def warn_of_unknown_settings(names: Iterable[object]) -> None:
    for name in map(str, names):
        if name not in _KNOWN and (nearest := _nearest(name.upper())):
            logger.warning("The setting %s is unknown, and has no effect. The nearest is %s.", name, nearest)


def _nearest(name: str) -> str | None:
    rest = name.removeprefix(_PREFIX)
    if known := next((spelling for spelling in (name, rest) if spelling in _KNOWN), None):
        return known
    if rest == name:
        return next(iter(difflib.get_close_matches(name, _SET_BY_US, n=1, cutoff=_LEAST_LIKENESS)), None)
    # The prefix is left out, since it makes all names look alike.
    ours = [known.removeprefix(_PREFIX) for known in _OURS]
    return _PREFIX + difflib.get_close_matches(rest, ours, n=1, cutoff=0)[0]
