"""A page's bytes as text, decoded as Scrapy would, without the time that importing Scrapy costs a worker."""

import codecs
from contextlib import suppress

from w3lib import encoding


def decode(body: bytes, content_type: str) -> str:
    if declared := _declared_encoding(body, content_type):
        return encoding.html_to_unicode(f"charset={declared}", body)[1]
    with suppress(UnicodeDecodeError):
        return body.decode("utf-8")
    return encoding.to_unicode(body, _guessed_encoding(body) or "ascii")


def is_plain_utf8(body: bytes, content_type: str) -> bool:
    """Whether the parser can take the bytes as they are. It replaces a faulty one just as `decode` does."""
    return _declared_encoding(body, content_type) == "utf-8" and not body.startswith(codecs.BOM_UTF8)


def _declared_encoding(body: bytes, content_type: str) -> str | None:
    return (
        encoding.read_bom(body)[0]
        or encoding.http_content_type_encoding(content_type)
        or encoding.html_body_declared_encoding(body)
    )


def _guessed_encoding(body: bytes) -> str | None:
    from charset_normalizer import from_bytes

    guess = from_bytes(body).best()
    return encoding.resolve_encoding(guess.encoding) if guess else None
