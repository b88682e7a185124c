"""Takes what is private out of the two things that a package cannot leave out: URLs, and the user's own words."""

import os
import re

from gdelt_scraper.urls import without_credentials

_LOGIN = re.compile(r"(?<=://)[^/?#\s]*@")
# A plain `key` or `id` often numbers the page.
_SECRET_NAMES = r"[\w-]*(?:password|passwd|secret|token|(?:api|access)[_-]?key|sess(?:ion)?[_-]?id)|pwd|auth"
_SECRET_PARAMETER = re.compile(rf"(?<=[?&#])(?:{_SECRET_NAMES})=[^&#]*&?|;jsessionid=[^?#]*", re.IGNORECASE)
_BARE_LOGIN = re.compile(r"[^\s:/@(“]+:[^\s/@]+@")
# A folder's name may hold a space or two, as a person's does.
_PATH = re.compile(
    r"""(?<![\w:/.])(?P<root>file://|[A-Za-z]:[\\/]|\\\\|~\w*/|/[\w.-]+/)
    (?:(?:[^\s\\/]+(?:\ [^\s\\/]+){0,2})?[\\/])*[^\s,;)”"'`]*""",
    re.VERBOSE,
)
_OTHER_SYSTEMS_ROOTS = ("/home/", "/Users/", "/Volumes/", "/mnt/", "/scratch/")


def public_url(url: str) -> str:
    """The crawler never sends a login, so only a lost parameter can change which page comes."""
    url, secrets = _SECRET_PARAMETER.subn("", _LOGIN.sub("", url))
    return url.rstrip("?&#") if secrets else url


def public_words(text: str) -> str:
    text = re.sub(r"\w+://[^\s”\"'`)]+", lambda url: public_url(url[0]), without_credentials(text))
    return _PATH.sub(_hide_path, _BARE_LOGIN.sub("", text))


def _hide_path(path: re.Match[str]) -> str:
    root = path["root"]
    is_part_of_url = root.startswith("/") and root not in _OTHER_SYSTEMS_ROOTS and not os.path.isdir(root)
    return path[0] if is_part_of_url else "(a file)"
