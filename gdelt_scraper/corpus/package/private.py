"""Takes what is private out of the two things that a package cannot leave out: URLs, and the user's own words."""

import os
import re
from urllib.parse import unquote

from gdelt_scraper.urls import without_credentials

_SECRET_ENDINGS = (
    "password|passwd|passcode|secret|token|signature|credential|username|e-?mail|sess(?:ion)?[_-]?id"
    "|(?:api|app|access|auth|private|subscription)[_-]?key"
)
_SECRET_NAME = rf"(?:[\w-]*(?:{_SECRET_ENDINGS})|pass|pwd|auth|authorization|jwt|sig|unlocked_article_code)"
_SECRET = re.compile(
    rf"""(?<=://)[^/?#\s]*@
    | ;jsessionid=[^?#]*
    | (?:(?<=[?&#])|(?<=&amp;)){_SECRET_NAME}=[^&#]*(?:&amp;|&)?
    # A login and a parameter again, in a URL that is escaped within another.
    | (?<=%3A%2F%2F)(?:(?!%2F|%3F)[^/?&#])*%40
    | (?<=%3F|%26){_SECRET_NAME}%3D(?:(?!%26)[^&#])*(?:%26)?""",
    re.IGNORECASE | re.VERBOSE,
)
_LEFT_DANGLING = re.compile(r"(?:[?&#]|&amp;)$")
# These often choose the page, so they stay.
_DOUBTFUL_NAME = re.compile(r"[?&#;]([\w-]*key|user|user_?id|uid|login|session|sid|ticket|gift|code)=")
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
    public = _SECRET.sub("", url)
    return url if public == url else _LEFT_DANGLING.sub("", public)


def doubtful_parameters(url: str) -> list[str]:
    """The names of those that stay in the public URL, though only its user can tell whether they are private."""
    return _DOUBTFUL_NAME.findall(unquote(public_url(url)).lower())


def public_words(text: str) -> str:
    text = re.sub(r"\w+://[^\s”\"'`)]+", lambda url: public_url(url[0]), without_credentials(text))
    return _PATH.sub(_hide_path, _BARE_LOGIN.sub("", text))


def _hide_path(path: re.Match[str]) -> str:
    root = path["root"]
    is_part_of_url = root.startswith("/") and root not in _OTHER_SYSTEMS_ROOTS and not os.path.isdir(root)
    return path[0] if is_part_of_url else "(a file)"
