"""Whether a page's source is whole, where the way in which it was sent cannot tell."""

import re

_UNSEEN = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<[^<>]*>?", re.DOTALL)
_SCRIPT = re.compile(rb"<script\b.*?</script|<!--.*?-->", re.DOTALL)
# Caches and hosts sign a page with a line after its end.
_LONGEST_POSTSCRIPT = 120


def visible_text(html: bytes) -> bytes:
    """Roughly, and in lower case."""
    return b" ".join(_UNSEEN.sub(b" ", html.lower()).split())


def reaches_its_end(html: bytes) -> bool:
    """Whether it has its closing tags. One that text follows is a stray, from a pasted widget or a script."""
    source = html.lower().replace(b"\0", b"")  # UTF-16 too
    end = max(source.rfind(b"</body"), source.rfind(b"</html"))
    if end < 0 or source.rfind(b"<script", 0, end) > source.rfind(b"</script", 0, end):
        return False
    if _SCRIPT.sub(b"", source).count(b"<body") > max(source.count(b"</body"), 1):
        return False
    return b"<p" not in source[end:] and len(visible_text(source[end:])) <= _LONGEST_POSTSCRIPT


def stops_midway(html: bytes) -> bool:
    """Whether a document that never closes ends within a tag or a sentence. Closing tags alone are optional."""
    last = html[-200:].rstrip()[-1:]
    return last not in b">.!?\0" and opens_a_document(html) and not re.search(rb"</(?:body|html)", html, re.IGNORECASE)


def opens_a_document(html: bytes) -> bool:
    """A fragment with no opening tags has no closing ones to miss."""
    return re.search(rb"<(?:!doctype|html|head|body)\b", html, re.IGNORECASE) is not None
