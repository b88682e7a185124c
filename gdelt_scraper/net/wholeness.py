"""Whether all of a page's source came. A crawl, a render, an import and `extract` each say how it ended, and ask."""

import re
from collections import Counter
from enum import Enum, auto

from gdelt_scraper.extraction.page.sniff import has_too_many_tags

# A pattern that runs on to a closing mark also stops at the source's end. Otherwise its time would be quadratic.
_UNSEEN = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<[^<>]*>?", re.DOTALL)
_CODE = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:(</\1\s*>)|\Z)", re.DOTALL)
_CONTAINER = re.compile(rb"<(/?)(div|main|article|section|footer|table)(?=[\s>])[^<>]*+>")
_PAGES_FOOT = re.compile(rb"<footer\b|</body|</html|\b(?:id|class)=[\"']?(?:(?:site|page|main|global)[-_]?)?footer")
_PROSE = re.compile(rb">\s*+[^<>]{150}")
_SENTENCE_ENDS = tuple(mark.encode() for mark in ".!?。！？؟।")
_DOCUMENT = re.compile(rb"<(?:!doctype|html|head|body)\b", re.IGNORECASE)
# What Apache, for one, adds to a page when the program that was writing it dies.
_ERROR_PAGE = re.compile(rb"(?:<!doctype[^<>]*>\s*)?<html>\s*<head>\s*<title>[2-5]\d\d ", re.IGNORECASE)
_ERROR_PAGE_BYTES = 1500
# A careless template leaves this many containers open, and its footer has this many paragraphs.
_MOST_LEFT_OPEN, _MOST_PROSE_IN_A_FOOTER = 3, 1
# Caches and hosts sign a page with a line after its end.
_LONGEST_POSTSCRIPT = 120
# A declared length may be this much too high, or a quarter of the page if that is more.
_SLACK_BYTES = 1024
# Room for a lone script or meta refresh.
_STUB_BYTES = 512


class Ending(Enum):
    """What is known of how a page's source ended."""

    # With its last chunk, or the end of its compressed stream. A front server sends those even if its program died.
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
    error_page = _ERROR_PAGE.search(source, max(len(source) - _ERROR_PAGE_BYTES, _STUB_BYTES))
    if ending in (Ending.MARKED, Ending.AS_DECLARED) and not error_page and _ends_with_html(source):
        return True  # as nearly all pages do, which need not be read through
    if has_too_many_tags(source):  # extraction refuses it unread
        return True
    if error_page:
        before, added = source[: error_page.start()], source[error_page.start() :]
        if added.lower().count(b"</body") == 1 and _looks_cut(before):
            return False
    match ending:
        case Ending.MARKED | Ending.AS_DECLARED:
            return _ends_with_html(source) or not _looks_cut(source)
        case Ending.UNMARKED:
            return _reaches_its_end(source) or _is_whole_fragment(source)
        case Ending.IN_A_BROWSER:
            return _reaches_its_end(source) or _is_whole_fragment(source) or _ends_with_a_container(source)
        case Ending.COMPRESSED_IN_A_BROWSER:
            is_stub = len(source) <= _STUB_BYTES and source.rstrip().endswith(b">") and not _opens_a_document(source)
            # A stream that is cut within its first block unpacks to nothing.
            return bool(source) and (is_stub or _reaches_its_end(source) or _ends_with_a_container(source))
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


def _ends_with_html(html: bytes) -> bool:
    return html[-100:].rstrip().lower().endswith(b"</html>")


def _reaches_its_end(html: bytes) -> bool:
    """Whether it has its closing tags. One that text follows is a stray, from a pasted widget or a script."""
    source = html.lower().replace(b"\0", b"")  # UTF-16 too
    end = max(source.rfind(b"</body"), source.rfind(b"</html"))
    if end < 0 or source.rfind(b"<script", 0, end) > source.rfind(b"</script", 0, end):
        return False
    bodies = max(source.count(b"</body"), 1)
    if source.count(b"<body") > bodies and _CODE.sub(b"", source).count(b"<body") > bodies:
        return False
    return b"<p" not in source[end:] and len(visible_text(source[end:])) <= _LONGEST_POSTSCRIPT


def _looks_cut(html: bytes) -> bool:
    """Whether it stops within a tag, a sentence or a container. Closing tags alone are optional."""
    if _reaches_its_end(html):
        return False
    markup = _markup(html)
    if not _opens_a_document(markup):
        return bool(_left_open(markup)) and not markup.endswith(b">")
    if _stops_in_a_tag(markup):
        return True
    if _shows_its_foot(markup):
        return False
    return bool(_left_open(markup)) or _stops_in_a_sentence(markup)


def _markup(html: bytes) -> bytes:
    """In lower case, without comments, scripts and styles. One of those that never ends leaves an open tag."""

    def remains(code: re.Match[bytes]) -> bytes:
        return b"" if code[2] or (not code[1] and code[0].endswith(b"-->")) else b"<cut"

    return _CODE.sub(remains, html.lower().replace(b"\0", b"")).rstrip()


def _stops_in_a_tag(markup: bytes) -> bool:
    return markup.rfind(b"<") > markup.rfind(b">")


def _stops_in_a_sentence(markup: bytes) -> bool:
    """A last line of copyright needs no full stop, and nor does a page that is one line."""
    before, _, line = markup.rpartition(b">")
    if not line:  # a tag that has just opened, or that stands within a sentence
        return bool(
            re.search(rb"<p\b[^<>]*+>[^<>]++(?:</?(?:a|b|i|em|strong|span)\b[^<>]*+>[^<>]*+)++$", markup[-2000:])
        )
    is_copyright = re.search(rb"\xa9|&copy|copyright", line) and len(line) <= _LONGEST_POSTSCRIPT
    return not (line.endswith(_SENTENCE_ENDS) or is_copyright or before.endswith(b"</title"))


def _left_open(markup: bytes) -> Counter[bytes]:
    """Minifiers drop `</p></body></html>`, but never `</div>`. A closing tag too many makes up for no later one."""
    depths: Counter[bytes] = Counter()
    for slash, name in _CONTAINER.findall(markup):
        depths[name] = max(depths[name] + (-1 if slash else 1), 0)
    return +depths


def _shows_its_foot(markup: bytes) -> bool:
    """Whether the story is behind it, so that what is left open is only carelessness."""
    foot = max((mark.end() for mark in _PAGES_FOOT.finditer(markup)), default=0)
    if foot <= max(markup.find(b"<h1"), 0) or len(_PROSE.findall(markup, foot)) > _MOST_PROSE_IN_A_FOOTER:
        return False
    left_open = _left_open(markup)
    # A quotation or a card within a story may have a footer too, and then the story goes on in paragraphs.
    after = markup[foot:].rpartition(b"</footer")[2] if b"</footer" in markup[foot:] else b""
    is_in_a_story = left_open[b"article"] or _PROSE.search(after) or b"</blockquote" in after
    return not is_in_a_story and left_open.total() <= _MOST_LEFT_OPEN and markup.endswith(b">")


def _opens_a_document(html: bytes) -> bool:
    return _DOCUMENT.search(html) is not None


def _is_whole_fragment(html: bytes) -> bool:
    """With no opening tags, it has no closing ones to miss."""
    return not _opens_a_document(html) and not _looks_cut(html)


def _after_last_container(html: bytes) -> bytes | None:
    """None if it stops within one, or within a tag."""
    markup = _markup(html)
    if _left_open(markup) or _stops_in_a_tag(markup):
        return None
    return markup[max((tag.end() for tag in _CONTAINER.finditer(markup)), default=0) :]


def _ends_with_a_container(html: bytes) -> bool:
    """Or with a script, which is where many pages end."""
    ends_with_code = html[-100:].rstrip().lower().endswith((b"</script>", b"</style>"))
    return _after_last_container(html) == b"" or (ends_with_code and not _looks_cut(html))


def _ends_like_a_minified_page(html: bytes) -> bool:
    """Its last words may stand in no container, as a line of copyright does."""
    rest = _after_last_container(html)
    return rest is not None and (len(visible_text(rest)) <= _LONGEST_POSTSCRIPT or not _stops_in_a_sentence(rest))
