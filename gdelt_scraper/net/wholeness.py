"""Whether all of a page's source came. A crawl, a render, an import and `extract` each say how it ended, and ask."""

import re
from enum import Enum, auto

_UNSEEN = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<[^<>]*>?", re.DOTALL)
_SCRIPT = re.compile(rb"<script\b.*?</script|<!--.*?-->", re.DOTALL)
_CODE = re.compile(rb"<!--.*?(?:-->|\Z)|(?<=<script).*?(?=</script|\Z)|(?<=<style).*?(?=</style|\Z)", re.DOTALL)
_CONTAINER = re.compile(rb"<(/?)(?:div|main|article|section|footer|table|script|style)\b>?")
# Caches and hosts sign a page with a line after its end.
_LONGEST_POSTSCRIPT = 120
# A declared length may be this much too high, or a quarter of the page if that is more.
_SLACK_BYTES = 1024
# Room for a lone script or meta refresh.
_STUB_BYTES = 512


class Ending(Enum):
    """What is known of how a page's source ended."""

    # With its last chunk, or the end of its compressed stream.
    MARKED = auto()
    # At the length that its server or its owner gave, which may have been too low.
    AS_DECLARED = auto()
    # The connection closed or the file ended, as they also do when something goes wrong.
    UNMARKED = auto()
    # A browser saw no error. It sees none when a connection just closes, or a compressed stream stops early.
    IN_A_BROWSER = auto()
    COMPRESSED_IN_A_BROWSER = auto()
    # In a file from a program that leaves out the closing tags that HTML does not need.
    MINIFIED = auto()
    # Before the end of its compressed stream. Some servers leave out no more than the checksum.
    STREAM_CUT = auto()
    # With an error, or before its declared length.
    BROKEN_OFF = auto()


def is_whole(source: bytes, ending: Ending, declared_size: int | None = None) -> bool:
    """The less that its ending proves, the more the source itself must show."""
    match ending:
        case Ending.MARKED:
            return True
        case Ending.AS_DECLARED:
            return not _stops_midway(source)
        case Ending.UNMARKED:
            return _reaches_its_end(source) or not _opens_a_document(source)
        case Ending.IN_A_BROWSER:
            return _reaches_its_end(source) or not _opens_a_document(source) or _after_last_container(source) == b""
        case Ending.COMPRESSED_IN_A_BROWSER:
            is_stub = len(source) <= _STUB_BYTES and source.rstrip().endswith(b">") and not _opens_a_document(source)
            return is_stub or _reaches_its_end(source) or _after_last_container(source) == b""
        case Ending.MINIFIED:
            return _reaches_its_end(source) or _ends_like_a_minified_page(source)
        case Ending.STREAM_CUT:
            return source.rstrip().lower().endswith(b"</html>") and _reaches_its_end(source)
        case Ending.BROKEN_OFF:
            missing = (declared_size or 0) - len(source)
            return missing <= max(_SLACK_BYTES, len(source) / 4) and _reaches_its_end(source)


def visible_text(html: bytes) -> bytes:
    """Roughly, and in lower case."""
    return b" ".join(_UNSEEN.sub(b" ", html.lower()).split())


def _reaches_its_end(html: bytes) -> bool:
    """Whether it has its closing tags. One that text follows is a stray, from a pasted widget or a script."""
    source = html.lower().replace(b"\0", b"")  # UTF-16 too
    end = max(source.rfind(b"</body"), source.rfind(b"</html"))
    if end < 0 or source.rfind(b"<script", 0, end) > source.rfind(b"</script", 0, end):
        return False
    if _SCRIPT.sub(b"", source).count(b"<body") > max(source.count(b"</body"), 1):
        return False
    return b"<p" not in source[end:] and len(visible_text(source[end:])) <= _LONGEST_POSTSCRIPT


def _stops_midway(html: bytes) -> bool:
    """Whether a document that never closes ends within a tag or a sentence. Closing tags alone are optional."""
    last = html[-200:].rstrip()[-1:]
    return last not in b">.!?\0" and _opens_a_document(html) and not re.search(rb"</(?:body|html)", html, re.IGNORECASE)


def _opens_a_document(html: bytes) -> bool:
    """A fragment with no opening tags has no closing ones to miss."""
    return re.search(rb"<(?:!doctype|html|head|body)\b", html, re.IGNORECASE) is not None


def _after_last_container(html: bytes) -> bytes | None:
    """None if one is left open. Minifiers drop `</p></body></html>`, but never `</div>`."""
    markup = _CODE.sub(b" ", html.lower()).rstrip()
    if not (tags := list(_CONTAINER.finditer(markup))):
        return markup or None
    closed = sum(bool(tag[1]) for tag in tags)
    is_closed = len(tags) - closed <= closed and tags[-1][1] and tags[-1][0].endswith(b">")
    return markup[tags[-1].end() :] if is_closed else None


def _ends_like_a_minified_page(html: bytes) -> bool:
    """Its last words may stand in no container, as a line of copyright does."""
    rest = _after_last_container(html)
    if rest is None or rest.rfind(b"<") > rest.rfind(b">"):
        return False
    return len(visible_text(rest)) <= _LONGEST_POSTSCRIPT or not _stops_midway(html)
