"""Whether something may be a web page, from its content type or its first bytes."""

import codecs
import re

# Far beyond any article, and quicker to count than to time out on.
MOST_TAGS = 300_000
# Servers send HTML under all of these, and under none.
_MAY_BE_HTML = re.compile(r"html|^\s*+(?:[^/]*$|text/(?:plain|xml)|application/(?:xml|octet-stream)|\*/\*)", re.I)
_FILE_START = re.compile(rb"\s*%PDF-|ID3|OggS|GIF8|\xff[\xd8\xfb\xf3\xf1]|\x89PNG|PK\x03\x04")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_TAG = re.compile(rb"<(?:!doctype\s+html|html|head|body|meta|title|script|article|div|p|h1)[\s>/]", re.I)
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def may_be_html(content_type: str) -> bool:
    return bool(_MAY_BE_HTML.search(content_type))


def has_too_many_tags(body: bytes) -> bool:
    return len(body) > MOST_TAGS and body.count(b"<") > MOST_TAGS


def is_binary(start: bytes) -> bool:
    if _FILE_START.match(start):
        return True
    sample = start[:1024]
    is_text = sample.startswith(_UTF_16) or _TAG.search(sample)
    return not is_text and len(_CONTROL_BYTES.findall(sample)) > len(sample) / 25


def is_html(body: bytes, content_type: str) -> bool:
    is_declared = "html" in content_type.lower() or not body.strip() or body.startswith(_UTF_16)
    return not is_binary(body) and (is_declared or bool(_TAG.search(body[:65536])))
